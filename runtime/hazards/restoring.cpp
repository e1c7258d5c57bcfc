// A flood's leaves depend only on its last height and the barriers, so floods are filled at the
// end. A fire leaves its mark and depends on the floods of its time, so they are also filled before
// a fire. Of the steps of a fire that spreads while no flood or barrier changes, the widest is
// enough.
#include "runtime/hazards/restoring.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "runtime/hazards/placing.hpp"
#include "shm/overlay_writer.hpp"

namespace underfoot {
namespace {

/// An undo burns its fire's group again, so groups are kept small.
constexpr size_t kMostFiresInGroup = 16;

[[noreturn]] void refuse_logged(uint32_t index, Fault fault, const std::string& cause) {
  throw Error(fault, "event " + std::to_string(index + 1) + ": " + cause);
}

std::vector<uint32_t> active_events_of(const EventLog& log) {
  std::vector<uint32_t> active;
  active.reserve(log.size());
  for (uint32_t index = 0; index < log.size(); ++index) {
    const EventKind kind = log.kind_at(index);
    if (kind == EventKind::reset) {
      active.clear();
    } else if (kind != EventKind::undo) {
      active.push_back(index);
    } else if (active.empty()) {
      refuse_logged(index, Fault::argument, "undo: no event stands, so there is nothing to undo");
    } else {
      active.pop_back();
    }
  }
  return active;
}

/// Whether a fire burns all that another does, among the same floods and barriers.
bool burns_all_of(const Event& wide, const Event& narrow) {
  const auto within = [](std::optional<double> outer, std::optional<double> inner) {
    return !outer || (inner && *inner <= *outer);
  };
  return wide.at && narrow.at && wide.at->x == narrow.at->x && wide.at->y == narrow.at->y &&
         wide.min_density == narrow.min_density && within(wide.radius, narrow.radius) &&
         within(wide.fraction, narrow.fraction);
}

/// The engine remembers a fire's reach. While this lives, it neither uses the reach that it had
/// before, nor finds one that it will use afterwards.
class OtherFirebreaks {
 public:
  explicit OtherFirebreaks(FillEngine& engine) : engine_(engine) { engine_.note_new_firebreaks(); }
  ~OtherFirebreaks() { engine_.note_new_firebreaks(); }

 private:
  FillEngine& engine_;
};

class Restorer {
 public:
  /// `burned` holds the fires before the active event `first_unburned`.
  Restorer(const RestoringTools& tools, RestoredEvents events,
           std::shared_ptr<const LeafSet> burned, uint32_t first_unburned)
      : tools_(tools), out_{std::move(events)}, first_unburned_(first_unburned) {
    out_.state.burned = std::move(burned);
  }

  Restoration run() && {
    try {
      for (uint32_t place = 0; place < out_.events.count; ++place) take(place);
      burn_waiting_fires();
      fill_floods();
      if (weather_) out_.state.wetness = place_weather(checked_event(*weather_));
      out_.state.fires = static_cast<uint32_t>(out_.ignitions.size());
      out_.state.view_floods();
    } catch (const Error& error) {
      refuse_logged(index_, error.fault(), error.what());
    }
    return std::move(out_);
  }

 private:
  struct WaitingFlood {
    FloodSource source;
    uint32_t index = 0;
    ActiveFlood filled = {};  ///< Empty until it is needed.
  };
  struct WaitingFire {
    Event widest;
    uint32_t index = 0, events = 1;
  };

  /// The check takes longer than all else here, so events that a later one replaces go without.
  Event checked_event(uint32_t index) {
    index_ = index;
    Event event = out_.events.log->at(index).event;
    check_event_form(event);
    return event;
  }

  void take(uint32_t place) {
    const EventLog& log = *out_.events.log;
    const uint32_t index = (*out_.events.active)[place];
    const EventKind kind = log.kind_at(index);
    if (kind == EventKind::flood || kind == EventKind::retreat || kind == EventKind::barrier ||
        is_earthwork(kind)) {
      burn_waiting_fires();
    }
    index_ = index;
    if (kind == EventKind::flood) {
      take_flood(log.at(index).event);
    } else if (kind == EventKind::retreat) {
      const std::string id = log.at(index).event.id;
      std::erase_if(floods_, [&](const auto& flood) { return flood.source.is_drained_by(id); });
    } else if (kind == EventKind::barrier) {
      take_barrier(checked_event(index));
    } else if (kind == EventKind::fire) {
      take_fire(log.at(index).event, place);
    } else if (kind == EventKind::patch) {
      out_.state.patches.push_back(place_patch(tools_.database.terrain(), checked_event(index)));
    } else if (is_earthwork(kind)) {
      earthworks_.push_back(place_earthwork(tools_.database.terrain(), checked_event(index)));
      has_new_earthworks_ = true;
    } else {
      weather_ = index;
    }
  }

