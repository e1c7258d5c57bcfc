#include "format/hazard_tree.hpp"

#include <bit>

#include "base/error.hpp"
#include "base/os/process.hpp"
#include "format/database.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace underfoot {
namespace {

const Leaf& leaf_of(const LeafTile& leaves, uint32_t block, uint32_t bit) {
  return leaves[((block & 0x38) | bit >> 3) * kLeafTileSide + ((block & 7) << 3 | (bit & 7))];
}

int32_t field_of(const Leaf& leaf, LeafField field) {
  switch (field) {
    case LeafField::low:
      return leaf.low;
    case LeafField::high:
      return leaf.high;
    case LeafField::high_above_river:
      return leaf.high - leaf.river_height;
    case LeafField::vegetation:
      return leaf.vegetation;
    default:
      return leaf.slope;
  }
}

uint8_t flags_of(bool ground, bool river, bool water) {
  return (ground ? Leaf::kGround : 0) | (river ? Leaf::kRiver : 0) | (water ? Leaf::kWater : 0);
}

template <class Word>
void store_block(const std::array<uint32_t, kLeavesPerBlock>& offsets, void* out) {
  std::array<Word, kLeavesPerBlock> words;
  std::copy(offsets.begin(), offsets.end(), words.begin());
  std::memcpy(out, words.data(), sizeof words);
}

template <class Word>
std::array<Word, kLeavesPerBlock> load_block(const uint8_t* bytes) {
  std::array<Word, kLeavesPerBlock> words;
  std::memcpy(words.data(), bytes, sizeof words);
  return words;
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

HazardNode HazardNode::of(const Leaf& leaf) {
  if ((leaf.flags & Leaf::kGround) == 0) return {};
  return {leaf.low,
          leaf.high,
          leaf.low - leaf.river_height,
          leaf.high - leaf.river_height,
          leaf.vegetation,
          leaf.vegetation,
          leaf.slope,
          leaf.slope,
          leaf.flags,
          leaf.flags};
}

HazardNode HazardNode::joined(const HazardNode& other) const {
  return {std::min(low, other.low),
          std::max(high, other.high),
          std::min(low_above_river, other.low_above_river),
          std::max(high_above_river, other.high_above_river),
          std::min(least_vegetation, other.least_vegetation),
          std::max(most_vegetation, other.most_vegetation),
          std::min(least_slope, other.least_slope),
          std::max(most_slope, other.most_slope),
          static_cast<uint8_t>(any | other.any),
          static_cast<uint8_t>(all & other.all)};
}

HazardTree::HazardTree(const Database& database) : grid_(read_hazard_head(database).grid) {
  if (grid_.empty()) {
    throw Error(database.path().string() +
                ": it has no hazard tree, which floods, fires, barriers and routes need; " +
                (database.terrain().endless() ? "generate a bounded terrain instead"
                                              : "compile it again with hazards on"));
  }
  reserve();
  read_leaf_tiles(database, [this](uint32_t, const LeafTile& leaves) { add_tile(leaves); });
  add_levels();
}

HazardTree::HazardTree(const LeafGrid& grid, const LeafTileSource& source) : grid_(grid) {
  reserve();
  std::vector<LeafTile> leaves(1);
  for (uint32_t tile = 0; tile < grid_.tiles(); ++tile) {
    leaves[0].fill({});
    source(tile, leaves[0]);
    add_tile(leaves[0]);
  }
  add_levels();
}

void HazardTree::reserve() {
  // Reserves for the worst case. What is never written costs no memory, whereas growing the vector
  // would briefly hold two copies.
  constexpr size_t kUsualLinesPerBlock = 9;
  reserve_in_huge_pages(tiles_, grid_.tiles());
  reserve_in_huge_pages(lines_, size_t{grid_.tiles()} * kBlocksPerTile * kUsualLinesPerBlock);
}

void HazardTree::add_tile(const LeafTile& leaves) {
  Tile& tile = tiles_.emplace_back();
  tile.first_line = lines_.size();
  tile.highest_river_bed = INT32_MIN;
  for (uint32_t block = 0; block < kBlocksPerTile; ++block) {
    uint64_t ground = 0, rivers = 0, waters = 0;
    int32_t least = INT32_MAX;
    for (uint32_t bit = 0; bit < kLeavesPerBlock; ++bit) {
      const Leaf& leaf = leaf_of(leaves, block, bit);
      if ((leaf.flags & Leaf::kGround) == 0) continue;
      ground |= uint64_t{1} << bit;
      least = std::min(least, leaf.low - leaf.river_height);
      if ((leaf.flags & Leaf::kWater) != 0) waters |= uint64_t{1} << bit;
      if ((leaf.flags & Leaf::kRiver) == 0) continue;
      rivers |= uint64_t{1} << bit;
      tile.highest_river_bed = std::max(tile.highest_river_bed, leaf.low - leaf.river_height);
    }
    tile.ground[block] = ground;
    tile.rivers[block] = rivers;
    tile.waters[block] = waters;
    tile.low_above_river[block] = least;
    river_leaves_ += std::popcount(rivers);
  }
  for (size_t field = 0; field < kLeafFields; ++field) {
    for (uint32_t block = 0; block < kBlocksPerTile; ++block) {
      add_block(leaves, block, static_cast<LeafField>(field));
    }
  }
}

void HazardTree::add_block(const LeafTile& leaves, uint32_t block, LeafField field) {
  Tile& tile = tiles_.back();
  Plane& plane = tile.planes[static_cast<size_t>(field)];
  const uint64_t ground = tile.ground[block];
  plane.least[block] = INT32_MAX;
  plane.most[block] = INT32_MIN;
  if (ground == 0) return;

  // A leaf without ground takes another leaf's value, so that it does not widen the block's range.
  std::array<int32_t, kLeavesPerBlock> values;
  const int32_t borrowed = field_of(leaf_of(leaves, block, std::countr_zero(ground)), field);
  int32_t least = borrowed, most = borrowed;
  for (uint32_t bit = 0; bit < kLeavesPerBlock; ++bit) {
    values[bit] =
        (ground >> bit & 1) != 0 ? field_of(leaf_of(leaves, block, bit), field) : borrowed;
    least = std::min(least, values[bit]);
    most = std::max(most, values[bit]);
  }
  plane.least[block] = least;
  plane.most[block] = most;
  const uint32_t width = bytes_for(most - least);
  if (width == 0) return;

  std::array<uint32_t, kLeavesPerBlock> offsets;
  for (uint32_t bit = 0; bit < kLeavesPerBlock; ++bit) offsets[bit] = values[bit] - least;
  std::array<Line, 4> stored;
  (width == 1   ? store_block<uint8_t>
   : width == 2 ? store_block<uint16_t>
                : store_block<uint32_t>)(offsets, stored.data());

  // Where a block drains to one place, its heights above the river are its heights.
  const Plane& high = tile.planes[static_cast<size_t>(LeafField::high)];
  if (field == LeafField::high_above_river &&
      high.most[block] - high.least[block] == most - least &&
      std::memcmp(stored.data(), &lines_[tile.first_line + high.line[block]],
                  width * sizeof(Line)) == 0) {
    plane.line[block] = high.line[block];
    return;
  }
  plane.line[block] = static_cast<uint16_t>(lines_.size() - tile.first_line);
  lines_.insert(lines_.end(), stored.begin(), stored.begin() + width);
}

void HazardTree::add_levels() {
  for (int level = kFirstStoredLevel; level <= kLeafTileShift || levels_.back().nodes.size() > 1;
       ++level) {
    Level made{((grid_.columns() - 1) >> level) + 1, ((grid_.rows() - 1) >> level) + 1, {}};
    made.nodes.reserve(size_t{made.columns} * made.rows);
    for (uint32_t y = 0; y < made.rows; ++y) {
      for (uint32_t x = 0; x < made.columns; ++x) {
        made.nodes.push_back(joined_children(level, x, y));
      }
    }
    levels_.push_back(std::move(made));
  }
}

uint64_t HazardTree::memory_bytes() const {
  uint64_t bytes = tiles_.size() * sizeof(Tile) + lines_.size() * sizeof(Line);
  for (const Level& level : levels_) bytes += level.nodes.size() * sizeof(HazardNode);
  return bytes;
}

HazardNode HazardTree::node(int level, uint32_t x, uint32_t y) const {
  if (x > (grid_.columns() - 1) >> level || y > (grid_.rows() - 1) >> level) return {};
  if (level >= kFirstStoredLevel) {
    const Level& stored = levels_[level - kFirstStoredLevel];
    return stored.nodes[size_t{y} * stored.columns + x];
  }
  if (level == kLeafBlockShift) return block_node(x, y);
  return level == 0 ? HazardNode::of(leaf({x, y})) : joined_children(level, x, y);
}

HazardNode HazardTree::joined_children(int level, uint32_t x, uint32_t y) const {
  return node(level - 1, 2 * x, 2 * y)
      .joined(node(level - 1, 2 * x + 1, 2 * y))
      .joined(node(level - 1, 2 * x, 2 * y + 1))
      .joined(node(level - 1, 2 * x + 1, 2 * y + 1));
}

HazardNode HazardTree::block_node(uint32_t x, uint32_t y) const {
  const LeafIndex first{x << kLeafBlockShift, y << kLeafBlockShift};
  const uint32_t tile = grid_.tile_of(first), block = first.block_in_tile();
  const uint64_t ground = tiles_[tile].ground[block], rivers = tiles_[tile].rivers[block];
  const uint64_t waters = tiles_[tile].waters[block];
  if (ground == 0) return {};
  const auto least = [&](LeafField field) { return plane(field, tile).least[block]; };
  const auto most = [&](LeafField field) { return plane(field, tile).most[block]; };
  return {least(LeafField::low),
          most(LeafField::high),
          tiles_[tile].low_above_river[block],
          most(LeafField::high_above_river),
          static_cast<uint8_t>(least(LeafField::vegetation)),
          static_cast<uint8_t>(most(LeafField::vegetation)),
          static_cast<uint8_t>(least(LeafField::slope)),
          static_cast<uint8_t>(most(LeafField::slope)),
          flags_of(true, rivers != 0, waters != 0),
          flags_of(~ground == 0, ~rivers == 0, ~waters == 0)};
}

Leaf HazardTree::leaf(LeafIndex index) const {
  const uint32_t tile = grid_.tile_of(index), block = index.block_in_tile();
  const uint32_t bit = index.bit_in_block();
  if ((tiles_[tile].ground[block] >> bit & 1) == 0) return {};
  const auto get = [&](LeafField field) { return value(field, tile, block, bit); };
  const bool river = (tiles_[tile].rivers[block] >> bit & 1) != 0;
  const bool water = (tiles_[tile].waters[block] >> bit & 1) != 0;
  return {get(LeafField::low),
          get(LeafField::high),
          get(LeafField::high) - get(LeafField::high_above_river),
          static_cast<uint8_t>(get(LeafField::vegetation)),
          static_cast<uint8_t>(get(LeafField::slope)),
          flags_of(true, river, water)};
}

[[gnu::always_inline]] inline uint64_t HazardTree::compare(const Plane& plane, int32_t limit,
                                                           uint32_t tile, uint32_t block) const {
  const uint32_t width = bytes_for(plane.most[block] - plane.least[block]);
  const uint32_t most = limit - 1 - plane.least[block];
  const uint8_t* bytes = values(plane, tile, block);
  if (width == 2) return at_most<uint16_t>(bytes, most);
  return width == 1 ? at_most<uint8_t>(bytes, most) : at_most<uint32_t>(bytes, most);
}

uint64_t HazardTree::below(LeafField field, int32_t limit, uint32_t tile, uint32_t block) const {
  const Plane& of = plane(field, tile);
  if (of.least[block] >= limit) return 0;
  const uint64_t ground = tiles_[tile].ground[block];
  return of.most[block] < limit ? ground : ground & compare(of, limit, tile, block);
}

void HazardTree::below(LeafField field, int32_t limit, uint32_t tile, Masks& out) const {
  const Plane& of = plane(field, tile);
  const Masks& ground = tiles_[tile].ground;
  const uint64_t whole = less_than(of.most, limit);
  const uint64_t touched = less_than(of.least, limit);
  out = ground;
  for (uint64_t left = ~touched; left != 0; left &= left - 1) out[std::countr_zero(left)] = 0;
  for (uint64_t left = touched & ~whole; left != 0; left &= left - 1) {
    const uint32_t block = std::countr_zero(left);
    out[block] = ground[block] & compare(of, limit, tile, block);
  }
}

void HazardTree::prefetch(LeafField field, int32_t limit,
                          const std::array<uint32_t, 2>& tiles) const {
  const Tile& later = tiles_[tiles[1]];
  prefetch_bytes(&plane(field, tiles[1]), sizeof(Plane));
  prefetch_bytes(&later.ground, sizeof later.ground);
  prefetch_bytes(&later.rivers, sizeof later.rivers);
  prefetch_bytes(&later.first_line, sizeof later.first_line);
  if (field == LeafField::vegetation) prefetch_bytes(&later.waters, sizeof later.waters);

  const Plane& of = plane(field, tiles[0]);
  const uint64_t mixed = less_than(of.least, limit) & ~less_than(of.most, limit);
  for (uint64_t left = mixed; left != 0; left &= left - 1) {
    const uint8_t* bytes = values(of, tiles[0], std::countr_zero(left));
    prefetch_bytes(bytes, (field == LeafField::vegetation || field == LeafField::slope ? 1 : 2) *
                              sizeof(Line));
  }
}

[[gnu::always_inline]] inline void HazardTree::add_values(
    LeafField field, int32_t sign, uint32_t tile, uint32_t block,
    std::array<int32_t, kLeavesPerBlock>& sums) const {
  const Plane& of = plane(field, tile);
  const int32_t least = of.least[block];
  const auto add = [&]<class Word>(const std::array<Word, kLeavesPerBlock>& offsets) {
    for (uint32_t bit = 0; bit < kLeavesPerBlock; ++bit) sums[bit] += sign * (least + offsets[bit]);
  };
  const uint8_t* bytes = values(of, tile, block);
  switch (bytes_for(of.most[block] - least)) {
    case 0:
      return add(std::array<uint8_t, kLeavesPerBlock>{});
    case 1:
      return add(load_block<uint8_t>(bytes));
    case 2:
      return add(load_block<uint16_t>(bytes));
    default:
      return add(load_block<int32_t>(bytes));
  }
}

void HazardTree::keep_low_above_river_below(int32_t limit, uint32_t tile, Masks& leaves) const {
  const uint64_t touched = less_than(tiles_[tile].low_above_river, limit);
  uint64_t unsure = 0;
  for (uint32_t block = 0; block < kBlocksPerTile; ++block) {
    leaves[block] &= tiles_[tile].ground[block] & -(touched >> block & 1);
    unsure |= uint64_t{leaves[block] != 0} << block;
  }
  for (uint64_t left = unsure; left != 0; left &= left - 1) {
    for (const LeafField field : {LeafField::low, LeafField::high, LeafField::high_above_river}) {
      prefetch_bytes(values(plane(field, tile), tile, std::countr_zero(left)), 2 * sizeof(Line));
    }
  }
  for (; unsure != 0; unsure &= unsure - 1) {
    const uint32_t block = std::countr_zero(unsure);
    std::array<int32_t, kLeavesPerBlock> heights{};
    add_values(LeafField::low, 1, tile, block, heights);
    add_values(LeafField::high, -1, tile, block, heights);
    add_values(LeafField::high_above_river, 1, tile, block, heights);
    leaves[block] &= less_than(heights, limit);
  }
}

}  // namespace underfoot
