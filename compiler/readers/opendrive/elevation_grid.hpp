// A junction's <elevationGrid>.
#pragma once

#include <optional>
#include <vector>

namespace underfoot::opendrive {

struct ElevationGrid {
  /// Both sides are listed outward, and rows may differ in length.
  struct Row {
    double centre;
    std::vector<double> left, right;
  };

  double start = 0, spacing = 1;
  std::vector<Row> rows;  ///< At least one.

  /// Bicubic Hermite between the points, and as on the nearest of them beyond.
  double height_at(double s, double t) const;

 private:
  /// Columns count to the left from the centre.
  std::optional<double> find(int row, int column) const;
  double nearest(int row, int column) const;
};

}  // namespace underfoot::opendrive
