#include "compiler/derive/measured_ground.hpp"

#include <algorithm>
#include <bit>

namespace underfoot {

void MeasuredGround::put(uint32_t tile, std::unique_ptr<TileCorners> corners,
                         const LeafTile* stored) {
  const auto is_detailed = [](const Leaf& leaf) { return (leaf.flags & Leaf::kDetailed) != 0; };
  if (stored != nullptr && std::ranges::any_of(*stored, is_detailed)) {
    corners->add_detailed(*stored);
    detailed_lows_[tile] = std::make_unique_for_overwrite<Lows>();
    std::ranges::transform(*stored, detailed_lows_[tile]->begin(), [&](const Leaf& leaf) {
      return is_detailed(leaf) ? leaf.low : kNoGround;
    });
  }
  corners_.put(tile, std::move(corners));
}

bool MeasuredGround::read_lows(uint32_t tile, Lows& out) const {
  const TileCorners* own = corners_.tile(tile);
  if (own == nullptr) return false;
  const Lows* detailed = detailed_lows_[tile].get();
  for (uint32_t y = 0; y < kLeafTileSide; ++y) {
    std::array<int32_t, kLeafTileSide> row;
    const int32_t* south = &own->heights[size_t{y} * TileCorners::kSide];
    const int32_t* north = south + TileCorners::kSide;
    for (size_t x = 0; x < row.size(); ++x) {
      row[x] = std::min(std::min(south[x], south[x + 1]), std::min(north[x], north[x + 1]));
    }
    for (uint64_t others = ~own->plain[y]; others != 0; others &= others - 1) {
      const int x = std::countr_zero(others);
      row[x] = detailed != nullptr ? (*detailed)[y * kLeafTileSide + x] : kNoGround;
    }
    std::ranges::copy(row, &out[size_t{y} * kLeafTileSide]);
  }
  return true;
}

int32_t MeasuredGround::low(LeafIndex leaf) const {
  const TileCorners* own = corners_of(leaf);
  const uint32_t x = leaf.x % kLeafTileSide, y = leaf.y % kLeafTileSide;
  if (own == nullptr || (own->plain[y] >> x & 1) == 0) return detailed_low(leaf);
  return std::ranges::min(own->of(x, y));
}

int32_t MeasuredGround::detailed_low(LeafIndex leaf) const {
  const Lows* lows = grid_.holds(leaf) ? detailed_lows_[grid_.tile_of(leaf)].get() : nullptr;
  return lows != nullptr ? (*lows)[leaf.y % kLeafTileSide * kLeafTileSide + leaf.x % kLeafTileSide]
                         : kNoGround;
}

bool MeasuredGround::is_water(LeafIndex leaf) const {
  const TileCorners* own = corners_of(leaf);
  return own != nullptr && (own->water[leaf.y % kLeafTileSide] >> leaf.x % kLeafTileSide & 1) != 0;
}

}  // namespace underfoot
