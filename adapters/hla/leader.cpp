#include "adapters/hla/leader.hpp"

#include <algorithm>

namespace underfoot::hla {
namespace {

/// A long history goes in parts, so that new events are not held up.
constexpr size_t kMostEventsInAnswer = 1000;

}  // namespace

// What the server had before this term goes only to those who ask for it.
Leader::Leader(LocalServer& server, Federation& federation)
    : server_(server), federation_(federation), published_(server.run().size()) {}

void Leader::take(const EventRequest& request) {
  // Whoever asked an earlier leader will ask again, if this term's history lacks the event.
  if (request.term != 0 && request.term != term_) return;
  publish_new_events();
  if (request.request != 0 && accepted_.contains(request.request)) return;
  if (const std::optional<std::string> reason = carry_out(request)) {
    federation_.send(Refusal{term_, request.request, *reason});
  }
  publish_new_events();
}

std::optional<std::string> Leader::carry_out(const EventRequest& request) {
  if (request.takes_back != 0 &&
      request.takes_back != server_.stacks().top_digest(server_.stack())) {
    return "another host acted first, so the event that it took back is no longer the last";
  }
  return server_.apply(request.event, request.request);
}

void Leader::take(const HistoryRequest& request) {
  if (request.request == 0 || (request.term != 0 && request.term != term_)) return;
  publish_new_events();
  const size_t first = std::clamp<uint64_t>(request.from, 1, published_ + 1) - 1;
  for (size_t i = first; i < std::min(published_, first + kMostEventsInAnswer); ++i) send_event(i);
  send_status(request.request);
}

void Leader::step() {
  publish_new_events();
  if (gateway::seconds_now() >= status_due_at_) send_status(0);
}

void Leader::publish_new_events() {
  server_.read();
  for (; published_ < server_.run().size(); ++published_) {
    accepted_.insert(server_.run()[published_].request);
    send_event(published_);
    status_due_at_ = 0;
  }
}

void Leader::send_event(size_t index) {
  const LocalEvent& local = server_.run()[index];
  federation_.send(OrderedEvent{term_, local.request, index + 1, local.event});
}

void Leader::send_status(uint64_t request) {
  federation_.send(LeaderStatus{term_, request, published_, federation_.federate_name(),
                                server_.content_hash(), server_.state_hash()});
  status_due_at_ = gateway::seconds_now() + kStatusSeconds;
}

}  // namespace underfoot::hla
