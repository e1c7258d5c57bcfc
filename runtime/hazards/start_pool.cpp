#include "runtime/hazards/start_pool.hpp"

#include <algorithm>

namespace underfoot {
namespace {

constexpr uint32_t kPoolSide = DividedLeaf::kSide;

LeafPlace place_in_part(LeafIndex part, double share = 0.5) {
  return {{part.x / kPoolSide, part.y / kPoolSide},
          {(part.x % kPoolSide + share) / kPoolSide, (part.y % kPoolSide + share) / kPoolSide}};
}

uint16_t bit_of_part(LeafIndex part) {
  return static_cast<uint16_t>(1U << part.x % kPoolSide);
}

/// A step off the grid's west or south edge wraps round to a part that no grid holds.
LeafIndex around_part(LeafIndex part, uint32_t ninth) {
  return {part.x + ninth % 3 - 1, part.y + ninth / 3 - 1};
}

}  // namespace

StartPool::StartPool(WaterGauge& gauge, const Earthworks& earthworks, const FloodSource& flood,
                     const LeafSet& held, const LeafSet& barred)
    : gauge_(gauge),
      grid_(gauge.tree().grid()),
      earthworks_(earthworks),
      flood_(flood),
      held_(held),
      barred_(barred) {
  start();
  while (!waiting_.empty()) {
    const Part part = waiting_.back();
    waiting_.pop_back();
    try_part(part);
  }
}

void StartPool::start() {
  const LeafPlace start = gauge_.place_of_start(flood_);
  const double unmoved = gauge_.depth_at_start(flood_);
  if (unmoved <= earthworks_.table().displacement_at(flood_.start).z) return;
  if (unmoved > 0 && !held_.has(grid_, start.leaf)) {
    return outlets_.push_back(start);
  }
  const auto part_at = [](uint32_t leaf, double place) {
    return leaf * kSide + static_cast<uint32_t>(std::clamp(place * kSide, 0.0, kSide - 0.5));
  };
  const Part part{part_at(start.leaf.x, start.place.x), part_at(start.leaf.y, start.place.y)};
  PoolLeaf* leaf = leaf_of(part);
  if (leaf == nullptr) return;
  if (!is_blocked(*leaf, part)) {
    // The point is under water, even if the centre of its part is not.
    leaf->wet[part.y % kSide] |= bit_of_part(part);
    return spread_from(part);
  }
  for (uint32_t ninth = 0; ninth < 9 && leaf->walls == Rows{}; ++ninth) {
    const Part next = around_part(part, ninth);
    if (leaf_of(next) != nullptr &&
        !earthworks_.has_berm_between(flood_.start, gauge_.point_of(place_in_part(next)))) {
      waiting_.push_back(next);
    }
  }
}

/// Null if water cannot enter it.
StartPool::PoolLeaf* StartPool::leaf_of(Part part) {
  const LeafIndex index{part.x / kSide, part.y / kSide};
  if (!grid_.holds(index) || barred_.has(grid_, index)) return nullptr;
  const uint32_t number = overlay_number(grid_, index);
  if (const auto found = leaves_.find(number); found != leaves_.end()) return &found->second;
  const Leaf ground = gauge_.tree().leaf(index);
  if ((ground.flags & Leaf::kGround) == 0) return nullptr;

  PoolLeaf leaf{index, held_.has(grid_, index)};
  const double water = flood_.water_over(ground);
  leaf.has_low_ground = ground.low * kLeafHeightUnit < water;
  leaf.is_submerged = !leaf.has_berm && !leaf.has_low_ground;
  for (const Point corner : {Point{0, 0}, {1, 0}, {0, 1}, {1, 1}}) {
    const double rise = earthworks_.table().displacement_at(gauge_.point_of({index, corner})).z;
    leaf.is_submerged = leaf.is_submerged && ground.high * kLeafHeightUnit + rise < water;
  }
  if (leaf.has_low_ground && (ground.flags & Leaf::kDetailed) != 0) {
    leaf.walls = gauge_.water_in(flood_, index).blocked_parts();
  }
  return &leaves_.emplace(number, leaf).first->second;
}

bool StartPool::is_blocked(const PoolLeaf& leaf, Part part) const {
  if ((leaf.walls[part.y % kSide] & bit_of_part(part)) != 0) return true;
  if (!leaf.has_berm) return false;
  const Point low = gauge_.point_of(place_in_part(part, -1e-3));
  const Point high = gauge_.point_of(place_in_part(part, 1 + 1e-3));
  return earthworks_.has_berm_line_in({low.x, low.y, high.x, high.y});
}

void StartPool::try_part(Part part) {
  PoolLeaf* leaf = leaf_of(part);
  if (leaf == nullptr || (leaf->tried[part.y % kSide] & bit_of_part(part)) != 0) return;
  if (leaf->is_submerged) return cross_submerged(*leaf);
  leaf->tried[part.y % kSide] |= bit_of_part(part);
  if (is_blocked(*leaf, part)) return;
  const LeafPlace centre = place_in_part(part);
  const double unmoved = gauge_.depth_at(flood_, centre);
  if (!(unmoved > earthworks_.table().displacement_at(gauge_.point_of(centre)).z)) return;
  if (unmoved > 0 && !leaf->has_berm) return outlets_.push_back(centre);
  leaf->wet[part.y % kSide] |= bit_of_part(part);
  spread_from(part);
}

void StartPool::spread_from(Part part) {
  for (uint32_t ninth = 0; ninth < 9; ++ninth) {
    add_shore(around_part(part, ninth));
    if (ninth % 2 == 1) waiting_.push_back(around_part(part, ninth));
  }
}

/// Water may cover some of a part whose centre is dry. Unmoved ground is left to FloodFill.
void StartPool::add_shore(Part part) {
  PoolLeaf* leaf = leaf_of(part);
  if (leaf == nullptr || (leaf->wet[part.y % kSide] & bit_of_part(part)) != 0) return;
  const bool is_ours =
      leaf->has_berm ||
      earthworks_.table().displacement_at(gauge_.point_of(place_in_part(part))).z < 0;
  if (is_ours && !is_blocked(*leaf, part)) leaf->wet[part.y % kSide] |= bit_of_part(part);
}

/// The middle of a large crater is taken a leaf at a time.
void StartPool::cross_submerged(PoolLeaf& leaf) {
  leaf.tried.fill(UINT16_MAX), leaf.wet.fill(UINT16_MAX);
  const Part first{leaf.index.x * kSide, leaf.index.y * kSide};
  for (const Part side : {Part{first.x - 1, first.y},
                          {first.x + kSide, first.y},
                          {first.x, first.y - 1},
                          {first.x, first.y + kSide}}) {
    const PoolLeaf* beyond = leaf_of(side);
    const uint32_t parts = beyond == nullptr ? 0 : beyond->is_submerged ? 1 : kSide;
    for (uint32_t step = 0; step < parts; ++step) {
      waiting_.push_back(side.x == first.x ? Part{side.x + step, side.y}
                                           : Part{side.x, side.y + step});
      add_shore(waiting_.back());
    }
  }
}

void StartPool::add_to(LeafSet& wet, FloodShore& shore) const {
  std::vector<uint32_t> numbers;
  for (const auto& [number, leaf] : leaves_) {
    if (leaf.wet != Rows{}) numbers.push_back(number);
  }
  std::ranges::sort(numbers);
  std::vector<DividedLeaf> added;
  for (const uint32_t number : numbers) {
    const PoolLeaf& leaf = leaves_.at(number);
    DividedLeaf* divided = nullptr;
    if (wet.has(grid_, leaf.index)) {
      const auto found = std::ranges::lower_bound(shore.divided, number, {}, &DividedLeaf::number);
      if (found != shore.divided.end() && found->number == number) divided = &*found;
    } else {
      wet.add(grid_, leaf.index);
      if (!leaf.has_berm && !leaf.has_low_ground) continue;
      divided = &added.emplace_back(DividedLeaf{number});
      divided->dry_rows.fill(UINT16_MAX);
    }
    for (uint32_t y = 0; divided != nullptr && y < kSide; ++y) divided->dry_rows[y] &= ~leaf.wet[y];
  }
  shore.divided.insert(shore.divided.end(), added.begin(), added.end());
  if (!added.empty()) std::ranges::sort(shore.divided, {}, &DividedLeaf::number);
}

}  // namespace underfoot
