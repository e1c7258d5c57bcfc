// The edges that sources hand over.
#pragma once

#include "compiler/geo/hull.hpp"
#include "format/convex.hpp"

namespace underfoot {

/// An edge in plan, across which a column may change: a crease, a step, a border between materials
/// or a rim.
struct BreakLine {
  Point from, to;
  bool is_rim = false;  ///< A surface ends here, and lies on the left.

  Hull hull() const { return {{from, to}, 2}; }
};

/// Appends the four sides of a box, as the rim of a surface or not.
inline void add_sides_of(const Box& box, bool is_rim, std::vector<BreakLine>& out) {
  const Outline corners = outline_of(box);
  for (size_t k = 0; k < corners.size(); ++k)
    out.push_back({corners[k], corners[(k + 1) % corners.size()], is_rim});
}

}  // namespace underfoot
