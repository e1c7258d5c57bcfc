// The floods that stand, and the events that bring the rivers to one stage whatever their names.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/events/event.hpp"

namespace underfoot::tool {

/// The last event of each flood that stands after these events, none of which is taken back. Each
/// has the point that the flood keeps.
std::vector<Event> standing_floods(std::span<const Event* const> events);

/// Whether a flood rises from the rivers to a height above them.
inline bool is_river_stage(const Event& flood) {
  return flood.stage && !flood.at;
}

/// The highest of such floods' stages, or 0.
double river_stage(const std::vector<Event>& floods);

/// Moves the highest such flood to `stage`, or starts one, and lowers all that lie above it. A
/// stage of 0 drains them, but only lowers one with no id while a flood of another kind stands.
std::vector<Event> events_for_stage(const std::vector<Event>& floods, double stage);

}  // namespace underfoot::tool
