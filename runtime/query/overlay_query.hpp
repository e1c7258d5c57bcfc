// Adds floods, burns, patches and weather to an answer.
#pragma once

#include "runtime/query/cursor.hpp"

namespace underfoot {

/// The members of uf_sample that events change.
struct Conditions {
  float friction, water_depth;
  uint16_t material;
  uint8_t overlay;
  uint32_t status, generation;
};

UF_INLINE uint64_t leaf_key(const OverlayCache& cache, Position p) noexcept {
  return (p.y - cache.corner.y) >> cache.shift << 32 |
         static_cast<uint32_t>((p.x - cache.corner.x) >> cache.shift);
}

UF_INLINE uint32_t place_of_leaf(uint64_t key) noexcept {
  return (key >> 29 & 0x38) | (key & 7);
}

/// On a surface of this height and cell, where there is no patch.
UF_INLINE Conditions conditions_in(const Cursor& cursor, const KnownLeaf& leaf, OverlayStamp stamp,
                                   double z, uint32_t cell) noexcept {
  const auto material = static_cast<uint16_t>(cell & cell::kMaterialMask);
  const float dry = cursor.friction[material], wet = cursor.friction[kMaxMaterials + material];
  const uint8_t burn = (cell & (cell::kDeck | kSheltered)) == 0 ? leaf.burn : 0;
  if (leaf.water > z && (cell & kSheltered) == 0) {
    return {wet,      static_cast<float>(leaf.water - z),
            material, uint8_t(burn | UF_FLOODED),
            0,        stamp.generation()};
  }
  return {dry * (1 - leaf.wetness) + wet * leaf.wetness, 0, material, burn, 0, stamp.generation()};
}

/// Null unless the cursor knows the point's leaf in that overlay, and no patch is near it. It is a
/// private copy, which needs no check afterwards.
UF_INLINE const KnownLeaf* known_leaf(const Cursor& cursor, OverlayStamp stamp,
                                      Position p) noexcept {
  const uint64_t key = leaf_key(cursor.overlay, p);
  const KnownLeaf& leaf = cursor.overlay.leaves[place_of_leaf(key)];
  return leaf.key == key && leaf.stamp == stamp.bits && !leaf.near_patch ? &leaf : nullptr;
}

/// The same, but reads a leaf that the cursor does not know. Null too if events overtake it.
const KnownLeaf* learn_leaf(Cursor& cursor, OverlayStamp stamp, Position p) noexcept;

/// Right for every point. Tries the published overlay twice, and then sets UF_OVERLAY_UNKNOWN. `p`
/// is where `at` lies in the terrain.
Conditions look_up_conditions(Cursor& cursor, Position p, Point at, double z,
                              uint32_t cell) noexcept;

/// Stores them in the terrain's answer, and returns its status.
uint32_t add_conditions(Cursor& cursor, double x, double y, uf_sample& out, uint64_t position_x,
                        uint64_t position_y, uint32_t cell) noexcept;

/// The points of a batch, as the terrain answered them.
struct AnsweredPoints {
  const double *x, *y, *z;
  const uint64_t *position_x, *position_y;
  const uint16_t* cell;
};

inline bool wants_overlay(const uf_samples& out) noexcept {
  return out.friction != nullptr || out.water_depth != nullptr || out.material != nullptr ||
         out.overlay != nullptr;
}

/// Writes the conditions of every point that does not need the general path, whose generation is
/// already `stamp`'s. Returns the statuses ORed.
uint32_t add_overlay(Cursor& cursor, OverlayStamp stamp, size_t count, const AnsweredPoints& points,
                     const uf_samples& out) noexcept;

}  // namespace underfoot
