// Checks of a glTF file's JSON, which come before tinygltf sees it. By itself tinygltf passes over
// a member of the wrong type, or a whole primitive, in silence.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "compiler/readers/mesh/gltf_document.hpp"

namespace underfoot::mesh::gltf {

/// Rewrites a glTF 1.0 file in the terms of 2.0, and leaves any other as it is. Throws Error.
void upgrade_version_1(nlohmann::json& root, const Document& document);

/// Takes from `root` the members that bear on geometry. Throws Error for one of the wrong type, for
/// an index that is out of range, and for a version or an extension that is not read.
nlohmann::json checked_geometry(nlohmann::json root, const Document& document);

}  // namespace underfoot::mesh::gltf
