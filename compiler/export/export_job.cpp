#include "compiler/export/export_job.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/error.hpp"
#include "compiler/geo/hull.hpp"

namespace underfoot {
namespace {

/// Beyond this many metres, floats are 2 mm apart or more.
constexpr double kFarForFloats = 16384;

}  // namespace

Vec3 ExportJob::origin() const {
  const auto [x, y, z] = terrain.description().frame_origin;
  return options.local ? Vec3{x, y, z} : Vec3{};
}

Point ExportJob::in_frame(Point p) const {
  return {p.x - origin().x, p.y - origin().y};
}

Box ExportJob::in_frame(const Box& box) const {
  const Point low = in_frame(Point{box.xmin, box.ymin}), high = in_frame(Point{box.xmax, box.ymax});
  return {low.x, low.y, high.x, high.y};
}

Vec3 ExportJob::origin_of_input(const Box& given, const std::string& name) const {
  if (origin().x == 0 && origin().y == 0) return {};
  // A straight path's box has no area until it is grown.
  const auto area_within = [box = given.grown(1e-3)](const Box& all) {
    const Box part = overlap_of(box, all.grown(1e-3));
    return std::max(0.0, part.width()) * std::max(0.0, part.height());
  };
  const Box all = terrain.description().bounds();
  const double as_local = area_within(in_frame(all));
  if (as_local > 1.001 * area_within(all)) {
    reporter.note(name + ": read in the local frame, which puts more of it on the terrain");
    return origin();
  }
  if (as_local > 0)
    reporter.note(name + ": read in the database's coordinates, not the local frame");
  return {};
}

void ExportJob::warn_if_far_for_floats(const Box& box) const {
  const double gap = std::max({box.xmin, -box.xmax, box.ymin, -box.ymax});
  if (gap < kFarForFloats) return;
  const auto [x, y, z] = terrain.description().frame_origin;
  const bool has_origin = terrain.description().bounds().grown(kFarForFloats).contains({x, y});
  reporter.warn(fmt::format(
      "{}: lies {:.0f} km from (0, 0), where a program that works in floats moves in steps of "
      "{:.2g} m; {}give --frame local",
      output.string(), gap / 1000, std::ldexp(1.0, std::ilogb(gap) - 23),
      has_origin && !options.local ? "" : "compile the terrain with an `origin` near it, and "));
}

void ExportJob::refuse(const std::string& cause) const {
  throw Error(terrain.database().path().string() + ": " + cause);
}

}  // namespace underfoot
