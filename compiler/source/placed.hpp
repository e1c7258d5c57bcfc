// Moves a source from its own frame into the database's.
#pragma once

#include "compiler/source/source.hpp"

namespace underfoot {

/// Turns a source about its own origin, counter-clockwise, then moves that origin.
struct Placement {
  double x = 0, y = 0, z = 0, yaw_deg = 0;
  bool has_z = true;  ///< False if the layout leaves z out, so that `grade` may choose it.
};

Vec3 placed_point(const Vec3& own, const Placement& placement);

/// Everything that the source hands over turns too. A turn by a multiple of 90 degrees is exact.
SourcePtr place(SourcePtr source, const Placement& placement);

}  // namespace underfoot
