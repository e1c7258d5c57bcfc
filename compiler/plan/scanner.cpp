#include "compiler/plan/scanner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace underfoot {
namespace {

void warn_of_rough_ground(BuildInput input, const Scan& scan, Reporter& reporter) {
  if (scan.rough.empty()) return;
  const RoughPlace* worst = &*std::ranges::max_element(scan.rough, {}, &RoughPlace::error);
  double area = 0;
  for (const RoughPlace& place : scan.rough) area += place.area;
  reporter.warn(fmt::format(
      "{}: {:.4f} m2 stay over the tolerance of {} m at the finest spacing allowed, off by up to "
      "{:.4f} m at ({:.3f}, {:.3f}); give a larger tolerance or a smaller min_spacing{}",
      input.settings.file.string(), std::max(area, 1e-4), scan.tolerance, worst->error, worst->at.x,
      worst->at.y,
      input.settings.surface == SurfaceKind::smooth
          ? ", or surface = \"linear\", which does not round creases"
          : ""));
}

void warn_of_coarse_land_cover(BuildInput input, const Scan& scan, Reporter& reporter) {
  if (!input.source.land_cover().has_rasters() || !input.settings.tolerance || scan.zones.empty())
    return;
  if (scan.zones.front().level <= 0) return;
  reporter.warn(
      fmt::format("{}: the scanner follows heights, not a raster of land cover, so flat ground "
                  "gets one material for each "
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

}  // namespace underfoot
