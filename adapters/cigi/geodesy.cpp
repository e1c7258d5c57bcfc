#include "adapters/cigi/geodesy.hpp"

#include <proj.h>

#include <array>
#include <numbers>

#include "base/error.hpp"
#include "base/text/strings.hpp"

namespace underfoot::cigi {
namespace {

constexpr double kDegree = std::numbers::pi / 180;

using ProjObject = std::unique_ptr<PJ, decltype(&proj_destroy)>;

ProjObject owned(PJ* object) {
  return {object, proj_destroy};
}

/// Turns `a` towards `b` in their plane.
void turn_pair(Vec3& a, Vec3& b, double degrees) {
  const double cosine = std::cos(degrees * kDegree), sine = std::sin(degrees * kDegree);
  const Vec3 turned = a * cosine + b * sine;
  b = b * cosine - a * sine;
  a = turned;
}

/// Without any vertical part, or shift to WGS 84.
ProjObject projection_of(PJ_CONTEXT* context, const PJ* crs) {
  const PJ_TYPE type = proj_get_type(crs);
  if (type == PJ_TYPE_COMPOUND_CRS) {
    return projection_of(context, owned(proj_crs_get_sub_crs(context, crs, 0)).get());
  }
  return owned(type == PJ_TYPE_BOUND_CRS ? proj_get_source_crs(context, crs)
                                         : proj_clone(context, crs));
}

bool is_map_in_metres(PJ_CONTEXT* context, const PJ* projection) {
  if (proj_get_type(projection) != PJ_TYPE_PROJECTED_CRS) return false;
  double unit = 0;
  proj_cs_get_axis_info(context, owned(proj_crs_get_coordinate_system(context, projection)).get(),
                        0, nullptr, nullptr, nullptr, &unit, nullptr, nullptr, nullptr);
  return unit == 1;
}

/// "+ellps=WGS84" names no datum, but stands for WGS 84, as it does in a layout.
bool implies_wgs84(PJ_CONTEXT* context, const PJ* projection) {
  const std::string datum =
      lower_case(proj_get_name(owned(proj_crs_get_datum_forced(context, projection)).get()));
  double radius = 0, inverse_flattening = 0;
  proj_ellipsoid_get_parameters(context, owned(proj_get_ellipsoid(context, projection)).get(),
                                &radius, nullptr, nullptr, &inverse_flattening);
  return (datum.starts_with("unknown") || datum.starts_with("not specified")) &&
         radius == 6378137 && std::abs(inverse_flattening - 298.257223563) < 1e-7;
}

/// From longitude and latitude to east and north.
ProjObject operation_to(PJ_CONTEXT* context, const std::string& text) {
  const bool is_proj_string = text.find("proj=") != std::string::npos && !text.ends_with(']');
  const ProjObject crs =
      owned(proj_create(context, (is_proj_string ? text + " +type=crs" : text).c_str()));
  if (!crs || proj_is_crs(crs.get()) == 0) {
    throw Error("PROJ does not know the CRS '" + text + "'; give EPSG:n, WKT or a PROJ string");
  }
  const ProjObject projection = projection_of(context, crs.get());
  const std::string name = proj_get_name(crs.get());
  if (!is_map_in_metres(context, projection.get())) {
    throw Error("the CRS \"" + name + "\" is not projected in metres, as a terrain's is");
  }
  // PROJ's ballpark shift takes two datums to be the same, and can be hundreds of metres off.
  const std::array<const char*, 2> options{
      implies_wgs84(context, projection.get()) ? "ALLOW_BALLPARK=YES" : "ALLOW_BALLPARK=NO",
      nullptr};
  const ProjObject operation = owned(proj_create_crs_to_crs_from_pj(
      context, owned(proj_create(context, "EPSG:4326")).get(), crs.get(), nullptr, options.data()));
  if (!operation) {
    throw Error("PROJ knows no shift from WGS 84 to \"" + name +
                "\", or lacks the grid for it; install the grid with projsync, or give --crs a " +
                "PROJ string with +towgs84=X,Y,Z");
  }
  return owned(proj_normalize_for_visualization(context, operation.get()));
}

}  // namespace

Pose Pose::turned(double yaw, double pitch, double roll) const {
  Pose pose = *this;
  turn_pair(pose.forward, pose.right, yaw);
  turn_pair(pose.down, pose.forward, pitch);
  turn_pair(pose.right, pose.down, roll);
  return pose;
}

struct Geodesy::Operations {
  std::unique_ptr<PJ_CONTEXT, decltype(&proj_context_destroy)> context{proj_context_create(),
                                                                       proj_context_destroy};
  ProjObject geocentric = owned(nullptr), map = owned(nullptr);
};

Geodesy::Geodesy(const std::string& crs, double z_offset)
    : operations_(std::make_unique<Operations>()), z_offset_(z_offset) {
  PJ_CONTEXT* context = operations_->context.get();
  proj_context_set_enable_network(context, 0);
  proj_log_level(context, PJ_LOG_NONE);
  operations_->geocentric = owned(proj_create(context, "+proj=cart +ellps=WGS84"));
  operations_->map = operation_to(context, crs);
}

Geodesy::~Geodesy() = default;

std::string Geodesy::crs_around(Geodetic place, Point origin) {
  return "+proj=tmerc +datum=WGS84 +lat_0=" + exact_text(place.latitude) +
         " +lon_0=" + exact_text(place.longitude) + " +x_0=" + exact_text(origin.x) +
         " +y_0=" + exact_text(origin.y);
}

Pose Geodesy::pose_at(Geodetic place) const {
  const double longitude = std::remainder(place.longitude, 360);
  const PJ_XYZ at =
      proj_trans(operations_->geocentric.get(), PJ_FWD,
                 proj_coord(longitude * kDegree, place.latitude * kDegree, place.altitude, 0))
          .xyz;
  // These are north, east and down at latitude and longitude 0.
  Pose pose{{at.x, at.y, at.z}, {0, 0, 1}, {0, 1, 0}, {-1, 0, 0}};
  turn_pair(pose.right, pose.down, longitude);
  turn_pair(pose.forward, pose.down, place.latitude);
  return pose;
}

Geodetic Geodesy::geodetic_of(Vec3 geocentric) const {
  const PJ_LPZ at = proj_trans(operations_->geocentric.get(), PJ_INV,
                               proj_coord(geocentric.x, geocentric.y, geocentric.z, 0))
                        .lpz;
  return {at.phi / kDegree, at.lam / kDegree, at.z};
}

std::optional<Vec3> Geodesy::on_terrain(Geodetic place) const {
  // The compiler places its sources with no height and no date, so this does too.
  const PJ_XY at =
      proj_trans(operations_->map.get(), PJ_FWD,
                 proj_coord(std::remainder(place.longitude, 360), place.latitude, 0, HUGE_VAL))
          .xy;
  const Vec3 point{at.x, at.y, place.altitude - z_offset_};
  return std::isfinite(norm(point)) ? std::optional(point) : std::nullopt;
}

std::optional<Bearing> Geodesy::bearing_of(Vec3 normal, Geodetic place) const {
  // A step along the ground shows how the map turns and stretches it.
  constexpr double kStep = 0.1;
  const Pose pose = pose_at(place);
  const auto mapped = [&](double north, double east) {
    return on_terrain(geodetic_of(pose.offset(north, east, 0)));
  };
  const std::optional<Vec3> here = mapped(0, 0), north = mapped(kStep, 0), east = mapped(0, kStep);
  if (!here || !north || !east) return std::nullopt;
  const Vec3 lean{normal.x, normal.y, 0};
  const double to_north = dot(lean, *north - *here) / kStep;
  const double to_east = dot(lean, *east - *here) / kStep;
  const double level = std::hypot(to_north, to_east);
  return Bearing{level == 0 ? 0 : std::atan2(to_east, to_north) / kDegree,
                 std::atan2(normal.z, level) / kDegree};
}

}  // namespace underfoot::cigi
