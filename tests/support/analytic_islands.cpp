#include "tests/support/analytic_islands.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace underfoot::testing {
namespace {

/// More than a cursor's copy of a piece keeps.
constexpr int kSides = 6;
constexpr double kApothem = 0.35;

/// From the middle of a cell, in cells.
Point towards(double side, double distance) {
  const double angle = 0.3 + 2 * std::numbers::pi * side / kSides;
  return {distance * std::cos(angle), distance * std::sin(angle)};
}

template <class Record>
uint32_t append(std::vector<Record>& records, const Record& record) {
  records.push_back(record);
  return static_cast<uint32_t>(records.size() - 1);
}

/// The cell's sheets, with the ground among them `raised` or not.
CutLink add_column(Page& page, int i, int j, bool raised) {
  std::vector<CutSurface> column;
  for (size_t s = 0; s < page.sheets.size(); ++s) {
    if (page.sheets[s].has(i, j))
      column.push_back({0, 0, page.sheets[s].cell(i, j), uint8_t(s), 0});
  }
  std::ranges::sort(column, {},
                    [&](const CutSurface& own) { return page.sheets[own.sheet].post(i, j); });
  if (raised) {
    column.front().plane = 1;
    column.front().cell = (column.front().cell & ~cell::kMaterialMask) | kIslandMaterial;
  }
  column.back().flags = CutSurface::kTop;
  page.cuts.surfaces.insert(page.cuts.surfaces.end(), column.begin(), column.end());
  return kPieceLink | static_cast<uint32_t>(page.cuts.surfaces.size() - column.size());
}

}  // namespace

bool is_on_island(Point in_cell) {
  for (int side = 0; side < kSides; ++side) {
    const Point normal = towards(side, 1);
    if (normal.x * (in_cell.x - 0.5) + normal.y * (in_cell.y - 0.5) >= kApothem) return false;
  }
  return true;
}

void add_island(const Lattice& lattice, int i, int j, Page& page) {
  Cuts& cuts = page.cuts;
  if (cuts.empty()) {
    cuts.cell_numbers.resize(kCellsPerPage);
    cuts.planes = {{0, 0, 0}, {kIslandHeight, 0, 0}};
  }
  const CutLink around = add_column(page, i, j, false);
  CutLink tree = add_column(page, i, j, true);
  for (int side = 0; side < kSides; ++side) {
    const Point normal = towards(side, 1);
    const CutLine line{normal.x, normal.y, -normal.x * (i + 0.5) - normal.y * (j + 0.5) - kApothem};
    tree = append(cuts.nodes, {append(cuts.lines, line), tree, around});
  }

  const double spacing = lattice.spacing(page.key.level);
  const double foot = page.sheets[cuts.column(around).front().sheet].post(i, j) * kHeightUnit;
  const auto corner = [&](double east, double up) {
    return append(cuts.vertices, {(page.key.cells().x0 + i + 0.5 + east) * spacing,
                                  (page.key.cells().y0 + j + 0.5) * spacing, foot + up});
  };
  const uint32_t sign =
      append(cuts.faces,
             {{corner(-0.2, 1), corner(0.2, 1), corner(0, 2)}, kIslandMaterial, CutFace::kSteep});
  cuts.cell_numbers[j * kPageCells + i] =
      static_cast<uint16_t>(1 + append(cuts.cells, {tree, append(cuts.face_lists, sign), 1, 0}));
  for (Sheet& sheet : page.sheets) {
    if (sheet.has(i, j)) sheet.cell(i, j) = cell::kCut;
  }
}

}  // namespace underfoot::testing
