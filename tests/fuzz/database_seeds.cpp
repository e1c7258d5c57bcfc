// database_seeds FOLDER: writes small, sound inputs for database_fuzzer.

#include <fstream>

#include "format/database.hpp"
#include "format/hazard_parts.hpp"
#include "tests/fuzz/fuzzer.hpp"
#include "tests/fuzz/loose_database.hpp"
#include "tests/runtime/hazard_site.hpp"
#include "tests/support/files.hpp"

using namespace underfoot;
using namespace underfoot::testing;

namespace {

/// Present only in `box`, which keeps a page's body short.
AnalyticSheet sheet_in(Box box, double height, uint16_t flags) {
  return {[=](double x, double y) { return height + x / 64 + x * y / 512; },
          [=](double x, double y) {
            return box.contains({x, y}) ? uint16_t(flags | (x > 2 ? 1 : 3)) : cell::kAbsent;
          }};
}

/// A forest that slopes to a river along its west side. Its northern leaves are plain.
Leaf forest_leaf(uint32_t column, uint32_t row) {
  const auto x = int32_t(column), y = int32_t(row);
  return {400 * x + y, 400 * x + (y < 4 ? 401 + y : -1),
          0,           200,
          44,          uint8_t(Leaf::kGround | (x == 0 ? Leaf::kRiver : 0))};
}

void write_seed(const std::filesystem::path& path, const AnalyticTerrain& terrain,
                const LeafGrid& grid = {}) {
  const ScratchDir scratch;
  const TerrainDescription description = describe(terrain);
  DatabaseWriter writer(scratch / "seed.ufdb", description);
  add_analytic_pages(writer, terrain, description);
  if (!grid.empty())
    write_hazard_tree(writer, description, grid, forest_leaf,
                      [](uint32_t x, uint32_t y) { return int32_t(x * x + y); });
  writer.commit();
  const std::string loose = loosened(read_file(scratch / "seed.ufdb"));
  // A seed that is refused would leave the fuzzer outside the code that it is meant for.
  const Database reframed(MemoryFile(framed(loose)).path());
  Page page;
  for (const PageEntry& entry : reframed.pages()) reframed.read_page(entry, page);
  read_leaf_tiles(reframed, [](uint32_t, const LeafTile&) {});
  insist(read_river_heights(reframed).empty() == grid.empty(), "a seed keeps its rivers");
  std::ofstream(path, std::ios::binary) << loose;
}

}  // namespace

int main(int argc, char** argv) {
  insist(argc == 2, "usage: database_seeds FOLDER");
  const std::filesystem::path folder = argv[1];
  std::filesystem::create_directories(folder);
  const Box all{-4, 0, 8, 8};
  const AnalyticSheet ground = sheet_in(all, 1, 0);
  const AnalyticSheet deck = sheet_in({1, 1, 5, 5}, 6, cell::kDeck);
  const std::vector<AnalyticZone> zones{{{-4, 0, 0, 8}, 1}, {{0, 0, 8, 4}, 0}, {{0, 4, 8, 8}, 2}};
  write_seed(folder / "plain", {{{{0, 0, 8, 8}, 0}}, {ground}});
  write_seed(folder / "hazards", {{{all, 0}}, {ground}}, {0, {-4, 0, 8, 8}});
  write_seed(folder / "zones", {zones, {ground}});
  write_seed(folder / "deck", {{{all, 0}}, {ground, deck}});
  write_seed(folder / "smooth", {zones, {ground, deck}, {}, SurfaceKind::smooth});
  write_seed(folder / "cuts",
             {{{all, 0}}, {ground, deck}, {}, SurfaceKind::linear, false, [](double x, double y) {
                return x > 0 && x < 4 && y > 3 && y < 4;
              }});
  write_seed(folder / "void", {{{all, 0}},
                               {sheet_in({-4, 0, 4, 8}, 0, cell::kFilled),
                                sheet_in({4, 0, 8, 8}, 0, cell::kOutside)}});
}
