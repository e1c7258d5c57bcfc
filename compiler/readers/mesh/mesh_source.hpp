// Triangle meshes as sources: the surfaces of a visual model that a vehicle could stand on.
#pragma once

#include <filesystem>
#include <vector>

#include "base/reporter.hpp"
#include "compiler/readers/key_values.hpp"
#include "compiler/readers/specs.hpp"
#include "compiler/source/build_input.hpp"
#include "format/material.hpp"

namespace underfoot {

/// The layout keys that a mesh takes beyond those of every source.
std::vector<SourceKey> mesh_keys();

/// Goes by the extension, ignoring case.
bool is_mesh_file(const std::filesystem::path& path);

/// The mesh in its own frame, in metres, z up, with its materials: every key of `spec` is applied
/// but `place`, `z_offset`, `spacing` and `combine`. A tunnel has its ceiling as its top surface,
/// for combine() to drop. Throws Error.
SourcePtr open_mesh(const SourceSpec& spec, const TerrainSettings& settings,
                    const std::vector<Material>& materials, Reporter& reporter);

}  // namespace underfoot
