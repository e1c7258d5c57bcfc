// The names of events and of their members, for everything that reads or writes them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "runtime/events/event.hpp"
#include "underfoot/underfoot.h"

namespace underfoot {

/// In the order of EventKind.
inline std::vector<std::string> event_kind_names() {
  return {"flood", "fire", "patch", "weather", "barrier", "retreat", "undo", "reset"};
}

inline bool is_event_kind(int value) {
  return value >= int(EventKind::flood) && value <= int(EventKind::reset);
}

inline EventKind event_kind_at(size_t place_in_names) {
  return static_cast<EventKind>(place_in_names + 1);
}

inline std::string name_of(EventKind kind) {
  return event_kind_names().at(static_cast<size_t>(kind) - 1);
}

/// The members that an event of this kind may have.
inline std::vector<std::string> members_of(EventKind kind) {
  switch (kind) {
    case EventKind::flood:
      return {"level", "stage", "at", "id"};
    case EventKind::fire:
      return {"at", "min_density", "radius", "fraction"};
    case EventKind::patch:
      return {"bounds", "at", "radius", "friction", "material", "z_range"};
    case EventKind::weather:
      return {"wetness"};
    case EventKind::barrier:
      return {"line", "crest"};
    case EventKind::retreat:
      return {"id"};
    default:
      return {};
  }
}

/// A member that is one number.
struct EventNumber {
  const char* name;
  std::optional<double> Event::*member;
  double uf_event::*c_member;
  uint32_t given;
};

/// Journals store them in this order.
inline constexpr std::array<EventNumber, 8> kEventNumbers{{
    {"level", &Event::level, &uf_event::level, UF_GIVEN_LEVEL},
    {"stage", &Event::stage, &uf_event::stage, UF_GIVEN_STAGE},
    {"min_density", &Event::min_density, &uf_event::min_density, UF_GIVEN_MIN_DENSITY},
    {"radius", &Event::radius, &uf_event::radius, UF_GIVEN_RADIUS},
    {"fraction", &Event::fraction, &uf_event::fraction, UF_GIVEN_FRACTION},
    {"friction", &Event::friction, &uf_event::friction, UF_GIVEN_FRICTION},
    {"wetness", &Event::wetness, &uf_event::wetness, UF_GIVEN_WETNESS},
    {"crest", &Event::crest, &uf_event::crest, UF_GIVEN_CREST},
}};

/// The UF_GIVEN_* bits of the members that it has.
inline uint32_t given_members(const Event& event) {
  uint32_t given = (event.at ? UF_GIVEN_AT : 0) | (event.bounds ? UF_GIVEN_BOUNDS : 0) |
                   (event.z_range ? UF_GIVEN_Z_RANGE : 0);
  for (const EventNumber& number : kEventNumbers) {
    if (event.*number.member) given |= number.given;
  }
  return given;
}

}  // namespace underfoot
