// Floods on compiled terrain, as a vehicle feels them.
#include <random>

#include "tests/compiler/analytic_scene.hpp"
#include "tests/compiler/compiled_scene.hpp"
#include "tests/compiler/input_files.hpp"
#include "tests/support/program.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::testing::flood_test {
namespace {

class CompiledFloods : public InputTest {
 protected:
  /// 120 x 80 cells of `spacing`, with more of the layout.
  void open(const HeightFunction& height, const std::string& more, double spacing = 1,
            const std::string& first = "") {
    TestRaster{.columns = 121,
               .rows = 81,
               .transform = {-spacing / 2, spacing, 0, -spacing / 2, 0, spacing}}
        .write(folder / "dem.tif", height);
    compile_layout(first + "[[source]]\npath = 'dem.tif'\n" + more);
  }

  void compile_layout(const std::string& text) {
    const Finished run =
        run_underfoot({"compile", folder.write("site.toml", text), "-o", folder / "site.ufdb"});
    ASSERT_EQ(run.status, 0) << run.err;
    open_database(folder / "site.ufdb");
  }

  void open_database(const std::filesystem::path& path) {
    cursor_.reset();
    terrain_ = uf::Terrain::open(path);
    cursor_ = terrain_->cursor();
  }

  std::string river(const std::string& points, const std::string& type = "LineString") {
    folder.write("river.geojson", R"({"type": ")" + type + R"(", "coordinates": )" + points + "}");
    return "[[river]]\npath = 'river.geojson'\n";
  }

  /// Returns the flooded area.
  double flood(double height, bool is_stage = true) {
    auto event = uf::sized<uf_event>();
    event.kind = UF_EVENT_FLOOD, event.id = "river";
    event.given = is_stage ? UF_GIVEN_STAGE : UF_GIVEN_LEVEL;
    (is_stage ? event.stage : event.level) = height;
    return terrain_->apply(event).flooded_area;
  }

  double depth(double x, double y) { return cursor_->query(x, y).water_depth; }
  double surface(double x, double y) { return cursor_->query(x, y).z + depth(x, y); }

  /// At random points, the surface has no step and the water ends in no wall. Returns the wet area.
  double expect_one_surface(int points) {
    const uf_info info = terrain_->info();
    const Box box{info.bounds[0], info.bounds[1], info.bounds[2], info.bounds[3]};
    const double leaf = terrain_->hazards().leaf_spacing;
    std::minstd_rand random(1);
    std::uniform_real_distribution<double> share;
    Worst step, wall;
    int wet = 0;
    for (int k = 0; k < points; ++k) {
      const Point at{box.xmin + share(random) * box.width(),
                     box.ymin + share(random) * box.height()};
      wet += depth(at.x, at.y) > 0 ? 1 : 0;
      const double border = box.xmin + std::round((at.x - box.xmin) / leaf) * leaf;
      const uf_sample a = cursor_->query(border - 0.025, at.y),
                      b = cursor_->query(border + 0.025, at.y);
      if (a.status != 0 || b.status != 0 || a.water_depth + b.water_depth == 0) continue;
      const double rise = a.z + a.water_depth - b.z - b.water_depth;
      if (a.water_depth > 0 && b.water_depth > 0) step.add(rise, at);
      wall.add(std::max(0.0, a.water_depth > 0 ? rise : -rise), at);
    }
    EXPECT_WORST(step, 0.02);
    EXPECT_WORST(wall, 0.025);
    return box.width() * box.height() * wet / points;
  }

