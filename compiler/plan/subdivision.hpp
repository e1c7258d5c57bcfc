// Subdivides an area from coarse to fine, until every cell holds the tolerance or may be no finer.
#pragma once

#include <vector>

#include "base/reporter.hpp"
#include "compiler/plan/rough_ground.hpp"
#include "compiler/plan/zoning.hpp"
#include "compiler/source/build_input.hpp"

namespace underfoot {

inline constexpr const char* kScannedZoneName = "scanned";

struct Scan {
  double tolerance = 0;  ///< The widest that a source was scanned for.
  /// The coarsest first. They overlap, and the finer wins. The layout's own zones are not among
  /// them.
  std::vector<ZoneRequest> zones;
  /// Where refinement stopped short of the tolerance, outside the layout's own zones.
  std::vector<RoughPlace> rough;
};

/// Zones for the meshes and the scanned sources within `area`. Its memory is under a byte for each
/// post.
Scan subdivide(BuildInput input, const Box& area, Reporter& reporter);

}  // namespace underfoot
