#include "compiler/plan/scanner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compiler/plan/land_cover_zones.hpp"

namespace underfoot {
namespace {

void warn_of_rough_ground(BuildInput input, const Scan& scan, Reporter& reporter) {
  if (scan.rough.empty()) return;
  const RoughPlace* worst = &*std::ranges::max_element(scan.rough, {}, &RoughPlace::error);
  double area = 0;
  for (const RoughPlace& place : scan.rough) area += place.area;
  reporter.warn(fmt::format(
      "{}: {:.4f} m2 stay over the tolerance of {} m at the finest spacing allowed, off by up to "
      "{:.4f} m at ({:.3f}, {:.3f}); give a larger tolerance or {}",
      input.settings.file.string(), std::max(area, 1e-4), scan.tolerance, worst->error, worst->at.x,
      worst->at.y,
      input.settings.surface == SurfaceKind::smooth
          ? "a finer [[zone]] there, or surface = \"linear\", which does not round creases"
          : "a smaller min_spacing"));
}

}  // namespace

Scan scan_source(BuildInput input, Reporter& reporter) {
  Scan scan = subdivide(input, input.source.bounds(), reporter);
  warn_of_rough_ground(input, scan, reporter);
  if (!input.settings.tolerance) {
    for (ZoneRequest& request : source_zones(input)) scan.zones.push_back(std::move(request));
  }
  for (ZoneRequest& request : land_cover_zones(input, scan.zones))
    scan.zones.push_back(std::move(request));
  return scan;
}

}  // namespace underfoot
