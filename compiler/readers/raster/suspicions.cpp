#include "compiler/readers/raster/suspicions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "base/error.hpp"
#include "compiler/geo/grid.hpp"

namespace underfoot {
namespace {

/// No ground leaves a gap between its heights of this many metres, and of this many pixels' widths.
constexpr double kLeastGap = 50, kLeastGapInPixels = 4;
constexpr double kLeastStep = 0.5;
constexpr int kSamplesAlongBorder = 16, kLeastSamples = 4;
/// The slope from which a riser is felt as an obstacle.
constexpr double kLeastRiser = 0.2;
constexpr size_t kBlocksForTerraces = 256;

/// The range of the heights other than `extreme`, which is the lowest or the highest.
Interval range_without(const HeightGrid& grid, double extreme) {
  const BlockStore& store = *grid.store;
  BlockStore::Reader reader;
  Interval others;
  for (int by = 0; by < store.blocks_down(); ++by) {
    for (int bx = 0; bx < store.blocks_across(); ++bx) {
      const Interval& range = grid.block_ranges[store.index(bx, by)];
      if (range.low != extreme && range.high != extreme) {
        others.widen(range);
      } else if (range.low != range.high) {
        for (const double z : reader.block(store, bx, by)) {
          if (std::islessgreater(z, extreme)) others.widen(z);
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
  Interval steps;
  int samples = 0;
  for (int k = 0; k < length; k += std::max(1, length / kSamplesAlongBorder)) {
    const int i = column + (du == 0 ? k : 0), j = row + (dv == 0 ? k : 0);
    const double step = z(i + du, j + dv) - 2 * z(i, j) + z(i - du, j - dv);
    if (std::isnan(step)) continue;
    steps.widen(step);
    ++samples;
  }
  return samples < kLeastSamples ? 0 : std::clamp(0.0, steps.low, steps.high);
}

/// The steps between neighbouring heights, in the units of their file.
struct StepCounts {
  int64_t all = 0;
  int64_t risers = 0;  ///< Those of one unit that follow level ground.
  bool are_whole = true;

  void add(double first, double second, double third) {
    const double step = std::abs(third - second);
    if (!(step > 0)) return;
    ++all;
    are_whole = are_whole && std::abs(third - std::round(third)) < 1e-6;
    risers += first == second && std::abs(step - 1) < 1e-6 ? 1 : 0;
  }
};

}  // namespace

double widest_gap(double pixel) {
  return std::max(kLeastGap, kLeastGapInPixels * pixel);
}

bool Outlier::is_like_a_marker() const {
  if (value != std::round(value) || value == 0) return false;
  const std::string digits = fmt::format("{:.0f}", std::abs(value));
  const bool repeats = digits.find_first_not_of(digits[0]) == std::string::npos;
  const bool is_round = digits.find_first_not_of('0', 1) == std::string::npos;
  return value < 0 ? above < 0 && (repeats || is_round) : repeats && value >= 999;
}

std::vector<Outlier> find_outliers(const HeightGrid& grid, const Mosaic& mosaic, double pixel) {
  const RasterFile& file = mosaic.first();
  std::vector<Outlier> outliers;
  for (const double extreme : {grid.range.low, grid.range.high}) {
    Interval others = range_without(grid, extreme);
    if (others.low > others.high) continue;
    const bool is_flat = others.low == others.high;
    if (grid.has_blank) others.widen(file.offset);
    const double gap = std::max(others.low - extreme, extreme - others.high);
    if (gap <= widest_gap(pixel)) continue;
    // Scaling back must give a whole number where the file has one.
    const double value = (extreme - file.offset) / file.scale;
    const Outlier outlier{std::abs(value - std::round(value)) < 1e-6 ? std::round(value) : value,
                          extreme < others.low ? -gap : gap};
    // A step between two flat areas is taken to be deliberate, unless one is at -999 or the like.
    const bool is_nines = outlier.is_like_a_marker() && std::fmod(outlier.value, 1000) == -999;
    if (!is_flat || is_nines) outliers.push_back(outlier);
  }
  return outliers;
}

void report_outlier(const Outlier& outlier, const Mosaic& mosaic, Reporter& reporter) {
  const std::string way_out = fmt::format(
      "set nodata = {:.9g} if it marks voids, or z_limits = [low, high] around it if it is true",
      outlier.value);
  if (outlier.above < 0) {
    throw Error(fmt::format("{}: the value {:.9g} lies {:.0f} m below all other heights; {}",
                            mosaic.name(), outlier.value, -outlier.above, way_out));
  }
  reporter.warn(fmt::format(
      "{}: the value {:.9g} is taken as a height, though it lies {:.0f} m above all others; {}",
      mosaic.name(), outlier.value, outlier.above, way_out));
}

void warn_of_terraces(const HeightGrid& grid, const Mosaic& mosaic, double pixel,
                      Reporter& reporter) {
  const RasterFile& file = mosaic.first();
  const double unit = std::abs(file.scale);
  if (unit < kLeastRiser * pixel) return;
  const BlockStore& store = *grid.store;
  BlockStore::Reader reader;
  StepCounts steps;
  const size_t stride = 1 + store.blocks() / kBlocksForTerraces;
  for (size_t k = 0; k < store.blocks() && steps.are_whole; k += stride) {
    const Block& block = reader.block(store, static_cast<int>(k % store.blocks_across()),
                                      static_cast<int>(k / store.blocks_across()));
    const auto value = [&](int i, int j) {
      return (block[j * kBlockSide + i] - file.offset) / unit;
    };
    for_each_in({0, 2, kBlockSide, kBlockSide}, [&](int across, int along) {
      steps.add(value(along - 2, across), value(along - 1, across), value(along, across));
      steps.add(value(across, along - 2), value(across, along - 1), value(across, along));
    });
  }
  if (!steps.are_whole || 4 * steps.risers <= steps.all) return;
  reporter.warn(fmt::format(
      "{}: its heights are rounded to whole {} on pixels of {:.3g} m, so gentle slopes are "
      "terraces "
      "with risers of {:.0f} degrees; use data that is not rounded or a coarser spacing, or set "
      "z_units if the steps are true",
      mosaic.name(), unit == 1 ? "metres" : fmt::format("steps of {:.4g} m", unit), pixel,
      std::atan(unit / pixel) * 180 / std::numbers::pi));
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
