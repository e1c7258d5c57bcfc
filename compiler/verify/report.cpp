// A verification as JSON. docs/guides/scan-verify.md lists the members.
#include "compiler/verify/verify.hpp"

namespace underfoot {
namespace {

Json check_json(const Check& check) {
  return Json::object({{"ok", check.passed()},
                       {"examined", check.examined},
                       {"failed", check.failed},
                       {"problems", Json::array_of(check.problems)}});
}

Json departures_json(const Departures& departures) {
  Json list = Json::array();
  for (size_t kind = 0; kind < departures.size(); ++kind) {
    const auto& [area, found, at, height] = departures[kind];
    if (found)
      list.push(Json::object({{"kind", std::string(kDepartureNames[kind])},
                              {"area", area},
                              {"x", at.x},
                              {"y", at.y},
                              {"height", height}}));
  }
  return list;
}

Json correlation_json(const Correlation& found, const TerrainDescription& terrain) {
  Json worst = Json::array(), zones = Json::array();
  for (const WorstPlace& place : found.worst) {
    worst.push(Json::object({{"x", place.at.x},
                             {"y", place.at.y},
                             {"error", place.error},
                             {"over_tolerance", place.over_tolerance},
                             {"source_z", place.source_z},
                             {"database_z", place.database_z},
                             {"zone", place.zone}}));
  }
  for (size_t id = 0; id < found.zones.size(); ++id) {
    const ErrorStatistics& errors = found.zones[id];
    zones.push(Json::object({{"id", id},
                             {"name", terrain.zones[id].name},
                             {"spacing", terrain.lattice.spacing(terrain.zones[id].level)},
                             {"samples", errors.samples},
                             {"max", errors.max},
                             {"rms", errors.rms()}}));
  }
  return Json::object({{"ok", found.passed()},
                       {"tolerance", found.tolerance},
                       {"samples", found.errors.samples},
                       {"over_tolerance", found.errors.over_tolerance},
                       {"max", found.errors.max},
                       {"rms", found.errors.rms()},
                       {"p99", found.p99},
                       {"worst", std::move(worst)},
                       {"levels", check_json(found.layers)},
                       {"step_area", found.step_area},
                       {"departures", departures_json(found.departures)},
                       {"zones", std::move(zones)}});
}

}  // namespace

Json verification_json(const Verification& result) {
  if (!result.damage.empty()) return Json::object({{"ok", false}, {"damage", result.damage}});
  Json seams = check_json(result.seams.borders);
  seams.set("largest_gap", result.seams.largest_gap);
  seams.set("sheer_steps", result.seams.sheer_steps);
  return Json::object(
      {{"ok", result.passed()},
       {"damage", Json()},
       {"content_hash", result.content_hash},
       {"checksums", check_json(result.pages.checksums)},
       {"coverage", check_json(result.pages.coverage)},
       {"summaries", check_json(result.pages.summaries)},
       {"adjacency", check_json(result.adjacency)},
       {"seams", std::move(seams)},
       {"optional_parts", check_json(result.optional_parts)},
       {"hazards", check_json(result.hazards)},
       {"against",
        result.correlation ? correlation_json(*result.correlation, result.terrain) : Json()}});
}

}  // namespace underfoot
