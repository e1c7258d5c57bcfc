// The compiled hazard tree: leaves against what a vehicle finds, rivers against plain drainage, and
// the real sites under flood and fire.
#include <numbers>
#include <queue>
#include <set>

#include "compiler/export/export.hpp"
#include "compiler/verify/verify.hpp"
#include "format/database_writer.hpp"
#include "tests/compiler/analytic_scene.hpp"
#include "tests/compiler/compiled_scene.hpp"
#include "tests/compiler/input_files.hpp"
#include "tests/runtime/hazard_site.hpp"

namespace underfoot::testing::hazard_tree_test {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// A compiled scene, with its leaves.
struct Tree : CompiledScene {
  explicit Tree(const Scene& scene)
      : CompiledScene(scene), head(read_hazard_head(database())), rivers(read_rivers(database())) {
    read_leaf_tiles(database(), [&](uint32_t, const LeafTile& tile) { tiles.push_back(tile); });
  }

  double spacing() const { return terrain().lattice.spacing(head.grid.level); }
  Box box() const { return terrain().lattice.box(head.grid.level, head.grid.cells); }
  const Leaf& leaf(double x, double y) const {
    const LeafIndex index{uint32_t((x - box().xmin) / spacing()),
                          uint32_t((y - box().ymin) / spacing())};
    return tiles.at(head.grid.tile_of(index))[index.y % 64 * 64 + index.x % 64];
  }
  bool is_river(double x, double y) const { return (leaf(x, y).flags & Leaf::kRiver) != 0; }
  /// The river height at the south-west corner of the point's leaf.
  double level(double x, double y) const {
    return kLeafHeightUnit * rivers.heights.at({uint32_t((x - box().xmin) / spacing()),
                                                uint32_t((y - box().ymin) / spacing())})[0];
  }
  double slope(double x, double y) const { return leaf(x, y).slope * kLeafSlopeUnit; }

  void for_each_leaf(const std::function<void(double x, double y)>& visit) const {
    for (uint32_t j = 0; j < head.grid.rows(); ++j) {
      for (uint32_t i = 0; i < head.grid.columns(); ++i) {
        visit(box().xmin + (i + 0.5) * spacing(), box().ymin + (j + 0.5) * spacing());
      }
    }
  }
  /// How many river leaves are joined to this one through edges.
  uint64_t river_from(double x, double y) const {
    std::set<const Leaf*> seen;
    std::queue<Point> waiting({{x, y}});
    for (; !waiting.empty(); waiting.pop()) {
      const Point p = waiting.front();
      if (!box().contains(p) || !is_river(p.x, p.y) || !seen.insert(&leaf(p.x, p.y)).second)
        continue;
      for (const double step : {-spacing(), spacing()}) {
        waiting.push({p.x + step, p.y}), waiting.push({p.x, p.y + step});
      }
    }
    return seen.size();
  }

