// The scanner, judged by the databases that its zones compile to.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <tbb/task_arena.h>

#include <random>
#include <set>

#include "compiler/compile.hpp"
#include "compiler/layout/layout_file.hpp"
#include "compiler/plan/cover.hpp"
#include "compiler/plan/zone_survey.hpp"
#include "compiler/readback/open_terrain.hpp"
#include "compiler/recommendation.hpp"
#include "compiler/verify/verify.hpp"
#include "tests/compiler/analytic_scene.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace underfoot::testing::scan_test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

struct Warnings : Reporter {
  void warn(const std::string& message) override { text += message + "\n"; }
  std::string text;
};

Scene mesh_like(Box box, std::vector<AnalyticLayer> layers) {
  Scene scene = analytic_scene({layered(box, 0, std::move(layers))});
  scene.layout.tolerance = 0.01;
  return scene;
}

/// Flat in the west, with waves that grow towards the east.
double half_rough(double x, double y) {
  const double rough = std::clamp((x - 80) / 20, 0.0, 1.0);
  return 0.02 * x + 0.4 * rough * std::sin(x / 1.3) * std::cos(y / 1.7);
}

class Scanner : public ::testing::Test {
 protected:
  CompileResult build(const Scene& scene) {
    CompileResult result = compile(scene, file_, {}, reporter_);
    terrain_.emplace(file_);
    return result;
  }
  double spacing_at(Point p) const {
    const TerrainDescription& terrain = terrain_->description();
    return terrain.lattice.spacing(terrain.zones[terrain_->zone_at(p)].level);
  }
  /// Of the top surface, at seeded points.
  double worst_error(const Box& box, const HeightFunction& height) const {
    std::mt19937 random(7);
    std::uniform_real_distribution<double> x(box.xmin, box.xmax), y(box.ymin, box.ymax);
    uf::Cursor cursor = terrain_->cursor();
    double worst = 0;
    for (int k = 0; k < 200000; ++k) {
      const Point p{x(random), y(random)};
      const double z = height(p.x, p.y);
      const uf_sample sample = cursor.query(p.x, p.y);
      worst = std::max(worst, sample.status == 0 ? std::abs(sample.z - z) : INFINITY);
    }
    return worst;
  }
  Scene open(const std::filesystem::path& path, const InputFlags& flags) {
    return open_scene(read_input(path, flags), reporter_);
  }
  Verification verified(const Scene& scene) {
    return verify(file_, {BuildInput(scene), {}, {}, 256}, reporter_);
  }

  ScratchDir dir_;
  std::filesystem::path file_ = dir_ / "site.ufdb";
  Warnings reporter_;
  std::optional<OpenTerrain> terrain_;
};

TEST(Cover, covers_every_cell_and_wastes_less_than_one_rectangle_would) {
  std::mt19937 random(3);
  for (int round = 0; round < 20; ++round) {
    std::vector<CellRect> cells;
    for (int32_t x = -300, y = -200; x < 300; ++x, y += static_cast<int>(random() % 3)) {
      cells.push_back({x, y, x + 1, y + 1});
    }
    const std::vector<CellRect> rects = cover_with_finer_cells(CellSet(cells));
    for (const CellRect& cell : cells) {
      EXPECT_TRUE(std::any_of(rects.begin(), rects.end(), [&](const CellRect& r) {
        return r.contains(2 * cell.x0, 2 * cell.y0) && r.contains(2 * cell.x0 + 1, 2 * cell.y0 + 1);
      }));
    }
    int64_t area = 0;
    for (const CellRect& rect : rects) area += rect.area();
    EXPECT_LT(area, 1200 * 1200 / 15);
    EXPECT_LT(rects.size(), 60U);
  }
}

TEST(Cover, a_straight_line_is_one_rectangle) {
  const std::vector<CellRect> line{{-500, 5, 700, 6}};
  EXPECT_THAT(cover_with_finer_cells(CellSet(line)), ElementsAre(CellRect{-1000, 8, 1400, 16}));
}

