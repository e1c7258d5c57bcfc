#include "format/leaf_codec.hpp"

#include <algorithm>
#include <memory>

#include "format/bytes.hpp"
#include "format/packing.hpp"

namespace underfoot {

namespace {

constexpr uint32_t kSide = kLeafTileSide;
constexpr size_t kMaxPlainBytes = 12 * kLeavesPerTile;

template <class Value>
using Field = std::array<Value, kLeavesPerTile>;

/// A tile's leaves, member by member. It is too large for the stack of a small thread.
struct LeafFields {
  Field<uint32_t> lows, highs;
  Field<int32_t> expected_highs;
  Field<uint8_t> slopes, vegetation, flags;
};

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

bool is_detailed(const Leaf& leaf) {
  return (leaf.flags & Leaf::kDetailed) != 0;
}

/// What the detailed leaves to the west and south make likely, or else the last detailed leaf.
uint32_t expected_low(const LeafTile& leaves, uint32_t k, const Leaf& last) {
  if (k < kSide || !is_detailed(leaves[k - kSide])) return last.low;
  const auto south = static_cast<uint32_t>(leaves[k - kSide].low);
  if (k % kSide == 0 || !is_detailed(leaves[k - 1]) || !is_detailed(leaves[k - kSide - 1]))
    return south;
  return south + leaves[k - 1].low - leaves[k - kSide - 1].low;
}

uint32_t span_of(const Leaf& leaf) {
  return static_cast<uint32_t>(leaf.high) - leaf.low;
}

}  // namespace

std::vector<uint8_t> compress_leaves(const LeafTile& leaves) {
  if (std::ranges::all_of(leaves, [](const Leaf& leaf) { return leaf.flags == 0; })) return {};
  Field<uint8_t> flags, vegetation;
  std::vector<uint32_t> lows, spans;
  std::vector<uint8_t> slopes;
  Leaf last;
  for (uint32_t k = 0; k < kLeavesPerTile; ++k) {
    const Leaf& leaf = leaves[k];
    flags[k] = leaf.flags;
    vegetation[k] = (leaf.flags & Leaf::kGround) != 0 ? leaf.vegetation : 0;
    if (!is_detailed(leaf)) continue;
    lows.push_back(zigzag(leaf.low - expected_low(leaves, k, last)));
    spans.push_back(zigzag(span_of(leaf) - span_of(last)));
    slopes.push_back(leaf.slope - last.slope);
    last = leaf;
  }
  subtract_below<kSide>(vegetation.data());
  Plain plain;
  put_bytes(flags, plain);
  put_bytes(vegetation, plain);
  if (!lows.empty()) {
    plain.add_codes(lows);
    plain.add_codes(spans);
    put_bytes(slopes, plain);
  }
  return pack(plain);
}

void decompress_leaves(std::span<const uint8_t> bytes, LeafTile& leaves) {
  if (bytes.empty()) return leaves.fill({});
  ByteReader in(unpack(bytes, kMaxPlainBytes));
  Field<uint8_t> flags, vegetation;
  get_bytes(in, flags);
  get_bytes(in, vegetation);
  add_below<kSide>(vegetation.data());
  uint8_t any = 0;
  for (uint32_t k = 0; k < kLeavesPerTile; ++k) {
    leaves[k] = {.vegetation = vegetation[k], .flags = flags[k]};
    any |= flags[k];
  }
  require(any < 2 * Leaf::kDetailed, "a leaf is out of range");
  if ((any & Leaf::kDetailed) == 0) return in.expect_end();

  std::vector<uint32_t> lows(std::ranges::count_if(leaves, is_detailed)), spans(lows.size());
  get_codes(in, lows);
  get_codes(in, spans);
  const std::span<const uint8_t> slopes = in.get_bytes(lows.size());
  in.expect_end();
  Leaf last;
  for (uint32_t k = 0, next = 0; k < kLeavesPerTile; ++k) {
    Leaf& leaf = leaves[k];
    if (!is_detailed(leaf)) continue;
    leaf.low = int32_t(expected_low(leaves, k, last) + unzigzag(lows[next]));
    leaf.high = int32_t(leaf.low + span_of(last) + unzigzag(spans[next]));
    leaf.slope = last.slope + slopes[next++];
    require(is_leaf_height(leaf.low) && is_leaf_height(leaf.high) && leaf.low <= leaf.high &&
                leaf.slope <= kUprightSlope && (leaf.flags & Leaf::kGround) != 0,
            "a leaf is out of range");
    last = leaf;
  }
}

void decompress_full_leaves(std::span<const uint8_t> bytes, LeafTile& leaves) {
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
    faults |= uint32_t{!is_leaf_height(low)} | uint32_t{!is_leaf_height(high)} |
              uint32_t{low > high} | uint32_t{slopes[k] > kUprightSlope} |
              (flags[k] & ~(Leaf::kGround | Leaf::kRiver | Leaf::kWater)) |
              (values & ((flags[k] & Leaf::kGround) - 1U));
  }
  require(faults == 0, "a leaf is out of range");
  for (uint32_t k = 0; k < kLeavesPerTile; ++k) {
    leaves[k] = {int32_t(lows[k]), int32_t(highs[k]), 0, vegetation[k], slopes[k], flags[k]};
  }
}

}  // namespace underfoot
