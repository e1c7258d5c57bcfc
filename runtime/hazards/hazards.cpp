#include "runtime/hazards/hazards.hpp"

#include <algorithm>
#include <optional>

#include "base/error.hpp"
#include "base/text/suggestion.hpp"
#include "format/database.hpp"
#include "runtime/hazards/placing.hpp"
#include "runtime/hazards/restoring.hpp"
#include "shm/overlay_writer.hpp"

namespace underfoot {
namespace {

using FloodSources = std::vector<std::shared_ptr<const FloodSource>>;

/// What undo needs to know of the state before an event. It keeps only each flood's source, since
/// undo can compute the flooded leaves again.
struct UndoStep {
  EventKind kind = EventKind::reset;
  float wetness = 0;
  FloodSources floods = {};
  BurnGain gain = {};
  uint64_t fire_place = 0;
};

}  // namespace

struct Hazards::State {
  const Database& database;
  std::shared_ptr<FillEngine> made_engine = {};
  ActiveHazards now = {};
  uint32_t generation = 0;
  /// The active events are those that were restored, and then one for each step.
  RestoredEvents restored = {};
  std::vector<UndoStep> steps = {};
  Ignitions ignitions = {};
  /// The flooded area is measured when it is first asked for, and kept for as long as these floods.
  std::vector<ActiveFlood> measured_floods = {};
  double flooded_leaves = 0;

  FillEngine& engine() {
    if (!made_engine) made_engine = std::make_shared<FillEngine>(database);
    return *made_engine;
  }

  RestoringTools restoring_tools(const std::function<bool()>& should_stop = {}) {
    return {database, [this]() -> FillEngine& { return engine(); }, should_stop};
  }

  void check_fits(const ActiveHazards& next) const {
    check_overlay_fits(made_engine ? made_engine->tree().grid() : LeafGrid{}, next.overlay());
  }

  void flood(const Event& event, ActiveHazards& next) {
    const HazardTree& tree = engine().tree();
    FloodSource source = place_flood(database.terrain(), tree, event);
    const auto same = std::ranges::find_if(
        next.floods, [&](const ActiveFlood& flood) { return flood.source->is_same_flood(source); });
    const bool is_new = same == next.floods.end();
    if (!is_new) source.keep_start_of(*same->source);
    if (tree.river_leaves() == 0 && (source.is_stage || !source.leaf)) {
      throw Error(
          std::string("flood: the terrain has no rivers to ") +
          (source.is_stage ? "measure a stage from" : "flood from") +
          "; give level and at, or compile it with rivers, from --river FILE or a [[river]]");
    }
    const ActiveFlood made = engine().filled(std::make_shared<FloodSource>(source), next);
    if (source.leaf && made.wet->count() == 0) {
      const bool is_barred = next.barred->has(tree.grid(), *source.leaf);
      check_dry_flood(source, is_new, engine().depth_at_start(source, next),
                      next.earthworks != nullptr && !is_barred);
    }
    (is_new ? next.floods.emplace_back() : *same) = made;
  }

  static void retreat(const std::string& id, ActiveHazards& next) {
    const auto drains = [&](const ActiveFlood& flood) { return flood.source->is_drained_by(id); };
    if (std::erase_if(next.floods, drains) > 0 || id.empty()) return;
    std::vector<std::string> ids;
    for (const ActiveFlood& flood : next.floods) {
      if (!flood.source->id.empty()) ids.push_back(flood.source->id);
    }
    throw Error("retreat: no flood has the id \"" + id + "\"; " +
                (ids.empty() ? "leave the id out to drain every flood" : suggestion(id, ids)));
  }

  void light(const Event& event, ActiveHazards& next, UndoStep& step) {
    FillEngine& with = engine();
    const Fire fire = place_fire(database.terrain(), with.tree(), event);
    // Only the first event of a spreading fire must catch. If a flood later covers its start, the
    // remaining events are accepted and burn nothing.
    step.fire_place = leaf_order(fire.leaf);
    if (!ignitions.contains(step.fire_place) || ignitions[step.fire_place] == 0) {
      check_catches_fire(with.tree(), fire, with.firebreaks_of(now), event);
      ignitions[step.fire_place] = 0;
      ++next.fires;
    }
    step.gain = with.burn(fire, next);
  }

