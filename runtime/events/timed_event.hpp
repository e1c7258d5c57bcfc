// An event's place in a run, and its bytes in journals and messages. docs/internals/format.md
// gives them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "format/bytes.hpp"
#include "runtime/events/event.hpp"

namespace underfoot {

using Bytes = std::vector<uint8_t>;

struct TimedEvent {
  Event event;
  double time = 0;    ///< Seconds since the run began.
  uint32_t step = 0;  ///< Its place in a scenario, from 1; 0 if it came from none.
};

/// An event that a file holds for later.
struct Cue {
  TimedEvent timed;
  std::string where;        ///< Such as "drill.toml:12".
  bool ends_series = true;  ///< False for the steps of a rise or spread before its last.
};

void put_event(ByteWriter& out, const Event& event);
void put_timed_event(ByteWriter& out, const TimedEvent& timed);
/// Both throw Error for bytes that the above never write. Neither checks the members' values.
Event get_event(ByteReader& in);
TimedEvent get_timed_event(ByteReader& in);
/// Reads no further than the kind, and does not check it.
EventKind get_kind_of_timed_event(ByteReader& in);

/// Bit for bit.
bool is_same_event(const Event& a, const Event& b);

}  // namespace underfoot
