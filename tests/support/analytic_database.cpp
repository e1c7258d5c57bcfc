#include "tests/support/analytic_database.hpp"

#include <algorithm>
#include <cmath>

#include "tests/support/analytic_islands.hpp"

namespace underfoot::testing {

namespace {

void link_neighbours(std::vector<Zone>& zones) {
  for (Zone& zone : zones) {
    const CellRect& a = zone.rect;
    for (uint32_t id = 0; id < zones.size(); ++id) {
      const CellRect& b = zones[id].rect;
      const bool share_x = b.x0 < a.x1 && b.x1 > a.x0, share_y = b.y0 < a.y1 && b.y1 > a.y0;
      if (share_x && b.y0 == a.y1) zone.neighbours[kTop].push_back(id);
      if (share_x && b.y1 == a.y0) zone.neighbours[kBottom].push_back(id);
      if (share_y && b.x1 == a.x0) zone.neighbours[kLeft].push_back(id);
      if (share_y && b.x0 == a.x1) zone.neighbours[kRight].push_back(id);
    }
    for (const Side side : {kTop, kBottom, kLeft, kRight}) {
      const auto start = [&](uint32_t id) {
        return side == kTop || side == kBottom ? zones[id].rect.x0 : zones[id].rect.y0;
      };
      std::sort(zone.neighbours[side].begin(), zone.neighbours[side].end(),
                [&](uint32_t first, uint32_t second) { return start(first) < start(second); });
    }
  }
}

}  // namespace

TerrainDescription describe(const AnalyticTerrain& terrain) {
  TerrainDescription description;
  description.lattice = terrain.lattice;
  description.surface = terrain.surface;
  description.finest_level = kMaxLevel;
  for (const AnalyticZone& zone : terrain.zones) {
    description.finest_level = std::min(description.finest_level, zone.level);
  }
  const Point origin = terrain.lattice.origin;
  const double finest = terrain.lattice.spacing(description.finest_level);
  const auto cells = [&](double metres) { return int32_t(std::lround(metres / finest)); };
  for (const auto& [box, level] : terrain.zones) {
    const CellRect rect{cells(box.xmin - origin.x), cells(box.ymin - origin.y),
                        cells(box.xmax - origin.x), cells(box.ymax - origin.y)};
    description.zones.push_back({"zone", level, rect, {}});
  }
  link_neighbours(description.zones);
  for (int id = 0; id < 14; ++id) {
    description.materials.push_back(
        {"m" + std::to_string(id), analytic_friction(id), 0.1F, 0.01F, id == 1 ? 0 : 0.5F, {}});
  }
  return description;
}

Page analytic_page(const AnalyticTerrain& terrain, PageKey key) {
  const CellRect cells = key.cells();
  const auto at = [&](double i, double j) {
    return terrain.lattice.post(key.level, cells.x0 + i, cells.y0 + j);
  };
  const int shift = terrain.rounded ? rounding_shift(terrain.lattice.spacing(key.level)) : 0;
  Page page{key, {}};
  for (const AnalyticSheet& formula : terrain.sheets) {
    Sheet& sheet = page.sheets.emplace_back();
    for (int j = 0; formula.cell && j < kPageCells; ++j) {
      for (int i = 0; i < kPageCells; ++i) {
        const Point centre = at(i + 0.5, j + 0.5);
        sheet.cell(i, j) = formula.cell(centre.x, centre.y);
      }
    }
    if (present_cells(sheet).empty()) {
      page.sheets.pop_back();
      continue;
    }
    for (int j = -1; j <= kPageCells + 1; ++j) {
      for (int i = -1; i <= kPageCells + 1; ++i) {
        const Point post = at(i, j);
        sheet.post(i, j) = to_height_units(formula.height(post.x, post.y) / (1 << shift)) << shift;
      }
    }
  }
  for (int cell = 0; terrain.has_island && cell < kCellsPerPage; ++cell) {
    const int i = cell % kPageCells, j = cell / kPageCells;
    if (terrain.has_island(at(i + 0.5, j + 0.5).x, at(i + 0.5, j + 0.5).y))
      add_island(terrain.lattice, i, j, page);
  }
  return page;
}

void add_analytic_pages(DatabaseWriter& writer, const AnalyticTerrain& terrain,
                        const TerrainDescription& description) {
  for (const PageKey key : description.page_keys()) {
    writer.add(encode_page(analytic_page(terrain, key), description));
  }
}

WrittenDatabase write_database(const std::filesystem::path& path, const AnalyticTerrain& terrain) {
  const TerrainDescription description = describe(terrain);
  DatabaseWriter writer(path, description);
  add_analytic_pages(writer, terrain, description);
  return writer.commit();
}

}  // namespace underfoot::testing