  HazardHead head;
  FittedRivers rivers;
  std::vector<LeafTile> tiles;
};

double hills(double x, double y) {
  return 3 * std::sin(x / 9) * std::cos(y / 7) + 0.1 * x - 20;
}

/// Falls 2 % to the west, with its floor along y = 40.
double valley(double x, double y) {
  return 0.02 * x + 0.25 * std::abs(y - 40);
}

Scene scene_of(Box box, const HeightFunction& height) {
  return analytic_scene({height_field(box, 1, height)});
}

TEST(HazardLeaves, span_the_ground_of_every_zone_and_no_more) {
  for (const SurfaceKind surface : {SurfaceKind::linear, SurfaceKind::smooth}) {
    Scene scene = scene_of({-40, -8, 104, 64}, hills);
    scene.layout.surface = surface;
    scene.layout.hazard_spacing = 2;
    add_zone(scene, "fine", {3.25, 5, 12, 14.5}, 0.25);
    add_zone(scene, "coarse", {48, 16, 96, 56}, 8);
    Tree tree(scene);
    Worst beyond, slack, steeper, gentler;
    tree.for_each_leaf([&](double x, double y) {
      double low = INFINITY, high = -INFINITY, slope = 0;
      const bool is_fine = Box{0, 2, 16, 18}.contains({x, y});
      for (const Point at :
           {Point{x - 0.5, y - 0.5}, {x + 0.5, y - 0.5}, {x - 0.5, y + 0.5}, {x + 0.5, y + 0.5}}) {
        for_each_point(
            Box{at.x, at.y, at.x, at.y}.grown(0.5 - 1e-7), is_fine ? 4 : 2, [&](Point p) {
              const uf_sample ground = tree.at(p);
              low = std::min(low, ground.z), high = std::max(high, ground.z);
              slope =
                  std::max(slope, std::atan2(std::hypot(ground.nx, ground.ny), 1.0 * ground.nz));
            });
      }
      const double under = low - tree.leaf(x, y).low * kLeafHeightUnit;
      const double over = tree.leaf(x, y).high * kLeafHeightUnit - high;
      beyond.add(std::min({under, over, 0.0}), {x, y});
      slack.add(std::max(under, over), {x, y});
      const double excess = tree.slope(x, y) - slope * 180 / std::numbers::pi;
      if (!is_fine) steeper.add(std::min(excess, 0.0), {x, y});
      gentler.add(std::max(excess, 0.0), {x, y});
    });
    EXPECT_WORST(beyond, 2e-5);
    EXPECT_WORST(slack, surface == SurfaceKind::linear ? 1e-3 : 0.03);
    EXPECT_WORST(steeper, 0.01);
    EXPECT_WORST(gentler, surface == SurfaceKind::linear ? 0.51 : 1.5);
  }
}

TEST(HazardLeaves, ignore_decks_and_tunnels_and_show_walls_and_gaps) {
  const auto strip = [](double from, double to, double z, uint16_t flags = 0, double north = 33) {
    return AnalyticLayer{[z](double, double) { return z; }, outline_of({from, -1, to, north}),
                         flags == 0 ? kNoMaterial : uint16_t{1}, flags};
  };
  // One wall is on a page's border, and the last step is a kerb.
  Scene scene = analytic_scene({layered(
      {0, 0, 100, 32}, 1,
      {strip(30, 38, -5, cell::kUnderground), strip(-1, 64, 0), strip(64, 74, 2), strip(74, 82, 3),
       strip(82, 90.6, 3.28), strip(90.6, 101, 3.28, 0, 20), strip(10, 18, 5, cell::kDeck)})});
  scene.materials[0].vegetation = 0.8F;
  scene.layout.hazard_spacing = 4;
  Tree tree(scene);
  for (const double x : {14, 34, 58}) {
    EXPECT_EQ(tree.leaf(x, 10), (Leaf{0, 0, 0, 204, 0, Leaf::kGround | Leaf::kDetailed})) << x;
  }
  for (const double x : {62, 66, 74}) EXPECT_EQ(tree.slope(x, 10), 90) << x;
  for (const double x : {70, 82}) EXPECT_EQ(tree.slope(x, 10), 0) << x;
  EXPECT_EQ(tree.leaf(74, 10).high - tree.leaf(74, 10).low, 1024);
  EXPECT_EQ(tree.slope(90, 26), 90);
  EXPECT_EQ(tree.leaf(98, 26), Leaf{});
}

TEST(HazardLeaves, cobbles_are_not_cliffs) {
  Scene scene = analytic_scene({height_field({0, 0, 4, 2}, 1.0 / 128, [](double x, double) {
    return 0.1 * x + 0.03 * std::sin(16 * std::numbers::pi * x);
  })});
  const Tree tree(scene);
  tree.for_each_leaf([&](double x, double y) { EXPECT_EQ(tree.slope(x, y), 6); });
}

TEST(HazardLeaves, the_grid_follows_the_layout_within_its_limits) {
  Scene scene = scene_of({0, 0, 100, 80}, valley);
  scene.layout.hazard_spacing = 5;
  EXPECT_EQ(Tree(scene).head.grid.cells, (CellRect{0, 0, 25, 20}));
  scene.layout.hazard_spacing = 0.1;
  EXPECT_EQ(Tree(scene).spacing(), 1);
  scene.layout.hazard_spacing = 1e6;
  EXPECT_EQ(Tree(scene).leaf(1, 1).high, 12 * 1024);
  scene.layout.hazards = false;
  EXPECT_TRUE(Tree(scene).head.grid.empty());

  // 2^21 x 2 leaves would need twice as many tiles as there can be.
  const auto flat = [](double, double) { return 0.0; };
  const Scene ends = analytic_scene(
      {height_field({0, 0, 8, 2}, 1, flat), height_field({2097144, 0, 2097152, 2}, 1, flat)});
  const CompiledScene compiled(ends);
  EXPECT_EQ(read_hazard_head(compiled.database()).grid.level, 1);
}

TEST(HazardRivers, drainage_finds_the_valley_through_a_dam) {
  const auto dammed = [](double x, double y) {
    return std::max(valley(x, y), x == 60 || x == 61 ? 1.8 : 0);
  };
  const Tree tree(scene_of({0, 0, 120, 80}, dammed));
  EXPECT_TRUE(tree.is_river(80.5, 40.5));
  EXPECT_FALSE(tree.is_river(80.5, 50.5));
  EXPECT_GE(tree.river_from(80.5, 40.5), 100U);
  EXPECT_EQ(tree.river_from(80.5, 40.5), tree.river_from(0.5, 40.5));
  for (const Point p : {Point{30.5, 60.5}, {85.5, 10.5}}) {
    EXPECT_NEAR(tree.level(p.x, p.y), 0.02 * p.x, 0.04);
  }
}

TEST(HazardRivers, planes_and_tiny_terrains_have_none_and_a_layout_can_choose) {
  for (const Point rise : {Point{0, 0}, {0.05, 0}, {0.05, 0.05}, {0.003, -0.1}}) {
    const auto plane = [=](double x, double y) { return rise.x * x + rise.y * y; };
    EXPECT_EQ(Tree(scene_of({0, 0, 300, 60}, plane)).head.river_leaves, 0U) << rise.x;
  }
  EXPECT_EQ(Tree(scene_of({0, 30, 20, 50}, valley)).head.river_leaves, 0U);
  Scene scene = scene_of({0, 0, 120, 80}, valley);
  scene.layout.catchment_km2 = 0.002;
  EXPECT_NEAR(Tree(scene).head.river_leaves, 2 * (120 - 2000.0 / 39), 4);
  scene.layout.drainage = false;
  EXPECT_EQ(Tree(scene).head.river_height_words, 0U);
}

TEST(HazardRivers, the_bytes_do_not_depend_on_the_threads) {
  Scene scene = scene_of({-3, -3, 200, 200}, [](double x, double y) {
    return std::round(hills(x, y) + std::sin(x * y));
  });
  add_zone(scene, "fine", {20, 20, 50, 50}, 0.125);
  const ScratchDir folder;
  Reporter silent;
  EXPECT_EQ(compile(scene, folder / "a.ufdb", {1}, silent).content_hash,
            compile(scene, folder / "b.ufdb", {5}, silent).content_hash);
  EXPECT_GT(read_hazard_head(Database(folder / "a.ufdb")).river_leaves, 100U);
}

class HazardFiles : public InputTest {
 protected:
  static std::string geojson(const std::string& type, const std::string& coordinates) {
    return R"({"type": "FeatureCollection", "features": [{"type": "Feature", "properties": {},)"
           R"("geometry": {"type": ")" +
           type + R"(", "coordinates": )" + coordinates + "}}]}";
  }
  /// 120 x 80 cells of 1 m, and more of the layout.
  Tree compiled(const HeightFunction& height, const std::string& more) {
    TestRaster{.columns = 121, .rows = 81}.write(folder / "dem.tif", height);
    open_source("dem.tif", more);
    return Tree(scene);
  }
  Tree with_river(const HeightFunction& height, const std::string& type,
                  const std::string& points) {
    folder.write("river.geojson", geojson(type, points));
    return compiled(height, "[[river]]\npath = 'river.geojson'");
  }
};

