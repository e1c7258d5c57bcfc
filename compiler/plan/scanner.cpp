#include "compiler/plan/scanner.hpp"

#include <fmt/core.h>

#include <utility>

namespace underfoot {
namespace {

void warn_of_rough_ground(BuildInput input, const Scan& scan, Reporter& reporter) {
  const Step* worst = nullptr;
  double area = 0;
  for (const StepCluster& cluster : scan.steps) {
    if (cluster.highest.kind != StepKind::rough) continue;
    area += cluster.area;
    if (worst == nullptr || cluster.highest.height > worst->height) worst = &cluster.highest;
  }
  if (worst == nullptr) return;
  reporter.warn(fmt::format(
      "{}: {:.6g} m2 stay over the tolerance of {} m at the finest spacing allowed, by up to "
      "{:.4f} m at ({:.3f}, {:.3f}); give a larger tolerance or a smaller min_spacing{}",
      input.settings.file.string(), area, scan.tolerance, worst->height - scan.tolerance,
      worst->at.x, worst->at.y,
      input.settings.surface == SurfaceKind::smooth
          ? ", or surface = \"linear\", which passes through a raster's own pixels"
          : ""));
}

void warn_of_coarse_land_cover(BuildInput input, const Scan& scan, Reporter& reporter) {
  if (!input.source.land_cover().has_layers() || !input.settings.tolerance || scan.zones.empty())
    return;
  if (scan.zones.front().level <= 0) return;
  reporter.warn(fmt::format(
      "{}: the scanner follows heights, not land cover, so flat ground gets one material for each "
      "cell of up to {:.4g} m; draw a [[zone]] where the edges of land cover matter",
      input.settings.file.string(), input.lattice.spacing(scan.zones.front().level)));
}

}  // namespace

Scan scan_source(BuildInput input, Reporter& reporter) {
  Scan scan = subdivide(input, input.source.bounds(), reporter);
  warn_of_rough_ground(input, scan, reporter);
  warn_of_coarse_land_cover(input, scan, reporter);
  if (input.settings.tolerance) return scan;
  for (ZoneRequest& request : source_zones(input)) scan.zones.push_back(std::move(request));
  return scan;
}

std::vector<ZoneRequest> automatic_zones(BuildInput input, Reporter& reporter) {
  Scan scan = scan_source(input, reporter);
  const Step* highest = nullptr;
  size_t count = 0;
  for (const StepCluster& cluster : scan.steps) {
    if (cluster.highest.kind == StepKind::rough) continue;
    ++count;
    if (highest == nullptr || cluster.highest.height > highest->height) highest = &cluster.highest;
  }
  if (highest != nullptr) {
    reporter.note(fmt::format(
        "{}: {} true step{} drawn within one cell, such as a {} at ({:.3f}, {:.3f}); `underfoot "
        "scan` lists them, and min_spacing sets that cell's size",
        input.settings.file.string(), count, count == 1 ? " is" : "s are", name_of(highest->kind),
        highest->at.x, highest->at.y));
  }
  return std::move(scan.zones);
}

}  // namespace underfoot
