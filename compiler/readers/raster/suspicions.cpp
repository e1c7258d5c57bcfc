#include "compiler/readers/raster/suspicions.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace underfoot {
namespace {

/// No ground leaves a gap between its heights of this many metres, and of this many pixels' widths.
constexpr double kLeastGap = 50, kLeastGapInPixels = 4;
constexpr double kLeastStep = 0.5;
constexpr int kSamplesAlongBorder = 16, kLeastSamples = 4;

/// The range of the heights other than `extreme`, which is the lowest or the highest.
HeightRange range_without(const HeightGrid& grid, double extreme) {
  const BlockStore& store = *grid.store;
  BlockStore::Reader reader;
  HeightRange others;
  for (int by = 0; by < store.blocks_down(); ++by) {
    for (int bx = 0; bx < store.blocks_across(); ++bx) {
      const HeightRange& range = grid.block_ranges[store.index(bx, by)];
      if (range.low != extreme && range.high != extreme) {
        others.add(range);
      } else if (range.low != range.high) {
        for (const double z : reader.block(store, bx, by)) {
          if (std::islessgreater(z, extreme)) others.add({z, z});
        }
      }
    }
  }
  return others;
}

/// How far the ground beyond a border lies above where the tile's own slope leads, at the place
/// where that is least. 0 unless it is on the same side all along. The border has `length` pixels
/// from (column, row), and (du, dv) leads out of the tile.
double step_at(const BlockStore& store, BlockStore::Reader& reader, int column, int row, int length,
               int du, int dv) {
  const auto z = [&](int i, int j) {
    const bool inside = i >= 0 && i < store.columns() && j >= 0 && j < store.rows();
    return inside ? reader.value(store, i, j) : kVoid;
  };
  HeightRange steps;
  int samples = 0;
  for (int k = 0; k < length; k += std::max(1, length / kSamplesAlongBorder)) {
    const int i = column + (du == 0 ? k : 0), j = row + (dv == 0 ? k : 0);
    const double step = z(i + du, j + dv) - 2 * z(i, j) + z(i - du, j - dv);
    if (std::isnan(step)) continue;
    steps.add({step, step});
    ++samples;
  }
  return samples < kLeastSamples ? 0 : std::clamp(0.0, steps.low, steps.high);
}

}  // namespace

void warn_of_outliers(const HeightGrid& grid, const Mosaic& mosaic, double pixel,
                      Reporter& reporter) {
  const RasterFile& file = mosaic.first();
  for (const double extreme : {grid.range.low, grid.range.high}) {
    HeightRange others = range_without(grid, extreme);
    // A step between two flat areas is taken to be deliberate.
    if (!(others.low < others.high)) continue;
    if (grid.has_blank) others.add({file.offset, file.offset});
    const double gap = std::max(others.low - extreme, extreme - others.high);
    if (gap <= std::max(kLeastGap, kLeastGapInPixels * pixel)) continue;
    reporter.warn(fmt::format(
        "{0}: the value {1:.8g} is taken as a height, though it lies {2:.0f} m {3} all others; set "
        "nodata = {1:.8g} if it marks voids, or nodata = nan if it is true",
        mosaic.name(), (extreme - file.offset) / file.scale, gap,
        extreme < others.low ? "below" : "above"));
  }
}

void warn_of_steps_between_tiles(const HeightGrid& grid, const Mosaic& mosaic, double pixel,
                                 Reporter& reporter) {
  BlockStore::Reader reader;
  for (const auto& [file, at] : mosaic.places()) {
    const int width = at.x1 - at.x0, height = at.y1 - at.y0;
    for (const double step : {step_at(*grid.store, reader, at.x0, at.y0, height, -1, 0),
                              step_at(*grid.store, reader, at.x1 - 1, at.y0, height, 1, 0),
                              step_at(*grid.store, reader, at.x0, at.y0, width, 0, -1),
                              step_at(*grid.store, reader, at.x0, at.y1 - 1, width, 0, 1)}) {
      if (std::abs(step) <= std::max(kLeastStep, pixel / 4)) continue;
      return reporter.warn(fmt::format(
          "{}: lies {:.1f} m or more {} the next tile all along their border; if they differ in "
          "unit or datum, give each kind a source with its own z_units or z_offset",
          file->path.string(), std::abs(step), step > 0 ? "below" : "above"));
    }
  }
}

}  // namespace underfoot
