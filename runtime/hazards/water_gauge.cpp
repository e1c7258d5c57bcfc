#include "runtime/hazards/water_gauge.hpp"

#include <algorithm>
#include <cmath>

#include "format/database.hpp"
#include "format/pieces.hpp"

namespace underfoot {
namespace {

constexpr size_t kGaugePages = 256;
/// A smooth cell may rise and fall between its corners, so it is sampled 2^2 times along a side.
constexpr int kSmoothSamplesShift = 2;

bool has_cut_cell(const Page& page, const CellRect& cells) {
  for (int32_t j = cells.y0; j < cells.y1 && !page.cuts.empty(); ++j) {
    for (int32_t i = cells.x0; i < cells.x1; ++i) {
      if (page.cut_cell(i, j) != nullptr) return true;
    }
  }
  return false;
}

}  // namespace

CornerDepths corner_depths(const HazardTree& tree, const FloodSource& flood, LeafIndex leaf) {
  const LeafCorners heights = tree.corners_of(leaf, flood.is_stage);
  CornerDepths depths;
  for (uint32_t k = 0; k < 4; ++k) {
    depths[k] = static_cast<float>(flood.height - heights[k] * kLeafHeightUnit);
  }
  return depths;
}

/// The water's surface over one leaf.
class WaterGauge::Surface {
 public:
  Surface(const WaterGauge& gauge, const FloodSource& flood, LeafIndex leaf)
      : cell(gauge.cell_of(leaf)),
        height_(flood.height),
        river_(flood.is_stage ? gauge.tree_.river_heights().at(leaf) : LeafCorners{}) {}

  /// `place` lies in the unit square.
  double at(Point place) const {
    const double south = river_[0] + (river_[1] - river_[0]) * place.x;
    const double north = river_[2] + (river_[3] - river_[2]) * place.x;
    return height_ + (south + (north - south) * place.y) * kLeafHeightUnit;
  }

  const CellRect cell;  ///< The leaf, as a cell of its level.

