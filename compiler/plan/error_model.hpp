// Predicts how far the pages of one level would lie from a source, without building them.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "compiler/geo/grid.hpp"
#include "compiler/plan/cell_set.hpp"
#include "compiler/source/build_input.hpp"

namespace underfoot {

/// Edges and planes are exact at any spacing, so only fields have an error.
struct CellError {
  double height = 0;  ///< The largest error found, before posts are rounded.
  Point at;
  bool has_terrain = false;
};

/// Samples each cell at its posts, between them, where gradients point to a crease, at the
/// source's landmarks, and along the edges of a triangulated field. One for each thread; `input`
/// must outlive it.
class ErrorModel {
 public:
  /// Landmarks that lie closer than `resolution` may be thinned.
  ErrorModel(BuildInput input, double resolution) : input_(input), resolution_(resolution) {}

  /// The errors of the cells of `block`, by bit, until the next call. It stops looking at a cell
  /// that is off by more than `limit`. If `sources` are given, only their surfaces count.
  const std::array<CellError, 64>& measure(int level, const CellBlock& block, double limit,
                                           std::span<const uint32_t> sources = {});

 private:
  /// Probes lie on every half cell of the block.
  static constexpr int kGridSide = 2 * kCellBlockSide + 1;

  int probe(int bit, int half_x, int half_y) const {
    return (2 * (bit / kCellBlockSide) + half_y) * kGridSide + 2 * (bit % kCellBlockSide) + half_x;
  }
  std::span<const Surface> column(int bit, int half_x, int half_y) const {
    return grid_columns_[grid_index_[probe(bit, half_x, half_y)]];
  }
  Point place(int bit, double u, double v) const;

  void sample_grid();
  const Grid<double>& posts_of(const Field& field);
  double interpolated(const Grid<double>& posts, int32_t i, int32_t j, Point fraction) const;
  /// The height that a page would give a surface that has a field.
  double height(int bit, const Surface& surface, double u, double v);
  bool is_measured(const Surface& surface) const;
  void compare_grid(int bit);
  void probe_crease(int bit, int half_x, int half_y, int dx, int dy);
  void probe_landmarks();
  void probe_triangles();
  void compare_waiting();
  void compare(int bit, double u, double v, std::span<const Surface> truth);

  struct Probe {
    int bit;
    double u, v;
  };

  BuildInput input_;
  double resolution_;

  int level_ = 0;
  CellBlock block_;
  std::span<const uint32_t> sources_;
  double limit_ = 0, spacing_ = 0;
  uint64_t open_ = 0;  ///< The cells that are still worth looking at.
  std::array<CellError, 64> errors_;

  std::array<int16_t, kGridSide * kGridSide> grid_index_{};
  Columns grid_columns_, columns_;
  std::vector<std::pair<const Field*, Grid<double>>> posts_;
  std::vector<Probe> waiting_;
  std::vector<Point> points_;
};

}  // namespace underfoot
