#include "runtime/mobility/leaf_materials.hpp"

#include "format/pieces.hpp"

namespace underfoot {
namespace {

constexpr uint16_t kUnseen = kMixedMaterials - 1;
constexpr uint16_t kOtherSurface = cell::kAbsent | cell::kDeck | cell::kUnderground | cell::kCut;

uint16_t material_in(uint16_t code) {
  return (code & cell::kOutside) != 0 ? kMixedMaterials : code & cell::kMaterialMask;
}

/// Rectangles are in cells of the terrain's finest level, unless their names say otherwise.
class MaterialSurvey {
 public:
  MaterialSurvey(const TerrainDescription& terrain, int level, const CellRect& leaves,
                 LeafMaterials& out)
      : finest_(terrain.finest_level), level_(level), leaves_(leaves), out_(out) {}

  void add(const Page& page, const CellRect& rect) {
    const int level = page.key.level;
    const CellRect cells = rect.coarsened(level - finest_), corner = page.key.cells();
    for (int32_t y = cells.y0; y < cells.y1; ++y) {
      for (const Sheet& sheet : page.sheets) {
        for (int32_t x = cells.x0; x < cells.x1; ++x) {
          const uint16_t code = sheet.cell(x - corner.x0, y - corner.y0);
          if ((code & kOtherSurface) != 0) continue;
          if (level <= level_) {
            note(x >> (level_ - level), y >> (level_ - level), material_in(code));
          } else {
            for_each_leaf(rect, level, x, y, [&](int i, int j) { note(i, j, material_in(code)); });
          }
        }
      }
      for (int32_t x = cells.x0; x < cells.x1 && !page.cuts.empty(); ++x) {
        const CutCell* cut = page.cut_cell(x - corner.x0, y - corner.y0);
        if (cut == nullptr) continue;
        for_each_leaf(rect, level, x, y, [&](int i, int j) { add_pieces(page, *cut, x, y, i, j); });
      }
    }
  }

 private:
  void note(int32_t leaf_x, int32_t leaf_y, uint16_t material) {
    uint16_t& known = out_[(leaf_y - leaves_.y0) * kLeafTileSide + (leaf_x - leaves_.x0)];
    known = known == kUnseen || known == material ? material : kMixedMaterials;
  }

  /// The leaves that the part of cell (x, y) within `rect` overlaps.
  template <class Visit>
  void for_each_leaf(const CellRect& rect, int level, int32_t x, int32_t y, Visit&& visit) {
    const int32_t side = 1 << (level - finest_);
    const CellRect cell{x * side, y * side, (x + 1) * side, (y + 1) * side};
    const CellRect leaves = cell.clipped(rect).coarsened(level_ - finest_);
    for (int32_t j = leaves.y0; j < leaves.y1; ++j) {
      for (int32_t i = leaves.x0; i < leaves.x1; ++i) visit(i, j);
    }
  }

  void add_pieces(const Page& page, const CutCell& cut, int32_t x, int32_t y, int32_t leaf_x,
                  int32_t leaf_y) {
    // An edge along the border would otherwise leave a sliver of the material beyond it.
    constexpr double kSliver = 1e-3;
    const double scale = std::ldexp(1, level_ - page.key.level);
    const CellRect corner = page.key.cells();
    const Box part{std::max<double>(x, leaf_x * scale) - corner.x0,
                   std::max<double>(y, leaf_y * scale) - corner.y0,
                   std::min(x + 1.0, (leaf_x + 1) * scale) - corner.x0,
                   std::min(y + 1.0, (leaf_y + 1) * scale) - corner.y0};
    for_each_piece(page.cuts, cut.root, outline_of(part.grown(-kSliver * part.width())),
                   [&](const Outline&, std::span<const CutSurface> column) {
                     uint16_t material = kMixedMaterials;
                     for (const CutSurface& surface : column) {
                       if ((surface.cell & kOtherSurface) == 0)
                         material = material_in(surface.cell);
                     }
                     note(leaf_x, leaf_y, material);
                   });
  }

  int finest_, level_;
  CellRect leaves_;
  LeafMaterials& out_;
};

}  // namespace

LeafMaterials read_leaf_materials(const LeafPages& pages, uint32_t tile, SurfaceReader& surfaces) {
  const CellRect leaves = cells_of_tile(pages.grid, tile);
  LeafMaterials materials;
  materials.fill(kUnseen);
  MaterialSurvey survey(pages.terrain, pages.grid.level, leaves, materials);
  for (const PagePart& part : pages.parts_in(leaves)) {
    survey.add(surfaces.page(part.key), part.rect);
  }
  std::ranges::replace(materials, kUnseen, kMixedMaterials);
  return materials;
}

}  // namespace underfoot
