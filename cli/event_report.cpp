#include "cli/event_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text/shell_word.hpp"
#include "cli/output.hpp"
#include "runtime/events/event_members.hpp"

namespace underfoot::cli {
namespace {

std::string area_text(double square_metres) {
  return square_metres < 1e5 ? fmt::format("{:.0f} m2", square_metres)
                             : fmt::format("{:.2f} km2", square_metres / 1e6);
}

}  // namespace

std::string hazards_text(const HazardStatus& status) {
  const HazardTotals& now = status.totals;
  std::string text;
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
  const auto over = [&](uint64_t leaves) { return " over " + area_text(status.area_of(leaves)); };
  if (now.floods > 0) add(counted(now.floods, "flood") + over(now.flooded_leaves));
  if (now.fires > 0) add(counted(now.fires, "fire") + over(now.burned_leaves));
  if (now.patches > 0) add(fmt::format("{} patch{}", now.patches, now.patches == 1 ? "" : "es"));
  if (now.barriers > 0) add(counted(now.barriers, "barrier"));
  if (now.wetness > 0) add(fmt::format("wetness {}", now.wetness));
  return text.empty() ? "nothing stands" : text;
}

Json hazards_json(const HazardStatus& status) {
  const HazardTotals& now = status.totals;
  return Json::object({{"generation", now.generation},
                       {"floods", now.floods},
                       {"fires", now.fires},
                       {"patches", now.patches},
                       {"barriers", now.barriers},
                       {"wetness", now.wetness},
                       {"flooded_area", status.area_of(now.flooded_leaves)},
                       {"burned_area", status.area_of(now.burned_leaves)},
                       {"leaf_spacing", status.leaf_spacing},
                       {"has_rivers", status.has_rivers},
                       {"state_hash", status.state_hash}});
}

std::string event_text(const Event& event) {
  std::string text = name_of(event.kind);
  if (!event.id.empty()) text += " --id " + shell_word(event.id);
  if (event.at) text += fmt::format(" --at {},{}", event.at->x, event.at->y);
  if (const std::optional<Box>& box = event.bounds) {
    text += fmt::format(" --bounds {},{},{},{}", box->xmin, box->ymin, box->xmax, box->ymax);
  }
  for (size_t i = 0; i < event.line.size(); ++i) {
    text += fmt::format("{}{},{}", i == 0 ? " --line " : ",", event.line[i].x, event.line[i].y);
  }
  for (const EventNumber& number : kEventNumbers) {
    std::string flag = number.name;
    std::replace(flag.begin(), flag.end(), '_', '-');
    if (const auto& value = event.*number.member) text += fmt::format(" --{} {}", flag, *value);
  }
  if (!event.material.empty()) text += " --material " + shell_word(event.material);
  if (event.z_range) text += fmt::format(" --z-range {}", fmt::join(*event.z_range, ","));
  return text;
}

Json event_json(uint32_t generation, const TimedEvent& timed) {
  const Event& event = timed.event;
  Json out = Json::object(
      {{"generation", generation}, {"time", timed.time}, {"kind", name_of(event.kind)}});
  if (!event.id.empty()) out.set("id", event.id);
  if (event.at) out.set("at", *event.at);
  if (event.bounds) out.set("bounds", *event.bounds);
  if (!event.line.empty()) out.set("line", Json::array_of(event.line));
  for (const EventNumber& number : kEventNumbers) {
    if (const auto& value = event.*number.member) out.set(number.name, *value);
  }
  if (!event.material.empty()) out.set("material", event.material);
  if (event.z_range) out.set("z_range", Json::array_of(*event.z_range));
  return out;
}

}  // namespace underfoot::cli
