// A mesh's triangles, and how they join.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/geo/hull.hpp"
#include "compiler/source/source.hpp"

namespace underfoot::mesh {

inline constexpr uint32_t kNoFace = UINT32_MAX;

/// In metres, z up. Edge i runs from corner i to the next.
struct Face {
  /// Counter-clockwise from above, whichever way it looks. A wall's are as the file has them.
  std::array<Vec3, 3> corners;
  /// Neighbours that lie in one plane share the same values.
  Plane plane{};
  /// The face beyond each edge that looks the same way. Where there is none, the edge is a rim.
  std::array<uint32_t, 3> across{kNoFace, kNoFace, kNoFace};
  uint32_t order = 0;  ///< In the file, of the first face that shares its plane.
  uint16_t material = kNoMaterial;
  bool up = true;             ///< By the winding of the surface that it is a part of.
  bool double_sided = false;  ///< The file draws it from both sides, so its winding says little.
  bool steep = false;         ///< Too steep to stand on.
  bool wall = false;  ///< So steep and narrow that no vertical line meets it. It has no plane.
  bool bank = false;  ///< Steep, and a part of a slope that leads from one floor to another.
  /// In a region of slivers, only a few faces give landmarks.
  enum class Landmarks : uint8_t { dense, sparse, none } landmarks = Landmarks::dense;
  const Field* field = nullptr;  ///< Stands in for it, if it lies in a smooth region.

  Point corner(int i) const { return corners[i % 3].plan(); }
  Hull hull() const { return {{corner(0), corner(1), corner(2)}, 3}; }

  /// Seen from above.
  double area() const {
    return wall ? 0 : cross(corners[1] - corners[0], corners[2] - corners[0]).z / 2;
  }

  /// The point that is `s` of the way along edge 0 and `t` of the way back along edge 2.
  Point at(double s, double t) const {
    const auto& [a, b, c] = corners;
    return {a.x + s * (b.x - a.x) + t * (c.x - a.x), a.y + s * (b.y - a.y) + t * (c.y - a.y)};
  }
};

/// None for a triangle with no area. A face is steep if its gradient is above `max_gradient`.
std::optional<Face> make_face(const std::array<Vec3, 3>& corners, uint16_t material,
                              double max_gradient);

struct Edge {
  uint64_t key;  ///< A hash of its ends, then one bit for its direction.
  uint32_t face, side;

  bool is_along(const Edge& other) const { return key >> 1 == other.key >> 1; }
};

/// `each_facing` leaves walls out, and keeps the faces that look up apart from the others.
enum class EdgesOf { all_faces, each_facing };

/// Edges whose ends have equal coordinates come together.
std::vector<Edge> sorted_edges(const std::vector<Face>& faces, EdgesOf which);

/// Sets `across`, by matching edges whose ends have equal coordinates. Then gives neighbours that
/// lie in one plane the same `plane` and `order`.
void join_faces(std::vector<Face>& faces);

}  // namespace underfoot::mesh
