// The parts of a mesh that are better held by posts than by planes: those whose gentle creases a
// smooth surface rounds, dense scans that a tolerance lets go, and long slivers side by side.
#pragma once

#include <memory>
#include <vector>

#include "compiler/readers/mesh/standing.hpp"
#include "compiler/source/build_input.hpp"

namespace underfoot::mesh {

/// A region is a set of faces that are joined by gentle creases, and have no step or sharp crease
/// among them. Each is a field. Const and thread-safe.
class SmoothRegions {
 public:
  /// Sets the `field` of the faces in regions. `faces` must stay where it is.
  SmoothRegions(Faces& faces, const StandingRules& rules, const TerrainSettings& settings);

  bool empty() const { return regions_.empty(); }

 private:
  std::vector<std::unique_ptr<const Field>> regions_;
};

}  // namespace underfoot::mesh
