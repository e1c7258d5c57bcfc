// A slope under a deck, at map coordinates, with the layout's origin in its middle.
#pragma once

#include "tests/support/analytic_database.hpp"
#include "tests/support/files.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::testing {

/// From the origin, the terrain reaches 64 m each way. The deck covers x > 0.
struct TwoLevels {
  static constexpr double kEast = 500000, kNorth = 5400000, kUp = 300;
  static constexpr int kGroundMaterial = 2, kDeckMaterial = 10;

  static double ground(double x, double y) { return x / 8 + y / 16; }

  static uf::Terrain open(const ScratchDir& dir, double headroom) {
    const auto low = [](double x, double y) { return kUp + ground(x - kEast, y - kNorth); };
    const auto high = [&](double x, double y) { return low(x, y) + headroom; };
    const auto deck_cell = [](double x, double) {
      return x > kEast ? kDeckMaterial | cell::kDeck : cell::kAbsent;
    };
    AnalyticTerrain terrain{
        {{{kEast - 64, kNorth - 64, kEast + 64, kNorth + 64}}},
        {{low, [](double, double) { return kGroundMaterial; }}, {high, deck_cell}}};
    terrain.lattice.origin = {kEast - 64, kNorth - 64};
    TerrainDescription description = describe(terrain);
    description.frame_origin = {kEast, kNorth, kUp};
    DatabaseWriter writer(dir / "two.ufdb", description);
    add_analytic_pages(writer, terrain, description);
    writer.commit();
    return uf::Terrain::open(dir / "two.ufdb");
  }
};

}  // namespace underfoot::testing
