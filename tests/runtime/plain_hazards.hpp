// The rules of docs/hazards.md on a plain grid, a leaf at a time and from nothing.
#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <vector>

#include "format/hazard_leaves.hpp"
#include "runtime/events/event.hpp"

namespace underfoot::testing {

/// A leaf is 1 m wide, and the first has its corner at the origin.
struct PlainGrid {
  int columns = 0, rows = 0;
  std::vector<Leaf> leaves;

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

  /// 2 for a flooded leaf, and 1 for shore.
  PlainSet water(const Event& flood) const {
    PlainSet open(grid_.size()), held(grid_.size()), wet(grid_.size());
    std::vector<int> seeds;
    for (int at = 0; at < grid_.size(); ++at) {
      const Leaf& leaf = grid_.leaves[at];
      const double height = flood.level ? *flood.level : *flood.stage + leaf.river_height / 1024.0;
      held[at] = char(!grid_.has(at, Leaf::kGround) || height <= crests[at]);
      if (held[at] != 0) continue;
      open[at] = char(leaf.high / 1024.0 < height);
      if (flood.at ? at == grid_.at(*flood.at) && open[at] != 0
                   : grid_.has(at, Leaf::kRiver) && leaf.low / 1024.0 < height) {
        seeds.push_back(at);
      }
    }
    for (const int at : take_reached(grid_, seeds, open)) {
      const int x = at % grid_.columns, y = at / grid_.columns;
      for (int j = std::max(y - 1, 0); j <= std::min(y + 1, grid_.rows - 1); ++j) {
        for (int i = std::max(x - 1, 0); i <= std::min(x + 1, grid_.columns - 1); ++i) {
          const int near = j * grid_.columns + i;
          if (held[near] == 0 && wet[near] == 0) wet[near] = 1;
        }
      }
      wet[at] = 2;
    }
    return wet;
  }

  std::vector<Event> floods;
  PlainSet burned;
  std::vector<double> crests;

 private:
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
