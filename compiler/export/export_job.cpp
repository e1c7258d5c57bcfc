#include "compiler/export/export_job.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/error.hpp"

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
