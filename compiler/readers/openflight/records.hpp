// Checks an OpenFlight file, and rewrites it into one that OpenSceneGraph reads without loss.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/readers/mesh/model.hpp"

namespace underfoot::openflight {

/// Of nodes, through instances and external references too.
inline constexpr int kMaxNodeDepth = 1000;
/// OpenSceneGraph keeps vertices in floats, so it is given each one's number instead: x has its
/// remainder by this, and y the quotient.
inline constexpr size_t kVertexNumberBase = size_t{1} << 20;

struct Records {
  /// Shapes and their names alone. A node's only comment is how many times it is replicated.
  std::string bytes;
  std::vector<Vec3> vertices;  ///< By number, in the file's units.
  double units = 0;            ///< Metres per unit; 0 if the header's code is unknown.
  std::vector<std::string> warnings;
};

/// Throws Error, starting with `file`, for damage that OpenSceneGraph would pass over or crash on.
Records prepare_records(std::string_view bytes, const std::string& file);

}  // namespace underfoot::openflight
