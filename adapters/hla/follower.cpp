#include "adapters/hla/follower.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace underfoot::hla {
namespace {

/// An RTI may drop what is sent before it has passed the subscriptions round.
constexpr double kAskAgainSeconds = 1;
/// A long way is taken in turns, so that the gateway still hears the federation and its signals.
constexpr double kSteeringSeconds = 0.5;

}  // namespace

Follower::Follower(LocalServer& server, Federation& federation, const LeaderStatus& status)
    : server_(server), federation_(federation), status_(status) {
  if (status.content_hash == server.content_hash()) return;
  const std::string reason = "the federation has another terrain: " + status.federate +
                             " has content " + status.content_hash + ", and this host has " +
                             server.content_hash();
  federation.send(Mismatch{federation.federate_name(), reason});
  throw Error(reason + "; serve a copy of its database");
}

void Follower::take(const LeaderStatus& status) {
  if (status.term != status_.term) return;
  status_ = status;
  if (status.request != history_request_) return;
  was_answered_ = true;
  history_request_ = random_id();
  ask_again_at_ = 0;
}

void Follower::take(const OrderedEvent& ordered) {
  if (ordered.term != status_.term || ordered.sequence != sequence_ + 1) return;
  ++sequence_;
  ++agreed_steps_[ordered.event.digest(agreed_)];
  agreed_requests_.insert(ordered.request);
  agreed_ = server_.stacks().after(agreed_, ordered.event);
  std::erase_if(open_, [&](const EventRequest& open) { return open.request == ordered.request; });
  needs_steering_ = true;
}

void Follower::take(const Refusal& refusal) {
  const auto open = std::ranges::find(open_, refusal.request, &EventRequest::request);
  if (refusal.term != status_.term || open == open_.end()) return;
  gateway::warn("the federation refused this host's " + open->event.kind_name() +
                ", so it no longer holds here: " + refusal.reason);
  open_.erase(open);
  needs_steering_ = true;
}

void Follower::step() {
  server_.read();
  const bool lacks_history = !was_answered_ || sequence_ < status_.sequence;
  if (lacks_history) ask_for_history();
  if (!has_merged_) {
    if (lacks_history) return;
    merge();
  }
  forward_local_events();
  if (needs_steering_) steer();
  check_hash();
}

void Follower::ask_for_history() {
  if (gateway::seconds_now() < ask_again_at_) return;
  federation_.send(HistoryRequest{status_.term, history_request_, sequence_ + 1});
  ask_again_at_ = gateway::seconds_now() + kAskAgainSeconds;
}

/// A server does not record where an event came from, and a gateway keeps no file. So what the
/// federation already knows is found by content: the last event of this run that the history has
/// too, by its id or as the same step. A step that this host took more often than that is new.
Stack Follower::last_shared_stack() const {
  const std::vector<LocalEvent>& run = server_.run();
  std::unordered_map<uint64_t, size_t> unmatched = agreed_steps_;
  Stack shared = kEmptyStack;
  for (size_t i = 0; i < run.size(); ++i) {
    const auto step = unmatched.find(run[i].event.digest(run[i].before));
    const bool is_agreed_step = step != unmatched.end() && step->second > 0;
    if (is_agreed_step) --step->second;
    if (is_agreed_step || (run[i].request != 0 && agreed_requests_.contains(run[i].request))) {
      shared = i + 1 < run.size() ? run[i + 1].before : server_.stack();
    }
  }
  return shared;
}

/// Asks for the net effect of what happened on this host while it was out of touch.
void Follower::merge() {
  Stacks& stacks = server_.stacks();
  const Stack own = server_.stack(), kept = stacks.common(own, agreed_);
  Stack from = last_shared_stack();
  // Events are taken back for everyone only if nobody has acted since.
  if (const Stack base = stacks.common(from, own); from != agreed_) {
    if (stacks.depth(stacks.common(from, agreed_)) > stacks.depth(base)) {
      gateway::warn("events that this host took back stand again, since others have acted");
    }
    from = base;
  }
  if (stacks.depth(kept) > stacks.depth(from)) from = kept;
  // A request may have been open when the host lost touch, and since been placed after others.
  std::unordered_multiset<uint64_t> placed;
  for (const SharedEvent& event : stacks.way(kept, agreed_)) placed.insert(event.digest());
  for (const SharedEvent& event : stacks.way(from, own)) {
    // Other hosts may have the same news. They make the same id, so the leader takes it once.
    const uint64_t step = event.digest(from);
    const uint64_t id = event.digest(step + agreed_steps_[step]);
    if (placed.extract(event.digest()).empty()) send_request(event, from, id);
    from = stacks.after(from, event);
  }
  if (!open_.empty()) {
    gateway::say("sharing the events that only this host has: " + std::to_string(open_.size()));
  }
  forwarded_ = server_.run().size();
  has_merged_ = needs_steering_ = true;
}

void Follower::send_request(const SharedEvent& event, Stack before, uint64_t id) {
  needs_steering_ = true;
  if (agreed_requests_.contains(id)) return;
  const uint64_t takes_back =
      event.kind() == UF_EVENT_UNDO ? server_.stacks().top_digest(before) : 0;
  federation_.send(open_.emplace_back(EventRequest{status_.term, id, takes_back, event}));
}

void Follower::forward_local_events() {
  for (; forwarded_ < server_.run().size(); ++forwarded_) {
    const LocalEvent& local = server_.run()[forwarded_];
    if (!local.is_relayed) send_request(local.event, local.before, local.request);
  }
}

Stack Follower::wanted_stack() {
  Stacks& stacks = server_.stacks();
  Stack wanted = agreed_;
  for (const EventRequest& open : open_) {
    if (open.takes_back == 0 || open.takes_back == stacks.top_digest(wanted)) {
      wanted = stacks.after(wanted, open.event);
    }
  }
  return wanted;
}

void Follower::steer() {
  const std::vector<SharedEvent> way = server_.stacks().way(server_.stack(), wanted_stack());
  const double deadline = gateway::seconds_now() + kSteeringSeconds;
  for (const SharedEvent& event : way) {
    const std::optional<std::string> refusal = server_.apply(event);
    server_.read();
    if (server_.run().size() != forwarded_ + (refusal ? 0 : 1)) {
      return;  // This host raised an event meanwhile, so the way is another now.
    }
    if (refusal && open_.empty()) {
      throw StateMismatch("its server refuses a " + event.kind_name() +
                          " that the federation has: " + *refusal);
    }
    if (refusal) break;  // The leader will refuse it too, and steering then goes on.
    ++forwarded_;
    if (gateway::seconds_now() > deadline) return;
  }
  needs_steering_ = false;
}

void Follower::check_hash() {
  if (sequence_ != status_.sequence || status_.state_hash.empty() || server_.stack() != agreed_) {
    return;
  }
  const std::string own = server_.state_hash();
  if (own.empty()) return;
  if (own != status_.state_hash) {
    throw StateMismatch("after event " + std::to_string(sequence_) + " its state has the hash " +
                        own + ", and that of " + status_.federate + " has " + status_.state_hash +
                        "; run the same release on every host");
  }
  has_agreed_ = true;
}

}  // namespace underfoot::hla
