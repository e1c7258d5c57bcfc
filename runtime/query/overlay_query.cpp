#include "runtime/query/overlay_query.hpp"

#include <algorithm>
#include <optional>

#include "runtime/query/moved_ground.hpp"

namespace underfoot {

namespace {

constexpr int kAttempts = 2;

LeafIndex leaf_of(uint64_t key) noexcept {
  return {static_cast<uint32_t>(key), static_cast<uint32_t>(key >> 32)};
}

/// The highest level and the highest stage of the floods that `counts`.
struct Floods {
  double level = -INFINITY, stage = -INFINITY;

  template <class Counts>
  UF_INLINE Floods(const OverlayBuffer& buffer, uint32_t tile, LeafIndex leaf,
                   Counts&& counts) noexcept {
    const OverlayHead& head = *buffer.head;
    const uint32_t floods = std::min(head.floods.get(), kMaxFloods);
    for (uint32_t flood = 0; flood < floods; ++flood) {
      if (!buffer.has_leaf(flood + 1, tile, leaf) || !counts(flood)) continue;
      const double height = head.flood_heights[flood].get();
      if ((head.stage_floods.get() >> flood & 1) != 0) {
        stage = std::max(stage, height);
      } else {
        level = std::max(level, height);
      }
    }
  }
};

UF_INLINE WaterSurface surface_of_stage(const LeafCache& cache, const LeafCorners& river,
                                        double stage) noexcept {
  constexpr auto kPerStep = static_cast<float>(kLeafHeightUnit * kFractionUnit);
  const int32_t east = river[1] - river[0];
  return {stage + river[0] * kLeafHeightUnit, static_cast<float>(east) * kPerStep,
          static_cast<float>(river[2] - river[0]) * kPerStep,
          static_cast<float>(river[3] - river[2] - east) * (kPerStep * kFractionUnit),
          64 - cache.shift};
}

/// Sets the leaf's water and burn.
UF_INLINE void read_leaf(const LeafCache& cache, const OverlayBuffer& buffer,
                         CachedLeaf& cached) noexcept {
  const LeafIndex leaf = leaf_of(cached.key);
  if (!cache.grid.holds(leaf)) return void(cached.water = {});
  const OverlayHead& head = *buffer.head;
  if (head.stage_floods.get() != 0) cache.river_heights.prefetch(leaf);
  const uint32_t tile = cache.grid.tile_of(leaf);
  if (head.has_burn.get() != 0 && buffer.has_leaf(0, tile, leaf)) cached.burn = UF_BURNED;
  const Floods floods(buffer, tile, leaf, [&](uint32_t flood) {
    cached.is_uneven |= buffer.may_be_divided(tile, leaf) &&
                        buffer.find_divided(flood, overlay_number(cache.grid, leaf)) != nullptr;
    return true;
  });
  if (floods.stage == -INFINITY) return void(cached.water = {floods.level});
  const LeafCorners river = cache.river_heights.at(leaf);
  if (floods.level != -INFINITY) {
    // The margin is far more than interpolation can lose.
    const double above = (floods.level - floods.stage) / kLeafHeightUnit;
    const auto [least, most] = std::ranges::minmax(river);
    if (above > most + 2) return void(cached.water = {floods.level});
    cached.is_uneven |= above > least - 2;
  }
  cached.water = surface_of_stage(cache, river, floods.stage);
}

/// The height at `p` of the floods that reach `from`. It is right in an uneven leaf too.
double water_at(const LeafCache& cache, const OverlayBuffer& buffer, Position from,
                Position p) noexcept {
  const LeafIndex leaf = leaf_of(leaf_key(cache, from)), own = leaf_of(leaf_key(cache, p));
  const auto part_of = [&](uint64_t coordinate) {
    return (coordinate >> (cache.shift - std::countr_zero(DividedLeaf::kSide))) %
           DividedLeaf::kSide;
  };
  const Floods floods(buffer, cache.grid.tile_of(leaf), leaf, [&](uint32_t flood) {
    const DividedLeaf* divided = buffer.find_divided(flood, overlay_number(cache.grid, leaf));
    return divided == nullptr ||
           (read_racing(&divided->dry_rows[part_of(from.y)]) >> part_of(from.x) & 1) == 0;
  });
  if (floods.stage == -INFINITY) return floods.level;
  return std::max(
      floods.level,
      surface_of_stage(cache, cache.river_heights.at(own), floods.stage).at(four::Longs{p.x, p.y}));
}

uint32_t count_strip_words(const OverlayHead& head) noexcept {
  return (std::min(head.patches.get(), kMaxPatches) + 63) / 64;
}

/// False promises that no patch touches the leaf at this point. True promises nothing.
bool may_have_patch(const Cursor& cursor, const OverlayHead& head, Point at) noexcept {
  const uint32_t words = count_strip_words(head);
  if (words == 0) return false;
  const double reach =
      std::ldexp(cursor.finest_spacing, static_cast<int>(cursor.overlay.shift) - kFractionBits);
  if (reach > kPatchStripMetres) return true;
  const auto near = [&](const auto& strips, double metres, uint32_t word) {
    uint64_t patches = 0;
    for (const double side : {-1.01, -0.5, 0.0, 0.5, 1.01}) {
      patches |= read_racing(&strips[patch_strip(metres + side * reach)][word]);
    }
    return patches;
  };
  for (uint32_t word = 0; word < words; ++word) {
    if ((near(head.x_strips, at.x, word) & near(head.y_strips, at.y, word)) != 0) return true;
  }
  return false;
}

/// Reads a leaf into the cursor's cache. It serves nothing until it is given its stamp, which must
/// wait until the buffer has been checked. It is written in place, because copying it would stall.
UF_INLINE CachedLeaf& read_into_cache(Cursor& cursor, OverlayStamp stamp, Position p) noexcept {
  const uint64_t key = leaf_key(cursor.overlay, p);
  const OverlayBuffer& buffer = cursor.view.overlays[stamp.buffer()];
  CachedLeaf& leaf = cursor.overlay.leaves[place_of_leaf(key)];
  leaf.key = key, leaf.stamp = 0, leaf.wetness = buffer.head->wetness.get();
  leaf.burn = 0, leaf.near_patch = false, leaf.is_uneven = false;
  read_leaf(cursor.overlay, buffer, leaf);
  if (buffer.head->patches.get() != 0 || stamp.has_earthworks()) [[unlikely]] {
    leaf.near_patch = may_have_patch(cursor, *buffer.head, cursor.scale.point(p)) ||
                      (stamp.has_earthworks() && may_have_earthwork(cursor, stamp, p));
  }
  return leaf;
}

/// The latest patch that covers the point.
std::optional<SurfacePatch> patch_at(const OverlayHead& head, Point at, double z) noexcept {
  const auto &x_strip = head.x_strips[patch_strip(at.x)],
             &y_strip = head.y_strips[patch_strip(at.y)];
  for (uint32_t word = count_strip_words(head); word-- > 0;) {
    for (uint64_t near = read_racing(&x_strip[word]) & read_racing(&y_strip[word]); near != 0;) {
      const int bit = 63 - std::countl_zero(near);
      near ^= uint64_t{1} << bit;
      std::array<uint64_t, OverlayHead::kPatchWords> words;
      copy_racing(words.data(), &head.patch_words[(word * 64 + bit) * words.size()], words.size());
      const auto patch = std::bit_cast<SurfacePatch>(words);
      if (patch.covers(at, z)) return patch;
    }
  }
  return std::nullopt;
}

}  // namespace

const CachedLeaf* cache_leaf(Cursor& cursor, OverlayStamp stamp, Position p) noexcept {
  CachedLeaf& leaf = read_into_cache(cursor, stamp, p);
  if (!cursor.view.overlays[stamp.buffer()].holds(stamp)) return nullptr;
  leaf.stamp = stamp.bits;
  return leaf.serves_every_point() ? &leaf : nullptr;
}

StampedConditions look_up_conditions(Cursor& cursor, Position p, Point at, double z, uint32_t cell,
                                     uint32_t layer) noexcept {
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const OverlayStamp stamp = cursor.overlay_stamp();
    if (!stamp.active()) return {without_events(cursor, cell, layer), stamp};
    const OverlayBuffer& buffer = cursor.view.overlays[stamp.buffer()];
    find_leaf(cursor, stamp, p);
    CachedLeaf leaf = cursor.overlay.leaves[place_of_leaf(leaf_key(cursor.overlay, p))];
    const auto patch = patch_at(*buffer.head, at, z);
    const double water = leaf.is_uneven ? water_at(cursor.overlay, buffer, p, p)
                                        : leaf.water.at(four::Longs{p.x, p.y});
    if (leaf.stamp != stamp.bits || !buffer.holds(stamp)) continue;

    leaf.water = {water};
    if (!patch) return {conditions_in(cursor, leaf, cell, layer), stamp};
    if (patch->material == SurfacePatch::kKeepsMaterial) {
      return {conditions_in(cursor, leaf, cell, layer, &patch->friction, UF_PATCHED), stamp};
    }
    const uint32_t patched =
        (cell & ~cell::kMaterialMask) | (patch->material & cell::kMaterialMask);
    // What burns is the ground under the patch.
    const uint32_t burn = can_burn(cursor, cell) ? leaf.burn : 0;
    leaf.burn = 0;
    return {conditions_in(cursor, leaf, patched, layer, nullptr, UF_PATCHED | burn), stamp};
  }
  return {without_events(cursor, cell, layer, UF_OVERLAY_UNKNOWN), {}};
}

