#include "runtime/hazards/tile_fill.hpp"

#include <bit>
#include <cstring>

namespace underfoot {
namespace {

constexpr uint64_t kEastBit = uint64_t{1} << 63;

/// The runs of `open` that hold a leaf of `seeds`, which are all open.
uint64_t runs_with(uint64_t open, uint64_t seeds) {
  // A carry runs east through the open bits. Westward, the reach doubles at each step.
  const uint64_t eastward = open & ~(open + seeds);
#pragma GCC unroll 6
  for (int reach = 1; reach < 64; reach *= 2) {
    seeds |= seeds >> reach & open;
    open &= open >> reach;
  }
  return eastward | seeds;
}

}  // namespace

TileEdges TileEdges::of(const uint64_t* rows) {
  using TwoRows = uint64_t __attribute__((vector_size(16)));
  TwoRows west{}, east{};
#pragma GCC unroll 32
  for (uint32_t row = 0; row < kLeafTileSide; row += 2) {
    TwoRows two;
    std::memcpy(&two, rows + row, sizeof two);
    west |= (two & 1) << row;
    east |= two >> 63 << row;
  }
  return {west[0] | west[1] << 1, east[0] | east[1] << 1, rows[0], rows[kLeafTileSide - 1]};
}

void TileFill::begin(const TileMasks& open, const TileMasks& reached) {
  for (const size_t closed : {kFirst - 1U, kFirst + kLeafTileSide})
    open_[closed] = reached_[closed] = 0;
  std::ranges::copy(open, &open_[kFirst]);
  std::ranges::copy(reached, &reached_[kFirst]);
}

void TileFill::prefetch() const {
  for (size_t at = 0; at < open_.size(); at += 8) {
    __builtin_prefetch(&open_[at], 1);
    __builtin_prefetch(&reached_[at], 1);
  }
}

uint64_t TileFill::enter(const TileEdges& leaves) {
  uint64_t* rows = reached();
  rows[0] |= leaves.south;
  rows[kLeafTileSide - 1] |= leaves.north;
  // Of a run of leaves along an edge one is enough, since a sweep finds the others.
  const uint64_t west = leaves.west & ~(leaves.west << 1), east = leaves.east & ~(leaves.east << 1);
  for (uint64_t left = west; left != 0; left &= left - 1) rows[std::countr_zero(left)] |= 1;
  for (uint64_t left = east; left != 0; left &= left - 1) rows[std::countr_zero(left)] |= kEastBit;
  return west | east | (leaves.south != 0 ? 1 : 0) | (leaves.north != 0 ? kEastBit : 0);
}

uint64_t TileFill::unsettled_rows() const {
  uint64_t rows = 0;
  for (int at = kFirst + kLeafTileSide - 1; at >= kFirst; --at) {
    const uint64_t row = reached_[at];
    const uint64_t beside = row << 1 | row >> 1 | reached_[at - 1] | reached_[at + 1];
    rows = 2 * rows + ((beside & open_[at] & ~row) != 0 ? 1 : 0);
  }
  return rows;
}

/// Spreads north or south from each of `rows` for as long as it reaches new leaves. Returns the
/// rows behind it that need another sweep as a result.
template <int kStep>
uint64_t TileFill::sweep(uint64_t rows) {
  const uint64_t* opened = open();
  uint64_t* filled = reached();
  uint64_t ahead_of_unsettled = 0;
  while (rows != 0) {
    int y = kStep > 0 ? std::countr_zero(rows) : 63 - std::countl_zero(rows);
    uint64_t behind = filled[y - kStep], bit = uint64_t{1} << y;
    do {
      const uint64_t row =
          runs_with(opened[y], (behind | filled[y] | filled[y + kStep]) & opened[y]);
      filled[y] = row;
      ahead_of_unsettled |= bit & -static_cast<uint64_t>((row & opened[y - kStep] & ~behind) != 0);
      rows &= ~bit;
      bit = kStep > 0 ? bit << 1 : bit >> 1;
      behind = row;
      y += kStep;
    } while (((behind & opened[y] & ~filled[y]) | (rows & bit)) != 0);
  }
  return kStep > 0 ? ahead_of_unsettled >> 1 : ahead_of_unsettled << 1;
}

void TileFill::settle(uint64_t rows) {
  // A fill that comes in at the north alone is best swept from there.
  if (std::countr_zero(rows) > std::countl_zero(rows)) rows = sweep<-1>(rows);
  while (rows != 0) rows = sweep<-1>(sweep<1>(rows));
}

}  // namespace underfoot
