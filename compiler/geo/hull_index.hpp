// Finds the shapes near a point in a few steps, however unevenly they are spread.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "compiler/geo/hull.hpp"

namespace underfoot {

/// A grid of lists, in which a crowded cell is a finer grid. Const and thread-safe.
class HullIndex {
 public:
  using HullOf = std::function<Hull(uint32_t)>;

  HullIndex() = default;
  /// Indexes shapes 0 to `count` - 1, each grown by `margin`.
  HullIndex(size_t count, const HullOf& hull_of, double margin);

  /// Every shape that holds `p`, and a few others, in ascending order.
  std::span<const uint32_t> at(Point p) const {
    if (!bounds_.contains(p)) return {};
    const Level* level = levels_.data();
    for (;;) {
      const Cell& cell = level->cell(cells_, level->grid.column_of(p.x), level->grid.row_of(p.y));
      if (cell.count != kNested) return {ids_.data() + cell.first, cell.count};
      level = &levels_[cell.first];
    }
  }

  /// Every shape that touches `box`, and a few others, once each and in ascending order.
  std::vector<uint32_t> in(const Box& box) const;

  /// Whether `test` holds for one of the shapes that in() would give.
  bool any_in(const Box& box, const std::function<bool(uint32_t)>& test) const;

 private:
  static constexpr uint32_t kNested = UINT32_MAX;

  /// A range of `ids_`; or, if `count` is kNested, `first` is a level.
  struct Cell {
    uint32_t first = 0, count = 0;
  };
  struct Level {
    CellGrid grid;
    size_t first_cell = 0;

    const Cell& cell(const std::vector<Cell>& cells, int32_t column, int32_t row) const {
      return cells[first_cell + static_cast<size_t>(row) * grid.columns + column];
    }
  };

  void add_level(const Box& box, std::span<const uint32_t> ids, const HullOf& hull_of, int depth);
  bool any_in(const Level& level, const Box& box, const std::function<bool(uint32_t)>& test) const;

  Box bounds_ = kNoBox;
  double margin_ = 0;
  std::vector<Level> levels_;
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
