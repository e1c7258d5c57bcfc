#include "adapters/hla/federate.hpp"

#include <utility>

namespace underfoot::hla {
namespace {

/// A newcomer waits as long as the others do, so the lead passes to a host that is in the exercise.
/// A claim fails harmlessly while the leader is only slow.
constexpr double kClaimAfterSeconds = 3 * kStatusSeconds;
constexpr double kWarnAfterSeconds = 5;

}  // namespace

Federate::Federate(const std::string& server, JoinFunction join, const ConnectorSettings& settings)
    : server_(server), federation_(join, settings), heard_at_(gateway::seconds_now()) {}

void Federate::step() {
  for (const Message& message : federation_.receive()) {
    std::visit([this](const auto& kind) { take(kind); }, message);
  }
  if (leader_) {
    leader_->step();
    return;
  }
  // Time that this host's server takes is no silence of the leader's.
  const double now = gateway::seconds_now();
  if (follower_) {
    follow();
  } else {
    server_.read();
  }
  watch_the_leader(now);
}

void Federate::take(const EventRequest& request) {
  if (leader_) leader_->take(request);
}

void Federate::take(const HistoryRequest& request) {
  if (leader_) leader_->take(request);
}

void Federate::take(const OrderedEvent& ordered) {
  if (follower_) follower_->take(ordered);
}

void Federate::take(const Refusal& refusal) {
  if (follower_) follower_->take(refusal);
}

void Federate::take(const LeaderStatus& status) {
  if (leader_) {
    rivals_.count(status.federate + " also acts as the leader, so hosts may disagree; stop it");
    return;
  }
  heard_at_ = gateway::seconds_now();
  if (std::exchange(has_warned_of_silence_, false)) gateway::say("a leader is heard again");
  if (follower_ && follower_->status().term == status.term) {
    follower_->take(status);
  } else {
    follower_.emplace(server_, federation_, status);
  }
}

void Federate::take(const Mismatch& mismatch) {
  gateway::warn(mismatch.federate + " is OUT OF STEP, and reports: " + mismatch.reason);
}

void Federate::follow() {
  const bool had_agreed = follower_->has_agreed();
  try {
    follower_->step();
  } catch (const StateMismatch& mismatch) {
    federation_.send(Mismatch{federation_.federate_name(), mismatch.what()});
    throw;
  }
  if (follower_->has_agreed() && !had_agreed) {
    say_ready("follows " + follower_->status().federate, follower_->status().sequence);
  }
}

void Federate::watch_the_leader(double now) {
  // The next term begins with this server's run, so that must first have all of the last one.
  if (follower_ && follower_->is_steering()) return;
  if (federation_.has_the_lead()) {
    follower_.reset();
    leader_.emplace(server_, federation_);
    leader_->step();
    say_ready("leads", server_.run().size());
    return;
  }
  if (now > heard_at_ + kClaimAfterSeconds && now > claimed_at_ + kStatusSeconds) {
    federation_.claim_the_lead();
    claimed_at_ = now;
  }
  if (now > heard_at_ + kWarnAfterSeconds && !std::exchange(has_warned_of_silence_, true)) {
    gateway::warn("the leader is silent, but has not left; no events are shared meanwhile");
  }
}

void Federate::say_ready(const std::string& role, uint64_t sequence) {
  has_been_ready_ = true;
  gateway::say("ready: " + federation_.federate_name() + " " + role + ", at event " +
               std::to_string(sequence));
}

}  // namespace underfoot::hla
