// OBJ and GLB files, which appear whole or not at all. Every call throws Error on failure.
#pragma once

#include <filesystem>

#include "compiler/export/surface_mesh.hpp"

namespace underfoot {

/// z is up. The materials go to a .mtl file of the same name, whose path is returned.
std::filesystem::path write_obj(const std::filesystem::path& path, const SurfaceMesh& mesh,
                                const TerrainDescription& terrain);

/// y is up and -z is north. Vertices are relative to the middle of the mesh, in whole metres, and
/// its one node has that as its translation. `crs` may be empty.
void write_glb(const std::filesystem::path& path, SurfaceMesh mesh,
               const TerrainDescription& terrain, const std::string& crs);

}  // namespace underfoot
