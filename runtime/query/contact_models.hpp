// The contact models, and the wheel's own coordinates that they work in: from the hub, x along the
// rolling direction, y to the left, both level, and z up. In the wheel's plane, a point is `ahead`
// along x and `up` along the spoke that points highest.
#pragma once

#include "runtime/query/geometry_query.hpp"

namespace underfoot {

/// The ground's tangent plane at one point.
struct Tangent {
  Vec3 point;
  /// It points up, and has any length. Dividing it into slopes would delay every step of a search.
  Vec3 normal;

  /// The plane's height at a point, times normal.z.
  double scaled_height_at(double x, double y) const noexcept {
    return point.z * normal.z + (normal.x * (point.x - x) + normal.y * (point.y - y));
  }
  double height_at(double x, double y) const noexcept { return scaled_height_at(x, y) / normal.z; }
};

/// A wheel on a terrain. It gathers the status and the error of every point that it asks for.
struct PlacedWheel {
  /// Lower values of rise() count as this, so that a wheel on its side gets a finite answer.
  static constexpr double kLeastRise = 0.1;

  Cursor& cursor;  ///< Without allowance.
  Vec3 hub;        ///< In the database's coordinates, as the next two are.
  Point forward;
  double z_limit;
  double spoke_y, spoke_z;  ///< The unit spoke that points highest.
  double radius, half_width;
  uint32_t status = 0;
  float error = 0;

  Vec3 in_plane(double ahead, double up) const noexcept {
    return {ahead, up * spoke_y, up * spoke_z};
  }
  /// How fast the spoke leaves ground that has this slope across the wheel.
  double rise(double slope_y) const noexcept {
    return std::max(spoke_z - slope_y * spoke_y, kLeastRise);
  }
  /// The same, times normal.z.
  double scaled_rise(const Vec3& normal) const noexcept {
    return std::max(spoke_z * normal.z + spoke_y * normal.y, kLeastRise * normal.z);
  }
  Point place(double x, double y) const noexcept {
    return {hub.x + (x * forward.x - y * forward.y), hub.y + (x * forward.y + y * forward.x)};
  }
  UF_INLINE Tangent query(double x, double y, uf_sample& sample) noexcept {
    const Point at = place(x, y);
    status |= cursor.query_unframed(cursor, at.x, at.y, z_limit, sample);
    error = std::max(error, sample.error);
    return {{x, y, sample.z - hub.z},
            {sample.nx * forward.x + sample.ny * forward.y,
             sample.ny * forward.x - sample.nx * forward.y, sample.nz}};
  }
};

struct Touch {
  Vec3 point, normal;
  double distance;  ///< From the hub; negative if that is under the ground.
  uf_sample sample;
};

Touch touch_single_point(PlacedWheel& wheel) noexcept;
Touch touch_four_points(PlacedWheel& wheel) noexcept;
Touch touch_enveloping(PlacedWheel& wheel) noexcept;

}  // namespace underfoot
