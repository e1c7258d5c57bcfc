// What `underfoot scan` tells the user: a layout, and the database that it would make.
#pragma once

#include <cstdint>
#include <map>

#include "compiler/plan/scanner.hpp"
#include "compiler/scene.hpp"

namespace underfoot {

/// The scene's layout with the scanned zones in it. It compiles to the same content as the scene,
/// which must have a tolerance.
Layout recommended_layout(const Scene& scene, const Scan& scan);

struct Forecast {
  struct Share {
    uint64_t zones = 0;
    double area = 0;
  };

  uint64_t zones = 0, pages = 0, posts = 0;  ///< Exact.
  uint64_t bytes = 0;                        ///< Estimated from a sample of the pages.
  std::map<int, Share> levels;
};

/// The database that the scene would make with these `automatic` zones. Builds a few hundred pages
/// at most. Throws Error as compile() would.
Forecast forecast_database(const Scene& scene, const std::vector<ZoneRequest>& automatic);

}  // namespace underfoot
