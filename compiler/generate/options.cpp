#include "compiler/generate/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "compiler/generate/erosion.hpp"

namespace underfoot {
namespace {

constexpr double kMaxRelief = 8000, kMaxUplift = kMaxErodedHeight - kMaxRelief;
constexpr double kMaxWater = 0.95, kDefaultMountains = 0.85;
constexpr uint64_t kMaxDefaultDrops = 1 << 21, kMaxDropsPerPost = 100;

void check_range(const char* option, double value, double low, double high, const char* unit = "") {
  if (value >= low && value <= high) return;
  throw Error(
      fmt::format("--{}: {} is out of range; give {} to {}{}", option, value, low, high, unit));
}

void check_share(const char* option, double value, double most) {
  check_range(option, value, 0, most, ", a share of the area");
}

double resolved_forest(std::optional<double> forest, double wet) {
  if (!forest) return std::min(world::WorldOptions{}.forest, (1 - wet) / 2);
  check_share("forest", *forest, 1);
  if (*forest + wet > 1 + 1e-9) {
    throw Error(fmt::format(
        "--forest: {} does not fit, because water takes {:.6g} of the area; ask for less of either",
        *forest, wet));
  }
  return *forest;
}

double cells_of(const LandscapeOptions& options) {
  return std::ceil(options.size / options.spacing - 1e-6);
}

void check_extent(const LandscapeOptions& options) {
  check_range("size", options.size, 0.1, 1e7, " m");
  const double cells = cells_of(options);
  // A spacing that is far too fine is best explained by the size that it would make.
  if (!std::isfinite(cells) || cells <= kMaxLandscapeCells) {
    check_range("spacing", options.spacing, 0.01, 1000, " m");
  }
  if (cells < kMinLandscapeCells || cells > kMaxLandscapeCells) {
    throw Error(fmt::format(
        "--size: {0} m at --spacing {1} makes {2} x {2} cells, and a side may have {3} to {4}; {5}",
        options.size, options.spacing, cells, kMinLandscapeCells, kMaxLandscapeCells,
        cells < kMinLandscapeCells ? "use a larger size, or a finer spacing"
                                   : "use a coarser spacing, or --endless"));
  }
  check_range("smoothing", options.smoothing, 1, std::min(cells, 1024.0), " cells");
}

double resolved_relief(const LandscapeOptions& options) {
  if (options.mountains && options.relief) {
    throw Error("--mountains and --relief both set the height; give one of them");
  }
  const double mountains = options.mountains.value_or(kDefaultMountains);
  check_range("mountains", mountains, 0, 10);
  if (options.relief) {
    check_range("relief", *options.relief, 0, kMaxRelief, " m");
    return *options.relief;
  }
  const double base = std::min(32.0, cells_of(options) / 32) * options.spacing;
  return std::min(mountains * base, kMaxRelief);
}

}  // namespace

int landscape_posts(const LandscapeOptions& options) {
  return static_cast<int>(cells_of(options)) + 1;
}

LandscapeOptions resolved(LandscapeOptions options) {
  check_extent(options);
  options.relief = resolved_relief(options);
  options.mountains.reset();
  check_share("water", options.water, kMaxWater);
  options.rivers = options.rivers.value_or(0.02);
  check_share("rivers", *options.rivers, 0.5);
  if (options.water + *options.rivers > 1) {
    throw Error(fmt::format("--rivers: {} does not fit beside --water {}; ask for less of either",
                            *options.rivers, options.water));
  }
  options.forest = resolved_forest(options.forest, options.water + *options.rivers);

  const auto side = static_cast<uint64_t>(landscape_posts(options));
  options.erode = options.erode.value_or(std::min(side * side, kMaxDefaultDrops));
  if (*options.erode > kMaxDropsPerPost * side * side) {
    throw Error(fmt::format("--erode: {} is out of range; give 0 to {}, which is {} drops a post",
                            *options.erode, kMaxDropsPerPost * side * side, kMaxDropsPerPost));
  }
  check_range("erodibility", options.erodibility, 0, 1);
  check_range("uplift", options.uplift, 0, kMaxUplift, " m");
  check_range("climate", options.climate, -1, 1);
  if (*options.erode == 0 && options.uplift > 0) {
    throw Error("--uplift: acts while drops fall, and --erode is 0; use --relief instead");
  }
  return options;
}

std::string flags_of(const LandscapeOptions& options) {
  const LandscapeOptions all = resolved(options);
  return fmt::format(
      "--seed {} --size {} --spacing {} --{} {} --smoothing {} --water {} --rivers {} --forest {} "
      "--erode {} --erodibility {} --uplift {} --climate {}",
      all.seed, all.size, all.spacing, options.relief ? "relief" : "mountains",
      options.relief.value_or(options.mountains.value_or(kDefaultMountains)), all.smoothing,
      all.water, all.rivers.value_or(0), all.forest.value_or(0), all.erode.value_or(0),
      all.erodibility, all.uplift, all.climate);
}

world::WorldOptions resolved(const EndlessOptions& options) {
  int level = world::kMinSpacingLevel;
  while (level < world::kMaxSpacingLevel && std::ldexp(1.0, level) != options.spacing) ++level;
  if (std::ldexp(1.0, level) != options.spacing) {
    throw Error(
        fmt::format("--spacing: {} is not one that an endless world has; give 0.25, 0.5, 1 or 2",
                    options.spacing));
  }
  check_range("relief", options.relief, 1, world::kMaxReliefMetres, " m");
  check_share("water", options.water, kMaxWater);
  return {options.seed, level, options.relief, options.water,
          resolved_forest(options.forest, options.water)};
}

}  // namespace underfoot
