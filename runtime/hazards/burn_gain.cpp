#include "runtime/hazards/burn_gain.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace underfoot {
namespace {

constexpr int kGainCountBits = 13;
constexpr uint32_t kWordsOfMasks = sizeof(TileMasks) / sizeof(uint32_t);

}  // namespace

void BurnGain::add(const LeafSet& before, const LeafSet& fire, uint32_t tiles, LeafSet& after) {
  after.clear(tiles);
  is_first_ = before.count() == 0;
  if (is_first_) {
    std::vector<uint32_t> lit = fire.used_tiles();
    std::ranges::sort(lit);
    for (const uint32_t tile : lit) after.put(tile, swap_blocks_and_rows(fire.masks(tile)));
    return;
  }
  for (uint32_t tile = 0; tile < tiles; ++tile) {
    if (fire.cover(tile) == TileCover::none || before.cover(tile) == TileCover::all) {
      if (before.cover(tile) != TileCover::none) after.put(tile, before.masks(tile));
      continue;
    }
    TileMasks gained = swap_blocks_and_rows(fire.masks(tile));
    remove_leaves(before, tile, gained);
    const uint32_t count = count_leaves(gained.data());
    if (count > 0) words_.push_back(tile << kGainCountBits | count);
    if (count < kWordsOfMasks) {
      for (uint32_t block = 0; block < kBlocksPerTile; ++block) {
        for (uint64_t left = gained[block]; left != 0; left &= left - 1) {
          words_.push_back(block * 64 + std::countr_zero(left));
        }
      }
    } else if (count < kLeavesPerTile) {
      const auto words = std::bit_cast<std::array<uint32_t, kWordsOfMasks>>(gained);
      words_.insert(words_.end(), words.begin(), words.end());
    }
    add_leaves(before.masks(tile), gained);
    after.put(tile, gained);
  }
  words_.shrink_to_fit();
}

void BurnGain::take_back(const LeafSet& after, uint32_t tiles, LeafSet& before) const {
  before.clear(tiles);
  if (is_first_) return;
  auto word = words_.begin();
  for (uint32_t tile = 0; tile < tiles; ++tile) {
    if (after.cover(tile) == TileCover::none) continue;
    TileMasks masks = after.masks(tile);
    const bool gained = word != words_.end() && *word >> kGainCountBits == tile;
    const uint32_t count = gained ? *word++ % (1 << kGainCountBits) : 0;
    if (count == kLeavesPerTile) continue;
    if (count < kWordsOfMasks) {
      for (const auto end = word + count; word != end; ++word) {
        masks[*word / 64] ^= uint64_t{1} << *word % 64;
      }
    } else {
      TileMasks taken;
      std::memcpy(taken.data(), &*word, sizeof taken);
      word += kWordsOfMasks;
      for (uint32_t block = 0; block < kBlocksPerTile; ++block) masks[block] ^= taken[block];
    }
    before.put(tile, masks);
  }
}

}  // namespace underfoot
