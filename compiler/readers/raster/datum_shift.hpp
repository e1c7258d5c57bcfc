// Brings a raster's heights from its own vertical datum to the database's.
#pragma once

#include <vector>

#include "compiler/readers/raster/raster_file.hpp"
#include "compiler/readers/source_kind.hpp"

namespace underfoot {

/// What is added to each pixel of one file. It is exact at nodes, and bilinear between them.
class DatumShift {
 public:
  /// `metres` has `side` x `side` nodes, spread evenly from the first pixel to the last.
  DatumShift(const RasterFile& file, int side, std::vector<double> metres);

  double at(int column, int row) const;

 private:
  int side_;
  Point nodes_per_pixel_;
  std::vector<double> metres_;
};

/// Gives a shift to each file whose datum is not the database's, which is the first that the layout
/// or a file names. A source with a z_offset or a placed z is left as the user set it. Returns
/// whether any file got a shift. Throws Error if PROJ knows none between two datums, and the user
/// has set the level of neither.
bool shift_datums(std::vector<RasterFile>& files, const SourceSpec& spec, Opening& opening);

}  // namespace underfoot
