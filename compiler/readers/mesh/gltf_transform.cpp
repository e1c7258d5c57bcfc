#include "compiler/readers/mesh/gltf_transform.hpp"

#include <fmt/format.h>

#include <cmath>

namespace underfoot::mesh::gltf {

Transform3 from_matrix(std::span<const double> matrix, const std::string& place,
                       const Document& document) {
  const double off =
      std::abs(matrix[3]) + std::abs(matrix[7]) + std::abs(matrix[11]) + std::abs(matrix[15] - 1);
  if (!(off < 1e-4)) {
    document.fail(place, "the last row of its matrix is not 0, 0, 0, 1",
                  "write the matrix column after column");
  }
  const auto column = [&](size_t j) {
    return Vec3{matrix[4 * j], matrix[4 * j + 1], matrix[4 * j + 2]};
  };
  return {column(0), column(1), column(2), column(3)};
}

Transform3 from_parts(std::span<const double> translation, std::span<const double> rotation,
                      std::span<const double> scale, const std::string& place,
                      const Document& document) {
  Transform3 transform;
  if (!rotation.empty()) {
    const double x = rotation[0], y = rotation[1], z = rotation[2], w = rotation[3];
    const double norm = x * x + y * y + z * z + w * w;
    // Rounding leaves a quaternion a little off unit length, and viewers take four zeros as no
    // turn. They disagree about any other length.
    if (norm != 0 && !(std::abs(norm - 1) < 0.05)) {
      document.fail(place,
                    fmt::format("its rotation has length {:.3g}, and not 1", std::sqrt(norm)));
    }
    const double s = norm == 0 ? 0 : 2 / norm;
    transform.x = {1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)};
    transform.y = {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)};
    transform.z = {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)};
  }
  if (!scale.empty()) transform = transform * Transform3::scale({scale[0], scale[1], scale[2]});
  if (!translation.empty()) transform.origin = {translation[0], translation[1], translation[2]};
  return transform;
}

}  // namespace underfoot::mesh::gltf
