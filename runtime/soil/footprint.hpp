// Where a wheel may be in the ground, found from a few probes before any column is pressed.
//
// Vectors here are in the wheel's own coordinates: from the hub, x ahead and y to the left, both
// level, and z up. The axle points to the left, and the spoke is the one that points highest.
#pragma once

#include "runtime/query/geometry_query.hpp"

namespace underfoot {

struct SoilWheel {
  Vec3 hub;  ///< In the database's coordinates, as the next two are.
  Point forward;
  double z_limit;
  double level, tilt;  ///< The unit axle is (0, level, tilt), and the spoke (0, -tilt, level).
  double radius, width;

  Vec3 axle() const noexcept { return {0, level, tilt}; }
  Vec3 spoke() const noexcept { return {0, -tilt, level}; }
  /// The point that is so far ahead, along the axle, and up the spoke.
  Vec3 point(double ahead, double aside, double up) const noexcept {
    return {ahead, aside * level - up * tilt, aside * tilt + up * level};
  }
  Point place(double x, double y) const noexcept {
    return {hub.x + (x * forward.x - y * forward.y), hub.y + (x * forward.y + y * forward.x)};
  }
  /// A direction of the database's in the wheel's coordinates.
  Vec3 own(const Vec3& v) const noexcept {
    return {v.x * forward.x + v.y * forward.y, v.y * forward.x - v.x * forward.y, v.z};
  }
  /// How far the tread is under the axle, at this distance ahead of it.
  double drop(double ahead) const noexcept {
    return std::sqrt(std::max(0.0, radius * radius - ahead * ahead));
  }
  /// What the tread between these two distances ahead covers, seen from above.
  Box plan(double back, double front) const noexcept {
    const double least = drop(std::max(-back, front)) * tilt;
    const double most = drop(std::clamp(0.0, back, front)) * tilt, half = width / 2 * level;
    return {back, std::min(least, most) - half, front, std::max(least, most) + half};
  }
};

struct WheelFootprint {
  /// Unit vectors: out of the ground, along it in the wheel's plane, and across it to the left.
  Vec3 normal, along, across;
  double back = 0, front = 0;  ///< The tread is under the original surface only between these.
  /// The ground between those is under the plane with that normal, at this height over the hub.
  double ceiling = 0;
  float shallowest_soil = 0;  ///< The least depth of soil there; 0 if some of it is rigid.
  double sinkage = 0;
  uint32_t status = 0;
  bool is_flooded = false;
  bool is_soft = false;  ///< Some of it may take a rut.
  /// Bit n: layer n is the outdoor ground. Not to be trusted unless `has_even_layers`.
  uint32_t outdoor_layers = 0;
  bool has_even_layers = true;

  bool is_empty() const noexcept { return !(front > back); }
};

WheelFootprint find_footprint(Cursor& cursor, const SoilWheel& wheel) noexcept;

/// Bit n: layer n at this point is the outdoor ground. The bits from kMaxSheets up hold the
/// number of layers.
uint32_t outdoor_layers_at(Cursor& cursor, Point at) noexcept;

}  // namespace underfoot