  void take_flood(const Event& event) {
    FloodSource source = place_flood(tools_.database.terrain(), tools_.engine().tree(), event);
    const auto same = std::ranges::find_if(
        floods_, [&](const WaitingFlood& flood) { return flood.source.is_same_flood(source); });
    if (same != floods_.end()) {
      source.keep_start_of(same->source);
      *same = {std::move(source), index_};
    } else if (floods_.size() < kMaxFloods) {
      floods_.push_back({std::move(source), index_});
    } else {
      throw Error(Fault::limit, "it makes more than " + std::to_string(kMaxFloods) + " floods");
    }
  }

  void take_barrier(const Event& event) {
    Barriers& barriers = out_.state.barriers;
    barriers.push_back(std::make_shared<Barrier>(
        place_barrier(tools_.database.terrain(), tools_.engine().tree().grid(), barriers, event)));
    has_new_barriers_ = true;
  }

  void take_fire(Event event, uint32_t place) {
    if (fires_.empty()) first_fire_ = place;
    for (WaitingFire& fire : fires_) {
      if (burns_all_of(event, fire.widest)) {
        fire = {std::move(event), index_, fire.events + 1};
        return;
      }
      if (burns_all_of(fire.widest, event)) {
        ++fire.events;
        return;
      }
    }
    fires_.push_back({std::move(event), index_});
    if (fires_.size() == kMostFiresInGroup) burn_waiting_fires();
  }

  void fill_floods() {
    ActiveHazards& state = out_.state;
    if (has_new_barriers_) state.barred = tools_.engine().barred_by(state.barriers);
    if (has_new_earthworks_) state.earthworks = make_earthworks(tools_.database, earthworks_);
    state.floods.clear();
    for (WaitingFlood& flood : floods_) {
      if (has_new_barriers_ || has_new_earthworks_ || !flood.filled.source) {
        checked_event(flood.index);
        flood.filled = tools_.engine().filled(std::make_shared<FloodSource>(flood.source), state);
      }
      state.floods.push_back(flood.filled);
    }
    has_new_barriers_ = has_new_earthworks_ = false;
  }

  void burn_waiting_fires() {
    if (fires_.empty()) return;
    if (tools_.should_stop && tools_.should_stop()) throw Error("it was not reached before a stop");
    FillEngine& engine = tools_.engine();
    const bool is_unburned = first_fire_ >= first_unburned_;
    if (is_unburned) fill_floods();
    const OtherFirebreaks for_this_group(engine);
    const auto gains = std::make_shared<std::vector<BurnGain>>();
    for (const WaitingFire& waiting : fires_) {
      const Fire fire =
          place_fire(tools_.database.terrain(), engine.tree(), checked_event(waiting.index));
      out_.ignitions[leaf_order(fire.leaf)] += waiting.events;
      if (is_unburned) gains->push_back(engine.burn(fire, out_.state));
    }
    if (is_unburned) out_.events.fire_groups.push_back({first_fire_, gains});
    fires_.clear();
  }

  const RestoringTools& tools_;
  Restoration out_;
  const uint32_t first_unburned_;
  uint32_t index_ = 0;  ///< Of the event that an error is about.
  std::vector<WaitingFlood> floods_;
  std::vector<WaitingFire> fires_;
  uint32_t first_fire_ = 0;
  std::optional<uint32_t> weather_;
  std::vector<Earthwork> earthworks_;
  bool has_new_barriers_ = false, has_new_earthworks_ = false;
};

}  // namespace

Restoration restore_events(const RestoringTools& tools, std::shared_ptr<const EventLog> log) {
  const auto active = std::make_shared<std::vector<uint32_t>>(active_events_of(*log));
  RestoredEvents events{std::move(log), active, static_cast<uint32_t>(active->size())};
  return Restorer(tools, std::move(events), std::make_shared<LeafSet>(), 0).run();
}

Restoration undo_restored_event(const RestoringTools& tools, RestoredEvents events,
                                const ActiveHazards& state) {
  uint32_t first_unburned = --events.count;
  ActiveHazards earlier = state;
  if (events.log->kind_at((*events.active)[events.count]) == EventKind::fire) {
    const RestoredEvents::FireGroup group = events.fire_groups.back();
    events.fire_groups.pop_back();
    for (auto gain = group.gains->rbegin(); gain != group.gains->rend(); ++gain) {
      tools.engine().take_back(*gain, earlier);
    }
    first_unburned = group.first;
  }
  return Restorer(tools, std::move(events), earlier.burned, first_unburned).run();
}

}  // namespace underfoot
