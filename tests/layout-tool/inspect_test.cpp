// What the 3D view is given: solid tiles, vehicles' heights, and the frames of an erosion.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "layout-tool/server/inspect/landscape_preview.hpp"
#include "layout-tool/server/inspect/solid_tile.hpp"
#include "layout-tool/server/run/vehicle_heights.hpp"
#include "tests/support/analytic_database.hpp"
#include "tests/support/files.hpp"

namespace underfoot::tool::inspect_test {
namespace {

/// Ground that rises from 100 m by a tenth of x, on 128 x 64 m. The east half has 0.5 m cells, and
/// there a level deck at 120 m covers x from 80 to 82.
class BridgedSlope : public ::testing::Test {
 protected:
  static OpenTerrain open(const std::filesystem::path& path) {
    const auto deck = [](double x, double) -> uint16_t {
      return x > 80 && x < 82 ? cell::kDeck | UF_MATERIAL_ASPHALT : cell::kAbsent;
    };
    testing::write_database(path, {{{{0, 0, 64, 64}, 0}, {{64, 0, 128, 64}, -1}},
                                   {{[](double x, double) { return 100 + x / 10; }},
                                    {[](double, double) { return 120.0; }, deck}}});
    return OpenTerrain(path);
  }

  testing::ScratchDir folder_;
  OpenTerrain terrain_ = open(folder_ / "slope.ufdb");
};

/// The area, seen from above, of the triangles whose first vertex is `wanted`.
template <class Wanted>
double plan_area(const SolidTile& tile, Wanted wanted) {
  double area = 0;
  for (size_t k = 0; k < tile.triangles.size(); k += 3) {
    if (!wanted(tile.vertices[tile.triangles[k]])) continue;
    const auto corner = [&](size_t n) { return tile.vertices[tile.triangles[k + n]].at; };
    const SolidTile::Place a = corner(0), b = corner(1), c = corner(2);
    area += ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
  }
  return area;
}

bool on_deck(const SolidTile::Vertex& vertex) {
  return vertex.at[2] > 15;
}

TEST_F(BridgedSlope, a_tile_has_the_deck_and_all_the_ground_under_it) {
  const SolidTile tile = build_solid_tile(terrain_, {-1, 2, 1});  // x from 64 to 96.
  EXPECT_NEAR(plan_area(tile, on_deck), 2 * 32, 1e-3);
  EXPECT_NEAR(plan_area(tile, std::not_fn(on_deck)), 32 * 32, 1e-3);
  EXPECT_NEAR(plan_area(tile, [](const auto& v) { return (v.flags & SolidTile::kCovered) != 0; }),
              2 * 32, 1e-3);
  int deck_sides = 0;
  for (const SolidTile::Vertex& vertex : tile.vertices) {
    const auto [x, y, z] = vertex.at;
    if (on_deck(vertex)) {
      EXPECT_TRUE(x >= 16 && x <= 18 && z > 19 && z <= 20.001) << x << " " << z;
      deck_sides += (vertex.flags & SolidTile::kWall) != 0 && z < 19.9 ? 1 : 0;
    } else if (x > 0 && x < 32 && y > 0 && y < 32) {
      EXPECT_NEAR(z, (64 + x) / 10, 1e-3);
    }
  }
  EXPECT_GE(deck_sides, 2 * 64);
}

TEST_F(BridgedSlope, a_tile_too_coarse_for_the_deck_says_that_finer_ones_have_it) {
  const SolidTile all = build_solid_tile(terrain_, {3, 0, 0});
  EXPECT_EQ(plan_area(all, on_deck), 0);
  EXPECT_NEAR(plan_area(all, std::not_fn(on_deck)), 128 * 64, 1e-2);
  EXPECT_TRUE(all.has_finer_edges);
  EXPECT_EQ(all.finest_level, -1);

  const SolidTile west = build_solid_tile(terrain_, {0, 0, 0});
  EXPECT_FALSE(west.has_finer_edges);
  EXPECT_EQ(west.finest_level, 0);
  EXPECT_TRUE(build_solid_tile(terrain_, {0, 2, 0}).vertices.empty());
}

TEST_F(BridgedSlope, outlines_lie_on_the_ground_along_the_sides_of_zones) {
  const SolidTile tile = build_solid_tile(terrain_, {0, 0, 0});
  double length = 0;
  for (size_t k = 0; k < tile.outlines.size(); k += 2) {
    const SolidTile::Place a = tile.outlines[k], b = tile.outlines[k + 1];
    EXPECT_TRUE(a[0] == 0 || a[0] == 64 || a[1] == 0 || a[1] == 64);
    EXPECT_NEAR(a[2], a[0] / 10, 1e-3);
    length += std::hypot(b[0] - a[0], b[1] - a[1]);
  }
  EXPECT_NEAR(length, 4 * 64, 1e-3);
}

TEST_F(BridgedSlope, a_vehicle_stays_under_the_deck_or_on_it) {
  VehicleHeights heights;
  uf::Cursor ground = terrain_.cursor();
  const auto height = [&](uint32_t vehicle, double x, double y) {
    return heights.follow(vehicle, {x, y}, ground).value_or(-1);
  };
  EXPECT_NEAR(height(0, 78, 30), 107.8, 1e-3);
  EXPECT_NEAR(height(1, 81, 10), 120, 1e-3);
  EXPECT_NEAR(height(0, 81, 30), 108.1, 1e-3);
  EXPECT_NEAR(height(1, 81, 30), 120, 1e-3);
  heights.forget(0);
  EXPECT_NEAR(height(0, 81, 30), 120, 1e-3);
  EXPECT_EQ(height(0, -50, 30), -1);
  EXPECT_EQ(height(0, NAN, NAN), -1);
}

TEST(LandscapePreview, ends_as_the_landscape_that_generate_makes) {
  LandscapeOptions options;
  options.size = 256;
  options.uplift = 5;
  LandscapePreview preview(options);
  std::vector<std::string> frames;
  while (!preview.finished()) {
    preview.step();
    frames.push_back(preview.frame());
  }
  EXPECT_GE(frames.size(), 30U);
  EXPECT_EQ(std::adjacent_find(frames.begin(), frames.end()), frames.end());

  Reporter quiet;
  const Landscape land = generate_landscape(options, quiet);
  EXPECT_TRUE(preview.finished() == land);
  float north_west = 0;
  std::memcpy(&north_west, frames.back().data() + 2 * sizeof(int32_t), sizeof north_west);
  EXPECT_EQ(north_west, land.heights(0, 64));
}

}  // namespace
}  // namespace underfoot::tool::inspect_test
