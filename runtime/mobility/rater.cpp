#include "runtime/mobility/rater.hpp"

#include "format/database.hpp"
#include "format/hazard_tree.hpp"
#include "format/slope_codes.hpp"
#include "runtime/hazards/hazards.hpp"
#include "runtime/mobility/leaf_materials.hpp"

namespace underfoot {
namespace {

/// Enough for the pages of a split leaf, and few enough that they stay in the processor's cache.
constexpr size_t kRatersPages = 16;

Rating stopped_by(Hindrance hindrance) {
  switch (hindrance) {
    case Hindrance::outside:
      return kNoTerrain;
    case Hindrance::flood:
    case Hindrance::open_water:
      return no_go(UF_LIMIT_WATER);
    case Hindrance::slope:
      return no_go(UF_LIMIT_SLOPE);
    default:
      return no_go(UF_LIMIT_OBSTACLE);
  }
}

enum class Overlap { none, part, whole };

/// Of a square of ground whose heights run from `low` to `high`. An edge that they only share does
/// not count.
Overlap overlap_of(const SurfacePatch& patch, const Box& square, double low, double high) {
  const Box box = square.grown(-1e-6 * square.width());
  if (!patch.bounds.touches(box) || high < patch.z_low || low > patch.z_high) return Overlap::none;
  const Point nearest{std::clamp(patch.centre.x, box.xmin, box.xmax),
                      std::clamp(patch.centre.y, box.ymin, box.ymax)};
  if (patch.radius > 0 && !patch.covers(nearest, std::max(low, patch.z_low))) return Overlap::none;
  const bool is_whole =
      patch.covers({box.xmin, box.ymin}, low) && patch.covers({box.xmax, box.ymin}, low) &&
      patch.covers({box.xmin, box.ymax}, high) && patch.covers({box.xmax, box.ymax}, high);
  return is_whole ? Overlap::whole : Overlap::part;
}

Box box_of_leaves(const LeafSpace& space, LeafIndex first, uint32_t side) {
  const Point low = space.centre(first), high = space.centre(moved(first, side - 1, side - 1));
  return Box{low.x, low.y, high.x, high.y}.grown(space.spacing() / 2);
}

using LeafSlopes = std::array<uint8_t, kLeavesPerTile>;

/// The mean gradient from leaf to leaf within a square of them, as a leaf's slope.
uint8_t mean_slope(const HazardTree& tree, LeafIndex first, uint32_t side, double spacing) {
  const auto gradient = [&](int x, int y) {
    double rise = 0, steps = 0;
    for (uint32_t k = 0; k < side * (side - 1); ++k) {
      const LeafIndex at =
          x != 0 ? moved(first, k / side, k % side) : moved(first, k % side, k / side);
      const Leaf a = tree.leaf(at), b = tree.leaf(moved(at, x, y));
      if ((a.flags & b.flags & Leaf::kGround) == 0) continue;
      rise += (b.low - a.low + b.high - a.high) * kLeafHeightUnit / 2, ++steps;
    }
    return steps > 0 ? rise / (steps * spacing) : 0;
  };
  const double east = gradient(1, 0), north = gradient(0, 1);
  return SlopeCodes::shared()(static_cast<float>(east * east + north * north));
}

/// The slopes of a tile's leaves. Except at a wall, each is capped at the mean slope across its
/// square of 2^`window` leaves. On very small leaves a cobble would otherwise count as a cliff.
LeafSlopes slopes_of(const HazardTree& tree, uint32_t tile, int window, double spacing) {
  const LeafIndex first = first_leaf_of(tree.grid(), tile);
  LeafSlopes slopes;
  for (uint32_t k = 0; k < kLeavesPerTile; ++k) {
    slopes[k] = tree.values(LeafField::slope)
                    .value(tile, moved(first, k % kLeafTileSide, k / kLeafTileSide));
  }
  const uint32_t side = 1U << std::min(window, kLeafTileShift);
  for (uint32_t y = 0; y < kLeafTileSide && side > 1; y += side) {
    for (uint32_t x = 0; x < kLeafTileSide; x += side) {
      const uint8_t mean = mean_slope(tree, moved(first, x, y), side, spacing);
      for (uint32_t k = 0; k < side * side; ++k) {
        uint8_t& slope = slopes[(y + k / side) * kLeafTileSide + x + k % side];
        if (slope != kUprightSlope) slope = std::min(slope, mean);
      }
    }
  }
  return slopes;
}

}  // namespace

Rater::Rater(const RouteMap& map, const Hazards& hazards, const uf_vehicle& vehicle)
    : database_(hazards.database()),
      // The speed model has the slope limit, and fire depends on the material. The passage is asked
      // only about the rest.
      passage_(map, hazards, {.max_slope_deg = 90, .ford = vehicle.ford, .through_fire = true}),
      patches_(hazards.overlay().patches),
      burned_(hazards.overlay().burned),
      model_(vehicle, database_.terrain().materials, hazards.overlay().wetness),
      pages_{database_.terrain(), database_.zone_index(), map.space().grid(), pages_of(database_)},
      surfaces_(pages_.terrain, pages_.zone_index, pages_.read, kRatersPages),
      leaf_parts_(pages_, surfaces_) {}

uint8_t Rater::vegetation_of(uint16_t material) const {
  return leaf_vegetation(database_.terrain().materials[material].vegetation);
}

bool Rater::is_burned(LeafIndex leaf, uint16_t material) const {
  return burned_.holds(map().space().grid().tile_of(leaf), leaf) &&
         database_.terrain().materials[material].vegetation > 0;
}

Rating Rater::rate_in_water(Spot spot) {
  const Rating wading = model_.through_water(spot.water_depth);
  spot.going.is_submerged = true, spot.water_depth = 0;
  return is_go(wading) ? std::min(wading, rate(spot)) : wading;
}

Rater::Spot Rater::patched(Spot spot, const SurfacePatch& patch) const {
  if (patch.material == SurfacePatch::kKeepsMaterial) {
    spot.going.friction = patch.friction;
  } else {
    spot.going.material = patch.material;
    spot.vegetation = vegetation_of(patch.material);
  }
  return spot;
}

Rating Rater::rate_point(Spot spot, const Footing& footing, Patches patches) {
  if (const Hindrance hindrance = passage_.at(footing); hindrance != Hindrance::none) {
    return stopped_by(hindrance);
  }
  if (footing.is_ground() && is_burned(map().space().leaf_at(footing.at), spot.going.material)) {
    return no_go(UF_LIMIT_FIRE);
  }
  if ((footing.flags & DeckNode::kUnderground) == 0) {
    spot.water_depth = passage_.water_at(footing.at) - footing.z;
  }
  const auto last = std::find_if(patches.rbegin(), patches.rend(), [&](const SurfacePatch& patch) {
    return patch.covers(footing.at, footing.z);
  });
  return rate(last == patches.rend() ? spot : patched(spot, *last));
}

void Rater::rate_tile(uint32_t tile, int shift, RatedTile& out) {
  const HazardTree& tree = map().tree();
  const LeafIndex first = first_leaf_of(tree.grid(), tile);
  const LeafMaterials materials = read_leaf_materials(pages_, tile, surfaces_);
  const TileRows walkable = passage_.walkable(tile);
  const Box box = box_of_leaves(map().space(), first, kLeafTileSide);
  std::vector<SurfacePatch> patches;
  std::ranges::copy_if(patches_, std::back_inserter(patches),
                       [&](const SurfacePatch& patch) { return patch.bounds.touches(box); });
  const bool is_quiet = patches.empty() && passage_.is_dry(tile);
  const bool has_burn = burned_.word_of(tile) != LeafSetView::kNone;

  const LeafSlopes slopes = slopes_of(tree, tile, std::max(-shift, 0), map().space().spacing());

  out.first_parts.clear(), out.parts.clear();
  for (uint32_t cell = 0; cell < kLeavesPerTile; ++cell) {
    const uint32_t x = cell % kLeafTileSide, y = cell / kLeafTileSide;
    const LeafIndex leaf{first.x + x, first.y + y};
    const Spot spot{{materials[cell]},
                    slopes[cell],
                    static_cast<uint8_t>(tree.values(LeafField::vegetation).value(tile, leaf))};
    if (is_quiet && (walkable[y] >> x & 1) != 0 && materials[cell] != kMixedMaterials) {
      out.cells[cell] =
          has_burn && is_burned(leaf, materials[cell]) ? no_go(UF_LIMIT_FIRE) : rate(spot);
    } else if (!rate_unusual_leaf(leaf, spot, shift > 0, patches, out.cells[cell])) {
      const size_t count = size_t{1} << 2 * shift;
      out.first_parts.resize(kLeavesPerTile, RatedTile::kWhole);
      out.first_parts[cell] = out.parts.size();
      out.parts.resize(out.parts.size() + count);
      const std::span<Rating> parts = std::span(out.parts).last(count);
      rate_parts(leaf, shift, patches, parts);
      out.cells[cell] = std::ranges::max(parts);
    }
  }
}

bool Rater::rate_unusual_leaf(LeafIndex leaf, Spot spot, bool can_split, Patches patches,
                              Rating& rating) {
  const Hindrance hindrance = passage_.in_leaf(leaf);
  const bool is_mixed = spot.going.material == kMixedMaterials;
  // Parts would miss a low ceiling.
  if ((is_mixed || hindrance == Hindrance::earthwork) && can_split &&
      hindrance != Hindrance::outside && !map().is_marked(&RouteMap::Marks::closed, leaf)) {
    return false;
  }
  if (hindrance != Hindrance::none) {
    const bool has_wall = spot.slope == kUprightSlope;
    rating = hindrance == Hindrance::step && !has_wall ? kLeftToNodes : stopped_by(hindrance);
    return true;
  }
  if (is_mixed) {
    const StoredSurface* ground = ground_of(surfaces_.at(map().space().centre(leaf)));
    if (ground == nullptr) return rating = kNoTerrain, true;
    spot.going.material = ground->cell & cell::kMaterialMask;
  }
  if (is_burned(leaf, spot.going.material)) return rating = no_go(UF_LIMIT_FIRE), true;
  spot.water_depth = passage_.deepest_in(leaf);
  return rate_patched_leaf(leaf, spot, patches, rating) || !can_split;
}

bool Rater::rate_patched_leaf(LeafIndex leaf, Spot spot, Patches patches, Rating& rating) {
  rating = rate(spot);
  if (patches.empty()) return true;
  const Box box = box_of_leaves(map().space(), leaf, 1);
  const Leaf ground = map().tree().leaf(leaf);
  const double low = ground.low * kLeafHeightUnit, high = ground.high * kLeafHeightUnit;
  bool is_improved = false;
  for (const SurfacePatch& patch : patches) {
    const Overlap overlap = overlap_of(patch, box, low, high);
    if (overlap == Overlap::none) continue;
    const Rating within = rate(patched(spot, patch));
    is_improved = overlap == Overlap::part && (is_improved || speed_of(within) > speed_of(rating));
    rating = overlap == Overlap::whole ? within : std::min(rating, within);
  }
  return !is_improved;
}

void Rater::rate_parts(LeafIndex leaf, int shift, Patches patches, std::span<Rating> parts) {
  const Leaf whole = map().tree().leaf(leaf);
  const std::span<const LeafPart> measured = leaf_parts_.measure(leaf, whole.slope, shift);
  const auto own_density = [&](const LeafPart& part) {
    return database_.terrain().materials[part.ground.cell & cell::kMaterialMask].vegetation;
  };
  // A land cover may give other densities than the materials', and the leaf has only their mean.
  // So the materials' are scaled to that mean.
  double sum = 0, count = 0;
  for (const LeafPart& part : measured) {
    if (part.has_ground) sum += own_density(part), ++count;
  }
  const double scale = sum > 0 ? whole.vegetation * count / sum : 0;
  const bool is_one_material = std::ranges::all_of(measured, [&](const LeafPart& part) {
    return ((part.ground.cell ^ measured[0].ground.cell) & cell::kMaterialMask) == 0;
  });
  // An earthwork that only touches a part's edge leaves it open.
  const double half_part = std::ldexp(map().space().spacing(), -shift) * (0.5 - 1e-6);

  for (size_t k = 0; k < parts.size(); ++k) {
    const LeafPart& part = measured[k];
    const Spot spot{{uint16_t(part.ground.cell & cell::kMaterialMask)},
                    part.slope,
                    is_one_material ? whole.vegetation
                                    : uint8_t(std::min(255.0, own_density(part) * scale + 0.5))};
    const auto [x, y] = part.centre;
    if (!part.has_ground) {
      parts[k] = kNoTerrain;
    } else if (passage_.has_earthwork_in(Box{x, y, x, y}.grown(half_part))) {
      parts[k] = no_go(UF_LIMIT_OBSTACLE);
    } else {
      parts[k] = rate_point(spot, footing_on(part.ground, part.centre), patches);
    }
  }
}

Rating Rater::rate_node(NodeId id) {
  const DeckNode& node = map().node(id);
  const Footing footing{map().point(id), node.z * kLeafHeightUnit, node.flags};
  const StoredSurface* surface = nearest_to(surfaces_.at(footing.at), footing.z);
  if (surface == nullptr || node.clearance * kClearanceUnit < vehicle().width / 2) {
    return no_go(UF_LIMIT_OBSTACLE);
  }
  const uint16_t material = surface->cell & cell::kMaterialMask;
  Spot spot{{.material = material, .is_built = !node.is_ground()}, node.slope};
  if (node.is_ground()) spot.vegetation = vegetation_of(material);
  const Rating rating = rate_point(spot, footing, patches_);
  return is_go(rating) && !passage_.allows(id) ? no_go(UF_LIMIT_OBSTACLE) : rating;
}

}  // namespace underfoot
