// Rates the terrain as it is now for one vehicle: its leaves, the parts of those that hold several
// kinds of ground, and the nodes of its decks. The vehicle counts as a point here.
#pragma once

#include <span>
#include <vector>

#include "format/surface_reader.hpp"
#include "runtime/mobility/leaf_parts.hpp"
#include "runtime/mobility/speed_model.hpp"
#include "runtime/route/passage.hpp"

namespace underfoot {

/// A leaf whose ground only the nodes can cross, such as that under a low bridge.
inline constexpr Rating kLeftToNodes = kLimitMask;

/// 64 x 64 cells, row by row from the south-west. A cell that is *split* has a square of parts, in
/// the same order, and its own rating is the best of theirs.
struct RatedTile {
  static constexpr uint32_t kWhole = UINT32_MAX;

  std::array<Rating, kLeavesPerTile> cells{};
  std::vector<uint32_t> first_parts;  ///< For each cell, or empty if none is split.
  std::vector<Rating> parts;

  /// Its place in `parts`, or kWhole.
  uint32_t first_part(uint32_t cell) const {
    return first_parts.empty() ? kWhole : first_parts[cell];
  }
};

/// Used by one thread at a time. Each call throws Error if a page is damaged.
class Rater {
 public:
  /// `vehicle` is complete. The map and the hazards must outlive it.
  Rater(const RouteMap& map, const Hazards& hazards, const uf_vehicle& vehicle);

  const RouteMap& map() const { return passage_.map(); }
  const uf_vehicle& vehicle() const { return model_.vehicle(); }
  SurfaceReader& surfaces() { return surfaces_; }

  /// One of the tree's tiles. A split leaf has 2^`shift` parts along a side; with 0 none is split.
  /// Below 0, squares of 2^-`shift` leaves are to be joined, and slopes are measured across those.
  void rate_tile(uint32_t tile, int shift, RatedTile& out);
  Rating rate_node(NodeId id);

 private:
  /// The worst that a vehicle meets in a small area.
  struct Spot {
    Going going;
    uint8_t slope = 0, vegetation = 0;
    double water_depth = 0;
  };
  using Patches = std::span<const SurfacePatch>;

  Rating rate(const Spot& spot) {
    const Rating dry = std::min(model_.by_slope(spot.going)[spot.slope],
                                model_.through_vegetation(spot.vegetation));
    return spot.water_depth > 0 ? rate_in_water(spot) : dry;
  }
  Rating rate_in_water(Spot spot);
  Spot patched(Spot spot, const SurfacePatch& patch) const;
  /// At one point, with whatever water and patch are there.
  Rating rate_point(Spot spot, const Footing& footing, Patches patches);
  /// False if the leaf must be split.
  bool rate_unusual_leaf(LeafIndex leaf, Spot spot, bool can_split, Patches patches,
                         Rating& rating);
  /// False if a patch makes only a part of it better. `rating` is of its worst place either way.
  bool rate_patched_leaf(LeafIndex leaf, Spot spot, Patches patches, Rating& rating);
  void rate_parts(LeafIndex leaf, int shift, Patches patches, std::span<Rating> parts);
  uint8_t vegetation_of(uint16_t material) const;

  /// As in a query, a road or other bare ground does not burn with its leaf.
  bool is_burned(LeafIndex leaf, uint16_t material) const;

  const Database& database_;
  Passage passage_;
  Patches patches_;
  LeafSetView burned_;
  SpeedModel model_;
  LeafPages pages_;
  SurfaceReader surfaces_;
  LeafParts leaf_parts_;
};

}  // namespace underfoot
