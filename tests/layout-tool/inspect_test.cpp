// What Inspect and Run are given: solid tiles, edges, levels, stages, and the frames of an erosion.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

#include "layout-tool/server/inspect/comparison.hpp"
#include "layout-tool/server/inspect/edges.hpp"
#include "layout-tool/server/inspect/landscape_preview.hpp"
#include "layout-tool/server/inspect/solid_tile.hpp"
#include "layout-tool/server/run/river_stage.hpp"
#include "layout-tool/server/run/vehicle_heights.hpp"
#include "tests/support/analytic_database.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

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
  for (const SolidTile::Vertex& vertex : tile.vertices) {
    const auto [x, y, z] = vertex.at;
    if (on_deck(vertex)) {
      EXPECT_TRUE(x >= 16 && x <= 18 && std::abs(z - 20) < 0.001) << x << " " << z;
    } else if (x > 0 && x < 32 && y > 0 && y < 32) {
      EXPECT_NEAR(z, (64 + x) / 10, 1e-3);
    }
  }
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

TEST_F(BridgedSlope, a_step_that_cuts_no_cell_is_an_edge_and_a_seam_is_none) {
  const Edges edges = edges_in(terrain_, terrain_.description().bounds()).value_or(Edges{});
  double length = 0;
  for (const auto& [from, to] : edges.steps) {
    EXPECT_TRUE(from.x == to.x ? from.x == 0 || from.x == 80 || from.x == 82 || from.x == 128
                               : from.y == 0 || from.y == 64)
        << from.x << " " << from.y;
    length += std::hypot(to.x - from.x, to.y - from.y);
  }
  EXPECT_NEAR(length, 2 * 128 + 4 * 64, 1e-3);

  const std::vector<double> shares = edges_along(terrain_, {10, 5}, {110, 60});
  ASSERT_EQ(shares.size(), 2U);
  EXPECT_NEAR(10 + 100 * shares[0], 80, 1e-6);
  EXPECT_NEAR(10 + 100 * shares[1], 82, 1e-6);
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

/// A road at 0 m for y from 20 to 30, under a deck at 5 m for x from 22 to 34, with nothing beside
/// them. One side of the deck has an underside at 4.5 m. The whole is turned by 20 degrees.
class Overpass : public ::testing::Test {
 protected:
  static OpenTerrain open(const testing::ScratchDir& folder) {
    const auto mesh = folder.write("overpass.obj",
                                   "v 0 20 0\nv 60 20 0\nv 60 30 0\nv 0 30 0\nf 1 2 3 4\n"
                                   "v 22 0 5\nv 34 0 5\nv 34 50 5\nv 22 50 5\nf 5 6 7 8\n"
                                   "v 22 20 4.5\nv 28 20 4.5\nv 28 30 4.5\nv 22 30 4.5\n"
                                   "f 12 11 10 9\n");
    const testing::Finished run = testing::run_underfoot(
        {"compile", mesh, "--up", "z", "--place", "0,0,0,20", "-o", folder / "overpass.ufdb"});
    EXPECT_EQ(run.status, 0) << run.err;
    return OpenTerrain(folder / "overpass.ufdb");
  }

  static Vec3 turned(const Vec3& p) {
    const double c = std::cos(std::numbers::pi / 9), s = std::sin(std::numbers::pi / 9);
    return {c * p.x - s * p.y, s * p.x + c * p.y, p.z};
  }

  /// The triangles of all the tiles that are `coarser` levels above the zones', in metres.
  std::vector<std::array<Vec3, 3>> triangles(int coarser) const {
    const TerrainDescription& description = terrain_.description();
    const int level = description.zones.front().level + coarser;
    std::vector<std::array<Vec3, 3>> all;
    for (int n = 0; n < 36; ++n) {
      const PageKey key{level, n % 6 - 3, n / 6 - 3};
      const Box square = description.lattice.box(level, key.cells());
      const SolidTile tile = build_solid_tile(terrain_, key);
      for (size_t k = 0; k < tile.triangles.size(); ++k) {
        const auto [x, y, z] = tile.vertices[tile.triangles[k]].at;
        if (k % 3 == 0) all.emplace_back();
        all.back()[k % 3] = {square.xmin + x, square.ymin + y, terrain_.database().lowest() + z};
      }
    }
    return all;
  }

  /// How far a ray, given before the turn, goes until it meets a triangle.
  static double reach(const std::vector<std::array<Vec3, 3>>& triangles, Vec3 from, Vec3 way) {
    from = turned(from), way = turned(way);
    double nearest = INFINITY;
    for (const auto& [a, b, c] : triangles) {
      const Vec3 p = cross(way, c - a), q = cross(from - a, b - a);
      const double whole = dot(b - a, p), t = dot(c - a, q) / whole;
      const double u = dot(from - a, p) / whole, v = dot(way, q) / whole;
      if (u >= -1e-4 && v >= -1e-4 && u + v <= 1 + 1e-4 && t > 0) nearest = std::min(nearest, t);
    }
    return nearest;
  }

  testing::ScratchDir folder_;
  OpenTerrain terrain_ = open(folder_);
};

TEST_F(Overpass, tiles_have_its_abutments_and_its_underside_where_they_are) {
  for (const int coarser : {1, 0, -1}) {
    const auto all = triangles(coarser);
    for (int n = 0; n < 40; ++n) {
      const double x = 22.01 + 11.98 * n / 39, z = 0.01 + 4.4 * (n * 7 % 40) / 39;
      EXPECT_NEAR(reach(all, {x, 24, z}, {0, 1, 0}), 6, 1e-3) << coarser << " " << x;
      EXPECT_NEAR(reach(all, {x, 24, z}, {0, -1, 0}), 4, 1e-3) << coarser << " " << x;
      EXPECT_NEAR(reach(all, {x, 29.99, 1}, {0, 0, 1}), x < 28 ? 3.5 : 4, 1e-3) << x;
      EXPECT_NEAR(reach(all, {40, 30.01 + n * 0.5, z}, {-1, 0, 0}), 6, 1e-3) << n;
      EXPECT_EQ(reach(all, {-5, 20.01 + n * 0.255, z}, {1, 0, 0}), INFINITY) << n;
    }
  }
}

TEST_F(Overpass, its_edges_are_the_outlines_of_the_road_and_the_deck) {
  const Edges edges = edges_in(terrain_, terrain_.description().bounds()).value_or(Edges{});
  double length = 0;
  for (const auto& [from, to] : edges.steps) length += std::hypot(to.x - from.x, to.y - from.y);
  EXPECT_NEAR(length, 2 * (60 + 10) + 2 * (12 + 50), 0.05);
  EXPECT_TRUE(edges.borders.empty());

  const std::vector<double> shares =
      edges_along(terrain_, turned({-20, 25, 0}).plan(), turned({80, 25, 0}).plan());
  ASSERT_EQ(shares.size(), 4U);
  for (size_t k = 0; k < shares.size(); ++k) {
    EXPECT_NEAR(100 * shares[k] - 20, (std::array{0, 22, 34, 60})[k], 1e-4);
  }
}

TEST(PairLevels, gives_each_level_one_partner_at_most) {
  using Paired = std::vector<std::optional<double>>;
  const Comparison lacking = pair_levels({0.1, 9}, {0, 0.3, 5, 9});
  EXPECT_EQ(lacking.paired, (Paired{0, 9}));
  EXPECT_EQ(lacking.missing, (std::vector{0.3, 5.0}));
  EXPECT_EQ(pair_levels({0, 5}, {4}).paired, (Paired{{}, 4}));
  EXPECT_EQ(pair_levels({0, 0.2}, {0, 6}).paired, (Paired{0, 6}));
  EXPECT_EQ(pair_levels({}, {2}).missing, std::vector{2.0});
}

TEST(RiverStage, moves_the_floods_that_rise_from_the_rivers_and_no_other) {
  const auto flood = [](const std::string& id, double stage, std::optional<Point> at = {}) {
    Event event{EventKind::flood};
    event.id = id, event.stage = stage, event.at = at;
    return event;
  };
  const auto after = [](const std::vector<Event>& events, double stage) {
    std::vector<const Event*> standing(events.size());
    std::ranges::transform(events, standing.begin(), [](const Event& event) { return &event; });
    std::string text;
    for (const Event& event : events_for_stage(standing_floods(standing), stage)) {
      text += event.id + (event.kind == EventKind::retreat ? " drains;" : " moves;");
    }
    return text;
  };
  // The pond keeps its point, and its name is the one that the slider would have taken.
  const std::vector pond{flood("rivers", 1, Point{5, 5}), flood("rivers", 9)};
  EXPECT_EQ(after(pond, 2), "rivers-2 moves;");
  EXPECT_EQ(after(pond, 0), "");
  const std::vector three{flood("a", 1), flood("b", 3), flood("", 2)};
  EXPECT_EQ(after(three, 4), "b moves;");
  EXPECT_EQ(after(three, 1.5), "b moves; moves;");
  EXPECT_EQ(after(three, 0), " drains;");
  EXPECT_EQ(after({pond[0], flood("a", 1), flood("", 2)}, 0), "a drains; moves;");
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
