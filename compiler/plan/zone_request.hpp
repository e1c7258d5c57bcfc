// A rectangle that should have a given spacing, before overlaps are cut away.
#pragma once

#include <string>

#include "format/lattice.hpp"

namespace underfoot {

struct ZoneRequest {
  std::string name;
  Box box;  ///< Snapped outward to its level when it is tiled.
  int level = 0;
};

}  // namespace underfoot
