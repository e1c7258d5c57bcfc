// The Delaunay triangulation, built one point at a time with exact arithmetic. Points on one circle
// are joined by a rule that looks only at those points, so the order of insertion never matters.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "compiler/readers/cloud/spots.hpp"

namespace underfoot::cloud {

/// Within this of zero, no product of coordinates overflows.
inline constexpr int32_t kFarthestVertex = 1 << 29;

struct Vertex {
  int32_t x = 0, y = 0, z = 0;
  Kinds kind = 0;
};

/// Twice the area of a triangle. It is negative if the corners go clockwise.
inline int64_t twice_area(const Vertex& a, const Vertex& b, const Vertex& c) {
  return int64_t{b.x - a.x} * (c.y - a.y) - int64_t{b.y - a.y} * (c.x - a.x);
}

/// A point on the line counts as lying a hair east of it, or if the line runs east, north of it.
inline bool is_left_of(const Vertex& from, const Vertex& to, const Vertex& p) {
  const int64_t area = twice_area(from, to, p);
  if (area != 0) return area > 0;
  return from.y != to.y ? to.y < from.y : to.x > from.x;
}

/// For the circle through three corners, counter-clockwise. It is false at the corners themselves.
bool is_in_circle(const Vertex& a, const Vertex& b, const Vertex& c, const Vertex& p);

class Delaunay {
 public:
  static constexpr uint32_t kNoTwin = UINT32_MAX;

  struct Triangle {
    std::array<uint32_t, 3> corners;  ///< Counter-clockwise. Side k begins at corner k.
    /// For each side, four times the triangle beyond it, plus which side of that one it is.
    std::array<uint32_t, 3> twins;
  };

  /// Starts with the square from -`half` to `half`. Its corners are the first four vertices, and
  /// have no kind. All others must lie inside it.
  Delaunay(int32_t half, size_t expected_vertices);

  /// Of two vertices in one place, it keeps the one that outranks the other. The search for the
  /// place starts where the last one ended, so it is quick if that was near. The triangles that
  /// change are appended to `changed`, unless that is null.
  void insert(const Vertex& vertex, std::vector<uint32_t>* changed = nullptr);

  /// The triangle that holds `p` by the rule of is_left_of(), found by a walk from `start`.
  uint32_t locate(const Vertex& p, uint32_t start) const;

  const std::vector<Triangle>& triangles() const { return triangles_; }
  const Vertex& corner(uint32_t triangle, size_t k) const {
    return vertices_[triangles_[triangle].corners[k]];
  }
  size_t bytes() const {
    return vertices_.capacity() * sizeof(Vertex) + triangles_.capacity() * sizeof(Triangle);
  }

 private:
  void link(uint32_t side, uint32_t twin);
  /// Flips side 0 of `triangle` if its last corner is in the circle of the one beyond.
  void legalise(uint32_t triangle);

  std::vector<Vertex> vertices_;
  std::vector<Triangle> triangles_;
  std::vector<uint32_t> doubtful_;
  uint32_t last_ = 0;
};

}  // namespace underfoot::cloud
