// Checks of heights that were read as the files say, but do not look like ground.
#pragma once

#include "compiler/readers/raster/height_grid.hpp"

namespace underfoot {

/// The widest gap that ground leaves between its heights. Here and below, `pixel` is in metres.
double widest_gap(double pixel);

/// A lowest or highest value that is far from all the others.
struct Outlier {
  double value;  ///< As the file has it.
  double above;  ///< Metres above the others; negative if it is below them.

  /// Whether it is a number that people choose for voids, such as -999, 8888 or -1000.
  bool is_like_a_marker() const;
};

std::vector<Outlier> find_outliers(const HeightGrid& grid, const Mosaic& mosaic, double pixel);

/// Warns of an outlier above the others, which may be a plateau. Throws Error for one below them.
void report_outlier(const Outlier& outlier, const Mosaic& mosaic, Reporter& reporter);

/// Of heights in whole units on pixels so small that a gentle slope becomes a flight of steps.
void warn_of_terraces(const HeightGrid& grid, const Mosaic& mosaic, double pixel,
                      Reporter& reporter);

/// Of a tile that stands above or below its neighbour all along their border, as one in another
/// unit or on another datum does.
void warn_of_steps_between_tiles(const HeightGrid& grid, const Mosaic& mosaic, double pixel,
                                 Reporter& reporter);

}  // namespace underfoot
