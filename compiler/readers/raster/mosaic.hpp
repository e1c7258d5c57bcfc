// Raster files joined into one grid of pixels, so that nothing lies between two tiles.
#pragma once

#include <deque>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "compiler/readers/raster/raster_file.hpp"

namespace underfoot {

/// The grid is that of the finest tile. Other tiles that do not lie on it are resampled. Where
/// tiles overlap, one on the grid wins, then the later. Const and thread-safe.
class Mosaic {
 public:
  enum class Resampling { bilinear, nearest };

  /// One thread's open files and buffers.
  struct Reader {
    std::deque<std::pair<const RasterFile*, gdal::Dataset>> open;
    std::vector<double> buffer;
    std::set<double> likely_voids;  ///< Those that it has met.
  };

  /// Every file has a grid. `name` starts messages. Throws Error.
  Mosaic(std::vector<RasterFile> files, Resampling resampling, std::string name);

  const std::string& name() const { return name_; }
  const Crs& crs() const { return crs_; }
  const Affine& grid() const { return grid_; }
  const CellRect& extent() const { return extent_; }
  Point centre() const { return {(extent_.x1 - 1) / 2.0, (extent_.y1 - 1) / 2.0}; }
  const RasterFile& first() const { return tiles_.back().file; }
  /// Each tile, and the pixels that it spans.
  std::vector<std::pair<const RasterFile*, CellRect>> places() const;
  /// The pixels that each tile spans, with a VRT's tiles in place of the VRT.
  const std::vector<CellRect>& covered() const { return covered_; }
  /// The tiles that are resampled.
  size_t misfits() const;
  bool seekable() const;
  /// At least the number of pixels of `window` that some tile has.
  int64_t pixels_in(const CellRect& window) const;

  /// Reads `window` row by row, with NaN for voids. Returns false, and reads nothing, if no tile is
  /// there. Throws Error.
  bool read(const CellRect& window, std::vector<double>& values, Reader& reader) const;

 private:
  struct Tile {
    RasterFile file;
    CellRect place;
    std::unique_ptr<GridMap> map;  ///< From the mosaic's CRS; null if the tile is on the grid.
  };

  bool read_tiles(const CellRect& window, std::vector<double>& values, Reader& reader) const;
  void paint(const Tile& tile, const CellRect& window, std::vector<double>& values,
             Reader& reader) const;
  void paint_resampled(const Tile& tile, const CellRect& window, std::vector<double>& values,
                       Reader& reader) const;

  std::string name_;
  Resampling resampling_;
  Crs crs_;
  Affine grid_;
  CellRect extent_;
  std::vector<CellRect> covered_;
  std::vector<Tile> tiles_;  ///< In the order in which they are painted.
};

/// The pixels whose centres lie within `margin` of `box`, in grid coordinates.
CellRect pixels_around(const Box& box, double margin);

}  // namespace underfoot
