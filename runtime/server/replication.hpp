// Keeps the events of several hosts equal: one leads, and the others compute what it has.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "runtime/control/run_state.hpp"
#include "runtime/server/dds_link.hpp"

namespace underfoot {

/// What a leader says of itself after each event, and twice a second.
struct LeaderState {
  uint64_t session = 0;  ///< Differs for each start of a leader.
  uint32_t generation = 0;
  std::string content_hash, state_hash;
};

class EventLeader {
 public:
  /// `wake` is raised when lead() has left work. Throws Error.
  EventLeader(const PeerOptions& options, const os::Wakeup& wake);

  /// Sends the events that are new since the last call, or the next few hundred of them. Call it a
  /// few times a second. It never waits for a follower.
  void lead(RunState& run);
  uint32_t followers() const { return link_.followers(); }

 private:
  const os::Wakeup& wake_;
  DdsLink link_;
  LeaderState state_;
  uint32_t events_sent_ = 0;
  double state_sent_at_ = 0;
};

class EventFollower {
 public:
  /// `wake` is raised when follow() has work. Throws Error.
  EventFollower(const PeerOptions& options, const os::Wakeup& wake);

  /// Brings the run to the newest state of the leader that has wholly arrived, and returns whether
  /// that is one to publish. Throws Error, once for each start of the leader, if it cannot be
  /// followed.
  bool follow(RunState& run);

  /// Whether a leader is there, even one that has not yet said what its state is.
  bool has_leader() const { return link_.has_leader(); }
  /// Whether the run holds a state whose hash has been checked.
  bool is_in_step() const { return in_step_; }
  /// Why this leader cannot be followed; else empty.
  const std::string& problem() const { return problem_; }
  /// Seconds since the leader was heard, if ever.
  std::optional<double> silence() const;
  /// Such as "host 10.0.0.1, port 7640".
  const std::string& leader() const { return leader_; }

 private:
  /// One session's events.
  struct Feed {
    EventLog complete;                      ///< Up to the first that is missing.
    std::map<uint32_t, TimedEvent> beyond;  ///< By generation.
  };

  void receive();
  void note(LeaderState state);
  bool reach(const LeaderState& state, RunState& run);

  DdsLink link_;
  std::string leader_, problem_;
  std::map<uint64_t, Feed> feeds_;
  uint64_t session_ = 0, last_session_ = 0;
  std::deque<LeaderState> states_;  ///< Of `session_`, and not reached yet.
  bool is_new_session_ = false, in_step_ = false;
  std::optional<double> heard_at_;
};

}  // namespace underfoot
