// The smoothed profile of the ground, on which `follow` lays a road.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "compiler/source/fit/joins.hpp"
#include "compiler/source/fit/stations.hpp"

namespace underfoot::fit {

/// A height for every point near a road. It is level across each line, and has no kink anywhere,
/// also where lines meet. Const and thread-safe.
class Profile final : public Field {
 public:
  /// `stations` is not empty, and has its heights and grades. The road lies in `area`.
  /// It has the height and the gradient of each of `joins`, and takes `easing` metres to leave
  /// them.
  Profile(std::vector<Station> stations, double step, const std::vector<Detail>& area,
          std::vector<Join> joins, double easing);

  Surface surface_at(Point p) const;
  void sample_heights(std::span<const Point> points, std::span<double> heights) const override;

  /// The spacings at which posts hold it within a fraction of a millimetre.
  const std::vector<Detail>& needs() const { return needs_; }

 private:
  /// It is a cubic B-spline, whose nodes are kept in square tiles of this many cells.
  static constexpr int kTileCells = 8, kTileNodes = kTileCells + 3;
  using Tile = std::array<double, size_t{kTileNodes} * kTileNodes>;
  /// The sixteen nodes around a cell, row by row.
  using Nodes = std::array<double, 16>;

  double stations_height(Point p) const;
  /// What the joins add to that.
  double correction_at(Point p) const;
  double node_at(int64_t i, int64_t j) const;
  Nodes nodes_around(int64_t i, int64_t j) const;
  double spacing_for(const Tile& tile) const;

  Stations stations_;
  double step_, easing_;
  std::vector<Join> joins_;  ///< Their heights and gradients are less those of the stations.
  NearestSegment join_tree_;
  std::unordered_map<uint64_t, Tile> tiles_;
  std::vector<Detail> needs_;
};

}  // namespace underfoot::fit
