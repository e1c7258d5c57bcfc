#include "compiler/readers/database_crs.hpp"

#include <fmt/core.h>

#include "base/error.hpp"

namespace underfoot {
namespace {

/// Beyond this share, a map's metres give wrong slopes and distances. Web Mercator is the usual
/// one.
constexpr double kMostDistortion = 0.03;
constexpr double kWidestDegrees = 40;

}  // namespace

Crs database_crs_for(const Crs& own, Point centre, double width, const std::string& name,
                     Reporter& reporter) {
  if (own.geographic() && (width > kWidestDegrees || std::abs(centre.y) > 90)) {
    throw Error(fmt::format(
        "{}: spans {:.0f} degrees around latitude {:.0f}, which no UTM zone holds; crop it, or "
        "set crs",
        name, width, centre.y));
  }
  const bool true_to_scale = !own.geographic() && own.distortion_at(centre) <= kMostDistortion;
  const bool usable = true_to_scale && own.faces_east_and_north();
  if (usable && own.metric()) return own;
  Crs crs = usable ? own.in_metres() : own.utm_around(centre);
  reporter.note(
      fmt::format("{}: \"{}\" {}, so the database is in \"{}\"; set the layout's crs for another{}",
                  name, own.name(),
                  own.faces_east_and_north() ? "is not in ground metres"
                                             : "has an axis that points west or south",
                  crs.name(), usable ? "" : ", and tolerance to bound the error of resampling"));
  return crs;
}

void warn_of_distortion(const std::string& name, const Box& box, const Opening& opening) {
  if (!opening.settings.crs) return;
  const double off =
      opening.crs.distortion_at({box.xmin + box.width() / 2, box.ymin + box.height() / 2});
  if (off > kMostDistortion) {
    opening.reporter.warn(
        fmt::format("{}: lengths in \"{}\" are {:.0f} % off there, and slopes with "
                    "them; leave out the layout's crs, or name a local one",
                    name, opening.crs.name(), off * 100));
  }
}

}  // namespace underfoot