TEST_F(HazardFiles, a_line_is_joined_through_edges) {
  const Tree tree =
      with_river(hills, "LineString", "[[-1e9, 10], [10, 10], [60, 60], [110.2, 23.1]]");
  EXPECT_EQ(tree.river_from(0.5, 10.5), tree.head.river_leaves);
  EXPECT_NEAR(tree.head.river_leaves, 10 + 100 + 87, 3);
  for (const double along : {0.1, 0.47, 0.99}) {
    const Point p{60 + 50.2 * along, 60 - 36.9 * along};
    EXPECT_TRUE(tree.is_river(p.x, p.y));
  }
}

TEST_F(HazardFiles, a_polygon_takes_the_leaves_that_it_overlaps) {
  const Tree tree = with_river(hills, "MultiPolygon",
                               "[[[[10,10],[30,10],[30,20],[10,20],[10,10]],"
                               "  [[12,12],[16,12],[16,15],[12,15],[12,12]]],"
                               " [[[50,50.1],[60,50.1],[60,50.2],[50,50.2],[50,50.1]]]]");
  EXPECT_EQ(tree.river_from(10.5, 10.5), 200U - 12);
  EXPECT_EQ(tree.river_from(50.5, 50.5), 10U);
  EXPECT_EQ(tree.head.river_leaves, 198U);
}

