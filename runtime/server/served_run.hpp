// A server's run: its events, wherever they come from, and everywhere that they go.
#pragma once

#include <atomic>
#include <filesystem>
#include <optional>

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

/// Used by one thread at a time, but for wake(). Every call throws Error where the server cannot
/// go on.
class ServedRun {
 public:
  /// Restores the journal, or catches up with the leader, and disturbs no client.
  ServedRun(const Database& database, RunOptions options, Warn warn, const std::atomic<bool>& stop);

  /// Starts the clock, publishes the state and opens the control socket. The service must outlive
  /// every later call.
  void begin(const Service& service);
  /// Reads the hazard tree now, so that the first event is not delayed by that.
  void warm_up();
  /// Waits a little for something to do, and does it.
  void step();
  /// Cuts that wait short.
  void wake() const;

 private:
  void restore();
  void await_leader();
  void start_clock(bool has_clients);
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
  os::Wakeup wake_;
  RunState state_;
  ScenarioPlayer scenario_;
  std::optional<JournalFile> journal_;
  std::optional<EventLeader> leader_;
  std::optional<EventFollower> follower_;
  std::optional<ControlListener> listener_;
  const TerrainView* view_ = nullptr;
  double clock_zero_ = 0;
  bool has_followed_ = false;
  bool is_published_ = false;  ///< After begin(), only a follower can have this false.
};

}  // namespace underfoot