  void follow_barriers(ActiveHazards& next) {
    next.barred = engine().barred_by(next.barriers);
    fill_again(next);
  }

  void fill_again(ActiveHazards& next) {
    for (ActiveFlood& flood : next.floods) flood = engine().filled(flood.source, next);
  }

  /// Adds the event's crater or berm, or with an undo takes back the last.
  void move_earth(const Event& event, ActiveHazards& next) {
    auto list = now.earthworks ? now.earthworks->list() : std::vector<Earthwork>{};
    if (event.kind == EventKind::undo) {
      list.pop_back();
    } else {
      list.push_back(place_earthwork(database.terrain(), event));
    }
    next.earthworks = make_earthworks(database, std::move(list));
    fill_again(next);
  }

  void undo(ActiveHazards& next) {
    if (steps.empty()) throw Error("undo: no event stands, so there is nothing to undo");
    const UndoStep& step = steps.back();
    next.wetness = step.wetness;
    if (step.kind == EventKind::patch) {
      next.patches.pop_back();
    } else if (step.kind == EventKind::barrier) {
      next.barriers.pop_back();
      follow_barriers(next);
    } else if (is_earthwork(step.kind)) {
      move_earth({EventKind::undo}, next);
    } else if (step.kind == EventKind::fire) {
      engine().take_back(step.gain, next);
      if (ignitions.at(step.fire_place) == 1) --next.fires;
    } else if (step.kind == EventKind::flood || step.kind == EventKind::retreat) {
      next.floods.clear();
      for (const auto& source : step.floods) {
        const auto kept = std::ranges::find(now.floods, source, &ActiveFlood::source);
        next.floods.push_back(kept != now.floods.end() ? *kept : engine().filled(source, next));
      }
    }
  }

  /// Computes the state that the event would lead to, and leaves the present one as it is.
  ActiveHazards after(const Event& event, UndoStep& step) {
    ActiveHazards next = event.kind == EventKind::reset ? ActiveHazards{} : now;
    if (event.kind == EventKind::flood || event.kind == EventKind::retreat) {
      for (const ActiveFlood& flood : now.floods) step.floods.push_back(flood.source);
    }
    switch (event.kind) {
      case EventKind::flood:
        flood(event, next);
        break;
      case EventKind::retreat:
        retreat(event.id, next);
        break;
      case EventKind::fire:
        light(event, next, step);
        break;
      case EventKind::patch:
        next.patches.push_back(place_patch(database.terrain(), event));
        break;
      case EventKind::weather:
        next.wetness = place_weather(event);
        break;
      case EventKind::barrier:
        next.barriers.push_back(std::make_shared<Barrier>(
            place_barrier(database.terrain(), engine().tree().grid(), now.barriers, event)));
        follow_barriers(next);
        break;
      case EventKind::crater:
      case EventKind::berm:
        move_earth(event, next);
        break;
      case EventKind::undo:
        undo(next);
        break;
      case EventKind::reset:
        break;
    }
    next.view_floods();
    return next;
  }

  /// It runs after the commit and so must not fail, which is why it allocates nothing.
  void accept(ActiveHazards&& next, UndoStep&& step) {
    const EventKind kind = step.kind;
    now = std::move(next);
    ++generation;
    if (made_engine && kind != EventKind::fire && kind != EventKind::patch &&
        kind != EventKind::weather) {
      made_engine->note_new_firebreaks();
    }
    if (kind == EventKind::reset) {
      restored = {};
      steps.clear();
      ignitions.clear();
    } else if (kind == EventKind::undo) {
      if (steps.back().kind == EventKind::fire && --ignitions.at(steps.back().fire_place) == 0) {
        ignitions.erase(steps.back().fire_place);
      }
      steps.pop_back();
    } else {
      if (kind == EventKind::fire) ++ignitions.at(step.fire_place);
      steps.push_back(std::move(step));
    }
    if (made_engine) made_engine->drop_spare_sets();
  }

