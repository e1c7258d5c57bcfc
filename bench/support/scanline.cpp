#include "bench/support/scanline.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace underfoot::bench {
namespace {

template <class Visit>
void for_each_leaf(const LeafGrid& grid, Visit visit) {
  for (uint32_t y = 0; y < grid.rows(); ++y) {
    for (uint32_t x = 0; x < grid.columns(); ++x) visit(LeafIndex{x, y});
  }
}

}  // namespace

ScanlinePeer::ScanlinePeer(const HazardTree& tree)
    : grid_(tree.grid()),
      pitch_(static_cast<int32_t>(grid_.columns() + 3)),
      flood_height_(size_t{grid_.rows() + 3} * pitch_, INT16_MAX),
      fuel_(flood_height_.size()),
      marks_(flood_height_.size()) {
  for_each_leaf(tree.corner_grid(), [&](LeafIndex corner) {
    const uint32_t tile = tree.corner_grid().tile_of(corner);
    const int32_t here = at(corner), height = tree.corners(true).value(tile, corner);
    flood_height_[here] = static_cast<int16_t>(std::clamp(height, INT16_MIN, INT16_MAX));

    if (tree.springs(tile) == nullptr || !has_leaf(*tree.springs(tile), corner)) return;
    if (rivers_.empty() || rivers_.back().last + 1 != here) rivers_.push_back({here, here, height});
    rivers_.back() = {rivers_.back().first, here, std::max(rivers_.back().highest, height)};
  });
}

void ScanlinePeer::choose_fuel(const HazardTree& tree, uint8_t least_vegetation) {
  for_each_leaf(grid_, [&](LeafIndex index) {
    const Leaf leaf = tree.leaf(index);
    fuel_[at(index)] = leaf.flags == Leaf::kGround && leaf.vegetation >= least_vegetation ? 1 : 0;
  });
}

void ScanlinePeer::clear() {
  std::memset(marks_.data(), 0, marks_.size());
}

/// It looks back at the row it came from only where a run overhangs its parent.
template <class IsOpen>
uint64_t ScanlinePeer::fill(int32_t start, uint8_t mark, IsOpen is_open) {
  uint8_t* const marks = marks_.data();
  const auto fills = [=](int32_t leaf) { return is_open(leaf) && marks[leaf] != mark; };
  uint64_t count = 0;
  // A run is filled whole, so one test of its mark serves for all of it.
  const auto fill_run = [&](int32_t leaf) {
    int32_t first = leaf, last = leaf;
    while (is_open(first - 1)) --first;
    while (is_open(last + 1)) ++last;
    std::memset(marks + first, mark, last - first + 1);
    count += last - first + 1;
    return std::pair(first, last);
  };
  mark_ = mark;
  if (!fills(start)) return 0;
  const auto [west, east] = fill_run(start);
  for (const int32_t step : {-pitch_, pitch_}) stack_.push_back({west + step, east + step, step});
  while (!stack_.empty()) {
    const Span span = stack_.back();
    stack_.pop_back();
    for (int32_t leaf = span.first; leaf <= span.last; ++leaf) {
      if (!fills(leaf)) continue;
      const auto [first, last] = fill_run(leaf);
      const int32_t step = span.step;
      stack_.push_back({first + step, last + step, step});
      if (first < span.first - 1) stack_.push_back({first - step, span.first - 2 - step, -step});
      if (last > span.last + 1) stack_.push_back({span.last + 2 - step, last - step, -step});
      leaf = last + 1;
    }
  }
  return count;
}

void ScanlinePeer::flood(double stage) {
  const int16_t* heights = flood_height_.data();
  const int32_t limit = leaf_height_limit(stage);
  for (const RiverRun& river : rivers_) {
    const int32_t last = river.highest < limit ? river.first : river.last;
    for (int32_t leaf = river.first; leaf <= last; ++leaf) {
      if (marks_[leaf] == 0) fill(leaf, 1, [=](int32_t at) { return heights[at] < limit; });
    }
  }
}

void ScanlinePeer::cross_saddles(const HazardTree& tree, double stage) {
  const int16_t* heights = flood_height_.data();
  const int32_t limit = leaf_height_limit(stage);
  for (bool has_gained = true; std::exchange(has_gained, false);) {
    for_each_leaf(grid_, [&](LeafIndex leaf) {
      for (const uint32_t k : {0, 1}) {
        const int32_t one = at(corner_of(leaf, k)), other = at(corner_of(leaf, 3 - k));
        if (marks_[one] == marks_[other] || std::max(heights[one], heights[other]) >= limit)
          continue;
        const auto [a, b, c, d] = tree.corners_of(leaf, true);
        if ((double(a) * d - double(b) * c) / (a + d - b - c) >= stage / kLeafHeightUnit) continue;
        fill(marks_[one] == 0 ? one : other, 1, [=](int32_t at) { return heights[at] < limit; });
        has_gained = true;
      }
    });
  }
}

uint64_t ScanlinePeer::burn(LeafIndex start) {
  return fill(at(start), 1, [fuel = fuel_.data()](int32_t leaf) { return fuel[leaf] != 0; });
}

void ScanlinePeer::fence_in(const LeafSetView& leaves) {
  fenced_fuel_ = fuel_;
  for_each_leaf(grid_, [&](LeafIndex leaf) {
    if (!leaves.holds(grid_.tile_of(leaf), leaf)) fenced_fuel_[at(leaf)] = 0;
  });
}

void ScanlinePeer::burn_again_inside_fence(LeafIndex start) {
  fill(at(start), 2, [fuel = fenced_fuel_.data()](int32_t leaf) { return fuel[leaf] != 0; });
}

LeafIndex ScanlinePeer::middle_of_largest_wood() {
  clear();
  LeafIndex best;
  uint64_t most = 0;
  for_each_leaf(grid_, [&](LeafIndex leaf) {
    if (const uint64_t count = burn(leaf); count > most) most = count, best = leaf;
  });
  clear();
  burn(best);
  Point sum;
  for_each_leaf(grid_, [&](LeafIndex leaf) {
    if (marks_[at(leaf)] != 0) sum.x += leaf.x, sum.y += leaf.y;
  });
  const auto off_middle = [&](LeafIndex leaf) {
    return std::hypot(leaf.x - sum.x / static_cast<double>(most),
                      leaf.y - sum.y / static_cast<double>(most));
  };
  for_each_leaf(grid_, [&](LeafIndex leaf) {
    if (marks_[at(leaf)] != 0 && off_middle(leaf) < off_middle(best)) best = leaf;
  });
  return best;
}

uint64_t ScanlinePeer::count() const {
  return std::ranges::count(marks_, mark_);
}

bool ScanlinePeer::equals(const LeafSetView& leaves, bool by_corners) const {
  bool same = true;
  const int reach = by_corners ? 1 : 0;
  for_each_leaf(grid_, [&](LeafIndex leaf) {
    bool marked = false;
    for (int y = 0; y <= reach; ++y) {
      for (int x = 0; x <= reach; ++x) marked |= marks_[at(leaf) + y * pitch_ + x] == mark_;
    }
    same &= marked == leaves.holds(grid_.tile_of(leaf), leaf);
  });
  return same;
}

}  // namespace underfoot::bench
