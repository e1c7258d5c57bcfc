#include "format/block_values.hpp"

#include <algorithm>
#include <bit>

#include "base/os/process.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace underfoot {
namespace {

using ValuesOfBlock = std::array<int32_t, kLeavesPerBlock>;

template <class Word>
void store_block(const ValuesOfBlock& values, int32_t least, void* out) {
  std::array<Word, kLeavesPerBlock> words;
  for (uint32_t bit = 0; bit < kLeavesPerBlock; ++bit) words[bit] = values[bit] - least;
  std::memcpy(out, words.data(), sizeof words);
}

BlockValues::Range range_of(const ValuesOfBlock& values) {
  int32_t least = INT32_MAX, most = INT32_MIN;
  for (const int32_t value : values) least = std::min(least, value), most = std::max(most, value);
  return {least, most};
}

/// The mask of a block's 64 words that are at most `most`.
template <class Word>
[[gnu::always_inline]] inline uint64_t at_most(const uint8_t* bytes, uint32_t most) {
  uint64_t mask = 0;
#ifdef __SSE2__
  if constexpr (sizeof(Word) < 4) {
    const auto* vectors = reinterpret_cast<const __m128i*>(bytes);
    const __m128i zero = _mm_setzero_si128();
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      __m128i excess;
      if constexpr (sizeof(Word) == 1) {
        excess = _mm_subs_epu8(vectors[i], _mm_set1_epi8(static_cast<char>(most)));
      } else {
        const __m128i top = _mm_set1_epi16(static_cast<int16_t>(most));
        excess = _mm_packs_epi16(_mm_subs_epu16(vectors[2 * i], top),
                                 _mm_subs_epu16(vectors[2 * i + 1], top));
      }
      mask |= static_cast<uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(excess, zero))) << 16 * i;
    }
    return mask;
  }
#endif
  for (uint32_t bit = 0; bit < kLeavesPerBlock; ++bit) {
    Word word = 0;
    std::memcpy(&word, bytes + bit * sizeof word, sizeof word);
    mask |= static_cast<uint64_t>(word <= most) << bit;
  }
  return mask;
}

/// The mask of the 64 blocks, or leaves, whose value is less than `limit`.
uint64_t less_than(const std::array<int32_t, kBlocksPerTile>& values, int32_t limit) {
  uint64_t mask = 0;
#ifdef __SSE2__
  const auto less = [&](size_t at) {
    return _mm_cmplt_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(&values[at])),
                           _mm_set1_epi32(limit));
  };
  for (size_t at = 0; at < values.size(); at += 16) {
    const __m128i bytes = _mm_packs_epi16(_mm_packs_epi32(less(at), less(at + 4)),
                                          _mm_packs_epi32(less(at + 8), less(at + 12)));
    mask |= static_cast<uint64_t>(_mm_movemask_epi8(bytes)) << at;
  }
#else
  for (size_t at = 0; at < values.size(); ++at)
    mask |= static_cast<uint64_t>(values[at] < limit) << at;
#endif
  return mask;
}

void prefetch_bytes(const void* first, size_t bytes) {
  for (size_t at = 0; at < bytes; at += 64) {
    __builtin_prefetch(static_cast<const char*>(first) + at, 0, 2);
  }
}

/// A fill reads a little of every memory page, so huge pages save it many TLB misses.
template <class Item>
void reserve_in_huge_pages(std::vector<Item>& items, size_t count) {
  items.reserve(count);
  os::prefer_huge_pages(items.data(), count * sizeof(Item));
}

}  // namespace

void BlockValues::reserve(uint32_t tiles, uint32_t bytes) {
  // What is never written costs no memory, whereas growing a vector would briefly hold two copies.
  summaries_.reserve(tiles);
  reserve_in_huge_pages(heads_, tiles + 1);
  reserve_in_huge_pages(lines_, size_t{tiles} * kBlocksPerTile * bytes);
}

uint64_t BlockValues::memory_bytes() const {
  return summaries_.size() * sizeof(Summary) + heads_.size() * sizeof(Head) +
         lines_.size() * sizeof(Line);
}

void BlockValues::add_tile(const Tile& values) {
  summaries_.push_back({{}, uint32_t(lines_.size()), uint16_t(heads_.size()), true});
  heads_.emplace_back();
  for (uint32_t block = 0; block < kBlocksPerTile; ++block) add_block(values, block);
  if (summaries_.back().range.least != kNoGround) return;
  heads_.pop_back();
  summaries_.back() = {};
}

void BlockValues::add_block(const Tile& values, uint32_t block) {
  Summary& summary = summaries_.back();
  Head& head = heads_.back();
  ValuesOfBlock own;
  const int32_t* first = &values[(block & 0x38) * kLeafTileSide + block % 8 * kLeafBlockSide];
  for (size_t row = 0; row < kLeafBlockSide; ++row) {
    std::memcpy(&own[row * kLeafBlockSide], first + row * kLeafTileSide,
                kLeafBlockSide * sizeof(int32_t));
  }
  Range range = range_of(own);
  head.present[block] = range.most == kNoGround ? less_than(own, kNoGround) : UINT64_MAX;
  if (range.most == kNoGround) {
    summary.is_full = false;
    if (range.least == kNoGround) return;
    std::ranges::replace(own, kNoGround, range.least);
    range = range_of(own);
  }
  head.least[block] = range.least, head.most[block] = range.most;
  summary.range = {std::min(summary.range.least, range.least),
                   std::max(summary.range.most, range.most)};
  const uint32_t width = bytes_for(range.most - range.least);
  if (width == 0) return;
  std::array<Line, 4> stored;
  (width == 1   ? store_block<uint8_t>
   : width == 2 ? store_block<uint16_t>
                : store_block<uint32_t>)(own, range.least, stored.data());
  head.line[block] = static_cast<uint8_t>(lines_.size() - summary.first_line);
  lines_.insert(lines_.end(), stored.begin(), stored.begin() + width);
}

void BlockValues::below(int32_t limit, uint32_t tile, TileMasks& out) const {
  const Head& of = head(tile);
  const Line* lines = lines_.data() + summaries_[tile].first_line;
  const uint64_t whole = less_than(of.most, limit), touched = less_than(of.least, limit);
  out = of.present;
  for (uint64_t left = ~touched; left != 0; left &= left - 1) out[std::countr_zero(left)] = 0;
  for (uint64_t left = touched & ~whole; left != 0; left &= left - 1) {
    const uint32_t block = std::countr_zero(left);
    const uint32_t width = bytes_for(of.most[block] - of.least[block]);
    const uint32_t most = limit - 1 - of.least[block];
    const uint8_t* bytes = lines[of.line[block]].bytes;
    out[block] &= width == 2   ? at_most<uint16_t>(bytes, most)
                  : width == 1 ? at_most<uint8_t>(bytes, most)
                               : at_most<uint32_t>(bytes, most);
  }
}

void BlockValues::prefetch(int32_t limit, const std::array<uint32_t, 2>& tiles) const {
  prefetch_bytes(&head(tiles[1]), sizeof(Head));
  const Head& of = head(tiles[0]);
  const Line* lines = lines_.data() + summaries_[tiles[0]].first_line;
  const uint64_t mixed = less_than(of.least, limit) & ~less_than(of.most, limit);
  for (uint64_t left = mixed; left != 0; left &= left - 1) {
    const uint32_t block = std::countr_zero(left);
    const Line* first = lines + of.line[block];
    __builtin_prefetch(first, 0, 2);
    __builtin_prefetch(first + (of.most[block] - of.least[block] > UINT8_MAX ? 1 : 0), 0, 2);
  }
}

}  // namespace underfoot
