#include "runtime/hazards/leaf_set.hpp"

#include <array>
#include <cstring>

namespace underfoot {
namespace {

constexpr TileMasks kAllLeaves = [] {
  TileMasks masks;
  masks.fill(UINT64_MAX);
  return masks;
}();

using ByteVector = uint8_t __attribute__((vector_size(16)));

ByteVector zip_low(ByteVector a, ByteVector b) {
  return __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}

ByteVector zip_high(ByteVector a, ByteVector b) {
  return __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15,
                                 31);
}

}  // namespace

void swap_blocks_and_rows(const uint64_t* from, uint64_t* to) {
  // Eight blocks side by side are 8 x 8 bytes, which three perfect shuffles transpose.
  for (uint32_t first = 0; first < kBlocksPerTile; first += 8) {
    ByteVector a, b, c, d;
    std::memcpy(&a, from + first, sizeof a);
    std::memcpy(&b, from + first + 2, sizeof b);
    std::memcpy(&c, from + first + 4, sizeof c);
    std::memcpy(&d, from + first + 6, sizeof d);
#pragma GCC unroll 3
    for (int shuffle = 0; shuffle < 3; ++shuffle) {
      const ByteVector second = zip_high(a, c), third = zip_low(b, d);
      a = zip_low(a, c);
      d = zip_high(b, d);
      b = second;
      c = third;
    }
    std::memcpy(to + first, &a, sizeof a);
    std::memcpy(to + first + 2, &b, sizeof b);
    std::memcpy(to + first + 4, &c, sizeof c);
    std::memcpy(to + first + 6, &d, sizeof d);
  }
}

uint32_t count_leaves(const uint64_t* words) {
  // Not std::popcount, which is a call for each word on a processor that may lack the instruction.
  uint64_t sums = 0;
  for (uint32_t first = 0; first < kBlocksPerTile; first += 16) {
    uint64_t bytes = 0;
    for (size_t at = 0; at < 16; ++at) {
      uint64_t word = words[first + at];
      word -= word >> 1 & 0x5555555555555555;
      word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
      bytes += (word + (word >> 4)) & 0x0F0F0F0F0F0F0F0F;
    }
    sums += (bytes & 0x00FF00FF00FF00FF) + (bytes >> 8 & 0x00FF00FF00FF00FF);
  }
  return static_cast<uint32_t>(sums * 0x0001000100010001 >> 48);
}

void LeafSet::clear(uint32_t tiles) {
  for (const uint32_t tile : used_) tiles_[tile] = LeafSetView::kNone;
  used_.clear();
  tiles_.resize(tiles, LeafSetView::kNone);
  masks_.clear();
  masks_.reserve(tiles);
  count_.reset();
  hash_.reset();
}

const TileMasks& LeafSet::masks(uint32_t tile) const {
  const TileCover covered = cover(tile);
  if (covered == TileCover::some) return masks_[tiles_[tile]];
  return covered == TileCover::all ? kAllLeaves : kNoLeaves;
}

void LeafSet::put(uint32_t tile, const TileMasks& masks) {
  if (masks == kNoLeaves) return;
  if (masks == kAllLeaves) return put_all(tile);
  set_word(tile, masks_.size());
  masks_.push_back(masks);
}

void LeafSet::put_again(uint32_t tile, const TileMasks& masks) {
  if (cover(tile) != TileCover::some) return put(tile, masks);
  masks_[tiles_[tile]] = masks == kAllLeaves ? kNoLeaves : masks;
  if (masks == kAllLeaves) put_all(tile);
}

TileMasks& LeafSet::expand(uint32_t tile) {
  if (cover(tile) != TileCover::some) {
    masks_.push_back(masks(tile));
    set_word(tile, masks_.size() - 1);
  }
  return masks_[tiles_[tile]];
}

uint64_t LeafSet::count() const {
  if (!count_) {
    count_ = uint64_t{kLeavesPerTile} * std::ranges::count(tiles_, LeafSetView::kAll);
    for (const TileMasks& masks : masks_) *count_ += count_leaves(masks.data());
  }
  return *count_;
}

ContentHash LeafSet::hash() const {
  if (!hash_) {
    const bool empty = masks_.empty() && count() == 0;
    const std::array parts{content_hash_of(tiles_.data(), tiles_.size() * sizeof(uint32_t)),
                           content_hash_of(masks_.data(), masks_.size() * sizeof(TileMasks))};
    hash_ = empty ? ContentHash{} : content_hash_of(parts.data(), sizeof parts);
  }
  return *hash_;
}

}  // namespace underfoot
