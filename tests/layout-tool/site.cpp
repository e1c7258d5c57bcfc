#include "tests/layout-tool/site.hpp"

#include <fmt/core.h>

#include "layout-tool/server/session.hpp"
#include "layout-tool/server/tool.hpp"

namespace underfoot::testing {
namespace {

Setting parsed(const std::string& json) {
  return tool::Request::from_json(json == "null" ? "" : json).arguments;
}

}  // namespace

std::string plane_grid(int posts) {
  std::string text =
      fmt::format("ncols {0}\nnrows {0}\nxllcenter 0\nyllcenter 0\ncellsize 1\n", posts);
  for (int y = posts - 1; y >= 0; --y) {
    for (int x = 0; x < posts; ++x) text += fmt::format("{:.1f} ", 100 + 0.1 * x + 0.2 * y);
    text += '\n';
  }
  return text;
}

EditedSite::EditedSite(const std::string& layout) {
  for (const std::string name : {"site", "secret"}) {
    std::filesystem::create_directory(scratch_ / name);
    scratch_.write(name + "/dem.asc", plane_grid(33));
  }
  scratch_.write("site/site.toml", layout);
}

EditedSite::~EditedSite() {
  if (session_) session_->jobs().stop();
}

void EditedSite::start(const std::string& input) {
  session_ = std::make_unique<tool::Session>(folder() / input);
  routes_ = tool::all_routes(*session_);
}

const tool::Routes& EditedSite::routes() {
  if (!session_) start();
  return routes_;
}

std::string EditedSite::bytes(const std::string& path, const std::string& members) {
  return routes().answer("GET", path, tool::Request::from_json("{" + members + "}")).body;
}

Setting EditedSite::get(const std::string& path, const std::string& members) {
  return parsed(bytes(path, members));
}

Setting EditedSite::post(const std::string& path, const std::string& members) {
  const std::string body =
      fmt::format(R"({{{}{}"revision": {}}})", members, members.empty() ? "" : ", ",
                  get("api/state").require("revision").value);
  return parsed(routes().answer("POST", path, tool::Request::from_json(body)).body);
}

Setting EditedSite::edit(const std::string& members) {
  return post("api/edit", R"("document": {)" + members + "}");
}

Setting EditedSite::finish(const Setting& started) {
  for (;;) {
    Setting status = get("api/job", fmt::format(R"("id": {})", started.require("job").value));
    if (status.require("state").content != "running") return status;
  }
}

std::string EditedSite::failure_of(const std::string& path) {
  return finish(post(path)).require("error").content;
}

}  // namespace underfoot::testing
