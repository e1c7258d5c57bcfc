#include "adapters/hla/federate.hpp"

#include <utility>

#include "base/error.hpp"

namespace underfoot::hla {
namespace {

/// A newcomer waits as long as the others do, so the lead passes to a host that is in the exercise.
/// A claim fails harmlessly while the leader is only slow.
constexpr double kClaimAfterSeconds = 3 * kStatusSeconds;
constexpr double kLongSilenceSeconds = 5;

}  // namespace

Federate::Federate(const std::string& server, JoinFunction join, const ConnectorSettings& settings)
    : server_(server), federation_(join, settings), heard_at_(gateway::seconds_now()) {}

void Federate::step() {
  const std::vector<Message> messages = federation_.receive();
  for (const Message& message : messages) {
    std::visit([this](const auto& kind) { take(kind); }, message);
  }
  // The time is read now, so that waiting for this host's server is not taken for others' silence.
  const double now = gateway::seconds_now();
  if (leader_) {
    leader_->step();
    // OpenRTI does not report a lost connection, and lets each member lead alone. Only joining
    // again shows whether the others have really left.
    if (has_had_company_ && now > heard_at_ + kLongSilenceSeconds && messages.empty()) {
      throw Error(Fault::timeout, "no other gateway is heard any more");
    }
    return;
  }
  if (follower_) {
    follow();
  } else {
    server_.read();
  }
  watch_the_leader(now);
}

void Federate::finish() {
  step();
  if (follower_) follower_->finish(false);
}

void Federate::take(const EventRequest& request) {
  if (leader_) leader_->take(request);
}

void Federate::take(const HistoryRequest& request) {
  if (!leader_) return;
  note_company();
  leader_->take(request);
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
  note_company();
  if (std::exchange(has_warned_of_silence_, false)) gateway::say("a leader is heard again");
  if (follower_ && follower_->status().term == status.term) {
    follower_->take(status);
  } else {
    if (follower_) follower_->finish(false);
    follower_.emplace(server_, federation_, status);
  }
}

void Federate::take(const Mismatch& mismatch) {
  gateway::warn(mismatch.federate + " is OUT OF STEP, and reports: " + mismatch.reason);
}

void Federate::note_company() {
  heard_at_ = gateway::seconds_now();
  has_had_company_ = true;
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
  if (federation_.has_the_lead()) {
    if (follower_) follower_->finish(true);
    follower_.reset();
    heard_at_ = now;
    leader_.emplace(server_, federation_);
    leader_->step();
    say_ready("leads", server_.run().size());
    return;
  }
  if (now > heard_at_ + kClaimAfterSeconds && now > claimed_at_ + kStatusSeconds) {
    federation_.claim_the_lead();
    claimed_at_ = now;
  }
  if (now > heard_at_ + kLongSilenceSeconds && !std::exchange(has_warned_of_silence_, true)) {
    gateway::warn("the leader is silent, but has not left; no events are shared meanwhile");
  }
}

void Federate::say_ready(const std::string& role, uint64_t sequence) {
  has_been_ready_ = true;
  gateway::say("ready: " + federation_.federate_name() + " " + role + ", at event " +
               std::to_string(sequence));
}

}  // namespace underfoot::hla
