// Faces as a Source.
#pragma once

#include "compiler/readers/mesh/standing.hpp"
#include "compiler/source/build_input.hpp"

namespace underfoot::mesh {

/// Its surfaces are the faces that `rules` keep. They are exact planes, except where `settings`
/// call for smooth regions. Only add_faces() knows of `paint`, which is as the file has it.
SourcePtr source_of(Faces faces, const StandingRules& rules, const TerrainSettings& settings,
                    std::vector<MeshFace> paint = {});

}  // namespace underfoot::mesh
