#include "compiler/generate/landscape.hpp"

#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "compiler/generate/drainage.hpp"
#include "compiler/generate/fields.hpp"
#include "compiler/generate/land_cover.hpp"
#include "compiler/generate/waters.hpp"
#include "format/lattice.hpp"

namespace underfoot {
namespace {

enum Use : uint64_t { kPeaks = 1, kDrops, kRivers, kCover };

/// This share of the lakes covers the lowest ground. The rest may lie in basins higher up.
constexpr double kLowWaterShare = 0.8;
/// Drops need somewhere to end, even in a landscape with no lakes.
constexpr double kLeastLowGround = 0.01;

size_t posts_in(const Grid<float>& grid, double share) {
  return static_cast<size_t>(std::llround(share * grid.size()));
}

/// Makes the heights run from 0 to `summit`, whatever erosion and the lakes have taken.
void stretch(Grid<float>& heights, double summit) {
  const auto [lowest, highest] = std::minmax_element(heights.begin(), heights.end());
  const double floor = *lowest, scale = *highest > floor ? summit / (*highest - floor) : 0;
  for (float& height : heights) height = static_cast<float>((height - floor) * scale);
}

}  // namespace

Erosion begin_landscape(const LandscapeOptions& given) {
  const LandscapeOptions options = resolved(given);
  const int posts = landscape_posts(options);
  const Grid<float> peaks =
      make_peaks(posts, options.smoothing, world::derive_key(options.seed, kPeaks));
  const double low_ground = std::max(kLeastLowGround, kLowWaterShare * options.water);
  const double base = ranked(peaks, posts_in(peaks, low_ground));
  const double summit = *std::max_element(peaks.begin(), peaks.end());
  const double scale = options.relief.value_or(0) / (summit - base);

  Grid<int32_t> heights(posts, posts);
  for (uint32_t k = 0; k < heights.size(); ++k) {
    heights[k] = to_height_units(std::max((peaks[k] - base) * scale, -kMaxErodedHeight));
  }
  return {std::move(heights),
          0,
          {options.erode.value_or(0), options.erodibility, options.uplift, options.climate},
          world::derive_key(options.seed, kDrops)};
}

Landscape finish_landscape(const LandscapeOptions& given, const Erosion& erosion) {
  const LandscapeOptions options = resolved(given);
  Landscape land;
  land.spacing = options.spacing;
  Grid<float>& heights = land.heights;
  heights = Grid<float>(erosion.heights().width(), erosion.heights().height());
  for (uint32_t k = 0; k < heights.size(); ++k) {
    heights[k] = static_cast<float>(erosion.heights()[k] * kHeightUnit);
  }

  const size_t low_water = posts_in(heights, kLowWaterShare * options.water);
  const int32_t sea_height = low_water > 0 ? ranked(erosion.heights(), low_water - 1) : INT32_MIN;
  const Drainage drainage = drain(erosion.heights(), sea_height);
  const Grid<uint8_t> lakes = settle_lakes(heights, drainage, posts_in(heights, options.water));
  stretch(heights, options.relief.value_or(0) + options.uplift);

  const Grid<uint32_t> flow = accumulate_flow(drainage);
  land.rivers =
      find_rivers(heights, drainage, flow, lakes, posts_in(heights, options.rivers.value_or(0)),
                  world::derive_key(options.seed, kRivers));
  land.cover = choose_land_cover(land, lakes, flow, posts_in(heights, options.forest.value_or(0)),
                                 world::derive_key(options.seed, kCover));
  return land;
}

Landscape generate_landscape(const LandscapeOptions& options, Reporter& reporter, int threads) {
  constexpr uint64_t kDropsBetweenReports = 16384;
  const int cores = tbb::this_task_arena::max_concurrency();
  return tbb::task_arena(threads > 0 ? std::min(threads, cores) : cores).execute([&] {
    reporter.progress("peaks", 0, 1);
    Erosion erosion = begin_landscape(options);
    while (!erosion.done()) {
      erosion.step(kDropsBetweenReports);
      reporter.progress("erosion", erosion.fallen(), erosion.total());
    }
    reporter.progress("rivers", 0, 1);
    return finish_landscape(options, erosion);
  });
}

}  // namespace underfoot