 private:
  double height_;
  LeafCorners river_;
};

WaterGauge::WaterGauge(const Database& database, const HazardTree& tree)
    : tree_(tree),
      pages_{database.terrain(), database.zone_index(), tree.grid(), pages_of(database)},
      reader_(pages_.terrain, pages_.zone_index, pages_.read, kGaugePages) {}

CellRect WaterGauge::cell_of(LeafIndex leaf) const {
  const int32_t x = pages_.grid.cells.x0 + int32_t(leaf.x),
                y = pages_.grid.cells.y0 + int32_t(leaf.y);
  return {x, y, x + 1, y + 1};
}

LeafWater WaterGauge::water_in(const FloodSource& flood, LeafIndex leaf) {
  const TerrainDescription& terrain = pages_.terrain;
  const Surface surface(*this, flood, leaf);
  std::vector<PagePart> parts = pages_.parts_in(surface.cell);
  constexpr int kMostShift = std::countr_zero(LeafWater::kMostSquares);
  int shift = 0;
  // The parts that remain may have something that lies between the nodes.
  std::erase_if(parts, [&](const PagePart& part) {
    const int finer = std::max(0, pages_.grid.level - part.key.level);
    const bool has_more =
        finer > kMostShift ||
        has_cut_cell(reader_.page(part.key), part.cells_in_page(terrain.finest_level));
    const bool is_whole = part.rect.area() == int64_t{1}
                                                  << 2 * (pages_.grid.level - terrain.finest_level);
    shift = std::max({shift, has_more || (!is_whole && finer == 0) ? kMostShift : 0,
                      finer + (terrain.surface == SurfaceKind::smooth ? kSmoothSamplesShift : 0)});
    return !has_more;
  });

  LeafWater water(1U << std::min(shift, kMostShift));
  const Box bounds = terrain.lattice.box(terrain.finest_level, pages_.extent);
  // A node on the leaf's border is taken just inside, because the ground may step there.
  const auto place_of = [&](uint32_t node) {
    constexpr double kInset = 1e-6;
    return std::clamp(double(node) / water.squares(), kInset, 1 - kInset);
  };
  for (uint32_t y = 0; y <= water.squares(); ++y) {
    for (uint32_t x = 0; x <= water.squares(); ++x) {
      const Point place{place_of(x), place_of(y)};
      const Point at = terrain.lattice.post(pages_.grid.level, surface.cell.x0 + place.x,
                                            surface.cell.y0 + place.y);
      // A node stands for the square to its north-east, which the terrain's far rim does not have.
      const StoredSurface* ground =
          at.x < bounds.xmax && at.y < bounds.ymax ? ground_of(reader_.at(at)) : nullptr;
      water.set(x, y, ground != nullptr ? static_cast<float>(surface.at(place) - ground->z) : NAN);
    }
  }
  for (const PagePart& part : parts) block_narrow_things(part, surface, water);
  return water;
}

/// Walks over the posts of fine cells and round the pieces of cut ones. Wherever those are out of
/// the water, it blocks the nearest node.
void WaterGauge::block_narrow_things(const PagePart& part, const Surface& surface,
                                     LeafWater& water) {
  const Page& page = reader_.page(part.key);
  const SurfaceKind kind = pages_.terrain.surface;
  const double per_cell = std::ldexp(1, part.key.level - pages_.grid.level);
  const Point corner{surface.cell.x0 / per_cell - part.key.cells().x0,
                     surface.cell.y0 / per_cell - part.key.cells().y0};
  const auto check = [&](Point in_page, double z) {
    const Point place{std::clamp((in_page.x - corner.x) * per_cell, 0.0, 1.0),
                      std::clamp((in_page.y - corner.y) * per_cell, 0.0, 1.0)};
    if (z < surface.at(place)) return;
    water.block(std::lround(place.x * water.squares()), std::lround(place.y * water.squares()));
  };
  const Box leaf{corner.x, corner.y, corner.x + 1 / per_cell, corner.y + 1 / per_cell};
  const CellRect cells = part.cells_in_page(pages_.terrain.finest_level);
  for (int32_t j = cells.y0; j < cells.y1; ++j) {
    for (int32_t i = cells.x0; i < cells.x1; ++i) {
      const auto check_piece = [&](const Outline& piece, std::span<const CutSurface> column) {
        const auto ground = std::ranges::find_if(column, is_outdoor_ground, &CutSurface::cell);
        for (size_t k = 0; k < piece.size(); ++k) {
          const Point from = piece[k], to = piece[(k + 1) % piece.size()];
          const double nodes = std::max(std::abs(to.x - from.x), std::abs(to.y - from.y)) *
                               per_cell * water.squares();
          const int steps = 1 + static_cast<int>(2 * nodes);
          for (int step = 0; step < steps; ++step) {
            const Point at = along(from, to, double(step) / steps);
            check(at, ground != column.end() ? height_of(page, kind, *ground, i, j, at) : INFINITY);
          }
        }
      };
      if (const CutCell* cut = page.cut_cell(i, j)) {
        for_each_piece(page.cuts, cut->root, part_over(outline_of(box_of_cell(i, j)), leaf),
                       check_piece);
      } else if (per_cell * water.squares() < 1) {
        for (const Sheet& sheet : page.sheets) {
          if (!is_outdoor_ground(sheet.cell(i, j))) continue;
          check({1.0 * i, 1.0 * j}, height_in_cell(sheet, kind, i, j, {}));
        }
      }
    }
  }
}

LeafPlace WaterGauge::place_of_start(const FloodSource& flood) const {
  const LeafIndex leaf = flood.leaf.value_or(LeafIndex{});
  const Box box = pages_.terrain.lattice.box(pages_.grid.level, cell_of(leaf));
  return {leaf,
          {(flood.start.x - box.xmin) / box.width(), (flood.start.y - box.ymin) / box.height()}};
}

Point WaterGauge::point_of(const LeafPlace& at) const {
  const CellRect cell = cell_of(at.leaf);
  return pages_.terrain.lattice.post(pages_.grid.level, cell.x0 + at.place.x, cell.y0 + at.place.y);
}

double WaterGauge::depth_at(const FloodSource& flood, const LeafPlace& at) {
  const uint32_t tile = tree_.grid().tile_of(at.leaf);
  if (!has_leaf(tree_.ground(tile), at.leaf)) return NAN;
  if (!tree_.has_full_leaves() && !has_leaf(tree_.detailed(tile), at.leaf)) {
    return depth_in_square(corner_depths(tree_, flood, at.leaf), at.place.x, at.place.y);
  }
  const StoredSurface* ground = ground_of(reader_.at(point_of(at)));
  return ground != nullptr ? Surface(*this, flood, at.leaf).at(at.place) - ground->z : NAN;
}

double WaterGauge::depth_at_start(const FloodSource& flood) {
  const LeafIndex leaf = flood.leaf.value_or(LeafIndex{});
  const StoredSurface* ground = ground_of(reader_.at(flood.start));
  return Surface(*this, flood, leaf).at(place_of_start(flood).place) -
         (ground != nullptr ? ground->z : tree_.leaf(leaf).high * kLeafHeightUnit);
}

}  // namespace underfoot
