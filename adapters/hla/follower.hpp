// A gateway that keeps its server in the leader's order.
//
// A server applies its own host's events at once, before the leader has placed them. So the server
// is steered to the agreed stack with the open requests on top. If another host's event came first,
// that takes the open ones back, applies it, and applies them again.
#pragma once

#include <deque>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "adapters/hla/federation.hpp"
#include "adapters/hla/local_server.hpp"

namespace underfoot::hla {

/// This host cannot reach the federation's state, and trying again would not help.
struct StateMismatch : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One object follows one term. The server and the federation must outlive it.
class Follower {
 public:
  /// Throws Error if the leader has another terrain.
  Follower(LocalServer& server, Federation& federation, const LeaderStatus& status);

  const LeaderStatus& status() const { return status_; }
  /// Each ignores a message of another term.
  void take(const LeaderStatus& status);
  void take(const OrderedEvent& ordered);
  void take(const Refusal& refusal);
  /// Throws StateMismatch.
  void step();

  /// Whether the server has had the leader's hash at some time in this term.
  bool has_agreed() const { return has_agreed_; }
  /// Whether the server still lacks events that have arrived.
  bool is_steering() const { return has_merged_ && needs_steering_; }

 private:
  void ask_for_history();
  Stack last_shared_stack() const;
  void merge();
  void send_request(const SharedEvent& event, Stack before, uint64_t id);
  void forward_local_events();
  Stack wanted_stack();
  void steer();
  void check_hash();

  LocalServer& server_;
  Federation& federation_;
  LeaderStatus status_;

  /// The leader's history so far. A step is an event together with the stack that it met.
  uint64_t sequence_ = 0;
  Stack agreed_ = kEmptyStack;
  std::unordered_map<uint64_t, size_t> agreed_steps_;  ///< How often each was taken, by its digest.
  std::unordered_set<uint64_t> agreed_requests_;

  uint64_t history_request_ = random_id();
  double ask_again_at_ = 0;
  bool was_answered_ = false, has_merged_ = false, needs_steering_ = false, has_agreed_ = false;
  size_t forwarded_ = 0;  ///< Events of the server's run that need no more attention.
  std::deque<EventRequest> open_;
};

}  // namespace underfoot::hla
