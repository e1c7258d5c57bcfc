// Predicts how far the pages of one level would lie from a source, without building them.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "compiler/plan/cell_set.hpp"
#include "compiler/plan/steps.hpp"
#include "compiler/source/build_input.hpp"

namespace underfoot {

/// A cell has the surfaces and materials that its centre has. This is what that gets wrong.
struct CellError {
  double height = 0;  ///< The largest error found, before posts are rounded.
  Point at;
  std::optional<Step> edge;  ///< A surface begins or ends in the cell.
  bool mixes_materials = false;
  bool has_terrain = false;
};

/// Samples each cell at its posts, between them, where gradients point to a crease, and at the
/// source's landmarks. One for each thread; `input` must outlive it.
class ErrorModel {
 public:
  /// Landmarks that lie closer than `resolution` may be thinned.
  ErrorModel(BuildInput input, double resolution) : input_(input), resolution_(resolution) {}

  /// The errors of the cells of `block`, by bit, until the next call. It stops looking at a cell
  /// that has an edge or is off by more than `limit`.
  const std::array<CellError, 64>& measure(int level, const CellBlock& block, double limit);

 private:
  /// Probes lie on every half cell from post -1 to post 9.
  static constexpr int kGridSide = 2 * (kCellBlockSide + 2) + 1;
  using Posts = std::array<double, 16>;

  int probe(int bit, int half_x, int half_y) const {
    return (2 * (bit / kCellBlockSide + 1) + half_y) * kGridSide + 2 * (bit % kCellBlockSide + 1) +
           half_x;
  }
  std::span<const Surface> column(int bit, int half_x, int half_y) const {
    return grid_columns_[grid_index_[probe(bit, half_x, half_y)]];
  }
  Point place(int bit, double u, double v) const;

  void sample_grid();
  void fit_posts(int bit);
  double height(int bit, size_t surface, double u, double v) const;
  void compare_grid(int bit);
  void probe_crease(int bit, int half_x, int half_y, int dx, int dy);
  void probe_later(int bit, double u, double v);
  void probe_landmarks();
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
  double limit_ = 0, spacing_ = 0;
  uint64_t open_ = 0;  ///< The cells that are still worth looking at.
  std::array<CellError, 64> errors_;

  std::array<int16_t, kGridSide * kGridSide> grid_index_{};
  Columns grid_columns_, columns_;
  std::array<size_t, 64> first_posts_{};
  std::vector<Posts> posts_;  ///< 4 x 4 around a cell, for each of its surfaces.
  std::vector<Probe> waiting_;
  std::vector<Point> points_;
};

}  // namespace underfoot
