// Affine maps of space, as the nodes of a scene have them.
#pragma once

#include <cmath>
#include <numbers>

#include "base/geometry.hpp"

namespace underfoot::mesh {

/// `from` + `times` * `step`.
inline Vec3 stepped(const Vec3& from, const Vec3& step, double times = 1) {
  return {from.x + times * step.x, from.y + times * step.y, from.z + times * step.z};
}

/// Where the three axes and the origin go.
struct Transform3 {
  Vec3 x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1}, origin{};

  static Transform3 shift(const Vec3& by) { return {.origin = by}; }
  static Transform3 scale(const Vec3& by) { return {{by.x, 0, 0}, {0, by.y, 0}, {0, 0, by.z}}; }
  /// Counter-clockwise, seen from the tip of `axis`, whose length is 1.
  static Transform3 turn(const Vec3& axis, double degrees) {
    double c = std::cos(degrees * std::numbers::pi / 180);
    double s = std::sin(degrees * std::numbers::pi / 180);
    // Exporters change the up axis by a quarter turn, which must leave level ground level.
    if (std::fmod(degrees, 90) == 0) {
      c = std::round(c);
      s = std::round(s);
    }
    const auto turned = [&](const Vec3& v) {
      return stepped(stepped(stepped({}, v, c), cross(axis, v), s), axis, dot(axis, v) * (1 - c));
    };
    return {turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1})};
  }

  Vec3 direction(const Vec3& v) const {
    return stepped(stepped(stepped({}, x, v.x), y, v.y), z, v.z);
  }
  Vec3 point(const Vec3& v) const { return stepped(direction(v), origin); }
  /// Applies `first`, and then this.
  Transform3 operator*(const Transform3& first) const {
    return {direction(first.x), direction(first.y), direction(first.z), point(first.origin)};
  }
  bool mirrors() const { return dot(cross(x, y), z) < 0; }
};

}  // namespace underfoot::mesh
