// A server's run: its events, wherever they come from, and everywhere that they go.
#pragma once

#include <atomic>
#include <filesystem>
#include <optional>

#include "runtime/control/rut_requests.hpp"
#include "runtime/loader/service.hpp"
#include "runtime/server/control_listener.hpp"
#include "runtime/server/journal_file.hpp"
#include "runtime/server/replication.hpp"
#include "runtime/server/scenario_player.hpp"
#include "runtime/server/server_report.hpp"

namespace underfoot {

struct RunOptions {
  std::filesystem::path journal, scenario;  ///< Either may be empty.
  PeerOptions peers;
};

/// Used by one thread at a time, except where a call says otherwise. Every call throws Error where
/// the server cannot go on.
class ServedRun {
 public:
  /// Throws Error only for options that exclude each other, or that this build lacks.
  ServedRun(const Database& database, RunOptions options, Warn warn, const std::atomic<bool>& stop);

  /// Reads the scenario, and restores the journal or catches up with the leader. It disturbs no
  /// client. If it ends after a stop, the run is of no further use.
  void catch_up();
  /// Stops catch_up(), if it has not ended. Any thread may call it.
  void abandon() { is_abandoned_ = true; }
  /// Throws Error if such segments have no room for the run's floods and fires.
  void fit_to(const SegmentPlan& plan) { state_.fit_to(plan); }
  /// Opens the control socket, where requests wait for step(). It may be called during catch_up().
  void listen(const Service& service);
  /// Starts the clock and publishes the state. The service must outlive every later call.
  void begin(const Service& service);
  /// From now on requests about ruts go to this keeper, which is null if soil is off.
  void attend_to_ruts(RutKeeper* keeper) { rut_keeper_ = keeper; }
  /// Reads the hazard tree now, so that the first event is not delayed by that.
  void warm_up();
  /// Waits a little for something to do, and does it.
  void step();
  /// Cuts that wait short. Any thread may call it.
  void wake() const;

 private:
  bool should_stop() const { return stop_ || is_abandoned_; }
  void restore();
  void await_leader();
  void start_clock(bool has_clients);
  void begin_journal(RunStart start);
  double time() const { return monotonic_seconds() - clock_zero_; }
  RunState::Commit journal_commit();
  void publish();
  void play_due_events();
  void follow();
  PendingAnswer answer(RequestKind kind, std::span<const uint8_t> question);
  ServerReport report() const;

  const RunOptions options_;
  const Warn warn_;
  const std::atomic<bool>& stop_;
  std::atomic<bool> is_abandoned_{false};
  os::Wakeup wake_;
  RunState state_;
  ScenarioPlayer scenario_;
  std::optional<JournalFile> journal_;
  std::optional<EventLeader> leader_;
  std::optional<EventFollower> follower_;
  std::optional<ControlListener> listener_;
  const TerrainView* view_ = nullptr;
  RutKeeper* rut_keeper_ = nullptr;
  double clock_zero_ = 0;
  bool has_followed_ = false;
  bool is_published_ = false;  ///< After begin(), only a follower can have this false.
};

}  // namespace underfoot
