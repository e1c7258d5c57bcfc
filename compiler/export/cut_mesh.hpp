// The triangles of a terrain's cut cells.
#pragma once

#include "compiler/export/surface_mesh.hpp"

namespace underfoot {

/// Adds each stored face that lies over `box`, and the pieces of every surface there that is no
/// face. Throws Error if a page is damaged.
void add_cut_cells(const Database& database, const Box& box, SurfaceMesh& mesh);

}  // namespace underfoot
