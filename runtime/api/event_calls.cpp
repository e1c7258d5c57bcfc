// The C API's calls for events.
#include <bit>

#include "base/os/per_thread.hpp"
#include "runtime/api/boundary.hpp"
#include "runtime/api/embedded_events.hpp"
#include "runtime/api/handles.hpp"
#include "runtime/control/socket.hpp"
#include "runtime/events/event_conversions.hpp"

using namespace underfoot;

namespace {

/// Builds the table when the library loads. If one thread were building it while another forked,
/// the child would wait for it for ever.
[[maybe_unused]] const auto& kKindsAtLoad = event_kinds();

Ask asker_of(uf_terrain* terrain, const char* call) {
  return required(terrain, call, "terrain").host->asker();
}

EmbeddedEvents& embedded_events_of(uf_terrain* terrain, const char* call) {
  Host& host = *required(terrain, call, "terrain").host;
  EmbeddedEvents* events = host.embedded_events();
  if (events == nullptr) {
    throw Error(host.subject() + "plays its own events, so " + call +
                " cannot; give the file to `underfoot serve --events`");
  }
  return *events;
}

template <class Member, class Value>
void take_member(const uf_event& given, const Member& member, std::optional<Value>& out) {
  using Numbers = std::array<double, sizeof(given.*member.c_field) / sizeof(double)>;
  const auto numbers = std::bit_cast<Numbers>(given.*member.c_field);
  if ((given.given & member.bit) != 0) {
    out = std::bit_cast<Value>(numbers);
  } else if (numbers != Numbers{}) {
    // Otherwise the number would be ignored in silence.
    throw Error(std::string("uf_event_apply: `") + member.name +
                "` is set, but not its UF_GIVEN_* bit; add that to `given`");
  }
}

template <class Member>
void take_member(const uf_event& given, const Member& member, std::string& out) {
  if (const char* text = given.*member.c_field) out = text;
}

template <class Member>
void take_member(const uf_event& given, const Member& member, std::vector<Point>& out) {
  if (given.line_points > kMaxRequestBytes / sizeof(Point)) {
    throw Error(Fault::limit, "uf_event_apply: `line_points` is far more than a line may have");
  }
  const double* xy = given.*member.c_field;
  if (given.line_points > 0) required(xy, "uf_event_apply", member.name);
  for (size_t i = 0; i < given.line_points; ++i) out.push_back({xy[2 * i], xy[2 * i + 1]});
}

Event event_from(const uf_event& given) {
  if (!is_event_kind(given.kind)) {
    throw Error("uf_event_apply: kind " + std::to_string(given.kind) +
                " is not a UF_EVENT_* value");
  }
  Event event{static_cast<EventKind>(given.kind)};
  for_each_member([&](const auto& member) { take_member(given, member, event.*member.field); });
  if (given.given != given_members(event)) {
    throw Error("uf_event_apply: `given` has a bit that is not a UF_GIVEN_* value");
  }
  return event;
}

uf_hazards c_view_of(const HazardStatus& status) {
  const HazardTotals& totals = status.totals;
  uf_hazards out{.struct_size = 0,
                 .generation = totals.generation,
                 .floods = totals.floods,
                 .fires = totals.fires,
                 .patches = totals.patches,
                 .barriers = totals.barriers,
                 .wetness = totals.wetness,
                 .flooded_area = status.area_of(totals.flooded_leaves),
                 .burned_area = status.area_of(totals.burned_leaves),
                 .leaf_spacing = status.leaf_spacing,
                 .has_rivers = status.has_rivers ? 1 : 0,
                 .state_hash = {},
                 .craters = totals.craters,
                 .berms = totals.berms};
  status.state_hash.copy(out.state_hash, sizeof out.state_hash - 1);
  return out;
}

}  // namespace

uf_result uf_event_apply(uf_terrain* terrain, const uf_event* event, uf_hazards* after) {
  return guarded([&] {
    constexpr const char* kCall = "uf_event_apply";
    const uf_event given = read_required(event, kCall, "event");
    if (after != nullptr && !is_struct_size(after->struct_size)) refuse_size(kCall);
    const HazardStatus status = ask_to_apply(asker_of(terrain, kCall), event_from(given));
    if (after != nullptr) write_sized(c_view_of(status), after, kCall);
  });
}

uf_result uf_hazards_get(uf_terrain* terrain, uf_hazards* out) {
  return guarded([&] {
    constexpr const char* kCall = "uf_hazards_get";
    write_sized(c_view_of(ask_for_hazards(asker_of(terrain, kCall))), out, kCall);
  });
}

uf_result uf_event_get(uf_terrain* terrain, uint32_t generation, uf_event* out, double* time_s) {
  return guarded([&] {
    constexpr const char* kCall = "uf_event_get";
    auto& kept = os::per_thread<TimedEvent, uf_event>();
    kept = std::move(ask_for_events(asker_of(terrain, kCall), generation, 1).front());
    write_sized(c_view_of(kept.event), out, kCall);
    if (time_s != nullptr) *time_s = kept.time;
  });
}

uf_result uf_events_load(uf_terrain* terrain, const char* path) {
  return guarded([&] {
    constexpr const char* kCall = "uf_events_load";
    embedded_events_of(terrain, kCall).load(&required(path, kCall, "path"));
  });
}

uf_result uf_events_advance(uf_terrain* terrain, double time_s) {
  return guarded([&] { embedded_events_of(terrain, "uf_events_advance").advance_to_time(time_s); });
}

uf_result uf_events_advance_to_generation(uf_terrain* terrain, uint32_t generation) {
  return guarded([&] {
    embedded_events_of(terrain, "uf_events_advance_to_generation")
        .advance_to_generation(generation);
  });
}
