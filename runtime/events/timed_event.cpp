#include "runtime/events/timed_event.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/events/event_members.hpp"

namespace underfoot {
namespace {

static_assert(sizeof(Point) == 16 && sizeof(Box) == 32, "they are stored as they lie in memory");

/// Visits the members that have a UF_GIVEN_* bit, in the order in which they are stored.
template <class Visit>
void for_each_optional_member(Visit&& visit) {
  for_each_member<std::optional<Point>, std::optional<Box>, std::optional<ZRange>,
                  std::optional<double>>(visit);
}

template <class Value>
bool has_same_bits(const Value& a, const Value& b) {
  using Words = std::array<uint64_t, sizeof(Value) / sizeof(uint64_t)>;
  return std::bit_cast<Words>(a) == std::bit_cast<Words>(b);
}

}  // namespace

void put_event(ByteWriter& out, const Event& event) {
  out.put(static_cast<uint32_t>(event.kind));
  out.put(given_members(event));
  for_each_optional_member([&](const auto& member) {
    if (const auto& value = event.*member.field) out.put(*value);
  });
  for_each_member<std::string>([&](const auto& member) { out.put_text(event.*member.field); });
  out.put(static_cast<uint32_t>(event.line.size()));
  for (const Point& point : event.line) out.put(point);
}

Event get_event(ByteReader& in) {
  const auto kind = in.get<int32_t>();
  require(is_event_kind(kind), "an event is of no known kind");
  Event event{static_cast<EventKind>(kind)};
  const auto given = in.get<uint32_t>();
  for_each_optional_member(
      [&]<class Value, class CValue>(const EventMember<std::optional<Value>, CValue>& member) {
        if ((given & member.bit) != 0) event.*member.field = in.get<Value>();
      });
  require(given == given_members(event), "an event has a member of no known kind");
  for_each_member<std::string>([&](const auto& member) { event.*member.field = in.get_text(); });
  event.line.resize(in.get_count(sizeof(Point)));
  for (Point& point : event.line) point = in.get<Point>();
  return event;
}

void put_timed_event(ByteWriter& out, const TimedEvent& timed) {
  out.put(timed.time);
  out.put(timed.step);
  put_event(out, timed.event);
}

TimedEvent get_timed_event(ByteReader& in) {
  const auto time = in.get<double>();
  require(std::isfinite(time) && time >= 0, "an event has an impossible time");
  const auto step = in.get<uint32_t>();
  return {get_event(in), time, step};
}

EventKind get_kind_of_timed_event(ByteReader& in) {
  in.get_bytes(sizeof(TimedEvent::time) + sizeof(TimedEvent::step));
  return static_cast<EventKind>(in.get<int32_t>());
}

bool is_same_event(const Event& a, const Event& b) {
  bool same = a.kind == b.kind && std::ranges::equal(a.line, b.line, has_same_bits<Point>);
  for_each_optional_member([&](const auto& member) {
    const auto &ours = a.*member.field, &theirs = b.*member.field;
    same = same && (ours && theirs ? has_same_bits(*ours, *theirs) : !ours && !theirs);
  });
  for_each_member<std::string>(
      [&](const auto& member) { same = same && a.*member.field == b.*member.field; });
  return same;
}

}  // namespace underfoot
