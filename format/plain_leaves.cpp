#include "format/plain_leaves.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/os/per_thread.hpp"
#include "format/material.hpp"
#include "format/slope_codes.hpp"

namespace underfoot {
namespace {

constexpr uint32_t kCornerSide = TileCorners::kSide;
/// From kHeightUnit to kLeafHeightUnit.
constexpr int kToLeafUnits = 6;

int32_t rounded_up(int32_t height) {
  return (height >> kToLeafUnits) + (height % (1 << kToLeafUnits) != 0 ? 1 : 0);
}

/// The leaves that lie wholly in one part of a page, on one of its sheets.
class SheetOfLeaves {
 public:
  /// `leaves` are cells of the grid's level, and `first` is that of the tile's first leaf.
  SheetOfLeaves(const Sheet& sheet, PageKey key, int shift, const CellRect& leaves,
                const CellRect& first)
      : sheet_(sheet),
        shift_(shift),
        from_page_{leaves.x0 - (int64_t{key.cells().x0} << shift),
                   leaves.y0 - (int64_t{key.cells().y0} << shift)},
        in_tile_{uint32_t(leaves.x0 - first.x0), uint32_t(leaves.y0 - first.y0)},
        columns_(leaves.x1 - leaves.x0),
        rows_(leaves.y1 - leaves.y0) {}

  void measure(const LeafPages& pages, TileCorners& corners, LeafTile* leaves) {
    for (uint32_t y = 0; y < rows_; ++y) {
      read_cells(y);
      uint64_t plain = cells_where(is_outdoor_ground);
      Leaf* row =
          leaves != nullptr ? &(*leaves)[(in_tile_.y + y) * kLeafTileSide + in_tile_.x] : nullptr;
      for (uint32_t x = 0; row != nullptr && x < columns_; ++x) {
        if ((row[x].flags & Leaf::kDetailed) != 0) plain &= ~(uint64_t{1} << x);
      }
      if (plain == 0) continue;
      const uint64_t water = plain & cells_where([](uint16_t code) {
                               return (code & cell::kMaterialMask) == kWaterMaterial;
                             });
      corners.plain[in_tile_.y + y] |= plain << in_tile_.x;
      corners.water[in_tile_.y + y] |= water << in_tile_.x;
      const int32_t *south = posts_of(y), *north = posts_of(y + 1);
      int32_t* heights = &corners.heights[(in_tile_.y + y) * kCornerSide + in_tile_.x];
      lower(south, plain, heights);
      lower(north, plain, heights + kCornerSide);
      if (row != nullptr) complete(pages, south, north, plain, water, row);
    }
  }

 private:
  void read_cells(uint32_t y) {
    const uint16_t* row = &sheet_.cells[((from_page_[1] + y) >> shift_) * kPageCells];
    if (shift_ == 0 && columns_ == kLeafTileSide) {
      std::copy_n(row, kLeafTileSide, cells_.begin());
    } else {
      for (uint32_t x = 0; x < kLeafTileSide; ++x) {
        cells_[x] = row[(from_page_[0] + std::min(x, columns_ - 1)) >> shift_];
      }
    }
    uint16_t differences = 0;
    for (const uint16_t code : cells_) differences |= code ^ cells_[0];
    are_cells_alike_ = differences == 0;
  }

  template <class Test>
  uint64_t cells_where(Test test) const {
    if (are_cells_alike_) return test(cells_[0]) ? UINT64_MAX >> (kLeafTileSide - columns_) : 0;
    uint64_t found = 0;
    for (uint32_t x = 0; x < columns_; ++x) found |= uint64_t{test(cells_[x])} << x;
    return found;
  }

  /// The heights of a row of corners, in kHeightUnit. Those of two neighbouring rows last together.
  const int32_t* posts_of(uint32_t y) {
    if (shift_ == 0) {
      return &sheet_.posts[Sheet::post_index(int(from_page_[0]), int(from_page_[1] + y))];
    }
    const auto split = [&](int64_t at) {
      const int cell = std::min<int>(at >> shift_, kPageCells - 1);
      return std::pair(cell, std::ldexp(double(at), -shift_) - cell);
    };
    const auto [j, t] = split(from_page_[1] + y);
    for (uint32_t x = 0; x <= columns_; ++x) {
      const auto [i, s] = split(from_page_[0] + x);
      const double height = height_in_cell(sheet_, SurfaceKind::linear, i, j, {s, t}) / kHeightUnit;
      // An odd last bit stands for what is lost, so that rounding it up or down stays true.
      const double whole = std::floor(height);
      between_[y % 2][x] = int32_t(whole) | (whole != height ? 1 : 0);
    }
    return between_[y % 2].data();
  }

  void lower(const int32_t* posts, uint64_t plain, int32_t* heights) const {
    if (plain == UINT64_MAX) {
      std::array<int32_t, kLeafTileSide> lowered;
      for (uint32_t x = 0; x < kLeafTileSide; ++x) {
        lowered[x] = std::min(heights[x], rounded_up(posts[x]));
      }
      std::ranges::copy(lowered, heights);
      plain = uint64_t{1} << 63;
    }
    for (; plain != 0; plain &= plain - 1) {
      for (const int x : {std::countr_zero(plain), std::countr_zero(plain) + 1}) {
        heights[x] = std::min(heights[x], rounded_up(posts[x]));
      }
    }
  }

