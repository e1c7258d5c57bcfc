// Adds floods, burns, patches and weather to an answer.
#pragma once

#include "runtime/query/cursor.hpp"

namespace underfoot {

/// Neither water nor fire reaches such a cell.
inline constexpr uint16_t kSheltered = cell::kUnderground | cell::kOutside;

UF_INLINE uint64_t leaf_key(const LeafCache& cache, Position p) noexcept {
  return (p.y - cache.corner.y) >> cache.shift << 32 |
         static_cast<uint32_t>((p.x - cache.corner.x) >> cache.shift);
}

UF_INLINE uint32_t place_of_leaf(uint64_t key) noexcept {
  return (key >> 29 & 0x38) | (key & 7);
}

UF_INLINE Conditions without_events(const Cursor& cursor, uint32_t cell, uint32_t layer,
                                    uint32_t status = 0) noexcept {
  return {SurfaceState::of(cursor.friction[cell & cell::kMaterialMask], cell, layer, 0, status)};
}

/// A road or other bare surface does not burn with the leaf that it lies in.
UF_INLINE bool can_burn(const Cursor& cursor, uint32_t cell) noexcept {
  return (cell & (cell::kDeck | kSheltered)) == 0 &&
         cursor.friction[2 * kMaxMaterials + (cell & cell::kMaterialMask)] > 0;
}

/// For a surface in this leaf. A patch there gives its `friction`, if it has one, and its flag.
UF_INLINE Conditions conditions_in(const Cursor& cursor, const CachedLeaf& leaf, uint32_t cell,
                                   uint32_t layer, const float* friction = nullptr,
                                   uint32_t flag = 0) noexcept {
  const uint32_t material = cell & cell::kMaterialMask;
  const float dry = cursor.friction[material], wet = cursor.friction[kMaxMaterials + material];
  const float in_weather = dry * (1 - leaf.wetness) + wet * leaf.wetness;
  const uint32_t burn = leaf.burn != 0 && can_burn(cursor, cell) ? leaf.burn : 0;
  return {
      SurfaceState::of(friction != nullptr ? *friction : in_weather, cell, layer, burn | flag, 0),
      (cell & kSheltered) == 0 ? leaf.water : WaterSurface{},
      friction != nullptr ? *friction : wet};
}

/// Reads the point's leaf into the cursor's cache. Null unless it serves every point in it, or
/// if an event replaced the overlay meanwhile.
const CachedLeaf* cache_leaf(Cursor& cursor, OverlayStamp stamp, Position p) noexcept;

/// The same, but tries the cache first. The result is a private copy, which needs no later check.
UF_INLINE const CachedLeaf* find_leaf(Cursor& cursor, OverlayStamp stamp, Position p) noexcept {
  const uint64_t key = leaf_key(cursor.overlay, p);
  const CachedLeaf& leaf = cursor.overlay.leaves[place_of_leaf(key)];
  if (leaf.key != key || leaf.stamp != stamp.bits) return cache_leaf(cursor, stamp, p);
  return leaf.serves_every_point() ? &leaf : nullptr;
}

struct StampedConditions {
  Conditions conditions;
  OverlayStamp stamp;
};

/// Right for every point. Tries the published overlay twice, and then sets UF_OVERLAY_UNKNOWN. `p`
/// is where `at` lies in the terrain.
StampedConditions look_up_conditions(Cursor& cursor, Position p, Point at, double z, uint32_t cell,
                                     uint32_t layer) noexcept;

/// The height that the floods which reach `from` would have at `p`; -INFINITY if none do. Both lie
/// in the terrain, and `stamp` has floods. It counts only if the stamp is still published
/// afterwards.
double water_from(const Cursor& cursor, OverlayStamp stamp, Position from, Position p) noexcept;

/// The points of a batch, as the terrain answered them.
struct AnsweredPoints {
  const double *x, *y, *z;
  const uint64_t *position_x, *position_y;
  uint16_t* cell;
};

inline bool wants_overlay(const uf_samples& out) noexcept {
  return out.friction != nullptr || out.water_depth != nullptr || out.material != nullptr ||
         out.overlay != nullptr;
}

/// Writes the conditions of every point that does not need the general path. `out` already has the
/// generation of `stamp`. A point that an earthwork may have moved gets a cell that needs that
/// path. Returns the statuses ORed.
uint32_t add_overlay(Cursor& cursor, OverlayStamp stamp, size_t count, const AnsweredPoints& points,
                     const uf_samples& out) noexcept;

}  // namespace underfoot
