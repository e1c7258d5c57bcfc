// What the events that still stand have made.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/hazards/flood.hpp"
#include "runtime/hazards/hazards.hpp"

namespace underfoot {

struct StandingFlood {
  std::shared_ptr<const FloodSource> source;
  std::shared_ptr<const LeafSet> flooded, wet;  ///< See fill_flood().
};

/// Its large parts never change and are shared, so an event works on a copy.
struct StandingHazards {
  std::vector<StandingFlood> floods;
  Barriers barriers;
  std::shared_ptr<const LeafSet> burned = std::make_shared<LeafSet>(), barred = burned;
  std::vector<SurfacePatch> patches;
  float wetness = 0;
  uint32_t fires = 0;
  std::vector<FloodView> flood_views;

  /// Call it after a change to `floods`.
  void view_floods();
  OverlayContent overlay() const { return {flood_views, burned->view(), patches, wetness}; }
  /// All but the generation.
  HazardTotals totals() const;
  std::string hash() const;
};

}  // namespace underfoot
