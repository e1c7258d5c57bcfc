#include "format/leaf_codec.hpp"

#include <memory>
#include <numeric>

#include "format/bytes.hpp"
#include "format/packing.hpp"
#include "format/river_heights.hpp"

namespace underfoot {

namespace {

constexpr uint32_t kSide = kLeafTileSide;
constexpr uint32_t kBlockSide = 1 << kLeafBlockShift;
constexpr size_t kMaxPlainBytes = 12 * kLeavesPerTile;
constexpr auto kHighestLeaf = static_cast<int32_t>(kMaxHeight / kLeafHeightUnit);
constexpr auto kSteepestLeaf = static_cast<uint8_t>(90 / kLeafSlopeUnit);

template <class Value>
using Field = std::array<Value, kLeavesPerTile>;

/// A tile's leaves, member by member. It is too large for the stack of a small thread.
struct LeafFields {
  Field<uint32_t> lows, highs;
  Field<int32_t> expected_highs;
  Field<uint8_t> slopes, vegetation, flags;
};

bool is_height(int32_t height) {
  return uint32_t(height) + kHighestLeaf <= 2U * kHighestLeaf;
}

void put_codes(std::span<const uint32_t> codes, Plain& plain) {
  const uint8_t planes = planes_for(codes);
  *plain.grow(1) = planes;
  plain.add_planes(codes, planes);
}

void get_codes(ByteReader& in, std::span<uint32_t> codes) {
  const auto planes = in.get<uint8_t>();
  require(planes <= 4, "a tile's header is out of range");
  std::ranges::fill(codes, 0);
  for (int plane = 0; plane < planes; ++plane) {
    const uint8_t* bytes = in.get_bytes(codes.size()).data();
    for (size_t k = 0; k < codes.size(); ++k) codes[k] |= uint32_t{bytes[k]} << (8 * plane);
  }
}

void put_bytes(std::span<const uint8_t> bytes, Plain& plain) {
  std::ranges::copy(bytes, plain.grow(bytes.size()));
  plain.end_block();
}

void get_bytes(ByteReader& in, std::span<uint8_t> bytes) {
  std::ranges::copy(in.get_bytes(bytes.size()), bytes.begin());
}

/// Subtracts from each value of a square the one in the row below. add_below() reverses it.
template <uint32_t Side, class Value>
void subtract_below(Value* square) {
  for (uint32_t k = Side * Side - 1; k >= Side; --k) square[k] -= square[k - Side];
}

template <uint32_t Side, class Value>
void add_below(Value* square) {
  for (uint32_t k = Side; k < Side * Side; ++k) square[k] += square[k - Side];
}

/// The greatest low among each leaf and its neighbours in the tile. On a slope that is its high,
/// because its highest corner is a neighbour's lowest.
void expect_highs(LeafFields& fields) {
  Field<int32_t> rows;
  for (uint32_t row = 0; row < kLeavesPerTile; row += kSide) {
    const auto low = [&](uint32_t x) { return static_cast<int32_t>(fields.lows[row + x]); };
    rows[row] = std::max(low(0), low(1));
    for (uint32_t x = 1; x < kSide - 1; ++x) {
      rows[row + x] = std::max(std::max(low(x - 1), low(x)), low(x + 1));
    }
    rows[row + kSide - 1] = std::max(low(kSide - 2), low(kSide - 1));
  }
  for (uint32_t row = 0; row < kLeavesPerTile; row += kSide) {
    const uint32_t below = row == 0 ? row : row - kSide;
    const uint32_t above = std::min(row + kSide, kLeavesPerTile - kSide);
    for (uint32_t x = 0; x < kSide; ++x) {
      fields.expected_highs[row + x] =
          std::max(std::max(rows[below + x], rows[row + x]), rows[above + x]);
    }
  }
}

/// Where the `k`th leaf of a tile lies, when they are counted block by block.
uint32_t place_in_tile(uint32_t k) {
  const uint32_t block = k / kLeavesPerBlock, bit = k % kLeavesPerBlock;
  return ((block & 0x38) + bit / kBlockSide) * kSide + block % 8 * kBlockSide + bit % kBlockSide;
}

template <uint32_t Width>
void put_indices(const uint8_t* indices, std::vector<uint32_t>& words) {
  for (uint32_t word = 0; word < 2 * Width; ++word) {
    uint32_t bits = 0;
    for (uint32_t bit = 0; bit < 32; bit += Width) bits |= uint32_t{*indices++} << bit;
    words.push_back(bits);
  }
}

}  // namespace

std::vector<uint8_t> compress_leaves(const LeafTile& leaves) {
  const auto fields = std::make_unique_for_overwrite<LeafFields>();
  auto& [lows, highs, expected, slopes, vegetation, flags] = *fields;
  for (uint32_t k = 0; k < kLeavesPerTile; ++k) {
    lows[k] = leaves[k].low;
    slopes[k] = leaves[k].slope;
    vegetation[k] = leaves[k].vegetation;
    flags[k] = leaves[k].flags;
  }
  expect_highs(*fields);
  for (uint32_t k = 0; k < kLeavesPerTile; ++k) {
    highs[k] = zigzag(uint32_t(leaves[k].high) - expected[k]);
  }
  Plain plain;
  // The first low is stored separately, because its large code would need more bytes for all of
  // them.
  const uint32_t base = lows[0];
  std::memcpy(plain.grow(sizeof base), &base, sizeof base);
  subtract_below<kSide>(lows.data());
  for (uint32_t k = kLeavesPerTile - 1; k > 0; --k) {
    lows[k] = zigzag(k % kSide == 0 ? lows[k] : lows[k] - lows[k - 1]);
  }
  lows[0] = 0;
  put_codes(lows, plain);
  put_codes(highs, plain);
  subtract_below<kSide>(slopes.data());
  subtract_below<kSide>(vegetation.data());
  for (const Field<uint8_t>* field : {&slopes, &vegetation, &flags}) put_bytes(*field, plain);
  return pack(plain);
}

void decompress_leaves(std::span<const uint8_t> bytes, LeafTile& leaves) {
  const auto fields = std::make_unique_for_overwrite<LeafFields>();
  auto& [lows, highs, expected, slopes, vegetation, flags] = *fields;
  ByteReader in(unpack(bytes, kMaxPlainBytes));
  const auto base = in.get<uint32_t>();
  get_codes(in, lows);
  get_codes(in, highs);
  for (Field<uint8_t>* field : {&slopes, &vegetation, &flags}) get_bytes(in, *field);
  in.expect_end();

  for (uint32_t row = 0; row < kLeavesPerTile; row += kSide) {
    uint32_t sum = row == 0 ? base : 0;
    for (uint32_t k = row; k < row + kSide; ++k) lows[k] = sum += unzigzag(lows[k]);
  }
  add_below<kSide>(lows.data());
  add_below<kSide>(slopes.data());
  add_below<kSide>(vegetation.data());
  expect_highs(*fields);
  uint32_t faults = 0;
  for (uint32_t k = 0; k < kLeavesPerTile; ++k) {
    highs[k] = unzigzag(highs[k]) + expected[k];
    const int32_t low = lows[k], high = highs[k];
    const uint32_t values = lows[k] | highs[k] | slopes[k] | vegetation[k] | flags[k];
    faults |= uint32_t{!is_height(low)} | uint32_t{!is_height(high)} | uint32_t{low > high} |
              uint32_t{slopes[k] > kSteepestLeaf} |
              (flags[k] & ~(Leaf::kGround | Leaf::kRiver | Leaf::kWater)) |
              (values & ((flags[k] & Leaf::kGround) - 1U));
  }
  require(faults == 0, "a leaf is out of range");
  for (uint32_t k = 0; k < kLeavesPerTile; ++k) {
    leaves[k] = {int32_t(lows[k]), int32_t(highs[k]), 0, vegetation[k], slopes[k], flags[k]};
  }
}

RiverPalettes::RiverPalettes(const LeafTile& leaves) {
  for (uint32_t block = 0; block < kBlocksPerTile; ++block) {
    uint8_t* indices = &indices_[block * kLeavesPerBlock];
    std::array<int32_t, kLeavesPerBlock> palette;
    uint32_t size = 0;
    for (uint32_t bit = 0; bit < kLeavesPerBlock; ++bit) {
      const int32_t height = leaves[place_in_tile(block * kLeavesPerBlock + bit)].river_height;
      palette[size] = height;
      uint32_t index = 0;
      while (palette[index] != height) ++index;
      size += index == size ? 1 : 0;
      indices[bit] = index;
    }
    // In rising order both the heights and their indices change by little.
    std::array<uint8_t, kLeavesPerBlock> ranks;
    const size_t first = heights_.size();
    heights_.resize(first + size);
    for (uint32_t index = 0; index < size; ++index) {
      ranks[index] = std::count_if(palette.begin(), palette.begin() + size,
                                   [&](int32_t height) { return height < palette[index]; });
      heights_[first + ranks[index]] = palette[index];
    }
    for (uint32_t bit = 0; bit < kLeavesPerBlock; ++bit) indices[bit] = ranks[indices[bit]];
    sizes_[block] = size;
  }
}

RiverPalettes::RiverPalettes(std::span<const uint8_t> bytes) {
  ByteReader in(unpack(bytes, kMaxPlainBytes));
  get_bytes(in, sizes_);
  get_bytes(in, indices_);
  for (uint32_t block = 0; block < kBlocksPerTile; ++block) {
    uint8_t* indices = &indices_[block * kLeavesPerBlock];
    add_below<kBlockSide>(indices);
    uint8_t greatest = 0;
    for (uint32_t bit = 0; bit < kLeavesPerBlock; ++bit)
      greatest = std::max(greatest, indices[bit]);
    require(greatest < sizes_[block] && sizes_[block] <= kLeavesPerBlock,
            "a palette is out of range");
  }
  std::vector<uint32_t> codes(std::accumulate(sizes_.begin(), sizes_.end(), size_t{0}));
  get_codes(in, codes);
  in.expect_end();
  heights_.reserve(codes.size());
  uint32_t height = 0;
  for (const uint32_t code : codes) heights_.push_back(int32_t(height += unzigzag(code)));
  require(std::ranges::all_of(heights_, is_height), "a river height is out of range");
}

std::vector<uint8_t> RiverPalettes::compress() const {
  Plain plain;
  std::ranges::copy(sizes_, plain.grow(sizes_.size()));
  Field<uint8_t> steps = indices_;
  for (uint32_t k = 0; k < kLeavesPerTile; k += kLeavesPerBlock)
    subtract_below<kBlockSide>(&steps[k]);
  put_bytes(steps, plain);
  std::vector<uint32_t> codes(heights_.size());
  for (size_t k = 0; k < codes.size(); ++k) {
    codes[k] = zigzag(uint32_t(heights_[k]) - (k == 0 ? 0 : heights_[k - 1]));
  }
  put_codes(codes, plain);
  return pack(plain);
}

void RiverPalettes::give_to(LeafTile& leaves) const {
  const int32_t* palette = heights_.data();
  for (uint32_t k = 0; k < kLeavesPerTile; k += kBlockSide) {
    Leaf* row = &leaves[place_in_tile(k)];
    for (uint32_t x = 0; x < kBlockSide; ++x) {
      row[x].river_height = palette[indices_[k + x]] & -(row[x].flags & Leaf::kGround);
    }
    if ((k + kBlockSide) % kLeavesPerBlock == 0) palette += sizes_[k / kLeavesPerBlock];
  }
}

void RiverPalettes::append_records(size_t first_entry, std::vector<uint32_t>& words) const {
  const int32_t* palette = heights_.data();
  for (uint32_t block = 0; block < kBlocksPerTile; ++block) {
    const uint32_t size = sizes_[block];
    const uint32_t width = size == 1 ? 0 : std::bit_ceil<uint32_t>(std::bit_width(size - 1));
    const bool repeats = size == 1 && block > 0 && words.back() == uint32_t(palette[0]);
    words[first_entry + block] = (words.size() - (repeats ? 1 : 0)) << kRiverWidthBits | width;
    const uint8_t* indices = &indices_[block * kLeavesPerBlock];
    if (width == 1) put_indices<1>(indices, words);
    if (width == 2) put_indices<2>(indices, words);
    if (width == 4) put_indices<4>(indices, words);
    if (width == 8) put_indices<8>(indices, words);
    if (!repeats) words.insert(words.end(), palette, palette + size);
    palette += size;
  }
}

}  // namespace underfoot
