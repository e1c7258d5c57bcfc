// Positions in fixed point: the one form in which a point is given its zone, page and cell.
#pragma once

#include <bit>
#include <cstdint>

#include "format/lattice.hpp"

namespace underfoot {

inline constexpr int kFractionBits = 24;
inline constexpr uint64_t kFractionMask = (uint64_t{1} << kFractionBits) - 1;

/// Added to a count of cells, it leaves a double whose last bit is 2^-24 of a cell. The bits of
/// that double are the position. Infinities and NaNs give bits far outside every terrain, so no
/// conversion can overflow and one unsigned comparison tests a range.
inline constexpr double kPositionBias = 1.5 * (1 << 28);
inline constexpr uint64_t kPositionZero = std::bit_cast<uint64_t>(kPositionBias);

/// In 2^-24 of a cell of the finest level, from kPositionZero.
struct Position {
  uint64_t x = 0, y = 0;
};

/// The position of the low edge of a cell of the finest level.
constexpr uint64_t position_of_cell(int64_t cell) {
  return kPositionZero + (static_cast<uint64_t>(cell) << kFractionBits);
}

/// The cell, of the level `shift` above the finest, that a coordinate lies in.
constexpr int32_t cell_of(uint64_t coordinate, unsigned shift = 0) {
  return static_cast<int32_t>(static_cast<int64_t>(coordinate - kPositionZero) >>
                              (kFractionBits + shift));
}

/// A half-open rectangle of positions.
struct PositionRect {
  uint64_t x0 = 0, width = 0, y0 = 0, height = 0;

  static constexpr PositionRect of(const CellRect& cells) {
    const uint64_t x0 = position_of_cell(cells.x0), y0 = position_of_cell(cells.y0);
    return {x0, position_of_cell(cells.x1) - x0, y0, position_of_cell(cells.y1) - y0};
  }
  bool holds(Position p) const noexcept { return p.x - x0 < width && p.y - y0 < height; }
};

/// Converts between metres and positions.
struct PositionScale {
  Point origin;
  double cells_per_metre = 1;

  static PositionScale of(const Lattice& lattice, int finest_level) {
    return {lattice.origin, 1 / lattice.spacing(finest_level)};
  }
  /// In cells of the finest level.
  Point cells(double x, double y) const noexcept {
    return {(x - origin.x) * cells_per_metre, (y - origin.y) * cells_per_metre};
  }
  static Position position(Point cells) noexcept {
    return {std::bit_cast<uint64_t>(cells.x + kPositionBias),
            std::bit_cast<uint64_t>(cells.y + kPositionBias)};
  }
  Position position(double x, double y) const noexcept { return position(cells(x, y)); }
  /// In metres; NaN for bits that are no position.
  Point point(Position p) const noexcept {
    constexpr int32_t kReach = 1 << 27;
    if (!PositionRect::of({-kReach, -kReach, kReach, kReach}).holds(p)) return {NAN, NAN};
    return {origin.x + (std::bit_cast<double>(p.x) - kPositionBias) / cells_per_metre,
            origin.y + (std::bit_cast<double>(p.y) - kPositionBias) / cells_per_metre};
  }
};

}  // namespace underfoot
