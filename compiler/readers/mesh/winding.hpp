// Decides which way faces look where a file's winding cannot be trusted.
#pragma once

#include <vector>

#include "compiler/readers/mesh/face.hpp"

namespace underfoot::mesh {

/// Faces that lie side by side in plan, and alone share an edge, are one surface. Each surface gets
/// the facing that most of its area has. A double-sided one that then looks down is turned up,
/// unless it is the underside of something that it is joined to. Returns how many faces it turned.
size_t mend_winding(std::vector<Face>& faces);

}  // namespace underfoot::mesh
