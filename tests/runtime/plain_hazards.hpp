// The rules of docs/guides/hazards.md on a plain grid, a leaf at a time and from nothing.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "format/hazard_leaves.hpp"
#include "runtime/events/event.hpp"

namespace underfoot::testing {

/// A leaf is 1 m wide, and the first has its corner at the origin.
struct PlainGrid {
  int columns = 0, rows = 0;
  std::vector<Leaf> leaves;  ///< Only their flags and vegetation count.
  /// At the corners of the leaves, in metres.
  std::vector<double> ground, river;

  /// South-west, south-east, north-west and north-east.
  std::array<int, 4> corners(int leaf) const {
    const int first = leaf + leaf / columns;
    return {first, first + 1, first + columns + 1, first + columns + 2};
  }
  double least_of(int leaf, double river_share) const {
    double least = INFINITY;
    for (const int at : corners(leaf))
      least = std::min(least, ground[at] - river_share * river[at]);
    return least;
  }
  int size() const { return columns * rows; }
  int at(Point p) const {
    return std::min(int(p.y), rows - 1) * columns + std::min(int(p.x), columns - 1);
  }
  bool has(int leaf, uint8_t flags) const { return (leaves[leaf].flags & flags) != 0; }

  template <class Visit>
  void beside(int leaf, Visit visit) const {
    if (leaf % columns > 0) visit(leaf - 1);
    if (leaf % columns + 1 < columns) visit(leaf + 1);
    if (leaf >= columns) visit(leaf - columns);
    if (leaf + columns < size()) visit(leaf + columns);
  }
};

using PlainSet = std::vector<char>;

/// Takes the leaves that it reaches out of `open`, and returns them with the seeds.
inline std::vector<int> take_reached(const PlainGrid& grid, std::vector<int> seeds,
                                     PlainSet& open) {
  for (const int seed : seeds) open[seed] = 0;
  for (size_t next = 0; next < seeds.size(); ++next) {
    grid.beside(seeds[next], [&](int leaf) {
      if (open[leaf] != 0) open[leaf] = 0, seeds.push_back(leaf);
    });
  }
  return seeds;
}

class PlainHazards {
 public:
  /// Takes no undo or reset: give it the events that stand.
  PlainHazards(const PlainGrid& grid, const std::vector<Event>& events)
      : burned(grid.size()), crests(grid.size(), -INFINITY), grid_(grid) {
    for (const Event& event : events) {
      if (event.kind == EventKind::flood) flood(event);
      if (event.kind == EventKind::fire) burn(event);
      if (event.kind == EventKind::barrier) bar(event);
      if (event.kind != EventKind::retreat) continue;
      std::erase_if(floods, [&](const Event& e) { return event.id.empty() || e.id == event.id; });
    }
  }

  /// The leaves that have any of the flood's water.
  PlainSet water(const Event& flood) const {
    const auto is_free = [&](int leaf) {
      const double river = grid_.least_of(leaf, 0) - grid_.least_of(leaf, 1);
      return grid_.has(leaf, Leaf::kGround) &&
             (flood.level ? *flood.level : *flood.stage + river) > crests[leaf];
    };
    PlainSet wet(grid_.size()), reached(grid_.ground.size());
    std::vector<int> waiting;
    const auto reach = [&](int corner) {
      if (depth_at(flood, corner) <= 0 || reached[corner] != 0) return;
      reached[corner] = 1;
      waiting.push_back(corner);
    };
    for (const int corner : sources_of(flood, is_free)) reach(corner);
    while (!waiting.empty()) {
      const int corner = waiting.back(), stride = grid_.columns + 1;
      waiting.pop_back();
      for (int k = 0; k < 4; ++k) {
        const int x = corner % stride - k % 2, y = corner / stride - k / 2;
        const int leaf = y * grid_.columns + x;
        if (x < 0 || y < 0 || x == grid_.columns || y == grid_.rows || !is_free(leaf)) continue;
        wet[leaf] = 1;
        const std::array<int, 4> corners = grid_.corners(leaf);
        reach(corners[k ^ 1]), reach(corners[k ^ 2]);
        if (!dry_saddle(flood, leaf)) reach(corners[k ^ 3]);
      }
    }
    return wet;
  }

  std::vector<Event> floods;
  PlainSet burned;
  std::vector<double> crests;

 private:
  double depth_at(const Event& flood, int corner) const {
    return (flood.level ? *flood.level : *flood.stage + grid_.river[corner]) - grid_.ground[corner];
  }

  double depth_in(const Event& flood, int leaf, Point at) const {
    const auto [a, b, c, d] = grid_.corners(leaf);
    return std::lerp(std::lerp(depth_at(flood, a), depth_at(flood, b), at.x),
                     std::lerp(depth_at(flood, c), depth_at(flood, d), at.x), at.y);
  }

  /// Where the leaf's ground is level, if that is dry and has water at two opposite corners.
  std::optional<Point> dry_saddle(const Event& flood, int leaf) const {
    const std::array<int, 4> corners = grid_.corners(leaf);
    const double a = depth_at(flood, corners[0]), b = depth_at(flood, corners[1]);
    const double c = depth_at(flood, corners[2]), d = depth_at(flood, corners[3]);
    if ((a > 0) != (d > 0) || (b > 0) != (c > 0) || (a > 0) == (b > 0)) return {};
    const double twist = a - b - c + d;
    if ((a * d - b * c) / twist > 0) return {};
    return Point{(a - c) / twist, (a - b) / twist};
  }

