// Between WGS 84, the Earth's own axes, and a terrain's coordinates. Angles are degrees.
#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <string>

#include "base/geometry.hpp"

namespace underfoot::cigi {

inline double norm(const Vec3& a) {
  return std::sqrt(dot(a, a));
}

struct Geodetic {
  double latitude = 0, longitude = 0, altitude = 0;
};

/// A point and three directions, in geocentric coordinates, where a line of sight is straight.
struct Pose {
  Vec3 origin, forward, right, down;

  Vec3 offset(double ahead, double aside, double below) const {
    return origin + forward * ahead + right * aside + down * below;
  }
  /// Turns to the right, then raises the nose, then lowers the right side.
  Pose turned(double yaw, double pitch, double roll) const;
};

struct Bearing {
  double azimuth = 0, elevation = 0;  ///< From true north, clockwise, and from the horizontal.
};

/// Used by one thread at a time.
class Geodesy {
 public:
  /// `z_offset` turns the terrain's heights into altitudes. Throws Error unless `crs` is projected,
  /// in metres, and has a known shift from WGS 84.
  Geodesy(const std::string& crs, double z_offset);
  ~Geodesy();

  /// The CRS of a flat local frame whose point `origin` lies at `place`, with y to the north.
  static std::string crs_around(Geodetic place, Point origin);

  /// It faces north and is level.
  Pose pose_at(Geodetic place) const;
  Geodetic geodetic_of(Vec3 geocentric) const;
  /// In the terrain's coordinates; none if its projection does not reach there.
  std::optional<Vec3> on_terrain(Geodetic place) const;
  /// Of a normal in the terrain's coordinates, whose y is not true north and whose scale is not 1.
  std::optional<Bearing> bearing_of(Vec3 normal, Geodetic place) const;
  double z_offset() const { return z_offset_; }

 private:
  struct Operations;
  std::unique_ptr<Operations> operations_;
  double z_offset_;
};

}  // namespace underfoot::cigi
