// What becomes of a mesh's faces when sources are combined. Rays must not meet a face that a later
// source has taken away.
#pragma once

#include <functional>

#include "compiler/source/source.hpp"

namespace underfoot {

/// Ground within this distance of a tunnel's roof counts as lying on it, and is not cut away.
inline constexpr double kRoofTolerance = 0.01;

struct Stacking {
  const Source &earlier, &later;
  Joint joint;
};

/// Appends what shows of an earlier source's face in `box`.
void add_visible_parts(const MeshFace& face, const Box& box, const Stacking& stacking,
                       std::vector<MeshFace>& out);

/// NaN where there is no ground.
using GroundHeight = std::function<double(Point)>;

/// Appends a wall or an underside, lifted onto `ground`. Other faces are left out,
/// because their surfaces follow the ground exactly.
void add_draped_face(const MeshFace& face, const GroundHeight& ground, std::vector<MeshFace>& out);

}  // namespace underfoot