TEST_F(HazardFiles, a_mask_may_be_finer_than_the_leaves) {
  TestRaster{.columns = 121, .rows = 81, .type = GDT_Byte}.write(
      folder / "mask.tif", [](double x, double y) { return x - y == 17 ? 1 : 0; });
  for (const char* leaf : {"1", "8"}) {
    const Tree tree =
        compiled(hills, std::string("[[river]]\npath = 'mask.tif'\n[hazards]\nspacing = ") + leaf);
    for (double y = 1; y < 79; ++y)
      EXPECT_TRUE(tree.is_river(y + 16.5, y - 0.5) || tree.is_river(y + 17.5, y + 0.5)) << y;
    EXPECT_EQ(tree.river_from(60.5, 43.5), tree.head.river_leaves);
    EXPECT_LT(tree.head.river_leaves, 2.4 * 80 / tree.spacing());
  }
}

TEST_F(HazardFiles, rivers_may_be_in_another_crs) {
  TestRaster{
      .columns = 41, .rows = 41, .transform = {499995, 10, 0, 3999995, 0, 10}, .crs = "EPSG:32611"}
      .write(folder / "dem.tif", [](double, double) { return 5.0; });
  const GdalTransform to_degrees("EPSG:32611", "EPSG:4326");
  const Point a = to_degrees({500015, 4000205}), b = to_degrees({500385, 4000205});
  std::ostringstream points;
  points.precision(14);
  points << "[[" << a.x << "," << a.y << "],[" << b.x << "," << b.y << "]]";
  folder.write("river.geojson", geojson("LineString", points.str()));
  open_source("dem.tif", "[[river]]\npath = 'river.geojson'");
  const Tree tree(scene);
  EXPECT_EQ(tree.river_from(500015, 4000205), 38U);
  EXPECT_EQ(tree.head.river_leaves, 38U);
}

TEST_F(HazardFiles, both_banks_of_a_sloping_river_have_the_level_beside_them) {
  const auto flood_plain = [](double x, double y) {
    return 0.02 * x + std::clamp(std::abs(y - 40), 0.0, 1.0) +
           0.25 * std::max(0.0, std::abs(y - 40) - 15);
  };
  for (const HeightFunction& ground : {HeightFunction(valley), HeightFunction(flood_plain)}) {
    const Tree tree = with_river(ground, "LineString", "[[0, 40], [120, 40]]");
    for (const double y : {10.5, 30.5, 39.5, 40.5, 50.5, 70.5}) {
      EXPECT_NEAR(tree.level(80.5, y), 1.6, 0.045) << y;
    }
  }
}

TEST_F(HazardFiles, a_tributary_does_not_take_over_the_valleys_side) {
  const Tree tree =
      with_river(valley, "MultiLineString", "[[[0, 40], [120, 40]], [[30.5, 40], [30.5, 70]]]");
  for (const double y : {45.5, 60.5, 75.5}) EXPECT_NEAR(tree.level(80.5, y), 1.6, 0.03) << y;
  // On so steep a side, the limit on the water's gradient lowers a tributary that has no channel.
  const auto gentle = [](double x, double y) { return 0.02 * x + 0.1 * std::abs(y - 40); };
  const Tree other =
      with_river(gentle, "MultiLineString", "[[[0, 40], [120, 40]], [[30.5, 40], [30.5, 70]]]");
  EXPECT_NEAR(other.level(30.5, 60.5), gentle(30, 60), 0.002);
  EXPECT_NEAR(other.level(80.5, 60.5), 1.6, 0.03);
}