TEST(CellSets, agree_with_plain_sets) {
  using Plain = std::set<std::pair<int, int>>;
  const auto plain = [](const CellSet& cells) {
    Plain all;
    for (const CellBlock& block : cells.blocks()) {
      for_each_bit(block.mask,
                   [&](int bit) { all.emplace(block.cell(bit).x0, block.cell(bit).y0); });
    }
    return all;
  };
  std::mt19937 random(5);
  const auto any_rect = [&] {
    const int x = static_cast<int>(random() % 40) - 25, y = static_cast<int>(random() % 40) - 25;
    return CellRect{x, y, x + static_cast<int>(random() % 20), y + static_cast<int>(random() % 20)};
  };
  for (int round = 0; round < 100; ++round) {
    const std::vector<CellRect> some{any_rect(), any_rect(), any_rect()}, hole{any_rect()};
    const auto in = [&](int i, int j) {
      return some[0].contains(i, j) || some[1].contains(i, j) || some[2].contains(i, j);
    };
    Plain without, clipped, parents;
    for (int j = -30; j < 40; ++j) {
      for (int i = -30; i < 40; ++i) {
        if (in(i, j)) (hole[0].contains(i, j) ? clipped : without).emplace(i, j);
        if (in(2 * i, 2 * j) && in(2 * i + 1, 2 * j) && in(2 * i, 2 * j + 1) &&
            in(2 * i + 1, 2 * j + 1)) {
          parents.emplace(i, j);
        }
      }
    }
    EXPECT_EQ(plain(CellSet(some).without(CellSet(hole))), without);
    EXPECT_EQ(plain(CellSet(some).clipped(hole[0])), clipped);
    EXPECT_EQ(plain(CellSet(some).whole_parents()), parents);
  }
}

TEST_F(Scanner, refuses_a_tiny_tolerance_from_a_sample_of_the_work) {
  Scene scene = mesh_like({0, 0, 16000, 16000}, {{half_rough}});
  scene.layout.tolerance = 0.001;
  EXPECT_THAT(error_of([&] { build(scene); }),
              ::testing::ContainsRegex("would take about .* posts .*give a larger tolerance"));
}

TEST_F(Scanner, without_a_tolerance_a_source_keeps_its_own_spacing) {
  const auto zones =
      scan_source(analytic_scene({height_field({0, 0, 128, 64}, 2, half_rough)}), reporter_).zones;
  ASSERT_EQ(zones.size(), 1U);
  EXPECT_EQ(zones[0].name, "source0");
  EXPECT_EQ(zones[0].level, 1);
}

TEST_F(Scanner, holds_the_tolerance_finer_where_rough_and_coarser_where_flat) {
  for (const SurfaceKind surface : {SurfaceKind::linear, SurfaceKind::smooth}) {
    const Box box{0, 0, 128, 64};
    Scene scene = mesh_like(box, {{half_rough}});
    scene.layout.tolerance = 0.02;
    scene.layout.surface = surface;
    build(scene);
    const double worst = worst_error(box, half_rough);
    EXPECT_LE(worst, 0.02);
    EXPECT_GT(worst, 0.004) << "it is far finer than it needs to be";
    EXPECT_GE(spacing_at({10, 30}), 4);
    EXPECT_LE(spacing_at({120, 30}), 0.5);
    EXPECT_TRUE(verified(scene).passed());
  }
  EXPECT_THAT(reporter_.text, IsEmpty());
}

TEST_F(Scanner, a_sharp_crease_is_refined_until_it_holds) {
  const auto ridge = [](double x, double y) { return -1.2 * std::abs(0.8 * x + 0.6 * y - 5.03); };
  const Scene scene = mesh_like({0, 0, 8, 8}, {{ridge}});
  EXPECT_THAT(scan_source(scene, reporter_).rough, IsEmpty());
  build(scene);
  EXPECT_LE(worst_error({0, 0, 8, 8}, ridge), 0.01);
}

TEST_F(Scanner, says_where_min_spacing_keeps_it_from_the_tolerance) {
  Scene scene = mesh_like({0, 0, 8, 8}, {{[](double x, double) { return -std::abs(x - 5.25); }}});
  scene.layout.min_spacing = 0.5;
  const Scan scan = scan_source(scene, reporter_);
  ASSERT_EQ(scan.rough.size(), 1U);
  EXPECT_NEAR(scan.rough[0].error, 0.25, 1e-6);
  EXPECT_THAT(reporter_.text, HasSubstr("min_spacing"));
  EXPECT_THAT(reporter_.text, HasSubstr("(5.250, "));
}

