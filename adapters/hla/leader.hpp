// The gateway that orders the federation's events. The order is that of its own server's run.
#pragma once

#include <string>
#include <unordered_set>

#include "adapters/hla/federation.hpp"
#include "adapters/hla/local_server.hpp"

namespace underfoot::hla {

inline constexpr double kStatusSeconds = 0.2;

/// One object is one term. The server and the federation must outlive it.
class Leader {
 public:
  Leader(LocalServer& server, Federation& federation);

  void take(const EventRequest& request);
  void take(const HistoryRequest& request);
  /// Publishes the server's new events, and the status when that is due.
  void step();

 private:
  std::optional<std::string> carry_out(const EventRequest& request);
  void publish_new_events();
  void send_event(size_t index);
  void send_status(uint64_t request);

  LocalServer& server_;
  Federation& federation_;
  const uint64_t term_ = random_id();
  size_t published_;
  std::unordered_set<uint64_t> accepted_;
  double status_due_at_ = 0;
};

}  // namespace underfoot::hla
