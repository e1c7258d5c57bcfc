#include "compiler/plan/refinement.hpp"

#include <algorithm>
#include <cmath>

namespace underfoot {
namespace {

/// A raster off the lattice is resampled no finer than its pixel divided by this.
constexpr double kMostPostsPerPixel = 64;
/// In cells: what a coordinate may lose on its way through a file.
constexpr double kSlack = 1e-5;

bool lies_on_level(const Lattice& lattice, int level, const Detail& detail) {
  const double spacing = lattice.spacing(level);
  // A raster's box may run through its outer posts or around its outer pixels.
  const auto on_grid = [&](double offset) {
    return std::abs(std::remainder(offset / spacing, 0.5)) < 100 * kSlack;
  };
  return std::abs(detail.spacing / spacing - 1) < kSlack &&
         on_grid(detail.box.xmin - lattice.origin.x) && on_grid(detail.box.ymin - lattice.origin.y);
}

/// Whether the source's landmarks, which are a raster's own posts, are posts of `level`.
bool posts_lie_on_level(const Lattice& lattice, int level, const Source& source) {
  std::vector<Point> landmarks;
  source.add_landmarks(source.bounds(), 256, landmarks);
  const double spacing = lattice.spacing(level);
  const auto on_grid = [&](double offset) {
    return std::abs(std::remainder(offset / spacing, 1.0)) < 100 * kSlack;
  };
  return std::all_of(landmarks.begin(), landmarks.end(), [&](Point p) {
    return on_grid(p.x - lattice.origin.x) && on_grid(p.y - lattice.origin.y);
  });
}

/// The finest level at which every cell of the source can still be numbered.
int finest_numbered_level(BuildInput input) {
  const Box bounds = input.source.bounds();
  const Point origin = input.lattice.origin;
  const double reach = std::max({origin.x - bounds.xmin, bounds.xmax - origin.x,
                                 origin.y - bounds.ymin, bounds.ymax - origin.y, 1.0});
  return std::max(kMinLevel, input.lattice.level_for(reach / kMaxCellsFromOrigin) + 2);
}

Refinement refinement_of(BuildInput input, const Source& source) {
  const Lattice& lattice = input.lattice;
  const std::vector<Detail> own = source.details();
  double pixel = own.empty() ? 0 : own.front().spacing;
  for (const Detail& detail : own) pixel = std::min(pixel, detail.spacing);

  Refinement limits;
  limits.source = &source;
  limits.scanned =
      input.settings.tolerance.has_value() ||
      std::ranges::any_of(own, [](const Detail& detail) { return !detail.zone_spacing(); });
  if (const auto wanted = input.settings.min_spacing) {
    limits.for_error = limits.for_step = limits.for_material = lattice.level_for(*wanted);
  } else {
    // A crease between slopes of 75 degrees is off by under twice the width of its cell.
    const double tolerance = input.settings.tolerance.value_or(kMeshTolerance);
    const double enough = std::max(tolerance / 2, pixel / kMostPostsPerPixel);
    limits.for_step = lattice.level_for(std::max(pixel, kDefaultStepSpacing));
    limits.for_material = lattice.level_for(std::max(pixel, 2 * kDefaultStepSpacing));
    limits.for_error = std::min(limits.for_step, lattice.level_for(enough));
  }

  int finest = finest_numbered_level(input);
  if (!own.empty() && own.front().kind == Detail::Kind::grid) {
    const int level = lattice.level_for(pixel);
    const auto fits = [&](const Detail& detail) { return lies_on_level(lattice, level, detail); };
    if (std::all_of(own.begin(), own.end(), fits) && posts_lie_on_level(lattice, level, source)) {
      limits.pixel_level = level;
      finest = std::max(finest, level);
    }
  }
  for (int* level : {&limits.for_error, &limits.for_step, &limits.for_material}) {
    *level = std::clamp(*level, finest, std::max(finest, kMaxLevel));
  }
  return limits;
}

}  // namespace

std::vector<Refinement> refinements_of(BuildInput input) {
  std::vector<Refinement> all;
  for (const Source* part : input.source.parts()) all.push_back(refinement_of(input, *part));
  return all;
}

double step_gap(BuildInput input, std::span<const Refinement> refinements) {
  int level = kMaxLevel;
  for (const Refinement& limits : refinements) level = std::min(level, limits.for_step);
  return 4 * input.lattice.spacing(level);
}

}  // namespace underfoot
