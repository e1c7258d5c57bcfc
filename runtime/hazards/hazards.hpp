// The state of floods, fires, patches, weather, barriers and earthworks: a pure function of a
// database and a list of events.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "runtime/events/event.hpp"
#include "shm/overlay.hpp"

namespace underfoot {

class Database;
class Earthworks;
class EventLog;
class HazardTree;

/// An event is active until an undo or a reset takes it back.
inline constexpr size_t kMaxActiveEvents = 1000000;

struct HazardTotals {
  uint32_t generation = 0;
  uint32_t floods = 0, fires = 0, patches = 0, barriers = 0, craters = 0, berms = 0;
  float wetness = 0;
  double flooded_leaves = 0;  ///< The ground under water, in units of a leaf's area.
  uint64_t burned_leaves = 0;
};

/// Used by one thread at a time. What it returns by view is good until the next event.
class Hazards {
 public:
  /// The database must outlive it. Cheap: the tree is read when it is first needed.
  explicit Hazards(const Database& database);
  ~Hazards();

  /// Calls `commit` once the new state is known to fit the overlay. If the event is refused or
  /// `commit` throws, the exception passes on and nothing has changed.
  void apply(const Event& event, const std::function<void()>& commit = {});
  /// Goes to the state after a run's events, at the cost of those that still shape it. They must
  /// have been accepted once, in this order. The log is kept for undo, and may only grow. Throws
  /// Error, also once `should_stop` says so, and then nothing has changed.
  void restore(std::shared_ptr<const EventLog> log, const std::function<bool()>& should_stop = {});

  uint32_t generation() const;
  HazardTotals totals() const;
  /// For publish_overlay().
  OverlayContent overlay() const;
  /// The leaves that a barrier crosses.
  LeafSetView barred() const;
  /// Of the highest barrier that crosses the leaf; -INFINITY if none does.
  double barrier_crest(LeafIndex leaf) const;
  /// Null if there are none.
  const Earthworks* earthworks() const;
  /// 32 hexadecimal digits. Equal states have equal hashes, whatever events led to them.
  std::string state_hash() const;

  const Database& database() const;
  /// Throws Error if the database has none.
  const HazardTree& tree();
  /// The present state, for one other thread to read while this object takes events or goes. Cheap:
  /// it shares the tree and the leaves.
  std::shared_ptr<const Hazards> snapshot() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace underfoot