  /// The corners that a flood starts from, if they are under it.
  std::vector<int> sources_of(const Event& flood, const std::function<bool(int)>& is_free) const {
    std::vector<int> sources;
    if (flood.at) {
      const int leaf = grid_.at(*flood.at), x = leaf % grid_.columns, y = leaf / grid_.columns;
      const Point at{flood.at->x - x, flood.at->y - y};
      if (!is_free(leaf) || depth_in(flood, leaf, at) <= 0) return {};
      const std::array<int, 4> corners = grid_.corners(leaf);
      const std::optional<Point> saddle = dry_saddle(flood, leaf);
      if (saddle) return {corners[(at.x > saddle->x ? 1 : 0) + (at.y > saddle->y ? 2 : 0)]};
      return {corners.begin(), corners.end()};
    }
    for (int leaf = 0; leaf < grid_.size(); ++leaf) {
      if (!grid_.has(leaf, Leaf::kRiver)) continue;
      for (const int at : grid_.corners(leaf)) {
        if (grid_.ground[at] == grid_.least_of(leaf, 0) ||
            grid_.ground[at] - grid_.river[at] == grid_.least_of(leaf, 1)) {
          sources.push_back(at);
        }
      }
    }
    return sources;
  }

  void flood(Event event) {
    const auto source = [&](const Event& e) { return e.at ? grid_.at(*e.at) : -1; };
    for (Event& old : floods) {
      if (old.id != event.id) continue;
      if (old.id.empty() && (source(old) != source(event) || !old.level != !event.level)) continue;
      if (!event.at) event.at = old.at;
      old = event;
      return;
    }
    floods.push_back(event);
  }

  /// Tests each leaf's square against the line. The line must miss every corner and edge's line.
  void bar(const Event& event) {
    for (size_t end = 1; end < event.line.size(); ++end) {
      const Point a = event.line[end - 1], b = event.line[end];
      for (int at = 0; at < grid_.size(); ++at) {
        const int x = at % grid_.columns, y = at / grid_.columns;
        if (std::max(a.x, b.x) < x || std::min(a.x, b.x) > x + 1) continue;
        if (std::max(a.y, b.y) < y || std::min(a.y, b.y) > y + 1) continue;
        int left = 0;
        for (const int i : {x, x + 1}) {
          for (const int j : {y, y + 1}) left += (b.x - a.x) * (j - a.y) > (b.y - a.y) * (i - a.x);
        }
        if (left % 4 != 0) crests[at] = std::max(crests[at], *event.crest);
      }
    }
  }

  void burn(const Event& fire) {
    PlainSet fuel(grid_.size());
    for (int at = 0; at < grid_.size(); ++at) {
      const int density = grid_.leaves[at].vegetation;
      fuel[at] = char(density > 0 && density + 0.5 >= fire.min_density.value_or(0.2) * 255 &&
                      !grid_.has(at, Leaf::kRiver | Leaf::kWater) && std::isinf(crests[at]));
    }
    for (const Event& flood : floods) {
      const PlainSet wet = water(flood);
      for (int at = 0; at < grid_.size(); ++at) fuel[at] = char(fuel[at] != 0 && wet[at] == 0);
    }
    const int start = grid_.at(*fire.at);
    if (fuel[start] == 0) return;
    std::vector<int> leaves = take_reached(grid_, {start}, fuel);
    if (fire.fraction) {
      const double share = std::round(*fire.fraction * double(leaves.size()));
      std::vector<int> order;
      add_in_order(leaves, order);
      order.resize(*fire.fraction > 0 ? size_t(std::max(share, 1.0)) : 0);
      leaves = order;
    }
    if (fire.radius && !leaves.empty()) {
      const auto squared = [&](int at) {
        const int x = at % grid_.columns, y = at / grid_.columns;
        return std::pow(x + 0.5 - fire.at->x, 2) + std::pow(y + 0.5 - fire.at->y, 2);
      };
      const double reach = std::max(*fire.radius * *fire.radius, squared(start));
      PlainSet open(grid_.size());
      for (const int at : leaves) open[at] = char(squared(at) <= reach);
      leaves = take_reached(grid_, {start}, open);
    }
    for (const int at : leaves) burned[at] = 1;
  }

  /// The order in which a connected piece burns, if it is lit at its first leaf.
  void add_in_order(const std::vector<int>& piece, std::vector<int>& order) {
    using Gate = std::pair<int, int>;
    const int start = piece[0], columns = grid_.columns;
    const auto entry = [&](int at) {
      const int dx = at % columns - start % columns, dy = at / columns - start / columns;
      return Gate{dx * dx + dy * dy, at};
    };
    order.push_back(start);
    std::vector<Gate> unopened;
    for (size_t at = 1; at < piece.size(); ++at) unopened.push_back(entry(piece[at]));
    std::ranges::sort(unopened, std::greater{});
    if (depth_ == scratch_.size())
      scratch_.push_back({PlainSet(grid_.size()), PlainSet(grid_.size())});
    PlainSet &open = scratch_[depth_].first, &lit = scratch_[depth_].second;
    ++depth_;
    lit[start] = 1;
    for (int radius = 1; !unopened.empty(); ++radius) {
      std::vector<int> entries;
      for (; !unopened.empty() && unopened.back().first <= radius * radius; unopened.pop_back()) {
        const int at = unopened.back().second;
        open[at] = 1;
        grid_.beside(at, [&](int near) {
          if (lit[near] != 0) entries.push_back(at);
        });
      }
      for (const int at : entries) {
        if (open[at] == 0) continue;
        const std::vector<int> next = take_reached(grid_, {at}, open);
        for (const int leaf : next) lit[leaf] = 1;
        add_in_order(next, order);
      }
    }
    for (const int at : piece) lit[at] = 0;
    --depth_;
  }

  const PlainGrid& grid_;
  std::deque<std::pair<PlainSet, PlainSet>> scratch_;
  size_t depth_ = 0;
};

}  // namespace underfoot::testing
