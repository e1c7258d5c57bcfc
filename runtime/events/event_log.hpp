// The events of a run, in order.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "runtime/events/timed_event.hpp"

namespace underfoot {

/// It holds the bytes of put_timed_event(), so a journal becomes one with no work for each event.
class EventLog {
 public:
  EventLog() = default;
  /// A sound event must begin at each of `starts`. Other bytes may lie between them.
  EventLog(Bytes bytes, std::vector<size_t> starts)
      : bytes_(std::move(bytes)), starts_(std::move(starts)) {}

  uint32_t size() const { return static_cast<uint32_t>(starts_.size()); }
  TimedEvent at(uint32_t index) const;
  /// Quicker than at().
  EventKind kind_at(uint32_t index) const;

  void push_back(const TimedEvent& timed);
  /// Drops all but the first `count` events. It never fails.
  void cut_to(uint32_t count);

 private:
  Bytes bytes_;
  std::vector<size_t> starts_;
};

}  // namespace underfoot
