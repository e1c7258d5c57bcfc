// A set of leaves, tile by tile, and the bit work on one tile.
#pragma once

#include <optional>
#include <vector>

#include "format/file_layout.hpp"
#include "shm/overlay.hpp"

namespace underfoot {

inline constexpr TileMasks kNoLeaves{};

enum class TileCover : uint8_t { none, some, all };

/// A tile's bits lie either in blocks, as the tree and the overlay have them, or in 64 rows from
/// the south with the west in bit 0, as fills do. This turns each into the other.
void swap_blocks_and_rows(const uint64_t* from, uint64_t* to);
inline TileMasks swap_blocks_and_rows(const TileMasks& from) {
  TileMasks to;
  swap_blocks_and_rows(from.data(), to.data());
  return to;
}

/// The bits from 0 up to `count`, which may be negative or more than a word has.
inline uint64_t first_bits(int64_t count) {
  return count <= 0 ? 0 : count >= 64 ? UINT64_MAX : (uint64_t{1} << count) - 1;
}

uint32_t count_leaves(const uint64_t* words);

/// A tile that is wholly in or out is collapsed to its entry in the dictionary of tiles. The set
/// does not know whether the other tiles are in blocks or in rows; its owner does.
class LeafSet {
 public:
  /// Keeps its memory.
  void clear(uint32_t tiles);

  TileCover cover(uint32_t tile) const {
    const uint32_t word = view().word_of(tile);
    if (word == LeafSetView::kNone) return TileCover::none;
    return word == LeafSetView::kAll ? TileCover::all : TileCover::some;
  }
  /// Of any tile, collapsed or not.
  const TileMasks& masks(uint32_t tile) const;
  LeafSetView view() const { return {tiles_, masks_}; }

  /// The tile must have no leaves yet. Sets that are filled by these two, in the order of the
  /// tiles, have equal bytes if they have equal leaves.
  void put(uint32_t tile, const TileMasks& masks);
  void put_all(uint32_t tile) { set_word(tile, LeafSetView::kAll); }
  /// The same for a tile that may have some of these leaves already.
  void put_again(uint32_t tile, const TileMasks& masks);
  /// The tiles that have been given leaves or masks, in no order.
  const std::vector<uint32_t>& used_tiles() const { return used_; }
  /// Gives the tile masks of its own, which do not collapse again.
  TileMasks& expand(uint32_t tile);
  /// These two are for a set in blocks.
  bool has(const LeafGrid& grid, LeafIndex leaf) const {
    return view().holds(grid.tile_of(leaf), leaf);
  }
  void add(const LeafGrid& grid, LeafIndex leaf) {
    expand(grid.tile_of(leaf))[leaf.block_in_tile()] |= uint64_t{1} << leaf.bit_in_block();
  }

  /// These two cache their answer until clear(), so ask only when the set is complete.
  uint64_t count() const;
  ContentHash hash() const;

 private:
  void set_word(uint32_t tile, uint32_t word) {
    if (tiles_[tile] == LeafSetView::kNone) used_.push_back(tile);
    tiles_[tile] = word;
  }

  std::vector<uint32_t> tiles_, used_;
  std::vector<TileMasks> masks_;
  mutable std::optional<uint64_t> count_;
  mutable std::optional<ContentHash> hash_;
};

/// Takes the tile's leaves of `set` out of `masks`.
inline void remove_leaves(const LeafSet& set, uint32_t tile, TileMasks& masks) {
  if (set.cover(tile) == TileCover::none) return;
  const TileMasks removed = set.masks(tile);
  for (size_t at = 0; at < masks.size(); ++at) masks[at] &= ~removed[at];
}

inline void add_leaves(const TileMasks& added, TileMasks& masks) {
  const TileMasks copy = added;
  for (size_t at = 0; at < masks.size(); ++at) masks[at] |= copy[at];
}

}  // namespace underfoot
