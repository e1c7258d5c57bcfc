// One height or density for each leaf of a grid, kept so that 64 can be compared with a limit in a
// few instructions.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

#include "format/hazard_leaves.hpp"

namespace underfoot {

/// A block's values are stored less its least, each in 0, 1, 2 or 4 bytes. Thread-safe once built.
class BlockValues {
 public:
  /// Row by row, with kNoGround where there is no value.
  using Tile = std::array<int32_t, kLeavesPerTile>;
  /// Empty if `least` is above `most`.
  struct Range {
    int32_t least = INT32_MAX, most = INT32_MIN;
  };

  /// With room for so many tiles, of about so many bytes a value.
  void reserve(uint32_t tiles, uint32_t bytes);
  void add_tile(const Tile& values);
  void add_empty_tile() { summaries_.emplace_back(); }

  uint64_t memory_bytes() const;

  Range range(uint32_t tile) const { return summaries_[tile].range; }
  Range range(uint32_t tile, uint32_t block) const {
    return {head(tile).least[block], head(tile).most[block]};
  }
  /// Whether every leaf of the tile has a value.
  bool is_full(uint32_t tile) const { return summaries_[tile].is_full; }
  const TileMasks& present(uint32_t tile) const { return head(tile).present; }

  int32_t value(uint32_t tile, LeafIndex leaf) const;
  /// The leaves whose value is less than `limit`.
  void below(int32_t limit, uint32_t tile, TileMasks& out) const;
  /// Starts to fetch what below() will read of the next tile, and the ranges of the one after it.
  void prefetch(int32_t limit, const std::array<uint32_t, 2>& tiles) const;

 private:
  struct alignas(64) Line {
    uint8_t bytes[64];
  };
  struct alignas(64) Head {
    Head() { least.fill(INT32_MAX), most.fill(INT32_MIN); }

    TileMasks present{};
    std::array<int32_t, kBlocksPerTile> least, most;
    std::array<uint8_t, kBlocksPerTile> line{};  ///< Counted from the tile's first.
  };
  struct Summary {
    Range range;
    uint32_t first_line = 0;
    uint16_t head = 0;  ///< Tiles with no values share the first.
    bool is_full = false;
  };

  static uint32_t bytes_for(uint32_t range) {
    return range == 0 ? 0 : range <= UINT8_MAX ? 1 : range <= UINT16_MAX ? 2 : 4;
  }
  const Head& head(uint32_t tile) const { return heads_[summaries_[tile].head]; }
  const uint8_t* offsets(uint32_t tile, uint32_t block) const {
    return lines_[summaries_[tile].first_line + head(tile).line[block]].bytes;
  }
  void add_block(const Tile& values, uint32_t block);

  std::vector<Summary> summaries_;
  std::vector<Head> heads_{1};
  std::vector<Line> lines_;
};

inline int32_t BlockValues::value(uint32_t tile, LeafIndex leaf) const {
  const uint32_t block = leaf.block_in_tile(), bit = leaf.bit_in_block();
  if ((present(tile)[block] >> bit & 1) == 0) return kNoGround;
  const auto [least, most] = range(tile, block);
  if (most == least) return least;
  const uint32_t width = bytes_for(most - least);
  const uint8_t* at = offsets(tile, block) + size_t{bit} * width;
  if (width == 1) return least + *at;
  if (width == 2) return least + (at[0] | at[1] << 8);
  int32_t offset = 0;
  std::memcpy(&offset, at, sizeof offset);
  return least + offset;
}

}  // namespace underfoot
