#pragma once

#include "base/geometry.hpp"

namespace underfoot {

/// Whether two boxes share some area. Sharing only a border is not enough.
inline bool overlap(const Box& a, const Box& b) {
  return a.xmin < b.xmax && a.xmax > b.xmin && a.ymin < b.ymax && a.ymax > b.ymin;
}

}  // namespace underfoot
