#include "runtime/hazards/hazards.hpp"

#include <algorithm>
#include <atomic>
#include <unordered_map>

#include "base/error.hpp"
#include "base/text/suggestion.hpp"
#include "format/database.hpp"
#include "runtime/hazards/active_hazards.hpp"
#include "runtime/hazards/burn_gain.hpp"
#include "runtime/hazards/placing.hpp"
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

/// The tree and the memory that fills work in.
struct FillEngine {
  explicit FillEngine(const Database& database)
      : tree(database), fill(tree.grid()), fire(tree, fill) {}

  /// An empty set. Memory that the process has used before is much quicker to fill than fresh.
  std::shared_ptr<LeafSet> new_set() {
    const auto spare = std::ranges::find(sets, 1, &std::shared_ptr<LeafSet>::use_count);
    // A snapshot's thread may have been its last reader.
    std::atomic_thread_fence(std::memory_order_acquire);
    auto set = spare != sets.end() ? *spare : sets.emplace_back(std::make_shared<LeafSet>());
    set->clear(tree.grid().tiles());
    return set;
  }

  void drop_spare_sets() {
    constexpr int kSparesKept = 4;
    int spares = 0;
    std::erase_if(sets,
                  [&](const auto& set) { return set.use_count() == 1 && ++spares > kSparesKept; });
  }

  HazardTree tree;
  LeafFill fill;
  FireSpread fire;
  LeafSet held;
  std::vector<std::shared_ptr<LeafSet>> sets;
};

bool is_same_flood(const FloodSource& a, const FloodSource& b) {
  return a.id == b.id && (!a.id.empty() || (a.leaf == b.leaf && a.is_stage == b.is_stage));
}

}  // namespace

struct Hazards::State {
  const Database& database;
  std::shared_ptr<FillEngine> made_engine = {};
  ActiveHazards now = {};
  uint32_t generation = 0;
  std::vector<UndoStep> steps = {};
  /// How many active events lit each leaf.
  std::unordered_map<uint64_t, uint32_t> ignitions = {};
  /// The generation at which floods or barriers last may have changed.
  uint32_t firebreaks_version = 0;

  FillEngine& engine() {
    if (!made_engine) made_engine = std::make_shared<FillEngine>(database);
    return *made_engine;
  }

  ActiveFlood filled(const std::shared_ptr<const FloodSource>& source, const Barriers& barriers) {
    FillEngine& with = engine();
    with.held.clear(with.tree.grid().tiles());
    add_barrier_leaves(with.tree, barriers, source.get(), with.held);
    const auto flooded = with.new_set(), wet = with.new_set();
    fill_flood(with.tree, *source, with.held, with.fill, *flooded, *wet);
    return {source, flooded, wet};
  }

  void flood(const Event& event, ActiveHazards& next) {
    const HazardTree& tree = engine().tree;
    FloodSource source = place_flood(database.terrain(), tree, event);
    const auto same = std::ranges::find_if(next.floods, [&](const ActiveFlood& flood) {
      return is_same_flood(*flood.source, source);
    });
    const bool is_new = same == next.floods.end();
    if (!is_new && !source.leaf) source.leaf = same->source->leaf;
    if (tree.river_leaves() == 0 && (source.is_stage || !source.leaf)) {
      throw Error(
          std::string("flood: the terrain has no rivers to ") +
          (source.is_stage ? "measure a stage from" : "flood from") +
          "; give level and at, or compile it with rivers, from --river FILE or a [[river]]");
    }
    const ActiveFlood made = filled(std::make_shared<FloodSource>(source), next.barriers);
    if (is_new && source.id.empty() && source.leaf && made.flooded->count() == 0) {
      refuse_dry_flood(tree, source, event);
    }
    (is_new ? next.floods.emplace_back() : *same) = made;
  }

