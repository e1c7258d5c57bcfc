// Paint: faces that a modeller has floated just over a road, so that the two do not flicker.
#pragma once

#include <span>
#include <vector>

#include "compiler/readers/mesh/part_names.hpp"
#include "compiler/readers/mesh/standing.hpp"

namespace underfoot::mesh {

struct Paint {
  std::vector<MeshFace> as_modelled;
  double area = 0;     ///< In plan.
  double highest = 0;  ///< Above its floor.
};

/// Takes the paint out of `faces`, by the rules of docs/guides/meshes.md. Paint with a material of
/// its own comes back as faces in the planes of its floor. `names` has one entry for each face.
Paint lower_paint(Faces& faces, std::span<const NamedAs> names, const StandingRules& rules);

}  // namespace underfoot::mesh
