// The affine transforms of glTF's nodes, instances and joints.
#pragma once

#include <span>
#include <string>

#include "base/geometry.hpp"
#include "compiler/readers/mesh/gltf_document.hpp"
#include "compiler/readers/mesh/transform3.hpp"

namespace underfoot::mesh::gltf {

/// From 16 numbers, column after column. Throws Error, at `place`, unless they are affine.
Transform3 from_matrix(std::span<const double> matrix, const std::string& place,
                       const Document& document);

/// Scales, turns by a quaternion, and then moves. Any of the three may be empty. Throws Error, at
/// `place`, if the quaternion is far from unit length.
Transform3 from_parts(std::span<const double> translation, std::span<const double> rotation,
                      std::span<const double> scale, const std::string& place,
                      const Document& document);

}  // namespace underfoot::mesh::gltf
