#include "runtime/query/overlay_query.hpp"

#include <algorithm>
#include <optional>

#include "format/river_heights.hpp"
#include "runtime/query/point_query.hpp"

namespace underfoot {

namespace {

constexpr int kAttempts = 2;

/// Sets the leaf's water and burn.
void read_leaf(const TerrainView& view, const OverlayBuffer& buffer, KnownLeaf& known) noexcept {
  const LeafGrid& grid = view.header->leaves;
  const LeafIndex leaf{static_cast<uint32_t>(known.key), static_cast<uint32_t>(known.key >> 32)};
  known.water = -INFINITY;
  if (leaf.x >= grid.columns() || leaf.y >= grid.rows()) return;
  const OverlayHead& head = *buffer.head;
  const uint32_t tile = grid.tile_of(leaf), floods = std::min(head.floods.get(), kMaxFloods);
  if (head.has_burn.get() != 0 && buffer.has_leaf(0, tile, leaf)) known.burn = UF_BURNED;
  for (uint32_t flood = 0; flood < floods; ++flood) {
    if (!buffer.has_leaf(flood + 1, tile, leaf)) continue;
    double water = head.flood_heights[flood].get();
    if ((head.stage_floods.get() >> flood & 1) != 0 && !view.river_heights.empty()) {
      water += river_height_at(view.river_heights.data(), tile, leaf) * kLeafHeightUnit;
    }
    known.water = std::max(known.water, water);
  }
}

uint32_t count_strip_words(const OverlayHead& head) noexcept {
  return (std::min(head.patches.get(), kMaxPatches) + 63) / 64;
}

/// Errs towards true.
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

/// From the cursor's memory, or else from the buffer, which must be checked afterwards.
KnownLeaf leaf_at(const Cursor& cursor, OverlayStamp stamp, Position p) noexcept {
  const uint64_t key = leaf_key(cursor.overlay, p);
  const KnownLeaf& remembered = cursor.overlay.leaves[place_of_leaf(key)];
  if (remembered.key == key && remembered.stamp == stamp.bits) return remembered;
  const OverlayBuffer& buffer = cursor.view.overlays[stamp.buffer()];
  KnownLeaf leaf{.key = key, .stamp = stamp.bits, .wetness = buffer.head->wetness.get()};
  read_leaf(cursor.view, buffer, leaf);
  leaf.near_patch = may_have_patch(cursor, *buffer.head, cursor.scale.point(p));
  return leaf;
}

bool covers(const SurfacePatch& patch, Point at, double z) noexcept {
  const double dx = at.x - patch.centre.x, dy = at.y - patch.centre.y;
  return patch.bounds.contains(at) && z >= patch.z_low && z <= patch.z_high &&
         (patch.radius == 0 || dx * dx + dy * dy <= patch.radius * patch.radius);
}

/// The last that covers the point.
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
      if (covers(patch, at, z)) return patch;
    }
  }
  return std::nullopt;
}

Conditions without_events(const Cursor& cursor, uint32_t cell, uint32_t status,
                          uint32_t generation) noexcept {
  const auto material = static_cast<uint16_t>(cell & cell::kMaterialMask);
  return {cursor.friction[material], 0, material, 0, status, generation};
}

}  // namespace

const KnownLeaf* learn_leaf(Cursor& cursor, OverlayStamp stamp, Position p) noexcept {
  const KnownLeaf leaf = leaf_at(cursor, stamp, p);
  if (leaf.near_patch || !cursor.view.overlays[stamp.buffer()].holds(stamp)) return nullptr;
  return &(cursor.overlay.leaves[place_of_leaf(leaf.key)] = leaf);
}

Conditions look_up_conditions(Cursor& cursor, Position p, Point at, double z,
                              uint32_t cell) noexcept {
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const OverlayStamp stamp = cursor.overlay_stamp();
    if (!stamp.active()) return without_events(cursor, cell, 0, stamp.generation());
    const OverlayBuffer& buffer = cursor.view.overlays[stamp.buffer()];
    const KnownLeaf leaf = leaf_at(cursor, stamp, p);
    const auto patch = patch_at(*buffer.head, at, z);
    if (!buffer.holds(stamp)) continue;

    cursor.overlay.leaves[place_of_leaf(leaf.key)] = leaf;
    if (!patch) return conditions_in(cursor, leaf, stamp, z, cell);
    const bool keeps_material = patch->material == SurfacePatch::kKeepsMaterial;
    if (!keeps_material)
      cell = (cell & ~cell::kMaterialMask) | (patch->material & cell::kMaterialMask);
    Conditions patched = conditions_in(cursor, leaf, stamp, z, cell);
    if (keeps_material) patched.friction = patch->friction;
    patched.overlay |= UF_PATCHED;
    return patched;
  }
  return without_events(cursor, cell, UF_OVERLAY_UNKNOWN, 0);
}

uint32_t add_conditions(Cursor& cursor, double x, double y, uf_sample& out, uint64_t position_x,
                        uint64_t position_y, uint32_t cell) noexcept {
  const Conditions conditions =
      look_up_conditions(cursor, {position_x, position_y}, {x, y}, out.z, cell);
  out.friction = conditions.friction, out.water_depth = conditions.water_depth;
  out.material = conditions.material, out.overlay = conditions.overlay;
  out.generation = conditions.generation;
  return out.status |= conditions.status;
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
    Conditions conditions;
    if (const KnownLeaf* leaf = known_leaf(cursor, stamp, p)) [[likely]] {
      conditions = conditions_in(cursor, *leaf, stamp, points.z[at], cell);
    } else {
      conditions = look_up_conditions(cursor, p, {points.x[at], points.y[at]}, points.z[at], cell);
      put(out.material, conditions.material);
      put(out.status, conditions.status), put(out.generation, conditions.generation);
      status |= conditions.status;
    }
    put(out.friction, conditions.friction), put(out.water_depth, conditions.water_depth);
    put(out.overlay, conditions.overlay);
  }
  return status;
}

}  // namespace underfoot