  static void retreat(const std::string& id, ActiveHazards& next) {
    const auto drains = [&](const ActiveFlood& flood) {
      return id.empty() || flood.source->id == id;
    };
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
    const LeafGrid& grid = with.tree.grid();
    const Fire fire = place_fire(database.terrain(), with.tree, event);
    Firebreaks breaks{{now.barred.get()}, firebreaks_version};
    for (const ActiveFlood& flood : now.floods) breaks.sets.push_back(flood.wet.get());
    // Only the first event of a spreading fire must catch. If a flood later covers its start, the
    // remaining events are accepted and burn nothing.
    step.fire_place = leaf_order(fire.leaf);
    if (!ignitions.contains(step.fire_place) || ignitions[step.fire_place] == 0) {
      check_catches_fire(with.tree, fire, breaks, event);
      ignitions[step.fire_place] = 0;
      ++next.fires;
    }
    const auto burned = with.new_set();
    step.gain.add(*now.burned, with.fire.burn(fire, breaks), grid.tiles(), *burned);
    next.burned = burned;
  }

  void follow_barriers(ActiveHazards& next) {
    const auto barred = engine().new_set();
    add_barrier_leaves(engine().tree, next.barriers, nullptr, *barred);
    next.barred = barred;
    for (ActiveFlood& flood : next.floods) flood = filled(flood.source, next.barriers);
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
    } else if (step.kind == EventKind::fire) {
      const auto burned = engine().new_set();
      step.gain.take_back(*now.burned, engine().tree.grid().tiles(), *burned);
      next.burned = burned;
      if (ignitions.at(step.fire_place) == 1) --next.fires;
    } else if (step.kind == EventKind::flood || step.kind == EventKind::retreat) {
      next.floods.clear();
      for (const auto& source : step.floods) {
        const auto kept = std::ranges::find(now.floods, source, &ActiveFlood::source);
        next.floods.push_back(kept != now.floods.end() ? *kept : filled(source, next.barriers));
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
        next.wetness = static_cast<float>(event.wetness.value_or(0) + 0.0);
        break;
      case EventKind::barrier:
        next.barriers.push_back(std::make_shared<Barrier>(
            place_barrier(database.terrain(), engine().tree.grid(), now.barriers, event)));
        follow_barriers(next);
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
    if (kind != EventKind::fire && kind != EventKind::patch && kind != EventKind::weather) {
      firebreaks_version = generation;
    }
    if (kind == EventKind::reset) {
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
};

Hazards::Hazards(const Database& database) : state_(std::make_unique<State>(State{database})) {}
Hazards::~Hazards() = default;

void Hazards::apply(const Event& event, const std::function<void()>& commit) {
  check_event_form(event);
  State& state = *state_;
  if (state.steps.size() >= kMaxActiveEvents && event.kind != EventKind::undo &&
      event.kind != EventKind::reset) {
    throw Error(Fault::limit, std::to_string(kMaxActiveEvents) +
                                  " events stand already, which is the most; reset");
  }
  UndoStep step{event.kind, state.now.wetness};
  ActiveHazards next = state.after(event, step);
  check_overlay_fits(state.made_engine ? state.made_engine->tree.grid() : LeafGrid{},
                     next.overlay());
  if (state.steps.size() == state.steps.capacity()) state.steps.reserve(2 * state.steps.size() + 1);
  if (commit) commit();
  state.accept(std::move(next), std::move(step));
}

uint32_t Hazards::generation() const {
  return state_->generation;
}

HazardTotals Hazards::totals() const {
  HazardTotals totals = state_->now.totals();
  totals.generation = state_->generation;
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

std::string Hazards::state_hash() const {
  return state_->now.hash();
}
const Database& Hazards::database() const {
  return state_->database;
}
const HazardTree& Hazards::tree() {
  return state_->engine().tree;
}

std::shared_ptr<const Hazards> Hazards::snapshot() const {
  // This fills the sets' cached counts now, so that the other thread only reads them.
  totals();
  const auto copy = std::make_shared<Hazards>(state_->database);
  copy->state_->made_engine = state_->made_engine;
  copy->state_->now = state_->now;
  copy->state_->generation = state_->generation;
  return copy;
}

}  // namespace underfoot
