#include "runtime/server/replication.hpp"

#include <algorithm>
#include <random>

#include "format/database.hpp"
#include "runtime/control/socket.hpp"

namespace underfoot {
namespace {

/// Every message begins with it, the session and a generation.
constexpr uint32_t kReplicationVersion = 1;
constexpr double kStateSeconds = 0.5;
/// A leader sends a long journal in parts, so that it answers requests meanwhile.
constexpr uint32_t kMostEventsAtOnce = 256;
/// A follower that is further behind restores the state, and does not compute each event's.
constexpr uint32_t kMostEventsToPlay = 256;

ByteWriter message_of(uint64_t session, uint32_t generation) {
  ByteWriter out;
  out.put(kReplicationVersion);
  out.put(session);
  out.put(generation);
  return out;
}

ByteReader reader_of(const Bytes& message) {
  ByteReader in(message);
  if (in.get<uint32_t>() != kReplicationVersion) {
    throw Error(Fault::version, "it runs another release; run the same one on every host");
  }
  return in;
}

}  // namespace

EventLeader::EventLeader(const PeerOptions& options, const os::Wakeup& wake)
    : wake_(wake), link_(options, wake) {
  std::random_device entropy;
  state_.session = uint64_t{entropy()} << 32 | entropy() | 1;
}

void EventLeader::lead(RunState& run) {
  const uint32_t last = std::min(run.generation(), events_sent_ + kMostEventsAtOnce);
  for (; events_sent_ < last; ++events_sent_) {
    ByteWriter out = message_of(state_.session, events_sent_ + 1);
    put_timed_event(out, run.log().at(events_sent_));
    if (!link_.write(DdsTopic::events, out.take())) return;
  }
  if (events_sent_ < run.generation()) {
    wake_.raise();
    return;
  }
  if (state_.state_hash.empty() || state_.generation != run.generation()) {
    state_ = {state_.session, run.generation(), run.database().content_hash(),
              run.hazards().state_hash()};
  } else if (monotonic_seconds() < state_sent_at_ + kStateSeconds) {
    return;
  }
  ByteWriter out = message_of(state_.session, state_.generation);
  out.put_text(state_.content_hash);
  out.put_text(state_.state_hash);
  state_sent_at_ = link_.write(DdsTopic::state, out.take()) ? monotonic_seconds() : 0;
}

EventFollower::EventFollower(const PeerOptions& options, const os::Wakeup& wake)
    : link_(options, wake),
      leader_("host " + options.leader + ", port " + std::to_string(options.port)) {}

bool EventFollower::follow(RunState& run) {
  try {
    receive();
    if (!problem_.empty() || states_.empty()) return false;
    if (const std::string& theirs = states_.back().content_hash;
        theirs != run.database().content_hash()) {
      throw Error("it has another database, with content " + theirs + ", and " +
                  run.database().path().string() + " has " + run.database().content_hash() +
                  "; copy the leader's file");
    }
    std::optional<LeaderState> newest;
    for (; !states_.empty() && states_.front().generation <= feeds_[session_].complete.size();
         states_.pop_front()) {
      newest = std::move(states_.front());
    }
    return newest && reach(*newest, run);
  } catch (const Error& error) {
    if (!problem_.empty()) return false;
    problem_ = "the leader at " + leader_ + " cannot be followed: " + error.what();
    throw Error(error.fault(), problem_);
  }
}

void EventFollower::receive() {
  // States are taken first. The events that a state counts were sent before it, so they are then
  // there to be taken too.
  for (const Bytes& message : link_.take(DdsTopic::state)) {
    ByteReader in = reader_of(message);
    note({in.get<uint64_t>(), in.get<uint32_t>(), in.get_text(), in.get_text()});
  }
  for (const Bytes& message : link_.take(DdsTopic::events)) {
    ByteReader in = reader_of(message);
    Feed& feed = feeds_[in.get<uint64_t>()];
    const auto generation = in.get<uint32_t>();
    if (generation > feed.complete.size()) feed.beyond.emplace(generation, get_timed_event(in));
    while (const auto next = feed.beyond.extract(feed.complete.size() + 1)) {
      feed.complete.push_back(next.mapped());
    }
  }
}

void EventFollower::note(LeaderState state) {
  heard_at_ = monotonic_seconds();
  if (state.session != session_) {
    // The previous session's events are kept, in case this is a late message from a dead leader.
    if (last_session_ != state.session) feeds_.erase(last_session_);
    last_session_ = std::exchange(session_, state.session);
    is_new_session_ = true;
    states_.clear();
    problem_.clear();
  }
  if (problem_.empty()) states_.push_back(std::move(state));
}

bool EventFollower::reach(const LeaderState& state, RunState& run) {
  const EventLog& events = feeds_[session_].complete;
  if (!is_new_session_ && state.generation <= run.generation()) return false;
  in_step_ = false;
  if (std::exchange(is_new_session_, false)) {
    bool continues = run.generation() <= state.generation;
    for (uint32_t i = 0; continues && i < run.generation(); ++i) {
      const TimedEvent ours = run.log().at(i), theirs = events.at(i);
      continues = ours.time == theirs.time && is_same_event(ours.event, theirs.event);
    }
    if (!continues) run.start_over();
  }
  if (state.generation - run.generation() > kMostEventsToPlay) {
    EventLog counted = events;
    counted.cut_to(state.generation);
    run.restore(std::move(counted), "its run is refused here");
  }
  while (run.generation() < state.generation) {
    const uint32_t next = run.generation() + 1;
    run.play({events.at(next - 1), "its event " + std::to_string(next) + " is refused here"});
  }
  if (run.hazards().state_hash() != state.state_hash) {
    throw Error(Fault::internal, "at generation " + std::to_string(state.generation) +
                                     " its state differs from this host's; run the same release " +
                                     "on every host");
  }
  in_step_ = true;
  return true;
}

std::optional<double> EventFollower::silence() const {
  return heard_at_ ? std::optional(monotonic_seconds() - *heard_at_) : std::nullopt;
}

}  // namespace underfoot
