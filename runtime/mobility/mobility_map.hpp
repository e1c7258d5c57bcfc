// A vehicle's speeds as a raster.
#pragma once

#include <functional>
#include <vector>

#include "runtime/mobility/rating.hpp"
#include "runtime/route/router.hpp"

namespace underfoot {

inline constexpr uint64_t kMaxMobilityPixels = 1 << 26;

/// The members mean what uf_mobility_request's do.
struct MobilityRequest {
  uf_vehicle vehicle{};
  Box bounds;
  double spacing = 0;
};

struct MobilityGrid {
  Box bounds;  ///< Of the pixels' outer edges.
  double spacing = 0;
  uint32_t columns = 0, rows = 0;
  uint32_t generation = 0;
};

struct MobilityMap {
  MobilityGrid grid;
  std::vector<Rating> ratings;  ///< Row by row from the south-west.
};

/// As Router::prepare().
std::function<MobilityMap()> prepare_mobility_map(Router& router, MobilityRequest request);

}  // namespace underfoot