TEST_F(HazardFiles, a_floor_that_the_line_misses_has_its_own_level) {
  const Tree tree = with_river(valley, "LineString", "[[0, 43.5], [120, 43.5]]");
  EXPECT_NEAR(tree.level(80.5, 40.5), 1.6, 0.002);
  EXPECT_NEAR(tree.level(80.5, 20.5), 1.6, 0.03);
}

TEST_F(HazardFiles, a_pit_has_its_rivers_level_unless_it_spills_off_the_terrain) {
  const auto ground = [](double x, double y) {
    if (std::abs(x - 60) < 3 && std::abs(y - 20) < 3) return -4.0;
    return y <= 70 ? valley(x, y) : valley(x, 70) - 2 * (y - 70);
  };
  const Tree tree = with_river(ground, "LineString", "[[0, 40.5], [120, 40.5]]");
  EXPECT_NEAR(tree.level(60.5, 20.5), 1.2, 0.15);
  EXPECT_NEAR(tree.level(60.5, 78.5), ground(0, 80), 0.002);
  EXPECT_NEAR(tree.level(60.5, 40.5), 1.2, 0.002);
}

TEST_F(HazardFiles, bad_rivers_and_keys_are_named) {
  Reporter& reporter = *this;
  const auto compiling = [&](const std::string& more) {
    return error_of([&] {
      open_source("dem.tif", more);
      compile(scene, folder / "site.ufdb", {}, reporter);
    });
  };
  TestRaster{}.write(folder / "dem.tif", hills);
  EXPECT_THAT(compiling("[[river]]\npath = 'lost.shp'"), HasSubstr("lost.shp"));
  EXPECT_FALSE(std::filesystem::exists(folder / "site.ufdb"));
  EXPECT_THAT(compiling("[hazards]\nenabled = 0"),
              HasSubstr("site.toml:4: enabled is neither true"));
  folder.write("far.geojson", geojson("LineString", "[[500, 500], [600, 600]]"));
  EXPECT_EQ(compiling("[[river]]\npath = 'far.geojson'"), "no error");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("far.geojson: has no river over the terrain")));

  const std::string keys =
      "[hazards]\nenabled = false\nspacing = 2.0\ndrainage = false\ncatchment_km2 = 0.25\n";
  open_source("dem.tif", keys);
  EXPECT_THAT(layout_text(scene.layout, folder.path()), HasSubstr(keys));
}

TEST_F(HazardFiles, no_feature_is_left_out_in_silence) {
  TestRaster{}.write(folder / "dem.tif", hills);
  const auto feature = [](const std::string& geometry, const std::string& kind = "\"ice\"") {
    return R"({"type": "Feature", "properties": {"kind": )" + kind + R"(}, "geometry": )" +
           geometry + "}";
  };
  const auto shape = [](const std::string& type, const std::string& coordinates) {
    return R"({"type": ")" + type + R"(", "coordinates": )" + coordinates + "}";
  };
  const std::string ring = "[[1, 1], [7, 1], [7, 7], [1, 1]]",
                    good = shape("Polygon", "[" + ring + "]");
  const auto compiling = [&](const std::string& table, const std::string& features) {
    folder.write("a.geojson", R"({"type": "FeatureCollection", "features": [)" + feature(good) +
                                  "," + features + "]}");
    return error_of([&] {
      open_source("dem.tif", table + "\npath = 'a.geojson'");
      compile(scene, folder / "site.ufdb", {}, *this);
    });
  };
  const std::string cover = "[[landcover]]\nfield = 'kind'";
  const std::string ring_too_shallow = "[[" + ring + "], " + ring + "]";
  for (const std::string& table : {cover, std::string("[[river]]")}) {
    EXPECT_EQ(compiling(table, feature(good)), "no error");
    EXPECT_TRUE(warnings.empty());
    EXPECT_EQ(compiling(table, feature(good) + "," + feature("null") + "," +
                                   feature(shape("Polygon", "[]"))),
              "no error");
    EXPECT_THAT(warnings, ElementsAre(ContainsRegex("a.geojson: .* 2 in all, of which feature 3")));
    for (const std::string& bad : {shape("Polgon", "[" + ring + "]"), shape("Polygon", ring),
                                   shape("LineString", "[[1, 1], [2, null]]"),
                                   shape("LineString", "[[1, 1], [NaN, 2], [3, 3]]"),
                                   shape("MultiPolygon", ring_too_shallow)}) {
      EXPECT_THAT(compiling(table, feature(bad)), HasSubstr("a.geojson: the geometry of feature 2"))
          << bad;
    }
  }
  EXPECT_EQ(compiling(cover, feature(good, "null")), "no error");
  EXPECT_THAT(warnings,
              ElementsAre(HasSubstr("1 of its features have no value in the field kind")));

  folder.write("a.csv", "WKT,kind\n\"POLYGON((1 1,7 1,7 7,1 1))\",ice\n\"POLYGON((1 1,7\",ice\n");
  open_source("dem.tif", cover + "\npath = 'a.csv'");
  EXPECT_THAT(warnings, ElementsAre(ContainsRegex("a.csv: .* 1 in all, of which feature 2")));
}

