// The rim of a source's lowest level: the line that the ground has to meet.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "base/plan_vectors.hpp"
#include "compiler/source/source.hpp"

namespace underfoot::fit {

/// Straight in space. The source lies on its left.
struct RimSegment {
  Vec3 from, to;
  const Field* field = nullptr;  ///< That of the surface which ends here, if it has one.

  Point way() const { return to.plan() - from.plan(); }
  double length() const { return length_of(way()); }
};

using Rim = std::vector<RimSegment>;

/// Follows the heights within a fraction of a millimetre. An edge with more of the source beyond it
/// is no rim, unless all of that is more than `clearance` higher. If the source has more than
/// `most_edges`, an even sample of them is taken.
Rim find_rim(const Source& source, double clearance, size_t most_edges = SIZE_MAX);

/// The parts of `rim` at which `holds` is true. It is called from many threads.
Rim parts_where(const Rim& rim, const std::function<bool(const Vec3&)>& holds);

/// Joins segments end to end. A chain that closes ends exactly where it begins.
std::vector<Rim> chains_of(const Rim& rim);

/// The places of those corners of a line that hold it within these distances in plan and in height.
std::vector<size_t> corners_to_keep(std::span<const Vec3> line, double in_plan, double in_height);

}  // namespace underfoot::fit
