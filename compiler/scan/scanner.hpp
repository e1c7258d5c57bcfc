// The scanner: chooses the zones that hold a height tolerance with few posts.
#pragma once

#include <vector>

#include "compiler/layout/zone_request.hpp"
#include "compiler/reporter.hpp"
#include "compiler/scan/steps.hpp"
#include "compiler/sources/scene.hpp"

namespace underfoot {

struct Scan {
  double tolerance = 0;
  /// They overlap, and the finer wins. The layout's own zones are not among them.
  std::vector<ZoneRequest> zones;
  /// Where refinement stopped short of the tolerance, outside the layout's own zones.
  std::vector<StepCluster> steps;
};

/// With a tolerance in the layout, scans every source. Without one, scans those that have no
/// spacing (meshes) at kMeshTolerance, and requests the others' details as they are. Runs in the
/// caller's TBB arena, and gives the same result on any number of threads. Throws Error if a source
/// cannot be read or the tolerance needs an absurd number of posts.
Scan scan_scene(const Scene& scene, Reporter& reporter);

/// The zones of scan_scene(), with its steps summed up in a note.
std::vector<ZoneRequest> automatic_zones(const Scene& scene, Reporter& reporter);

}  // namespace underfoot
