// A triangle as a vertical line meets it.
#pragma once

#include <array>
#include <cstdint>

#include "compiler/geo/hull.hpp"
#include "compiler/readers/mesh/model.hpp"
#include "compiler/source/source.hpp"

namespace underfoot::mesh {

/// In metres, z up, and never vertical. Edge i runs from corner i to the next.
struct Face {
  std::array<Vec3, 3> corners;  ///< Counter-clockwise from above, whichever way it looks.
  float dzdx = 0, dzdy = 0;
  uint16_t material = kNoMaterial;
  bool up = true;      ///< By the file's winding.
  bool steep = false;  ///< Too steep to stand on.
  /// A bit for each edge across which no gentle face goes on. Only a gentle face has any.
  uint8_t rims = 0;
  /// A bit for each edge along which the surface may bend or end. A shared one is set in one face.
  uint8_t creases = 0;

  Point corner(int i) const { return {corners[i % 3].x, corners[i % 3].y}; }
  Hull hull() const { return {{corner(0), corner(1), corner(2)}, 3}; }
  /// Seen from above.
  double area() const { return cross(corners[1] - corners[0], corners[2] - corners[0]).z / 2; }
  /// The point that is `s` of the way along edge 0 and `t` of the way back along edge 2.
  Point at(double s, double t) const {
    const auto& [a, b, c] = corners;
    return {a.x + s * (b.x - a.x) + t * (c.x - a.x), a.y + s * (b.y - a.y) + t * (c.y - a.y)};
  }
};

/// Where a vertical line meets a face.
struct Hit {
  double z = 0;
  const Face* face = nullptr;
  bool gentle = true;  ///< The face is not steep, or is a kerb between two that are not.
};

/// Sets `rims` and `creases`, by matching edges whose ends have equal coordinates.
void classify_edges(std::vector<Face>& faces);

}  // namespace underfoot::mesh
