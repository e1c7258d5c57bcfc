// Decides which way faces look where a file's winding cannot be trusted.
#pragma once

#include <vector>

#include "compiler/readers/mesh/face.hpp"

namespace underfoot::mesh {

/// Faces that lie side by side in plan, and alone share an edge, are one surface. One whose faces
/// disagree, or are double-sided, is a top if it lies partly in the open. Otherwise most of its
/// area decides, but a double-sided one looks down only if it is a ceiling or the underside of
/// something that it is joined to. Returns how many faces it turned.
size_t mend_winding(std::vector<Face>& faces);

}  // namespace underfoot::mesh
