// Arithmetic on points, as vectors in plan.
#pragma once

#include <cmath>

#include "base/geometry.hpp"

namespace underfoot {

inline double dot(Point a, Point b) {
  return a.x * b.x + a.y * b.y;
}
inline double cross(Point a, Point b) {
  return a.x * b.y - a.y * b.x;
}
inline Point operator-(Point a, Point b) {
  return {a.x - b.x, a.y - b.y};
}
inline Point operator+(Point a, Point b) {
  return {a.x + b.x, a.y + b.y};
}
inline Point operator*(Point a, double factor) {
  return {a.x * factor, a.y * factor};
}
inline Point left_of(Point a) {
  return {-a.y, a.x};
}
/// With the same bits on every machine, which std::hypot does not promise.
inline double length_of(Point a) {
  return std::sqrt(dot(a, a));
}
inline double distance_between(Point a, Point b) {
  return length_of(b - a);
}
/// `a` is not zero.
inline Point unit(Point a) {
  return a * (1 / length_of(a));
}

}  // namespace underfoot
