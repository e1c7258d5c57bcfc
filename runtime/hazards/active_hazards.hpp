// The combined effect of the active events: those that no undo or reset has taken back.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/hazards/earthworks.hpp"
#include "runtime/hazards/flood.hpp"
#include "runtime/hazards/hazards.hpp"

namespace underfoot {

struct ActiveFlood {
  std::shared_ptr<const FloodSource> source;
  std::shared_ptr<const LeafSet> wet;  ///< See FloodFill::fill().
  std::shared_ptr<const FloodShore> shore;
  std::span<const uint32_t> river_heights;  ///< The tree's.

  bool operator==(const ActiveFlood& other) const { return shore == other.shore; }
};

/// Its large parts never change and are shared, so an event works on a copy.
struct ActiveHazards {
  std::vector<ActiveFlood> floods;
  Barriers barriers;
  std::shared_ptr<const LeafSet> burned = std::make_shared<LeafSet>(), barred = burned;
  std::vector<SurfacePatch> patches;
  SharedEarthworks earthworks;
  float wetness = 0;
  uint32_t fires = 0;
  std::vector<FloodView> flood_views;

  /// Call it after a change to `floods`.
  void view_floods();
  OverlayContent overlay() const {
    return {flood_views, burned->view(), patches, wetness,
            earthworks ? &earthworks->table() : nullptr};
  }
  /// Leaves the generation and the flooded area 0.
  HazardTotals totals() const;
  std::string hash() const;
};

}  // namespace underfoot
