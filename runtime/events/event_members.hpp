// The tables of the kinds of event and of their members. Scenarios, journals, the C API, the
// command line and the layout tool all work from them. The layout tool links only the public API,
// so all of this is inline.
#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "runtime/events/event.hpp"
#include "underfoot/underfoot.h"

namespace underfoot {

struct EventKindRow {
  std::string name;
  std::vector<std::string> members;  ///< Those that it may have, in the order that help lists them.
};

/// In the order of EventKind.
inline const std::vector<EventKindRow>& event_kinds() {
  static const std::vector<EventKindRow> kinds{
      {"flood", {"level", "stage", "at", "id"}},
      {"fire", {"at", "min_density", "radius", "fraction"}},
      {"patch", {"bounds", "at", "radius", "friction", "material", "z_range"}},
      {"weather", {"wetness"}},
      {"barrier", {"line", "crest"}},
      {"retreat", {"id"}},
      {"undo", {}},
      {"reset", {}},
      {"crater", {"at", "radius", "depth"}},
      {"berm", {"line", "height", "width"}}};
  return kinds;
}

/// The least and the most that each number of a member may be.
struct MemberLimits {
  double least = 0, most = 0;
};
inline constexpr MemberLimits kAnyPlace{-1e12, 1e12}, kAnyHeight{-kMaxHeight, kMaxHeight};
inline constexpr MemberLimits kAnyLength{0, 1e12}, kAnyStage{0, kMaxHeight};
inline constexpr MemberLimits kAnyShare{0, 1}, kAnyFriction{0, 5}, kNoNumbers;
inline constexpr MemberLimits kAnyEarthworkHeight{0.001, 100};
inline constexpr MemberLimits kAnyBermWidth{2 * kLeastEarthworkReach, 2 * kMostEarthworkReach};

template <class Value, class CValue>
struct EventMember {
  const char* name;  ///< Its key in a scenario and in JSON. Its flag has hyphens for underscores.
  Value Event::*field;
  CValue uf_event::*c_field;
  /// Its UF_GIVEN_* bit. A text or a line has none, and counts as given unless it is empty.
  uint32_t bit;
  MemberLimits limits;
  const char *placeholder, *help;  ///< For `underfoot event --help`.
};
template <class Value, class CValue, class... Rest>
EventMember(const char*, Value Event::*, CValue uf_event::*, Rest...) -> EventMember<Value, CValue>;

/// The order of the rows is part of the journal's format, so add new ones at the end. Every record
/// stores each text and line, so another of those needs a new kJournalVersion; other members do
/// not.
inline constexpr std::tuple kEventMembers{
    EventMember{"id", &Event::id, &uf_event::id, 0, kNoNumbers, "ID",
                "Names a flood; the same again changes its height"},
    EventMember{"at", &Event::at, &uf_event::at, UF_GIVEN_AT, kAnyPlace, "X,Y",
                "Its start or centre; a flood's default is the rivers"},
    EventMember{"bounds", &Event::bounds, &uf_event::bounds, UF_GIVEN_BOUNDS, kAnyPlace,
                "XMIN,YMIN,XMAX,YMAX", "Of a rectangular patch"},
    EventMember{"line", &Event::line, &uf_event::line, 0, kAnyPlace, "X,Y,X,Y,...",
                "The points of a barrier or a berm"},
    EventMember{"level", &Event::level, &uf_event::level, UF_GIVEN_LEVEL, kAnyHeight, "Z",
                "The water's absolute height"},
    EventMember{"stage", &Event::stage, &uf_event::stage, UF_GIVEN_STAGE, kAnyStage, "H",
                "Its height above the river"},
    EventMember{"min_density", &Event::min_density, &uf_event::min_density, UF_GIVEN_MIN_DENSITY,
                kAnyShare, "D", "Of vegetation that burns, 0 to 1"},
    EventMember{"radius", &Event::radius, &uf_event::radius, UF_GIVEN_RADIUS, kAnyLength, "M",
                "Of a fire, a round patch or a crater"},
    EventMember{"fraction", &Event::fraction, &uf_event::fraction, UF_GIVEN_FRACTION, kAnyShare,
                "F", "Of the reachable vegetation, nearest first"},
    EventMember{"friction", &Event::friction, &uf_event::friction, UF_GIVEN_FRICTION, kAnyFriction,
                "F", "Of a patch, in any weather"},
    EventMember{"wetness", &Event::wetness, &uf_event::wetness, UF_GIVEN_WETNESS, kAnyShare, "W",
                "From 0, dry, to 1"},
    EventMember{"crest", &Event::crest, &uf_event::crest, UF_GIVEN_CREST, kAnyHeight, "Z",
                "The height of a barrier's top"},
    EventMember{"material", &Event::material, &uf_event::material, 0, kNoNumbers, "NAME",
                "Of a patch, such as ice"},
    EventMember{"z_range", &Event::z_range, &uf_event::z_range, UF_GIVEN_Z_RANGE, kAnyPlace,
                "LOW,HIGH", "A patch lies only on surfaces between these"},
    EventMember{"depth", &Event::depth, &uf_event::depth, UF_GIVEN_DEPTH, kAnyEarthworkHeight, "M",
                "Of a crater's centre, below the ground"},
    EventMember{"height", &Event::height, &uf_event::height, UF_GIVEN_HEIGHT, kAnyEarthworkHeight,
                "M", "Of a berm's top, above the ground"},
    EventMember{"width", &Event::width, &uf_event::width, UF_GIVEN_WIDTH, kAnyBermWidth, "M",
                "Of a berm, from foot to foot"}};

/// Calls visit(row) for each row of kEventMembers, or only for those whose type is one of `Values`,
/// a type at a time.
template <class... Values, class Visit>
void for_each_member(Visit&& visit) {
  if constexpr (sizeof...(Values) == 0) {
    std::apply([&](const auto&... member) { (visit(member), ...); }, kEventMembers);
  } else {
    (for_each_member([&]<class Value, class CValue>(const EventMember<Value, CValue>& member) {
       if constexpr (std::is_same_v<Value, Values>) visit(member);
     }),
     ...);
  }
}

/// Calls visit(row, value) for each member that the event has.
template <class Visit>
void for_each_given(const Event& event, Visit&& visit) {
  for_each_member([&](const auto& member) {
    const auto& value = event.*member.field;
    if constexpr (requires { value.empty(); }) {
      if (!value.empty()) visit(member, value);
    } else if (value) {
      visit(member, *value);
    }
  });
}

/// The UF_GIVEN_* bits of the members that it has.
inline uint32_t given_members(const Event& event) {
  uint32_t bits = 0;
  for_each_given(event, [&](const auto& member, const auto&) { bits |= member.bit; });
  return bits;
}

inline bool is_event_kind(int value) {
  return value >= 1 && value <= std::ssize(event_kinds());
}

inline EventKind event_kind_at(size_t row) {
  return static_cast<EventKind>(row + 1);
}

inline const EventKindRow& row_of(EventKind kind) {
  return event_kinds().at(static_cast<size_t>(kind) - 1);
}

inline std::vector<std::string> event_kind_names() {
  std::vector<std::string> names;
  for (const EventKindRow& kind : event_kinds()) names.push_back(kind.name);
  return names;
}

}  // namespace underfoot