  /// This too may run after a commit, and must not fail.
  void accept(Restoration&& restoration, uint32_t its_generation) {
    now = std::move(restoration.state);
    restored = std::move(restoration.events);
    ignitions = std::move(restoration.ignitions);
    steps.clear();
    generation = its_generation;
    if (!made_engine) return;
    made_engine->note_new_firebreaks();
    made_engine->drop_spare_sets();
  }
};

Hazards::Hazards(const Database& database) : state_(std::make_unique<State>(State{database})) {}
Hazards::~Hazards() = default;

void Hazards::apply(const Event& event, const std::function<void()>& commit) {
  check_event_form(event);
  State& state = *state_;
  if (state.restored.count + state.steps.size() >= kMaxActiveEvents &&
      event.kind != EventKind::undo && event.kind != EventKind::reset) {
    throw Error(Fault::limit, std::to_string(kMaxActiveEvents) +
                                  " events stand already, which is the most; reset");
  }
  if (event.kind == EventKind::undo && state.steps.empty() && state.restored.count > 0) {
    Restoration earlier = undo_restored_event(state.restoring_tools(), state.restored, state.now);
    state.check_fits(earlier.state);
    if (commit) commit();
    state.accept(std::move(earlier), state.generation + 1);
    return;
  }
  UndoStep step{event.kind, state.now.wetness};
  ActiveHazards next = state.after(event, step);
  state.check_fits(next);
  if (state.steps.size() == state.steps.capacity()) state.steps.reserve(2 * state.steps.size() + 1);
  if (commit) commit();
  state.accept(std::move(next), std::move(step));
}

void Hazards::restore(std::shared_ptr<const EventLog> log,
                      const std::function<bool()>& should_stop) {
  const uint32_t generation = log->size();
  Restoration restoration = restore_events(state_->restoring_tools(should_stop), std::move(log));
  state_->check_fits(restoration.state);
  state_->accept(std::move(restoration), generation);
}

uint32_t Hazards::generation() const {
  return state_->generation;
}

HazardTotals Hazards::totals() const {
  HazardTotals totals = state_->now.totals();
  totals.generation = state_->generation;
  if (const std::vector<ActiveFlood>& floods = state_->now.floods;
      floods != state_->measured_floods) {
    state_->flooded_leaves = state_->engine().flooded_area(state_->now);
    state_->measured_floods = floods;
  }
  totals.flooded_leaves = state_->flooded_leaves;
  return totals;
}

OverlayContent Hazards::overlay() const {
  return state_->now.overlay();
}
LeafSetView Hazards::barred() const {
  return state_->now.barred->view();
}
double Hazards::barrier_crest(LeafIndex leaf) const {
  double crest = -INFINITY;
  for (const auto& barrier : state_->now.barriers) {
    if (std::ranges::binary_search(barrier->leaves, leaf_order(leaf), {}, leaf_order)) {
      crest = std::max(crest, barrier->crest);
    }
  }
  return crest;
}

const Earthworks* Hazards::earthworks() const {
  return state_->now.earthworks.get();
}

std::string Hazards::state_hash() const {
  return state_->now.hash();
}
const Database& Hazards::database() const {
  return state_->database;
}
const HazardTree& Hazards::tree() {
  return state_->engine().tree();
}

std::shared_ptr<const Hazards> Hazards::snapshot() const {
  // This fills the sets' cached counts now, so that the other thread only reads them.
  totals();
  const auto copy = std::make_shared<Hazards>(state_->database);
  copy->state_->made_engine = state_->made_engine;
  copy->state_->now = state_->now;
  copy->state_->measured_floods = state_->measured_floods;
  copy->state_->flooded_leaves = state_->flooded_leaves;
  copy->state_->generation = state_->generation;
  return copy;
}

}  // namespace underfoot
