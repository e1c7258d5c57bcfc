// One stay in a federation: it follows whoever leads, and leads when nobody does.
#pragma once

#include <optional>
#include <string>

#include "adapters/hla/follower.hpp"
#include "adapters/hla/leader.hpp"

namespace underfoot::hla {

/// After any exception it is of no further use. Destroying it resigns, and so gives up the lead.
class Federate {
 public:
  Federate(const std::string& server, JoinFunction join, const ConnectorSettings& settings);

  /// Waits a little for something to do, and does it. Throws StateMismatch, and other exceptions if
  /// the terrain differs, or the server or the RTI is lost.
  void step();
  /// The last step, which sends out what this host has just raised.
  void finish();
  /// Whether its server has had the federation's state.
  bool has_been_ready() const { return has_been_ready_; }

 private:
  void take(const EventRequest& request);
  void take(const HistoryRequest& request);
  void take(const OrderedEvent& ordered);
  void take(const Refusal& refusal);
  void take(const LeaderStatus& status);
  void take(const Mismatch& mismatch);
  void note_company();
  void follow();
  void watch_the_leader(double now);
  void say_ready(const std::string& role, uint64_t sequence);

  LocalServer server_;
  Federation federation_;
  std::optional<Leader> leader_;
  std::optional<Follower> follower_;
  double heard_at_, claimed_at_ = 0;
  bool has_warned_of_silence_ = false, has_been_ready_ = false;
  bool has_had_company_ = false;
  gateway::FaultCounter rivals_;
};

}  // namespace underfoot::hla
