// The affine transforms of glTF's nodes, instances and joints.
#pragma once

#include <array>
#include <span>
#include <string>

#include "base/geometry.hpp"
#include "compiler/readers/mesh/gltf_document.hpp"

namespace underfoot::mesh::gltf {

struct Transform {
  /// The first three rows of a 4 x 4 matrix.
  std::array<std::array<double, 4>, 3> rows{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

  Vec3 operator()(const Vec3& v) const;
  /// Applies `first`, and then this.
  Transform operator*(const Transform& first) const;
  bool mirrors() const;
};

/// From 16 numbers, column after column. Throws Error, at `place`, unless they are affine.
Transform from_matrix(std::span<const double> matrix, const std::string& place,
                      const Document& document);

/// Scales, turns by a quaternion, and then moves. Any of the three may be empty. Throws Error, at
/// `place`, if the quaternion is far from unit length.
Transform from_parts(std::span<const double> translation, std::span<const double> rotation,
                     std::span<const double> scale, const std::string& place,
                     const Document& document);

}  // namespace underfoot::mesh::gltf
