#include "layout-tool/server/run/river_stage.hpp"

#include <algorithm>

namespace underfoot::tool {
namespace {

/// The server also takes two points in one leaf for the same. That moves no river's stage.
bool is_same_flood(const Event& a, const Event& b) {
  const bool same_point = a.at && b.at ? a.at->x == b.at->x && a.at->y == b.at->y : !a.at && !b.at;
  return a.id == b.id &&
         (!a.id.empty() || (same_point && a.stage.has_value() == b.stage.has_value()));
}

std::string unused_id(const std::vector<Event>& floods) {
  std::string id = "rivers";
  for (int n = 2; std::ranges::count(floods, id, &Event::id) > 0; ++n) {
    id = "rivers-" + std::to_string(n);
  }
  return id;
}

}  // namespace

std::vector<Event> standing_floods(std::span<const Event* const> events) {
  std::vector<Event> floods;
  for (const Event* event : events) {
    if (event->kind == EventKind::retreat) {
      std::erase_if(floods, [&](const Event& f) { return event->id.empty() || f.id == event->id; });
    }
    if (event->kind != EventKind::flood) continue;
    const auto same =
        std::ranges::find_if(floods, [&](const Event& f) { return is_same_flood(f, *event); });
    if (same == floods.end()) {
      floods.push_back(*event);
    } else {
      const std::optional<Point> at = event->at ? event->at : same->at;
      *same = *event;
      same->at = at;
    }
  }
  return floods;
}

double river_stage(const std::vector<Event>& floods) {
  double highest = 0;
  for (const Event& flood : floods) {
    if (is_river_stage(flood)) highest = std::max(highest, flood.stage.value_or(0));
  }
  return highest;
}

std::vector<Event> events_for_stage(const std::vector<Event>& floods, double stage) {
  // A flood with no id can be drained only with all the others.
  if (stage == 0 && !floods.empty() && std::ranges::all_of(floods, is_river_stage)) {
    return {Event{EventKind::retreat}};
  }
  const auto event_for = [&](const std::string& id) {
    const bool drains = stage == 0 && !id.empty();
    Event event{drains ? EventKind::retreat : EventKind::flood};
    event.id = id;
    if (!drains) event.stage = stage;
    return event;
  };
  const double moved = std::min(stage, river_stage(floods));
  std::vector<Event> events;
  for (const Event& flood : floods) {
    if (!is_river_stage(flood)) continue;
    if (flood.stage > stage || (events.empty() && flood.stage >= moved)) {
      events.push_back(event_for(flood.id));
    }
  }
  if (events.empty() && stage != 0) events.push_back(event_for(unused_id(floods)));
  return events;
}

}  // namespace underfoot::tool
