// The state after a log of accepted events, without computing the states on the way to it.
#pragma once

#include <functional>
#include <memory>
#include <unordered_map>
#include <vector>

#include "runtime/events/event_log.hpp"
#include "runtime/hazards/fill_engine.hpp"

namespace underfoot {

/// How many active events lit each leaf, by leaf_order().
using Ignitions = std::unordered_map<uint64_t, uint32_t>;

/// The active events that were restored, and what undo needs to take them back. Copies share the
/// large parts.
struct RestoredEvents {
  /// The fires from one place in `active` up to the next group's, which were burned together.
  struct FireGroup {
    uint32_t first = 0;
    std::shared_ptr<const std::vector<BurnGain>> gains;
  };

  std::shared_ptr<const EventLog> log = {};
  std::shared_ptr<const std::vector<uint32_t>> active = {};  ///< Indices in the log.
  uint32_t count = 0;                                        ///< Any later ones have been undone.
  std::vector<FireGroup> fire_groups = {};
};

struct Restoration {
  RestoredEvents events;
  ActiveHazards state = {};
  Ignitions ignitions = {};
};

struct RestoringTools {
  const Database& database;
  std::function<FillEngine&()> engine;  ///< Called only for an event that needs the tree.
  std::function<bool()> should_stop = {};
};

/// Gives what applying each event in turn would. Throws Error, which begins with the event's
/// number, if one that decides the state is refused; and if it is told to stop.
Restoration restore_events(const RestoringTools& tools, std::shared_ptr<const EventLog> log);

/// Takes back the last of `events`, which have led to `state`.
Restoration undo_restored_event(const RestoringTools& tools, RestoredEvents events,
                                const ActiveHazards& state);

}  // namespace underfoot