  void complete(const LeafPages& pages, const int32_t* south, const int32_t* north, uint64_t plain,
                uint64_t water, Leaf* row) const {
    const SlopeCodes& slope_of = SlopeCodes::shared();
    const double scale = kHeightUnit / pages.terrain.lattice.spacing(pages.grid.level);
    uint16_t material = cell::kAbsent;
    uint8_t vegetation = 0;
    for (; plain != 0; plain &= plain - 1) {
      const int x = std::countr_zero(plain);
      if (cells_[x] != material) {
        material = cells_[x];
        vegetation =
            leaf_vegetation(pages.terrain.materials[material & cell::kMaterialMask].vegetation);
      }
      const int64_t a = south[x], b = south[x + 1], c = north[x], d = north[x + 1];
      const auto east = double(std::max(std::abs(b - a), std::abs(d - c)));
      const auto up = double(std::max(std::abs(c - a), std::abs(d - b)));
      Leaf& leaf = row[x];
      leaf.low = int32_t(std::min(std::min(a, b), std::min(c, d)) >> kToLeafUnits);
      leaf.high = rounded_up(int32_t(std::max(std::max(a, b), std::max(c, d))));
      leaf.slope = slope_of(float((east * east + up * up) * (scale * scale)));
      if ((leaf.flags & Leaf::kGround) == 0) leaf.vegetation = vegetation;
      leaf.flags |= Leaf::kGround | ((water >> x & 1) != 0 ? Leaf::kWater : 0);
    }
  }

  const Sheet& sheet_;
  const int shift_;                         ///< The page's level less the grid's.
  const std::array<int64_t, 2> from_page_;  ///< The first leaf, counted from the page's corner.
  const LeafIndex in_tile_;
  const uint32_t columns_, rows_;
  std::array<uint16_t, kLeafTileSide> cells_{};
  bool are_cells_alike_ = false;
  std::array<std::array<int32_t, kCornerSide>, 2> between_{};
};

}  // namespace

void TileCorners::add_detailed(const LeafTile& leaves) {
  for (uint32_t k = 0; k < kLeavesPerTile; ++k) {
    if ((leaves[k].flags & Leaf::kDetailed) == 0) continue;
    const uint32_t x = k % kLeafTileSide, y = k / kLeafTileSide;
    if ((leaves[k].flags & Leaf::kWater) != 0) water[y] |= uint64_t{1} << x;
    for (const uint32_t step : {0U, 1U, kSide, kSide + 1}) {
      int32_t& height = heights[y * kSide + x + step];
      height = std::min(height, leaves[k].high);
    }
  }
}

bool measure_plain_leaves(const LeafPages& pages, uint32_t tile, TileCorners& corners,
                          LeafTile* leaves) {
  corners.heights.fill(kNoGround);
  corners.plain.fill(0), corners.water.fill(0);
  if (pages.terrain.surface != SurfaceKind::linear) return false;
  const CellRect cells = cells_of_tile(pages.grid, tile);
  const int above_finest = pages.grid.level - pages.terrain.finest_level;
  const auto up = [&](int32_t cell) { return -(-cell >> above_finest); };
  bool is_all = true;
  Page& page = os::per_thread<Page, LeafPages>();
  for (const auto& [key, rect] : pages.parts_in(cells)) {
    const CellRect whole{up(rect.x0), up(rect.y0), rect.x1 >> above_finest,
                         rect.y1 >> above_finest};
    const bool has_plain = key.level >= pages.grid.level && !whole.empty();
    is_all = is_all && has_plain && whole == rect.coarsened(above_finest);
    if (!has_plain) continue;
    pages.read(key, page);
    is_all = is_all && page.cuts.empty();
    for (const Sheet& sheet : page.sheets) {
      SheetOfLeaves(sheet, key, key.level - pages.grid.level, whole, cells)
          .measure(pages, corners, leaves);
    }
  }
  return is_all;
}

void GridCorners::put(uint32_t tile, std::unique_ptr<TileCorners> corners) {
  const auto has_ground = [](int32_t height) { return height != kNoGround; };
  if (std::ranges::any_of(corners->heights, has_ground)) tiles_[tile] = std::move(corners);
}

int32_t GridCorners::height_in(LeafIndex leaf, LeafIndex corner) const {
  const TileCorners* own = grid_.holds(leaf) ? tile(grid_.tile_of(leaf)) : nullptr;
  if (own == nullptr) return kNoGround;
  return own->heights[(leaf.y % kLeafTileSide + corner.y - leaf.y) * kCornerSide +
                      leaf.x % kLeafTileSide + corner.x - leaf.x];
}

int32_t GridCorners::height(LeafIndex corner) const {
  if (corner.x % kLeafTileSide != 0 && corner.y % kLeafTileSide != 0) {
    return height_in({corner.x - 1, corner.y - 1}, corner);
  }
  int32_t least = kNoGround;
  for (uint32_t k = 0; k < 4; ++k) {
    least = std::min(least, height_in(corner_of({corner.x - 1, corner.y - 1}, k), corner));
  }
  return least;
}

}  // namespace underfoot