double water_from(const Cursor& cursor, OverlayStamp stamp, Position from, Position p) noexcept {
  return water_at(cursor.overlay, cursor.view.overlays[stamp.buffer()], from, p);
}

uint32_t add_overlay(Cursor& cursor, OverlayStamp stamp, size_t count, const AnsweredPoints& points,
                     const uf_samples& out) noexcept {
  uint32_t status = 0;
  for (size_t at = 0; at < count; ++at) {
    const uint32_t cell = points.cell[at];
    if ((cell & kNeedsGeneralPath) != 0) continue;
    const Position p{points.position_x[at], points.position_y[at]};
    const auto put = [at](auto* array, auto value) {
      if (array != nullptr) array[at] = value;
    };
    const auto put_conditions = [&](const Conditions& conditions) __attribute__((always_inline)) {
      SurfaceState state = conditions.dry;
      conditions.flood(points.z[at], state, four::Longs{p.x, p.y});
      put(out.friction, state.friction), put(out.water_depth, state.water_depth);
      put(out.overlay, state.overlay);
      return state;
    };
    if (const CachedLeaf* leaf = find_leaf(cursor, stamp, p)) [[likely]] {
      put_conditions(conditions_in(cursor, *leaf, cell, 0));
      continue;
    }
    const StampedConditions found =
        stamp.has_earthworks()
            ? StampedConditions{{}, stamp}
            : look_up_conditions(cursor, p, {points.x[at], points.y[at]}, points.z[at], cell, 0);
    if (found.stamp.has_earthworks()) {
      points.cell[at] = cell::kAbsent;
      continue;
    }
    const SurfaceState state = put_conditions(found.conditions);
    put(out.material, state.material), put(out.status, state.status);
    put(out.generation, found.stamp.generation());
    status |= state.status;
  }
  return status;
}

}  // namespace underfoot
