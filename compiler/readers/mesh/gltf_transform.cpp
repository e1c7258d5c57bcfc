#include "compiler/readers/mesh/gltf_transform.hpp"

#include <fmt/format.h>

#include <cmath>

namespace underfoot::mesh::gltf {

Vec3 Transform::operator()(const Vec3& v) const {
  const auto along = [&](const auto& r) { return r[0] * v.x + r[1] * v.y + r[2] * v.z + r[3]; };
  return {along(rows[0]), along(rows[1]), along(rows[2])};
}

Transform Transform::operator*(const Transform& first) const {
  Transform product;
  for (int i = 0; i < 3; ++i) {
    product.rows[i] = {0, 0, 0, rows[i][3]};
    for (int j = 0; j < 4; ++j) {
      for (int k = 0; k < 3; ++k) product.rows[i][j] += rows[i][k] * first.rows[k][j];
    }
  }
  return product;
}

bool Transform::mirrors() const {
  const auto row = [&](int i) { return Vec3{rows[i][0], rows[i][1], rows[i][2]}; };
  return dot(row(0), cross(row(1), row(2))) < 0;
}

Transform from_matrix(std::span<const double> matrix, const std::string& place,
                      const Document& document) {
  const double off =
      std::abs(matrix[3]) + std::abs(matrix[7]) + std::abs(matrix[11]) + std::abs(matrix[15] - 1);
  if (!(off < 1e-4)) {
    document.fail(place, "the last row of its matrix is not 0, 0, 0, 1",
                  "write the matrix column after column");
  }
  Transform transform;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 4; ++j) transform.rows[i][j] = matrix[4 * j + i];
  }
  return transform;
}

Transform from_parts(std::span<const double> translation, std::span<const double> rotation,
                     std::span<const double> scale, const std::string& place,
                     const Document& document) {
  Transform transform;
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
    transform.rows = {{{1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), 0},
                       {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), 0},
                       {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), 0}}};
  }
  for (size_t i = 0; i < 3; ++i) {
    for (size_t j = 0; j < scale.size(); ++j) transform.rows[i][j] *= scale[j];
    if (!translation.empty()) transform.rows[i][3] = translation[i];
  }
  return transform;
}

}  // namespace underfoot::mesh::gltf
