#include "runtime/hazards/fill_engine.hpp"

#include <algorithm>
#include <atomic>

#include "runtime/hazards/earthwork_water.hpp"
#include "runtime/hazards/flooded_area.hpp"
#include "runtime/hazards/start_pool.hpp"

namespace underfoot {

ActiveFlood FillEngine::filled(const std::shared_ptr<const FloodSource>& source,
                               const ActiveHazards& state) {
  held_.clear(tree_.grid().tiles());
  add_barrier_leaves(tree_, state.barriers, source.get(), held_);
  WaterGauge& gauge = flood_.gauge();
  std::optional<StartPool> pool;
  std::vector<LeafPlace> starts;
  if (state.earthworks) {
    held_by_barriers_ = held_;
    add_holding_berms(tree_, *state.earthworks, *source, held_);
    if (source->leaf) {
      starts = pool.emplace(gauge, *state.earthworks, *source, held_, held_by_barriers_).outlets();
    }
  } else if (source->leaf && gauge.depth_at_start(*source) > 0) {
    starts.push_back(gauge.place_of_start(*source));
  }
  const auto wet = new_set();
  auto shore = std::make_shared<FloodShore>(flood_.fill(*source, starts, held_, *wet));
  if (pool) pool->add_to(*wet, *shore);
  if (state.earthworks) add_wet_craters(tree_, *state.earthworks, *source, held_, *wet);
  return {source, wet, std::move(shore), tree_.river_heights().words()};
}

double FillEngine::depth_at_start(const FloodSource& flood, const ActiveHazards& state) {
  return flood_.gauge().depth_at_start(flood) -
         (state.earthworks ? state.earthworks->table().displacement_at(flood.start).z : 0);
}

double FillEngine::flooded_area(const ActiveHazards& state) {
  return measure_flooded_area(flood_.gauge(), space_, state);
}

std::shared_ptr<const LeafSet> FillEngine::barred_by(const Barriers& barriers) {
  const auto barred = new_set();
  add_barrier_leaves(tree_, barriers, nullptr, *barred);
  return barred;
}

Firebreaks FillEngine::firebreaks_of(const ActiveHazards& state) const {
  Firebreaks breaks{{state.barred.get()}, firebreaks_version_};
  for (const ActiveFlood& flood : state.floods) breaks.sets.push_back(flood.wet.get());
  return breaks;
}

BurnGain FillEngine::burn(const Fire& fire, ActiveHazards& state) {
  const auto burned = new_set();
  BurnGain gain;
  gain.add(*state.burned, fire_.burn(fire, firebreaks_of(state)), tree_.grid().tiles(), *burned);
  state.burned = burned;
  return gain;
}

void FillEngine::take_back(const BurnGain& gain, ActiveHazards& state) {
  const auto burned = new_set();
  gain.take_back(*state.burned, tree_.grid().tiles(), *burned);
  state.burned = burned;
}

void FillEngine::drop_spare_sets() {
  constexpr int kSparesKept = 4;
  int spares = 0;
  std::erase_if(sets_,
                [&](const auto& set) { return set.use_count() == 1 && ++spares > kSparesKept; });
}

/// An empty set. Memory that the process has used before is much quicker to fill than fresh.
std::shared_ptr<LeafSet> FillEngine::new_set() {
  const auto spare = std::ranges::find(sets_, 1, &std::shared_ptr<LeafSet>::use_count);
  // A snapshot's thread may have been its last reader.
  std::atomic_thread_fence(std::memory_order_acquire);
  auto set = spare != sets_.end() ? *spare : sets_.emplace_back(std::make_shared<LeafSet>());
  set->clear(tree_.grid().tiles());
  return set;
}

}  // namespace underfoot
