#include "runtime/events/timed_event.hpp"

#include <cmath>

#include "runtime/events/event_members.hpp"

namespace underfoot {

static_assert(sizeof(Point) == 16 && sizeof(Box) == 32, "they are stored as they lie in memory");

void put_event(ByteWriter& out, const Event& event) {
  out.put(static_cast<uint32_t>(event.kind));
  out.put(given_members(event));
  if (event.at) out.put(*event.at);
  if (event.bounds) out.put(*event.bounds);
  if (event.z_range) out.put(*event.z_range);
  for (const EventNumber& number : kEventNumbers) {
    if (const std::optional<double>& value = event.*number.member) out.put(*value);
  }
  out.put_text(event.id);
  out.put_text(event.material);
  out.put(static_cast<uint32_t>(event.line.size()));
  for (const Point& point : event.line) out.put(point);
}

Event get_event(ByteReader& in) {
  const auto kind = in.get<int32_t>();
  require(is_event_kind(kind), "an event is of no known kind");
  Event event{static_cast<EventKind>(kind)};
  const auto given = in.get<uint32_t>();
  if ((given & UF_GIVEN_AT) != 0) event.at = in.get<Point>();
  if ((given & UF_GIVEN_BOUNDS) != 0) event.bounds = in.get<Box>();
  if ((given & UF_GIVEN_Z_RANGE) != 0) event.z_range = in.get<std::array<double, 2>>();
  for (const EventNumber& number : kEventNumbers) {
    if ((given & number.given) != 0) event.*number.member = in.get<double>();
  }
  require(given == given_members(event), "an event has a member of no known kind");
  event.id = in.get_text();
  event.material = in.get_text();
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
  TimedEvent timed;
  timed.time = in.get<double>();
  require(std::isfinite(timed.time) && timed.time >= 0, "an event has an impossible time");
  timed.step = in.get<uint32_t>();
  timed.event = get_event(in);
  return timed;
}

bool is_same_event(const Event& a, const Event& b) {
  ByteWriter first, second;
  put_event(first, a);
  put_event(second, b);
  return first.take() == second.take();
}

}  // namespace underfoot
