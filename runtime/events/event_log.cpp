#include "runtime/events/event_log.hpp"

namespace underfoot {

TimedEvent EventLog::at(uint32_t index) const {
  ByteReader in{std::span(bytes_).subspan(starts_.at(index))};
  return get_timed_event(in);
}

EventKind EventLog::kind_at(uint32_t index) const {
  ByteReader in{std::span(bytes_).subspan(starts_.at(index))};
  return get_kind_of_timed_event(in);
}

void EventLog::push_back(const TimedEvent& timed) {
  ByteWriter out;
  put_timed_event(out, timed);
  const Bytes added = out.take();
  bytes_.insert(bytes_.end(), added.begin(), added.end());
  starts_.push_back(bytes_.size() - added.size());
}

void EventLog::cut_to(uint32_t count) {
  if (count >= size()) return;
  bytes_.resize(starts_[count]);
  starts_.resize(count);
}

}  // namespace underfoot
