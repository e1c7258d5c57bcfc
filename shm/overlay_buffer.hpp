// The overlay in shared memory, and the reader's half of its protocol.
// docs/internals/architecture.md gives the argument.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "shm/overlay.hpp"
#include "shm/shared_value.hpp"

namespace underfoot {

/// Names one published overlay. All zero is that of a terrain with no events.
struct OverlayStamp {
  static constexpr uint32_t kSerialMask = (1U << 30) - 1;

  uint64_t bits = 0;

  static constexpr OverlayStamp of(bool active, bool earthworks, uint32_t serial,
                                   uint32_t generation) {
    return {uint64_t{active} << 63 | uint64_t{earthworks} << 62 |
            uint64_t{serial & kSerialMask} << 32 | generation};
  }
  /// False if it changes no answer, and so has no buffer to be read.
  bool active() const noexcept { return static_cast<int64_t>(bits) < 0; }
  /// It is then active too.
  bool has_earthworks() const noexcept { return (bits >> 62 & 1) != 0; }
  /// Counts publications, which a restarted server does not begin again.
  uint32_t serial() const noexcept { return bits >> 32 & kSerialMask; }
  uint32_t buffer() const noexcept { return serial() % 2; }
  uint32_t generation() const noexcept { return static_cast<uint32_t>(bits); }
};

/// Patches are found by strips of this width on each axis, which repeat after kPatchStrips.
inline constexpr double kPatchStripMetres = 16;
inline constexpr uint32_t kPatchStrips = 64;

/// Never falls as the coordinate rises, but for the wrapping.
inline uint32_t patch_strip(double metres) noexcept {
  return std::bit_cast<uint64_t>(metres * (1 / kPatchStripMetres) + 0x1.8p52) % kPatchStrips;
}

/// The burn is the first layer, and the floods follow it.
inline constexpr uint32_t kOverlayLayers = kMaxFloods + 1;

struct alignas(128) OverlayHead {
  static constexpr size_t kPatchWords = sizeof(SurfacePatch) / sizeof(uint64_t);
  /// A bit for each patch that reaches into a strip.
  using Strip = std::array<uint64_t, kMaxPatches / 64>;

  Shared<uint64_t> stamp;                                    ///< 0 while the buffer changes.
  Shared<uint32_t> floods, stage_floods, has_burn, patches;  ///< `stage_floods` is a mask.
  Shared<float> wetness;
  std::array<Shared<double>, kMaxFloods> flood_heights;
  /// Each flood has the divided leaves from its start up to the next one's.
  std::array<Shared<uint32_t>, kMaxFloods + 1> divided_starts;
  std::array<Strip, kPatchStrips> x_strips, y_strips;
  std::array<uint64_t, kMaxPatches * kPatchWords> patch_words;
};

/// One of the two. Whatever is read from it counts only if holds() is true afterwards.
struct OverlayBuffer {
  OverlayHead* head = nullptr;
  uint64_t* masks = nullptr;  ///< kBlocksPerTile for each mixed tile.
  /// For each tile, a bit for each block in which some flood has a divided leaf.
  uint64_t* divided_blocks = nullptr;
  uint32_t* layers = nullptr;  ///< For each, a word for each tile, as in LeafSetView.
  DividedLeaf* divided = nullptr;
  uint32_t tiles = 0, mixed_tiles = 0, divided_leaves = 0;

  static uint64_t bytes_for(const LeafGrid& grid) {
    return sizeof(OverlayHead) + uint64_t{max_mixed_tiles(grid)} * sizeof(TileMasks) +
           grid.tiles() * (sizeof(uint64_t) + kOverlayLayers * sizeof(uint32_t)) +
           max_divided_leaves(grid) * sizeof(DividedLeaf);
  }
  static OverlayBuffer at(OverlayHead* head, const LeafGrid& grid) {
    const uint32_t mixed = max_mixed_tiles(grid);
    auto* masks = reinterpret_cast<uint64_t*>(head + 1);
    uint64_t* blocks = masks + size_t{mixed} * kBlocksPerTile;
    auto* layers = reinterpret_cast<uint32_t*>(blocks + grid.tiles());
    auto* divided = reinterpret_cast<DividedLeaf*>(layers + size_t{kOverlayLayers} * grid.tiles());
    return {head, masks, blocks, layers, divided, grid.tiles(), mixed, max_divided_leaves(grid)};
  }

  bool may_be_divided(uint32_t tile, LeafIndex leaf) const noexcept {
    return (read_racing(divided_blocks + tile) >> leaf.block_in_tile() & 1) != 0;
  }

  /// Null unless the flood divides the leaf with this overlay_number().
  const DividedLeaf* find_divided(uint32_t flood, uint32_t number) const noexcept {
    uint32_t first = head->divided_starts[flood].get();
    uint32_t end = std::min(head->divided_starts[flood + 1].get(), divided_leaves);
    while (first < end) {
      const uint32_t middle = first + (end - first) / 2;
      const uint32_t found = read_racing(&divided[middle].number);
      if (found == number) return divided + middle;
      found < number ? first = middle + 1 : end = middle;
    }
    return nullptr;
  }

  bool has_leaf(uint32_t layer, uint32_t tile, LeafIndex leaf) const noexcept {
    const uint32_t word = read_racing(layers + size_t{layer} * tiles + tile);
    if (word >= mixed_tiles) return word == LeafSetView::kAll;
    const uint64_t mask = read_racing(masks + size_t{word} * kBlocksPerTile + leaf.block_in_tile());
    return (mask >> leaf.bit_in_block() & 1) != 0;
  }

  bool holds(OverlayStamp stamp) const noexcept {
    // Pairs with the fence in publish_overlay(): a read that saw a new value now sees no old stamp.
    std::atomic_thread_fence(std::memory_order_acquire);
    return head->stamp.get() == stamp.bits;
  }
};

}  // namespace underfoot
