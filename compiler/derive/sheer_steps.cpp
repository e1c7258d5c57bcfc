#include "compiler/derive/sheer_steps.hpp"

namespace underfoot {

/// `at` and `across` are in cells of the finest level.
bool SheerSteps::has_step(Point at, Point across) {
  constexpr double kHair = 1e-4;
  const auto height = [&](double side) {
    const StoredSurface* ground = ground_of(reader_.at(terrain_.lattice.post(
        terrain_.finest_level, at.x + side * across.x, at.y + side * across.y)));
    return ground != nullptr ? ground->z : NAN;
  };
  return std::abs(height(kHair) - height(-kHair)) > kLeastCliff;
}

std::vector<CellRect> SheerSteps::beside(const Page& page, const CellRect& rect, int level) {
  const int finest = terrain_.finest_level, to_cells = page.key.level - level;
  const Box box = terrain_.lattice.box(finest, rect);
  std::vector<CellRect> found;
  if (page.sheets.size() == 1 &&
      truth_.is_height_field(box.grown(2 * terrain_.lattice.spacing(page.key.level)))) {
    return found;
  }
  const CellRect corner = page.key.cells(), cells = rect.coarsened(level - finest);
  const auto sheet_at = [&](int32_t x, int32_t y) {
    if (!cells.contains(x, y)) return page.sheets.end();
    return std::ranges::find_if(page.sheets, [&](const Sheet& sheet) {
      return is_outdoor_ground(
          sheet.cell((x >> to_cells) - corner.x0, (y >> to_cells) - corner.y0));
    });
  };
  const auto edge = [&](int32_t at) { return at << (level - finest); };
  for (int32_t y = cells.y0; y < cells.y1; ++y) {
    const bool on_rim = y == cells.y0 || y == cells.y1 - 1;
    // One sheet has no step in it.
    const int32_t stride =
        page.sheets.size() > 1 || on_rim ? 1 : std::max(1, cells.x1 - cells.x0 - 1);
    for (int32_t x = cells.x0; x < cells.x1; x += stride) {
      const auto sheet = sheet_at(x, y);
      if (sheet == page.sheets.end()) continue;
      const CellRect cell = CellRect{edge(x), edge(y), edge(x + 1), edge(y + 1)}.clipped(rect);
      const double middle_x = (cell.x0 + cell.x1) / 2.0, middle_y = (cell.y0 + cell.y1) / 2.0;
      if ((sheet_at(x - 1, y) != sheet && has_step({1.0 * cell.x0, middle_y}, {1, 0})) ||
          (sheet_at(x + 1, y) != sheet && has_step({1.0 * cell.x1, middle_y}, {1, 0})) ||
          (sheet_at(x, y - 1) != sheet && has_step({middle_x, 1.0 * cell.y0}, {0, 1})) ||
          (sheet_at(x, y + 1) != sheet && has_step({middle_x, 1.0 * cell.y1}, {0, 1}))) {
        found.push_back(cell);
      }
    }
  }
  return found;
}

}  // namespace underfoot