TEST_F(HazardFiles, vegetation_comes_from_the_legend_but_not_on_a_sources_own_material) {
  // Forest, a town, and water. The road crosses the first two.
  TestRaster{.columns = 121, .rows = 81, .type = GDT_Byte}.write(
      folder / "nlcd.tif", [](double x, double) { return x < 40   ? 42
                                                         : x < 80 ? 22
                                                                  : 11; });
  TestRaster{.columns = 121, .rows = 81, .type = GDT_Byte}.write(
      folder / "canopy.tif", [](double x, double) { return x < 40 ? 60 : 20; });
  TestRaster{.columns = 70, .rows = 9}.write(folder / "road.tif", hills);
  const Tree tree = compiled(hills,
                             "[[source]]\npath = 'road.tif'\nmaterial = 'asphalt'\n"
                             "[[landcover]]\npath = 'nlcd.tif'\nlegend = 'nlcd'\n"
                             "[[landcover]]\npath = 'canopy.tif'\nlegend = 'canopy-cover'\n");
  EXPECT_EQ(tree.leaf(20.5, 30.5).vegetation, 153);
  EXPECT_EQ(tree.leaf(60.5, 30.5).vegetation, 51);
  EXPECT_EQ(tree.leaf(20.5, 4.5).vegetation, 0);
  EXPECT_EQ(tree.leaf(60.5, 4.5).vegetation, 0);
  EXPECT_EQ(tree.leaf(60.5, 30.5).flags & Leaf::kWater, 0);
  EXPECT_EQ(tree.leaf(100.5, 30.5).flags & Leaf::kWater, Leaf::kWater);
}

TEST_F(HazardFiles, verify_finds_a_wrong_leaf_and_a_damaged_part) {
  Tree tree = compiled(valley, "");
  const Verification sound = verify(tree.database().path(), {}, *this);
  EXPECT_TRUE(sound.passed());
  EXPECT_EQ(sound.hazards.examined, 120U * 80);

  DatabaseWriter writer(folder / "wrong.ufdb", tree.terrain());
  Page page;
  for (const PageEntry& entry : tree.database().pages()) {
    tree.database().read_page(entry, page);
    writer.add(encode_page(page, tree.terrain()));
  }
  write_hazard_tree(writer, tree.terrain(), tree.head.grid, [&](uint32_t x, uint32_t y) {
    Leaf leaf = tree.leaf(x + 0.5, y + 0.5);
    leaf.high -= x == 70 && y == 70 ? 2 : 0;
    return leaf;
  });
  const std::string note = "a part of a later release";
  writer.add_optional_part({'N', 'O', 'T', 'E'}, std::vector<uint8_t>(note.begin(), note.end()));
  writer.commit();
  std::string bytes = read_file(folder / "wrong.ufdb");
  bytes[bytes.find(note)] ^= 1;
  const Verification wrong = verify(folder.write("wrong.ufdb", bytes), {}, *this);
  EXPECT_FALSE(wrong.passed());
  EXPECT_THAT(wrong.hazards.problems, ElementsAre(HasSubstr("leaf at (70.000, 70.000) spans")));
  EXPECT_THAT(wrong.optional_parts.problems, ElementsAre(HasSubstr("the part NOTE is damaged")));
}

}  // namespace
}  // namespace underfoot::testing::hazard_tree_test
