#include "compiler/plan/refinement.hpp"

#include <algorithm>
#include <cmath>

#include "format/provenance.hpp"

namespace underfoot {
namespace {

/// A raster off the lattice is resampled no finer than its pixel divided by this.
constexpr double kMostPostsPerPixel = 64;
constexpr double kCloudPostsPerTolerance = 32;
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

Refinement refinement_of(BuildInput input, const Source& source) {
  const Lattice& lattice = input.lattice;
  const std::vector<Detail> own = source.details();
  double pixel = own.empty() ? 0 : own.front().spacing;
  for (const Detail& detail : own) pixel = std::min(pixel, detail.spacing);

  Refinement limits;
  limits.source = &source;
  if (own.empty()) return limits;
  const Detail& first = own.front();
  const bool is_mesh = first.kind == Detail::Kind::triangles;
  const bool is_network = first.kind == Detail::Kind::network;
  const bool is_cloud = first.kind == Detail::Kind::cloud;
  limits.tolerance =
      input.settings.tolerance.value_or(is_mesh || is_network ? kLeastTolerance : kRoadTolerance);
  // Faces within this of each other are one surface, so no finer posts make a mesh truer.
  if (is_mesh) limits.tolerance = std::max(limits.tolerance, kLeastTolerance);
  // A crease between slopes of 75 degrees is off by under twice the width of its cell.
  // The finest details of a network are measured roads, which may be far too rough for 1 mm.
  // Two points of a cloud may be a centimetre apart, and make a far steeper crease.
  const double enough = is_cloud ? std::min(pixel, limits.tolerance / kCloudPostsPerTolerance)
                        : is_network
                            ? std::min(first.spacing / (2 * kMostPostsPerPixel), pixel / 2)
                            : std::min(is_mesh ? INFINITY : pixel,
                                       std::max(limits.tolerance / 2, pixel / kMostPostsPerPixel));
  int finest = finest_numbered_level(input);
  if (is_network) {
    limits.coarsest = lattice.level_for(first.spacing);
    if (!input.settings.tolerance) limits.own_level = limits.coarsest;
  } else if (!is_mesh) {
    const int level = lattice.level_for(pixel);
    const auto fits = [&](const Detail& detail) { return lies_on_level(lattice, level, detail); };
    if (!is_cloud && std::all_of(own.begin(), own.end(), fits) &&
        posts_lie_on_level(lattice, level, source)) {
      limits.pixel_level = level;
      finest = std::max(finest, level);
    }
    if (!input.settings.tolerance) limits.own_level = level;
  }
  limits.finest = std::clamp(lattice.level_for(input.settings.min_spacing.value_or(enough)), finest,
                             std::max(finest, kMaxLevel));
  const bool needs_scan =
      is_mesh ? first.has_fields
              : first.kind != Detail::Kind::grid && !is_cloud && !limits.pixel_level;
  limits.scanned = input.settings.tolerance.has_value() || (needs_scan && !first.requested_spacing);
  return limits;
}

}  // namespace

std::vector<Refinement> refinements_of(BuildInput input) {
  std::vector<Refinement> all;
  for (const Source* part : input.source.parts()) all.push_back(refinement_of(input, *part));
  return all;
}

double finest_spacing(BuildInput input, std::span<const Refinement> refinements) {
  return input.lattice.spacing(std::ranges::min(refinements, {}, &Refinement::finest).finest);
}

int finest_numbered_level(BuildInput input) {
  const Box bounds = input.source.bounds();
  const Point origin = input.lattice.origin;
  const double reach = std::max({origin.x - bounds.xmin, bounds.xmax - origin.x,
                                 origin.y - bounds.ymin, bounds.ymax - origin.y, 1.0});
  return std::max(kMinLevel, input.lattice.level_for(reach / kMaxCellsFromOrigin) + 2);
}

}  // namespace underfoot
