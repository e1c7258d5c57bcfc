// The part of a terrain that an export covers, and where its posts lie.
#pragma once

#include "compiler/export/export_job.hpp"
#include "compiler/readback/raster_grid.hpp"

namespace underfoot {

/// Unless a size is asked for, a raster has at most this many pixels, or one for each post.
inline constexpr double kUsualPixels = 0x1p26;

/// Everything is in the database's coordinates. A `limit` counts pixels or cells, and every call
/// throws Error if the request passes it.
class ExportArea {
 public:
  /// Throws Error if the bounds miss the terrain.
  explicit ExportArea(const ExportJob& job);

  const Box& box() const { return box_; }

  /// With --pixels, a grid from corner to corner of the box. With --spacing, the posts of that
  /// level. With neither, the posts of a level that suits the terrain and has at most `usual`.
  RasterGrid grid(double usual, double limit) const;
  /// The posts within the box, of the level that has this spacing.
  RasterGrid posts(double spacing) const;
  /// The level for the spacing that was asked for.
  int asked_level(double limit) const;
  void check_pixels(double spacing, double limit) const;

 private:
  Box choose_box() const;
  double pixels_at(double spacing) const;
  RasterGrid exact_grid(int columns, int rows, double limit) const;
  bool has_faces() const;
  int usual_level(double most) const;

  const ExportJob& job_;
  const TerrainDescription& description_;
  Box box_;
};

}  // namespace underfoot