TEST_F(Scanner, kerbs_decks_rims_and_materials_need_no_zones) {
  const auto level = [](double z) { return [z](double, double) { return z; }; };
  const Scene scene = mesh_like({0, 0, 40, 40}, {{level(0), disc({20, 20}, 19), 1},
                                                 {level(0.15), disc({20, 20}, 11), 2},
                                                 {level(5), disc({20, 20}, 7), 3, cell::kDeck}});
  EXPECT_THAT(scan_source(scene, reporter_).rough, IsEmpty());
  EXPECT_LT(build(scene).posts, 500U);
  uf::Cursor cursor = terrain_->cursor();
  for (int k = 0; k < 2000; ++k) {
    for (const auto& [radius, material] :
         {std::pair{6.998, 3}, {7.001, 2}, {10.998, 2}, {11.001, 1}, {18.998, 1}, {19.001, -1}}) {
      const uf_sample top = cursor.query(20 + radius * std::cos(k), 20 + radius * std::sin(k));
      ASSERT_EQ(top.status == UF_OUTSIDE ? -1 : top.material, material)
          << radius << " m out at " << k;
    }
  }
  EXPECT_TRUE(verified(scene).passed());
}

TEST_F(Scanner, a_small_bump_among_very_large_triangles_needs_no_finer_posts) {
  const auto obj = dir_.write("bump.obj",
                              "v 0 0 0\nv 500 0 0\nv 500 500 0\nv 0 500 0\n"
                              "v 301.3 77.1 0\nv 301.7 77.1 0\nv 301.7 77.5 0\nv 301.3 77.5 0\n"
                              "v 301.5 77.3 0.1\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n"
                              "f 5 6 9\nf 6 7 9\nf 7 8 9\nf 8 5 9\n");
  EXPECT_EQ(build(open(obj, {{"up", "z"}})).posts, 251U * 251);
  EXPECT_LE(worst_error({301, 77, 302, 78},
                        [](double x, double y) {
                          return std::max(
                              0.0, 0.1 - 0.5 * std::max(std::abs(x - 301.5), std::abs(y - 77.3)));
                        }),
            1e-5);
}

TEST_F(Scanner, never_goes_finer_than_a_rasters_pixels_and_finds_one_that_stands_out) {
  std::string grid = "ncols 301\nnrows 301\nxllcenter 0\nyllcenter 0\ncellsize 2\n";
  for (int k = 0; k < 301 * 301; ++k) grid += k == 301 * 77 + 123 ? "7.3\n" : "7\n";
  const auto path = dir_.write("dem.asc", grid);
  for (const std::string surface : {"smooth", "linear"}) {
    reporter_.text.clear();
    const Scene scene =
        open(path, {{"tolerance", "0.01"}, {"min_spacing", "0.1"}, {"surface", surface}});
    EXPECT_LT(build(scene).posts, 301 * 301 / 4);
    EXPECT_EQ(spacing_at({246, 446}), 2);
    EXPECT_EQ(reporter_.text.find("stay over the tolerance") != std::string::npos,
              surface == "smooth");
    EXPECT_THAT(reporter_.text, ::testing::Not(HasSubstr("min_spacing")));
  }
  EXPECT_NEAR(terrain_->cursor().query(246, 446).z, 7.3, 0.001);
  EXPECT_EQ(terrain_->cursor().query(600, 0).status, 0U);
}

TEST_F(Scanner, a_mesh_on_a_coarse_dem_is_zoned_and_the_dem_is_left_alone) {
  const auto hills = [](double x, double y) { return std::sin(x / 9) + std::cos(y / 7); };
  const auto pad = [](double x, double) { return 4 + 0.1 * std::sin(x); };
  const Scene scene = analytic_scene(
      {height_field({0, 0, 256, 256}, 8, hills), height_field({40, 40, 60, 60}, 0, pad)}, 8);
  build(scene);
  EXPECT_EQ(spacing_at({200, 200}), 8);
  EXPECT_EQ(spacing_at({50, 50}), 0.125);
  EXPECT_LE(worst_error({40, 40, 60, 60}, pad), 0.001);
}

TEST_F(Scanner, the_recommended_layout_compiles_to_the_same_content_and_the_users_zones_win) {
  for (const SurfaceKind surface : {SurfaceKind::linear, SurfaceKind::smooth}) {
    Scene scene = mesh_like({0, 0, 128, 64}, {{half_rough}});
    scene.layout.tolerance = 0.02;
    scene.layout.surface = surface;
    add_zone(scene, "coarse", {101, 21, 111, 33}, 2);
    add_zone(scene, "fine", {10, 10, 14, 14}, 0.125);
    add_zone(scene, "same", {100, 50, 110, 60}, 0.5);
    const std::string direct = build(scene).content_hash;
    EXPECT_EQ(spacing_at({105, 27}), 2);
    EXPECT_EQ(spacing_at({12, 12}), 0.125);

    scene.layout = recommended_layout(scene, scan_source(scene, reporter_));
    EXPECT_GT(scene.layout.zones.size(), 4U);
    EXPECT_EQ(build(scene).content_hash, direct);
  }
}

