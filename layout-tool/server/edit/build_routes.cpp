#include <climits>

#include "base/error.hpp"
#include "compiler/verify/verify.hpp"
#include "layout-tool/server/edit/edit_routes.hpp"

namespace underfoot::tool {

void add_build_routes(Routes& routes, Session& session) {
  routes.post("api/compile", [&session](const Request& request) {
    const auto revision = session.revision(request["revision"].integer_in(0, INT_MAX));
    return session.jobs().start("compile", [&session, revision](Reporter& reporter) {
      const CompileResult result = session.compile(revision, reporter);
      return Json::object({{"content_hash", result.content_hash},
                           {"bytes", result.bytes},
                           {"tolerance", result.tolerance},
                           {"zones", result.zones},
                           {"pages", result.pages},
                           {"posts", result.posts}});
    });
  });
  routes.post("api/verify", [&session](const Request&) {
    return session.jobs().start("verify", [&session](Reporter& reporter) {
      const Verification result = session.verify(reporter);
      if (!result.correlation) throw Error(Fault::format, result.damage);
      return verification_json(result);
    });
  });
}

}  // namespace underfoot::tool
