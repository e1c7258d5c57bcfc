#include "adapters/hla/follower.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace underfoot::hla {
namespace {

/// An RTI may drop what is sent before it has passed the subscriptions round.
constexpr double kAskAgainSeconds = 1;
/// Steering through many events pauses after this long, so that the gateway still hears the
/// federation and its signals.
constexpr double kSteeringSeconds = 0.5;
/// How long steering waits on a host that raises events without a pause.
constexpr double kHoldOffSeconds = 1;

using Digests = std::unordered_multiset<uint64_t>;

Digests digests_of(const std::vector<SharedEvent>& events) {
  Digests digests;
  for (const SharedEvent& event : events) digests.insert(event.digest());
  return digests;
}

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
  is_asking_ = false;
}

void Follower::take(const OrderedEvent& ordered) {
  if (ordered.term != status_.term || ordered.sequence != sequence_ + 1) return;
  ++sequence_;
  ++agreed_steps_[ordered.event.digest(agreed_)];
  ++agreed_events_[ordered.event.digest()];
  agreed_requests_.insert(ordered.request);
  agreed_ = server_.stacks().after(agreed_, ordered.event);
  std::erase_if(open_, [&](const EventRequest& open) { return open.request == ordered.request; });
  plan_to_steer();
}

void Follower::take(const Refusal& refusal) {
  const auto open = std::ranges::find(open_, refusal.request, &EventRequest::request);
  if (refusal.term != status_.term || open == open_.end()) return;
  gateway::warn("the federation refused this host's " + open->event.kind_name() +
                ", so it no longer holds here: " + refusal.reason);
  open_.erase(open);
  plan_to_steer();
}

void Follower::plan_to_steer() {
  if (steering_ != Steering::done) return;
  steering_ = Steering::waiting;
  waiting_since_ = gateway::seconds_now();
  awaited_request_ = open_.empty() ? 0 : open_.back().request;
}

void Follower::step() {
  server_.read();
  const bool lacks_history = !was_answered_ || sequence_ < status_.sequence;
  ask_for_history(lacks_history);
  if (!has_merged_) {
    if (lacks_history) return;
    merge();
  }
  forward_local_events();
  update_steering();
  if (steering_ == Steering::begun || steering_ == Steering::forced) steer();
  check_hash();
}

/// An event that the leader has not answered exists only on this server, so if it were taken back,
/// a crash could lose it. Steering therefore waits until no request is open. On a host that always
/// has one open, it is forced after kHoldOffSeconds.
void Follower::update_steering() {
  if (steering_ == Steering::done || steering_ == Steering::forced) return;
  if (open_.empty()) {
    steering_ = Steering::begun;
  } else if (steering_ == Steering::begun) {
    // The new event may have come just before an undo of this gateway's.
    add_missing_events(agreed_);
    steering_ = Steering::waiting;
    awaited_request_ = open_.back().request;
  } else if (gateway::seconds_now() > waiting_since_ + kHoldOffSeconds &&
             std::ranges::count(open_, awaited_request_, &EventRequest::request) == 0 &&
             sequence_ > sequence_at_last_step_) {
    steering_ = Steering::forced;
  }
  sequence_at_last_step_ = sequence_;
}

/// Applies the wanted events that neither `except` nor the server has, and takes nothing back.
void Follower::add_missing_events(Stack except) {
  Stacks& stacks = server_.stacks();
  const Stack wanted = wanted_stack(), own = server_.stack();
  const Stack base = stacks.common(own, wanted);
  Digests had = digests_of(stacks.way(base, own));
  for (const SharedEvent& event :
       stacks.way(stacks.deeper(base, stacks.common(except, wanted)), wanted)) {
    if (had.extract(event.digest()).empty()) server_.apply(event);
  }
}

void Follower::finish(bool is_to_lead) {
  if (!has_merged_ || steering_ == Steering::done) return;
  server_.read();
  forward_local_events();
  add_missing_events(is_to_lead ? kEmptyStack : agreed_);
}

/// A follower that lacks nothing still asks, with an id of 0, so that the leader knows it is there.
void Follower::ask_for_history(bool is_lacking) {
  const double now = gateway::seconds_now();
  if (now < asked_at_ + kAskAgainSeconds && (is_asking_ || !is_lacking)) return;
  federation_.send(HistoryRequest{status_.term, is_lacking ? history_request_ : 0, sequence_ + 1});
  asked_at_ = now;
  is_asking_ = is_lacking;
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

/// The net effect of what happened on this host while it was out of touch.
std::vector<Follower::News> Follower::find_news() {
  Stacks& stacks = server_.stacks();
  const Stack own = server_.stack(), shared = last_shared_stack();
  const Stack base = stacks.common(shared, own), kept = stacks.common(own, agreed_);
  // Events that have only changed places, in following an earlier leader, were not taken back.
  Digests taken_back =
      digests_of(stacks.way(base, stacks.deeper(base, stacks.common(shared, agreed_))));
  for (const SharedEvent& event : stacks.way(base, own)) taken_back.extract(event.digest());

  Stack from = shared;
  Digests placed;
  if (taken_back.empty() || shared != agreed_) {
    if (!taken_back.empty()) {
      gateway::warn("events that this host took back stand again, since others have acted");
    }
    // The federation may have an event of this host in another place, and must not get it twice.
    from = stacks.deeper(base, kept);
    placed = digests_of(stacks.way(kept, agreed_));
    for (const SharedEvent& event : stacks.way(kept, from)) placed.extract(event.digest());
  }
  std::vector<News> news;
  for (const SharedEvent& event : stacks.way(from, own)) {
    if (placed.extract(event.digest()).empty()) news.push_back({event, from});
    from = stacks.after(from, event);
  }
  return news;
}

void Follower::merge() {
  // Other hosts may have the same news. They make the same ids, so the leader takes it once.
  std::unordered_map<uint64_t, size_t> repeats = agreed_events_;
  for (const auto& [event, before] : find_news()) {
    send_request(event, before, event.digest(++repeats[event.digest()]));
  }
  if (!open_.empty()) {
    gateway::say("sharing the events that only this host has: " + std::to_string(open_.size()));
  }
  forwarded_ = server_.run().size();
  has_merged_ = true;
  steering_ = Steering::done;
  plan_to_steer();
}

void Follower::send_request(const SharedEvent& event, Stack before, uint64_t id) {
  if (agreed_requests_.contains(id)) return plan_to_steer();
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
  steering_ = Steering::done;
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
