// Finds the shapes near a point in a few steps, however unevenly they are spread.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "compiler/geo/hull.hpp"

namespace underfoot {

/// A grid of lists, in which a crowded cell is a finer grid. One that is crowded with slivers is
/// split along their sides instead. Const and thread-safe.
class HullIndex {
 public:
  using HullOf = std::function<Hull(uint32_t)>;

  HullIndex() = default;
  /// Indexes shapes 0 to `count` - 1, each grown by `margin`.
  HullIndex(size_t count, const HullOf& hull_of, double margin);

  /// Every shape that holds `p`, and a few others, in ascending order.
  std::span<const uint32_t> at(Point p) const {
    if (!bounds_.contains(p)) return {};
    for (Cell cell{0, kNested};;) {
      if (cell.count == kNested) {
        const Level& level = levels_[cell.first];
        cell = level.cell(cells_, level.grid.column_of(p.x), level.grid.row_of(p.y));
      } else if (cell.count == kSplit) {
        const Split& split = splits_[cell.first];
        cell = split.sides[split.distance_to(p) >= 0 ? 1 : 0];
      } else {
        return {ids_.data() + cell.first, cell.count};
      }
    }
  }

  /// Every shape that touches `box`, and a few others, once each and in ascending order.
  std::vector<uint32_t> in(const Box& box) const;

  /// The same for a hull that is grown by `margin`. A long, turned one meets far fewer than its
  /// box.
  std::vector<uint32_t> in(const Hull& hull, double margin) const;

  /// Whether `test` holds for one of the shapes that in() would give.
  bool any_in(const Box& box, const std::function<bool(uint32_t)>& test) const;

 private:
  static constexpr uint32_t kNested = UINT32_MAX, kSplit = kNested - 1;

  /// A range of `ids_`; or, if `count` is kNested or kSplit, `first` is a level or a split.
  struct Cell {
    uint32_t first = 0, count = 0;
  };
  struct Split {
    Point on, normal;
    std::array<Cell, 2> sides{};  ///< Behind the line, and ahead of it.

    double distance_to(Point p) const { return (p.x - on.x) * normal.x + (p.y - on.y) * normal.y; }
    Interval distances_to(const Hull& hull) const;
  };
  struct Level {
    CellGrid grid;
    size_t first_cell = 0;

    const Cell& cell(const std::vector<Cell>& cells, int32_t column, int32_t row) const {
      return cells[first_cell + static_cast<size_t>(row) * grid.columns + column];
    }
  };

  using Test = std::function<bool(uint32_t)>;

  Cell add_level(const Box& box, std::span<const uint32_t> ids, const HullOf& hull_of, int depth);
  /// None unless a side of one of the shapes parts them well in `box`.
  std::optional<Cell> add_split(const Box& box, std::span<const uint32_t> ids,
                                const HullOf& hull_of);
  Cell add_list(std::span<const uint32_t> ids);
  /// `hull` may be null, for all of the box.
  bool any_in(Cell cell, const Box& box, const Hull* hull, double margin, const Test& test) const;

  Box bounds_ = kNoBox;
  double margin_ = 0;
  std::vector<Level> levels_;
  std::vector<Split> splits_;
  std::vector<Cell> cells_;
  std::vector<uint32_t> ids_;
};

/// Says whether anything in a set of boxes is at a place.
class BoxSet {
 public:
  BoxSet() = default;
  explicit BoxSet(std::vector<Box> boxes);

  bool empty() const { return boxes_.empty(); }
  bool contains(Point p) const;
  bool touches(const Box& box) const;

 private:
  std::vector<Box> boxes_;
  HullIndex index_;
};

}  // namespace underfoot
