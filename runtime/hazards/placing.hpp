// Places an event that has passed check_event_form() on a terrain. Each of these throws Error if it
// does not fit there.
#pragma once

#include "format/terrain.hpp"
#include "runtime/events/event.hpp"
#include "runtime/hazards/earthworks.hpp"
#include "runtime/hazards/fire.hpp"
#include "runtime/hazards/flood.hpp"

namespace underfoot {

/// All barriers together cross at most this many leaves.
inline constexpr size_t kMaxBarrierLeaves = 1 << 20;
inline constexpr size_t kMaxBarriers = 1024;

FloodSource place_flood(const TerrainDescription& terrain, const HazardTree& tree,
                        const Event& event);
/// For a flood from a point that covers nothing: says why, unless it may start dry. `depth` is that
/// of its water at the point. `blames_berm`: there are earthworks, and no barrier is in its leaf.
void check_dry_flood(const FloodSource& flood, bool is_new, double depth, bool blames_berm);

Fire place_fire(const TerrainDescription& terrain, const HazardTree& tree, const Event& event);
/// Throws Error unless the fire's own leaf can burn.
void check_catches_fire(const HazardTree& tree, const Fire& fire, const Firebreaks& breaks,
                        const Event& event);

Barrier place_barrier(const TerrainDescription& terrain, const LeafGrid& grid,
                      const Barriers& others, const Event& event);
SurfacePatch place_patch(const TerrainDescription& terrain, const Event& event);
Earthwork place_earthwork(const TerrainDescription& terrain, const Event& event);

/// The wetness. Adding 0 turns -0 into 0, so that equal states have equal hashes.
inline float place_weather(const Event& event) {
  return static_cast<float>(event.wetness.value_or(0) + 0.0);
}

}  // namespace underfoot