 private:
  std::optional<uf::Terrain> terrain_;
  std::optional<uf::Cursor> cursor_;
};

TEST_F(CompiledFloods, a_steep_river_on_wide_cells_is_as_deep_everywhere) {
  open([](double x, double y) { return 0.08 * x + 0.1 * std::abs(y - 1200); },
       river("[[0, 1201], [3600, 1201]]"), 30);
  for (const double stage : {0.01, 2.0}) {
    EXPECT_NEAR(flood(stage) / (3600 * 20 * stage), 1, 0.05);
    for (double x = 0; x <= 3600; x += 7.5) ASSERT_NEAR(depth(x, 1200), stage, 0.002) << x;
  }
  EXPECT_NEAR(depth(1000, 1210), 1, 0.01);
  expect_one_surface(20000);
}

TEST_F(CompiledFloods, a_shallow_stream_is_wet_all_along_at_any_angle) {
  for (const double rise : {1.0, 0.6, 0.25}) {
    const auto valley = [=](double x, double y) {
      return 0.1 * x + 0.3 * std::abs(y - rise * x) / std::hypot(1, rise);
    };
    open(valley, river("[[0, 0], [1200, " + std::to_string(1200 * rise) + "]]"), 10);
    flood(0.25);
    double last = 0;
    for (double x = 20; x < 780; x += 1.25) {
      double y = rise * x;
      for (int step = -20; step <= 20; ++step) {
        if (depth(x, rise * x + step / 2.0) > depth(x, y)) y = rise * x + step / 2.0;
      }
      ASSERT_GT(depth(x, y), 0.1) << rise << " " << x;
      ASSERT_LT(depth(x, y), 1.5) << rise << " " << x;
      ASSERT_GT(surface(x, y), last - 0.5) << rise << " " << x;
      last = surface(x, y);
    }
  }
}

TEST_F(CompiledFloods, a_plain_that_falls_away_from_the_banks_has_the_level_beside_it) {
  const auto plain = [](double x, double y) {
    const double off = std::abs(y - 200);
    return 20 - 0.002 * x + (off <= 5 ? 0 : 2.04 - 0.004 * off);
  };
  open(plain, river("[[0, 200], [600, 200]]"), 5);
  flood(1.9);
  EXPECT_EQ(depth(200, 300), 0);
  flood(2.5);
  for (const double y : {20, 160, 225, 390}) EXPECT_NEAR(surface(200, y), 22.1, 0.01) << y;
}

TEST_F(CompiledFloods, a_plain_has_the_level_beside_it_on_a_river_that_falls_by_a_hundredth) {
  const auto plain = [](double x, double y) {
    const double off = std::abs(y - 200);
    return 20 - 0.01 * x + (off <= 5 ? 0 : 1.04 - 0.004 * off);
  };
  open(plain, river("[[0, 200], [600, 200]]"), 5);
  flood(1.5);
  for (const double x : {100, 300, 500}) {
    for (const double y : {20, 160, 300})
      EXPECT_NEAR(surface(x, y), 21.5 - 0.01 * x, 0.06) << x << " " << y;
  }
}

TEST_F(CompiledFloods, a_hillside_that_drains_past_a_stream_is_not_under_its_water) {
  const auto hill = [](double x, double y) { return 0.06 * y - (x == 1800 ? 1 : 0); };
  open(hill, river("[[[0, 1], [3600, 1]], [[1801, 1], [1801, 1500]]]", "MultiLineString"), 30);
  flood(3);
  for (double y = 600; y < 1500; y += 60) {
    EXPECT_NEAR(depth(1800, y), 3, 0.01) << y;
    for (const double x : {1500, 1620, 2010, 2100}) EXPECT_EQ(depth(x, y), 0) << x << " " << y;
  }
}

TEST_F(CompiledFloods, a_reservoir_is_level_up_to_its_dam) {
  for (const double lake : {20.5, 25.0, 29.0}) {
    const auto dammed = [=](double x, double y) {
      const double valley = 20 - 0.01 * x + 0.2 * std::abs(y - 80);
      return std::max(valley, x < 150 ? lake : x < 160 ? lake + 2 : 0);
    };
    for (const std::string& rivers : {river("[[0, 80], [240, 80]]"), std::string()}) {
      open(dammed, rivers, 2);
      flood(1);
      for (double x = 100; x <= 148; x += 2) {
        for (const double y : {74, 80, 86})
          ASSERT_NEAR(depth(x, y), 1, 0.002) << lake << rivers << " " << x << " " << y;
      }
      EXPECT_NEAR(depth(220, 80), 1, 0.03);
      expect_one_surface(20000);
    }
  }
}

TEST_F(CompiledFloods, the_foot_of_a_valleys_side_is_no_river_on_a_plain_that_has_one) {
  const auto meander = [](double x, double y) {
    const double off = (y - 80 - 20 * std::sin(x / 25)) / 6;
    return 20 - 0.005 * x - 1.5 * std::exp(-off * off) + 0.1 * std::max(0.0, std::abs(y - 80) - 45);
  };
  open(meander, "", 2);
  flood(2);
  for (double y = 40; y <= 120; y += 5) EXPECT_NEAR(surface(196, y), 19.52, 0.15) << y;
}

TEST_F(CompiledFloods, the_water_passes_under_an_embankment_and_never_rises_downstream) {
  const auto valley = [](double x, double y) {
    const double bumps = 0.03 * std::sin(x * x), road = 26 - std::max(0.0, std::abs(x - 120) - 5);
    return std::max(20 - 0.005 * x + bumps + 0.4 * std::max(0.0, std::abs(y - 80) - 4), road);
  };
  for (const std::string& rivers :
       {river("[[240, 80], [0, 80]]"), std::string("[hazards]\ncatchment_km2 = 0.003\n")}) {
    open(valley, rivers, 2);
    flood(0.5);
    for (double y = 66; y < 94; y += 0.5) ASSERT_EQ(depth(120, y), 0);
    double last = INFINITY;
    // Water may come in or leave at the rim, so a bump just before it is not filled up to.
    for (double x = 40; x < 228; x += 0.5) {
      if (std::abs(x - 120) < 14) continue;
      ASSERT_NEAR(depth(x, 80), 0.5, 0.08) << x;
      ASSERT_LE(surface(x, 80), last + 0.002) << x;
      last = surface(x, 80);
    }
  }
}

TEST_F(CompiledFloods, a_wide_river_is_level_across_though_its_outline_climbs_the_banks) {
  open([](double x, double y) { return 0.01 * x + 0.2 * std::max(0.0, std::abs(y - 40) - 4); },
       river("[[[0, 28], [120, 28], [120, 52], [0, 52], [0, 28]]]", "Polygon"));
  flood(1);
  for (const double y : {32.0, 40.0, 48.5}) EXPECT_NEAR(surface(60, y), 1.6, 0.02) << y;
  EXPECT_EQ(depth(60, 50), 0);
}

TEST_F(CompiledFloods, a_levee_keeps_the_low_ground_in_its_own_leaf_dry) {
  for (const double lean : {0.0, 1.0}) {
    const auto across = [=](double x, double y) { return x - 51 - lean * (y - 40); };
    const auto levee = [=](double x, double y) {
      const double at = across(x, y);
      return at < 0 ? 1 : at == 0 ? 3 : 0.5;
    };
    for (const std::string keys : {"spacing = 1", "spacing = 8", "spacing = 16"}) {
      SCOPED_TRACE(keys + (lean == 0 ? ", straight" : ", diagonal"));
      open(levee, river("[[2, 60], [2, 79]]") + "[hazards]\n" + keys);
      const double area = flood(1.5, false);
      for (double y = 1.03; y < 79; y += 0.7) {
        const double x = 51 + lean * (y - 40);
        ASSERT_EQ(depth(x - 2.1, y), 0.5) << y;
        for (const double behind : {1.2, 1.9, 3.0}) ASSERT_EQ(depth(x + behind, y), 0) << y;
      }
      EXPECT_NEAR(area / (50.25 * 80), 1, 0.02);
      flood(3.1, false);
      EXPECT_NEAR(depth(110, 40), 2.6, 1e-3);
    }
  }
}

TEST_F(CompiledFloods, a_thin_wall_holds_and_a_breach_between_a_leafs_corners_lets_water_in) {
  for (const double south : {-1.0, 3.0}) {
    std::string wall;
    for (const char* x : {"v 50.3 ", "v 50.5 "}) wall += x + std::to_string(south) + " 3\n";
    folder.write("wall.obj", wall + "v 58.5 81 3\nv 58.3 81 3\nf 1 2 3 4\n");
    open([](double, double) { return 1.0; },
         "[[source]]\npath = 'wall.obj'\nup = 'z'\ncombine = 'replace'\n" +
             river("[[2, 0], [2, 79]]") + "[hazards]\nspacing = 8\n");
    flood(2, false);
    EXPECT_EQ(depth(53, 41), 1);
    for (const double x : {55.2, 100.0}) EXPECT_EQ(depth(x, 41), south < 0 ? 0 : 1) << x;
  }
}

TEST_F(CompiledFloods, a_smooth_levee_holds_up_to_its_crest_between_two_posts) {
  open([](double x, double) { return x == 50 || x == 51 ? 3 : 0; }, river("[[2, 0], [2, 79]]"), 1,
       "surface = 'smooth'\n");
  flood(2.85, false);
  EXPECT_EQ(depth(52, 40), 0);
  flood(2.9, false);
  EXPECT_GT(depth(52, 40), 0);
}

TEST_F(CompiledFloods, drainage_over_squares_of_leaves_finds_the_floor_of_a_valley) {
  const auto floor = [](double x) { return std::round(500 + 100 * std::sin(x / 150)); };
  TestRaster{.columns = 1101, .rows = 1001}.write(folder / "dem.tif", [&](double x, double y) {
    return 0.01 * x + 0.2 * std::abs(y - floor(x));
  });
  compile_layout("[[source]]\npath = 'dem.tif'\n");
  flood(0.5);
  for (int x = 0; x < 1000; ++x) ASSERT_NEAR(depth(x, floor(x)), 0.55, 0.11) << x;
}

TEST_F(CompiledFloods, a_database_of_the_first_release_gets_the_continuous_surface) {
  open_database(source_path("tests/released/linear.ufdb"));
  for (const double stage : {0.5, 2.0}) {
    const double area = flood(stage);
    EXPECT_NEAR(area / expect_one_surface(40000), 1, 0.05);
  }
}

TEST_F(CompiledFloods, real_valleys_have_one_surface_and_the_area_that_queries_find) {
  const std::filesystem::path sites = real_data() / "site";
  if (real_data().empty()) GTEST_SKIP() << "UNDERFOOT_REAL_DATA is not set";
  const auto table = [&](const std::string& name, const char* file) {
    return "[[" + name + "]]\npath = '" + (sites / file).string() + "'\n";
  };
  for (const std::string& layout :
       {table("source", "sagehen/dem.img"),
        table("source", "nc_wake/elev_ned_30m.tif") + table("river", "nc_wake/streams.shp")}) {
    compile_layout(layout);
    for (const double stage : {0.01, 0.5, 2.0, 5.0}) {
      const double area = flood(stage);
      EXPECT_NEAR(area / expect_one_surface(150000), 1, 0.05) << stage;
    }
  }
}

}  // namespace
}  // namespace underfoot::testing::flood_test
