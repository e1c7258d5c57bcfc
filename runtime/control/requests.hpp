// What can be asked of a RunState, as bytes. A server and an embedded terrain answer alike.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "runtime/control/run_state.hpp"
#include "runtime/mobility/mobility_map.hpp"

namespace underfoot {

enum class RequestKind : uint16_t {
  apply = 1,
  hazards = 2,
  events = 3,
  server_report = 4,  ///< Only a server knows it.
  route = 5,
  mobility = 6,
  read_ruts = 16,  ///< These three are in rut_requests.hpp.
  merge_ruts = 17,
  reset_ruts = 18,
};

/// Whether the answer may take seconds.
constexpr bool is_slow(RequestKind kind) {
  return kind == RequestKind::route || kind == RequestKind::mobility;
}

// ---- The side that asks. Each throws the Error that the other side threw. ----

using Ask = std::function<Bytes(RequestKind kind, const Bytes& question)>;

HazardStatus ask_to_apply(const Ask& ask, const Event& event);
HazardStatus ask_for_hazards(const Ask& ask);
/// The events from this generation on: at least one, and at most `most`.
std::vector<TimedEvent> ask_for_events(const Ask& ask, uint32_t generation, uint32_t most);
Route ask_for_route(const Ask& ask, const RouteRequest& request);

/// A MobilityMap whose ratings stay in the answer's bytes, because they may take 128 MiB.
struct MobilityAnswer {
  MobilityGrid grid;
  Bytes bytes;

  size_t pixels() const { return size_t{grid.columns} * grid.rows; }
  /// The bytes of a Rating for each pixel.
  const uint8_t* ratings() const { return bytes.data() + sizeof grid; }
};

MobilityAnswer ask_for_mobility(const Ask& ask, const MobilityRequest& request);

// ---- The side that answers. ----

/// Gives the answer, and does not use the RunState. For a slow request it does the work, so call it
/// where no event waits for it. Throws Error.
using PendingAnswer = std::function<Bytes()>;

inline PendingAnswer ready_answer(Bytes answer) {
  return [answer = std::move(answer)] { return answer; };
}

/// `carry_out` gives an event its time, applies it to `run` and publishes it. Throws Error.
PendingAnswer answer_request(RunState& run, RequestKind kind, std::span<const uint8_t> question,
                             const std::function<void(Event)>& carry_out);

}  // namespace underfoot
