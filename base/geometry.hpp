// Points in plan and in space, and boxes in plan, in metres.
#pragma once

#include <algorithm>
#include <cmath>

namespace underfoot {

struct Point {
  double x = 0, y = 0;
};

struct Vec3 {
  double x = 0, y = 0, z = 0;

  static Vec3 of(const double* xyz) { return {xyz[0], xyz[1], xyz[2]}; }
  void store(double* xyz) const { xyz[0] = x, xyz[1] = y, xyz[2] = z; }

  Point plan() const { return {x, y}; }
  Vec3 unit() const { return *this * (1 / std::sqrt(x * x + y * y + z * z)); }
  Vec3 operator+(const Vec3& v) const { return {x + v.x, y + v.y, z + v.z}; }
  Vec3 operator-(const Vec3& v) const { return {x - v.x, y - v.y, z - v.z}; }
  Vec3 operator*(double by) const { return {x * by, y * by, z * by}; }
  bool operator==(const Vec3&) const = default;
};

inline Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

inline double dot(const Vec3& a, const Vec3& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

/// A closed rectangle in metres.
struct Box {
  double xmin = 0, ymin = 0, xmax = 0, ymax = 0;

  double width() const { return xmax - xmin; }
  double height() const { return ymax - ymin; }
  bool contains(Point p) const { return p.x >= xmin && p.x <= xmax && p.y >= ymin && p.y <= ymax; }
  bool touches(const Box& b) const {
    return b.xmin <= xmax && b.xmax >= xmin && b.ymin <= ymax && b.ymax >= ymin;
  }
  Box grown(double by) const { return {xmin - by, ymin - by, xmax + by, ymax + by}; }
  Box joined(const Box& b) const {
    return {std::min(xmin, b.xmin), std::min(ymin, b.ymin), std::max(xmax, b.xmax),
            std::max(ymax, b.ymax)};
  }
};

}  // namespace underfoot
