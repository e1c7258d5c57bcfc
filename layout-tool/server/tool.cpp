#include "layout-tool/server/tool.hpp"

#include <chrono>
#include <thread>

#include "base/os/process.hpp"
#include "layout-tool/server/edit/edit_routes.hpp"
#include "layout-tool/server/http_server.hpp"
#include "layout-tool/server/page.hpp"
#include "layout-tool/server/run/run_routes.hpp"
#include "layout-tool/server/session.hpp"

namespace underfoot::tool {

Routes all_routes(Session& session) {
  Routes routes;
  for (const PageFile& file : page_files()) {
    routes.get(file.path,
               [file](const Request&) { return Response(file.type, std::string(file.bytes)); });
  }
  add_job_routes(routes, session.jobs());
  const MirrorSource mirror = add_run_routes(routes, session, os::program_path());
  add_inspect_routes(routes, session, mirror);
  add_generator_routes(routes, session);
  add_layout_routes(routes, session);
  add_map_routes(routes, session);
  add_scan_routes(routes, session);
  add_build_routes(routes, session);
  return routes;
}

void run_tool(const ToolOptions& options, const std::function<void(const std::string&)>& ready,
              const std::atomic<bool>& stop) {
  Session session(options.input, options.flags);
  const Routes routes = all_routes(session);
  const HttpServer server(routes, options.port);
  // While the browser loads the page. It will meet any failure again, and show it.
  session.jobs().start("sketch", [&session](Reporter& reporter) {
    session.scenes().sketch(session.layout(), reporter);
    return Json();
  });
  ready(server.url());
  while (!stop) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  session.jobs().stop();
}

}  // namespace underfoot::tool
