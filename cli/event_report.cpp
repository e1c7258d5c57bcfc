#include "cli/event_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/text/shell_word.hpp"
#include "cli/output.hpp"
#include "cli/syntax.hpp"
#include "runtime/events/event_members.hpp"

namespace underfoot::cli {
namespace {

std::string area_text(double square_metres) {
  return square_metres < 1e5 ? fmt::format("{:.0f} m2", square_metres)
                             : fmt::format("{:.2f} km2", square_metres / 1e6);
}

std::string as_typed(const std::string& text) {
  return shell_word(text);
}

/// Every other member is one or more doubles, which are joined by commas.
template <class Value>
std::string as_typed(const Value& value) {
  using Numbers = std::array<double, sizeof(Value) / sizeof(double)>;
  return fmt::format("{}", fmt::join(std::bit_cast<Numbers>(value), ","));
}

std::string as_typed(const std::vector<Point>& line) {
  std::string text;
  for (const Point point : line) text.append(text.empty() ? "" : ",").append(as_typed(point));
  return text;
}

}  // namespace

std::string hazards_text(const HazardStatus& status) {
  const HazardTotals& now = status.totals;
  std::string text;
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
  const auto over = [&](double leaves) { return " over " + area_text(status.area_of(leaves)); };
  if (now.floods > 0) add(counted(now.floods, "flood") + over(now.flooded_leaves));
  if (now.fires > 0) add(counted(now.fires, "fire") + over(now.burned_leaves));
  if (now.patches > 0) add(fmt::format("{} patch{}", now.patches, now.patches == 1 ? "" : "es"));
  if (now.barriers > 0) add(counted(now.barriers, "barrier"));
  if (now.craters > 0) add(counted(now.craters, "crater"));
  if (now.berms > 0) add(counted(now.berms, "berm"));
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
                       {"craters", now.craters},
                       {"berms", now.berms},
                       {"wetness", now.wetness},
                       {"flooded_area", status.area_of(now.flooded_leaves)},
                       {"burned_area", status.area_of(now.burned_leaves)},
                       {"leaf_spacing", status.leaf_spacing},
                       {"has_rivers", status.has_rivers},
                       {"state_hash", status.state_hash}});
}

std::string event_text(const Event& event) {
  std::string text = row_of(event.kind).name;
  for_each_given(event, [&](const auto& member, const auto& value) {
    text += " " + flag_for(member.name) + " " + as_typed(value);
  });
  return text;
}

Json event_json(uint32_t generation, const TimedEvent& timed) {
  Json out = Json::object(
      {{"generation", generation}, {"time", timed.time}, {"kind", row_of(timed.event.kind).name}});
  for_each_given(timed.event, [&]<class Value>(const auto& member, const Value& value) {
    if constexpr (std::is_constructible_v<Json, Value>) {
      out.set(member.name, value);
    } else {
      out.set(member.name, Json::array_of(value));
    }
  });
  return out;
}

}  // namespace underfoot::cli