TEST_F(Scanner, gives_the_same_zones_on_any_number_of_threads) {
  const Scene scene = mesh_like({0, 0, 128, 64}, {{half_rough}});
  const auto text_on = [&](int threads) {
    return tbb::task_arena(threads).execute(
        [&] { return layout_text(recommended_layout(scene, scan_source(scene, reporter_)), "."); });
  };
  EXPECT_EQ(text_on(1), text_on(2));
}

TEST_F(Scanner, predicts_the_size_of_the_file) {
  Scene scene = analytic_scene({height_field({0, 0, 200, 160}, 0.125, half_rough)});
  add_zone(scene, "west", {0, 0, 50, 160}, 0.25);
  const Forecast forecast = forecast_database(scene, scan_source(scene, reporter_).zones);
  const CompileResult result = build(scene);
  ASSERT_GT(result.pages, 256U) << "every page was built, so nothing was predicted";
  EXPECT_EQ(forecast.posts, result.posts);
  EXPECT_EQ(forecast.pages, result.pages);
  EXPECT_NEAR(1.0 * forecast.bytes / result.bytes, 1, 0.05);
}

TEST_F(Scanner, surveys_a_zone_at_each_spacing) {
  // Bilinear cells of width h lie up to c h^2 / 4 from the parabola c x^2.
  Scene scene =
      mesh_like({0, 0, 128, 128}, {{[](double x, double) { return 0.01 * x * x; }, {}, 2}});
  scene.layout.tolerance = 0.005;
  const ZoneSurvey survey = survey_zone(scene, {"", "dip", {16, 16, 80, 80}, 4});
  EXPECT_THAT(survey.sources, ElementsAre("source0"));
  EXPECT_NEAR(survey.lowest.value_or(0), 2.56, 1e-9);
  EXPECT_NEAR(survey.highest.value_or(0), 64, 1e-9);
  ASSERT_EQ(survey.materials.size(), 1U);
  EXPECT_EQ(survey.materials[0].material, 2);
  ASSERT_EQ(survey.errors.size(), 3U);
  for (const SpacingError& error : survey.errors) {
    EXPECT_NEAR(error.max_error, 0.0025 * error.spacing * error.spacing, 1e-6);
    EXPECT_EQ(error.over_tolerance, error.spacing > 1 ? 1 : 0);
  }
  EXPECT_EQ(survey.advice.zones.back().level, 0);
  EXPECT_FALSE(survey_zone(scene, {"", "astray", {500, 500, 600, 600}, 1}).lowest);
}

TEST(ZoneFiles, have_safe_and_distinct_names) {
  std::vector<ZoneSpec> zones;
  for (const char* name :
       {"ford", "Ford", "../../etc/passwd", "", "-rf *", "ford-2", "Brücke", ".."}) {
    zones.push_back({"", name, {}, 1});
  }
  EXPECT_THAT(zone_file_names(zones), ElementsAre("ford", "Ford-2", "etc_passwd", "zone-4", "rf",
                                                  "ford-2-6", "Brücke", "zone-8"));
  EXPECT_LE(zone_file_names({{"", std::string(5000, 'x'), {}, 1}})[0].size(), 100U);
}

TEST_F(Scanner, holds_five_centimetres_on_real_lidar) {
  SKIP_WITHOUT_REAL_DATA();
  const Scene scene =
      open(real_data() / "site/fort_bragg/elevation_2016.tif", {{"tolerance", "0.05"}});
  build(scene);
  EXPECT_TRUE(verified(scene).passed());
}

TEST_F(Scanner, refines_a_real_road_that_lies_off_the_lattice) {
  SKIP_WITHOUT_REAL_DATA();
  for (const char* name : {"Horstwalde.crg", "belgian_block.crg", "circle_50m_left.crg"}) {
    const Scene scene = open(real_data() / "crg" / name, {{"place", "0,0,0,10"}});
    EXPECT_LE(build(scene).tolerance, 0.01) << name;
    EXPECT_TRUE(verified(scene).passed()) << name;
  }
  EXPECT_THAT(reporter_.text, IsEmpty());
}

}  // namespace
}  // namespace underfoot::testing::scan_test
