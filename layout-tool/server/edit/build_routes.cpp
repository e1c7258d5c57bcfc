#include <climits>

#include "base/error.hpp"
#include "compiler/verify/verify.hpp"
#include "layout-tool/server/edit/edit_routes.hpp"

namespace underfoot::tool {
namespace {

Json check_json(const char* name, const Check& check) {
  return Json::object({{"name", name},
                       {"examined", check.examined},
                       {"failed", check.failed},
                       {"problems", Json::array_of(check.problems)}});
}

Json verification_json(const Verification& result) {
  if (!result.correlation) throw Error(Fault::format, result.damage);
  const Correlation& correlation = *result.correlation;
  Json checks = Json::array(), worst = Json::array();
  checks.push(check_json("Checksums", result.pages.checksums));
  checks.push(check_json("Coverage", result.pages.coverage));
  checks.push(check_json("Summaries", result.pages.summaries));
  checks.push(check_json("Adjacency", result.adjacency));
  checks.push(check_json("Seams", result.seams.borders));
  checks.push(check_json("Optional parts", result.optional_parts));
  checks.push(check_json("Hazard tree", result.hazards));
  checks.push(check_json("Levels", correlation.layers));
  for (const WorstPlace& place : correlation.worst) {
    if (place.error <= correlation.tolerance) continue;
    worst.push(Json::object({{"at", place.at},
                             {"error", place.error},
                             {"zone", result.terrain.zones[place.zone].name}}));
  }
  return Json::object({{"passed", result.passed()},
                       {"checks", std::move(checks)},
                       {"tolerance", correlation.tolerance},
                       {"samples", correlation.errors.samples},
                       {"over_tolerance", correlation.errors.over_tolerance},
                       {"max", correlation.errors.max},
                       {"rms", correlation.errors.rms()},
                       {"worst", std::move(worst)}});
}

}  // namespace

void add_build_routes(Routes& routes, Session& session) {
  routes.post("api/compile", [&session](const Request& request) {
    const auto revision = session.revision(request["revision"].integer_in(0, INT_MAX));
    return session.jobs().start("compile", [&session, revision](Reporter& reporter) {
      const CompileResult result = session.compile(revision, reporter);
      return Json::object({{"content_hash", result.content_hash},
                           {"bytes", result.bytes},
                           {"zones", result.zones},
                           {"pages", result.pages},
                           {"posts", result.posts}});
    });
  });
  routes.post("api/verify", [&session](const Request&) {
    return session.jobs().start("verify", [&session](Reporter& reporter) {
      const std::optional<Compiled> compiled = session.compiled();
      if (!compiled) throw Error("there is no database to verify; compile first");
      const auto scene = compiled->scene ? compiled->scene : session.scene(reporter);
      VerifyOptions options;
      options.against.emplace(*scene);
      return verification_json(verify(compiled->path, options, reporter));
    });
  });
}

}  // namespace underfoot::tool
