// A gateway that keeps its server in the leader's order.
//
// A server applies its own host's events at once, before the leader has placed them. If another
// host's event came first, the server is steered to the agreed stack: its own events are taken
// back, and all are applied in the leader's order.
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
  /// Call it before this object goes, so that no open request is left taken back. A gateway that is
  /// to lead begins its term with its server's run, so that gets all of this term too.
  void finish(bool is_to_lead);

  /// Whether the server has had the leader's hash at some time in this term.
  bool has_agreed() const { return has_agreed_; }

 private:
  enum class Steering { done, waiting, begun, forced };
  struct News {
    SharedEvent event;
    Stack before;
  };

  void ask_for_history(bool is_lacking);
  Stack last_shared_stack() const;
  std::vector<News> find_news();
  void merge();
  void send_request(const SharedEvent& event, Stack before, uint64_t id);
  void forward_local_events();
  Stack wanted_stack();
  void plan_to_steer();
  void update_steering();
  void add_missing_events(Stack except);
  void steer();
  void check_hash();

  LocalServer& server_;
  Federation& federation_;
  LeaderStatus status_;

  /// The leader's history so far. A step is an event together with the stack that it met.
  uint64_t sequence_ = 0;
  Stack agreed_ = kEmptyStack;
  /// How often that history has each step and each event, by digest.
  std::unordered_map<uint64_t, size_t> agreed_steps_, agreed_events_;
  std::unordered_set<uint64_t> agreed_requests_;

  uint64_t history_request_ = random_id();
  double asked_at_ = 0;
  bool is_asking_ = false, was_answered_ = false, has_merged_ = false, has_agreed_ = false;
  Steering steering_ = Steering::done;
  double waiting_since_ = 0;
  uint64_t awaited_request_ = 0, sequence_at_last_step_ = 0;
  size_t forwarded_ = 0;  ///< Events of the server's run that need no more attention.
  std::deque<EventRequest> open_;
};

}  // namespace underfoot::hla
