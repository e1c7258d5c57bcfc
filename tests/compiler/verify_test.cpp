// verify passes a true database, and fails one that is wrong in each way.
#include "compiler/verify/verify.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <tbb/task_arena.h>

#include "compiler/compile.hpp"
#include "compiler/geo/gdal.hpp"
#include "compiler/layout/layout_file.hpp"
#include "format/summary.hpp"
#include "format/terrain_codec.hpp"
#include "tests/compiler/analytic_scene.hpp"
#include "tests/support/analytic_database.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/meshes.hpp"

namespace underfoot::testing::verify_test {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

constexpr Box kSite{0, 0, 128, 64};

double plane(double x, double y) {
  return 3 + 0.05 * x + 0.02 * y;
}
double hills(double x, double y) {
  return 2 * std::sin(x / 11) * std::cos(y / 13);
}
double flat(double /*x*/, double /*y*/) {
  return 0;
}

AnalyticTerrain one_zone(HeightFunction height, int level = 0, Box box = kSite) {
  return {{{box, level}}, {{std::move(height)}}};
}

/// A level sheet at `z`, present between two values of x.
AnalyticSheet deck_sheet(double z, double from, double to) {
  return {[z](double, double) { return z; },
          [=](double x, double) { return x > from && x < to ? cell::kDeck : cell::kAbsent; }};
}

class Verify : public ::testing::Test {
 protected:
  /// Writes the terrain, after `spoil` has been at each page and `spoil_encoded` at its encoding.
  void write(const AnalyticTerrain& terrain, const std::function<void(Page&)>& spoil = {},
             const std::function<void(EncodedPage&)>& spoil_encoded = {}) {
    write(terrain, describe(terrain), spoil, spoil_encoded);
  }
  void write(const AnalyticTerrain& terrain, const TerrainDescription& description,
             const std::function<void(Page&)>& spoil = {},
             const std::function<void(EncodedPage&)>& spoil_encoded = {}) {
    DatabaseWriter writer(file_, description);
    for (const PageKey key : description.page_keys()) {
      Page page = analytic_page(terrain, key);
      if (spoil) spoil(page);
      EncodedPage encoded = encode_page(page, description);
      if (spoil_encoded) spoil_encoded(encoded);
      writer.add(encoded);
    }
    writer.add_optional_part(kProvenancePart, encode_provenance({0.01, ""}));
    writer.commit();
  }
  Verification alone() { return verify(file_, {}, reporter_); }
  Verification against(const Scene& scene, double tolerance = 0.01) {
    return verify(file_, {BuildInput(scene), tolerance, maps_, 128}, reporter_);
  }
  Correlation compared(std::vector<AnalyticLayer> layers, double tolerance = 0.01) {
    const Verification result =
        against(analytic_scene({layered(kSite, 0, std::move(layers))}), tolerance);
    Correlation found = result.correlation.value_or(Correlation{});
    if (!found.passed()) {
      EXPECT_FALSE(result.passed());
    }
    return found;
  }

  Scene scene_of(const TestMesh& mesh) {
    return open_scene(
        read_input(mesh.write_obj(dir_ / "site.obj"), {{"up", "z"}, {"place", "0,0,0,20"}}),
        reporter_);
  }
  /// With default settings.
  Verification compiled_against(const TestMesh& compiled, const TestMesh& source) {
    compile(scene_of(compiled), file_, {}, reporter_);
    const Scene scene = scene_of(source);
    return verify(file_, {BuildInput(scene), {}, {}, 128}, reporter_);
  }

  ScratchDir dir_;
  std::filesystem::path file_ = dir_ / "site.ufdb";
  std::vector<std::filesystem::path> maps_;
  Reporter reporter_;
};

TEST_F(Verify, passes_what_the_compiler_makes_with_seams_and_decks) {
  for (const SurfaceKind surface : {SurfaceKind::linear, SurfaceKind::smooth}) {
    const AnalyticLayer deck{[](double x, double y) { return 6 + hills(x, y) / 4; },
                             {{-10, 14}, {130, 42}, {130, 50}, {-10, 22}}};
    Scene scene = analytic_scene({layered(kSite, 0.5, {{hills}, deck})});
    scene.layout.surface = surface;
    add_zone(scene, "fine", {50, 20, 70, 40}, 0.125);
    compile(scene, file_, {}, reporter_);
    const Verification result = against(scene);
    EXPECT_TRUE(result.passed());
    EXPECT_GT(result.seams.borders.examined, 1000U);
    EXPECT_EQ(result.seams.sheer_steps, 0U);
    EXPECT_EQ(result.pages.summaries.examined, Database(file_).pages().size());
  }
}

TEST_F(Verify, no_damaged_byte_goes_unnoticed) {
  write(one_zone(hills, 1));
  const std::string good = read_file(file_);
  for (size_t at = 0; at < good.size(); at += at < 70 ? 1 : 37) {
    std::string bad = good;
    bad[at] = static_cast<char>(bad[at] ^ 0x10);
    dir_.write("site.ufdb", bad);
    ASSERT_FALSE(alone().passed()) << "byte " << at;
  }
  dir_.write("site.ufdb", good.substr(0, good.size() / 2));
  EXPECT_THAT(alone().damage, HasSubstr("truncated"));
}

TEST_F(Verify, names_a_damaged_page_and_still_checks_the_rest) {
  write(one_zone(hills));
  std::string bytes = read_file(file_);
  bytes[Database(file_).pages()[1].offset + 9] ^= 1;
  dir_.write("site.ufdb", bytes);
  const Verification result = against(analytic_scene({height_field(kSite, 1, hills)}));
  EXPECT_EQ(result.pages.checksums.failed, 1U);
  EXPECT_THAT(result.pages.checksums.problems, Contains(HasSubstr("page (1, 0)")));
  EXPECT_TRUE(result.seams.borders.passed());
  EXPECT_FALSE(result.passed());
}

TEST_F(Verify, refuses_a_missing_or_foreign_file) {
  EXPECT_THAT(error_of([&] { alone(); }), HasSubstr("cannot be opened"));
  dir_.write("site.ufdb", std::string(500, 'x'));
  EXPECT_THAT(error_of([&] { alone(); }), HasSubstr("not an Underfoot database"));
}

TEST_F(Verify, finds_a_cell_that_no_sheet_has) {
  write(one_zone(plane), [](Page& page) {
    if (page.key.i == 1) page.sheets[0].cell(6, 9) = cell::kAbsent;
  });
  const Verification result = alone();
  EXPECT_THAT(result.pages.coverage.problems,
              Contains(HasSubstr("(70.500, 9.500) is in no sheet")));
  EXPECT_FALSE(result.passed());
}

TEST_F(Verify, finds_a_neighbour_that_a_list_lacks) {
  const AnalyticTerrain terrain{{{{0, 0, 64, 64}, 0}, {{64, 0, 128, 64}, 1}}, {{plane}}};
  TerrainDescription description = describe(terrain);
  write(terrain, description);
  EXPECT_TRUE(alone().passed());
  description.zones[0].neighbours[kRight].clear();
  write(terrain, description);
  EXPECT_THAT(alone().adjacency.problems,
              Contains("zone 0: its right list is [] and should be [1]"));
  EXPECT_FALSE(alone().passed());
}

TEST_F(Verify, finds_a_summary_that_claims_too_much) {
  for (const SurfaceKind surface : {SurfaceKind::linear, SurfaceKind::smooth}) {
    for (int word = 1; word < kSummaryHeadWords; ++word) {
      AnalyticTerrain terrain = one_zone(hills);
      terrain.surface = surface;
      write(terrain, {}, [&](EncodedPage& page) {
        if (page.key.i == 0) page.summary[word] = page.summary[word] / 10 * 9;
      });
      const Verification result = alone();
      EXPECT_EQ(result.pages.summaries.failed, 1U) << "word " << word;
      EXPECT_FALSE(result.passed());
    }
  }
}

TEST_F(Verify, finds_a_summary_with_the_wrong_mask) {
  AnalyticTerrain terrain = one_zone(flat);
  terrain.sheets.push_back(deck_sheet(5, 10, 30));
  write(terrain, {}, [](EncodedPage& page) {
    if (page.sheets == 2) page.summary.back() ^= 1;
  });
  EXPECT_THAT(alone().pages.summaries.problems, Contains(HasSubstr("mask")));
}

TEST_F(Verify, finds_a_seam_that_was_not_treated) {
  write({{{{0, 0, 64, 64}, 0}, {{64, 0, 128, 64}, 3}}, {{hills}}});
  const Verification result = alone();
  EXPECT_THAT(result.seams.borders.problems, Contains(HasSubstr("at (64.000, ")));
  EXPECT_GT(result.seams.largest_gap, 0.02);
  EXPECT_FALSE(result.passed());
}

TEST_F(Verify, finds_a_fifth_of_a_millimetre_at_one_post_of_a_page_border_on_either_level) {
  for (const int sheet : {0, 1}) {
    AnalyticTerrain terrain = one_zone(flat);
    terrain.sheets.push_back(deck_sheet(5, 30, 90));
    write(terrain);
    EXPECT_TRUE(alone().passed());
    write(terrain, [&](Page& page) {
      if (page.key.i == 1) page.sheets[sheet].post(0, 17) += to_height_units(0.0002);
    });
    EXPECT_NEAR(alone().seams.largest_gap, 0.0002, 0.00002);
    EXPECT_FALSE(alone().passed());
  }
}

TEST_F(Verify, finds_a_crack_of_30_cm_at_a_page_border_without_the_sources) {
  write(one_zone(flat),
        [](Page& page) { page.sheets[0].posts.fill(to_height_units(0.3 * page.key.i)); });
  EXPECT_THAT(alone().seams.borders.problems,
              Contains(HasSubstr("jumps by 300.003 mm at (64.000, ")));
  EXPECT_FALSE(alone().passed());
}

TEST_F(Verify, tells_a_wall_on_a_page_border_from_a_crack_among_cut_cells) {
  const auto obj = TestMesh()
                       .sweep({{0, 0}, {128, 0}, {128, 0.3}, {300, 0.3}}, 0, 8)
                       .write_obj(dir_ / "wall.obj");
  compile(open_scene(read_input(obj, {{"up", "z"}}), reporter_), dir_ / "wall.ufdb", {}, reporter_);
  const Database sound(dir_ / "wall.ufdb");
  EXPECT_TRUE(verify(sound.path(), {}, reporter_).passed());
  EXPECT_EQ(verify(sound.path(), {}, reporter_).seams.sheer_steps, 4U);

  DatabaseWriter writer(file_, sound.terrain());
  for (const PageEntry& entry : sound.pages()) {
    Page page;
    sound.read_page(entry, page);
    for (CutPlane& own : page.cuts.planes) own.z += page.key.i == 2 ? 0.3 : 0;
    writer.add(encode_page(page, sound.terrain()));
  }
  writer.add_optional_part(kProvenancePart, encode_provenance({0.001, ""}));
  writer.commit();
  EXPECT_THAT(alone().seams.borders.problems, ::testing::Each(HasSubstr("at (256.000, ")));
  EXPECT_FALSE(alone().passed());
}

TEST_F(Verify, measures_the_error_between_posts_that_are_all_exact) {
  // Over a cell of width h, the error is c h^2 t (1 - t): its mean square is (c h^2)^2 / 30.
  const auto bowl = [](double x, double) { return 0.001 * x * x; };
  write({{{{0, 0, 64, 64}, 3}, {{64, 0, 128, 64}, 2}}, {{bowl}}});
  const Correlation found = compared({{bowl}});
  EXPECT_NEAR(found.errors.max, 0.016, 5e-5);
  EXPECT_NEAR(found.zones[0].rms(), 0.064 / std::sqrt(30), 2e-4);
  EXPECT_NEAR(found.zones[1].max, 0.004, 5e-5);
  EXPECT_NEAR(found.errors.rms(), std::hypot(0.064, 0.016) / std::sqrt(60), 2e-4);
  EXPECT_NEAR(found.p99, 0.016, 3e-4);
  ASSERT_EQ(found.worst.size(), 10U);
  EXPECT_NEAR(std::fmod(found.worst[0].at.x, 8), 4, 0.3);
  EXPECT_NEAR(found.worst[0].database_z - found.worst[0].source_z, 0.016, 5e-5);
  EXPECT_FALSE(found.passed());
  EXPECT_TRUE(compared({{bowl}}, 0.0162).passed());
}

TEST_F(Verify, finds_one_wrong_post_and_maps_it) {
  write(one_zone(plane), [](Page& page) {
    if (page.key.i == 1) page.sheets[0].post(20, 50) += to_height_units(0.012);
  });
  maps_ = {dir_ / "errors.tif", dir_ / "errors.png"};
  const Correlation found = compared({{plane}});
  EXPECT_FALSE(found.passed());
  EXPECT_NEAR(found.worst[0].at.x, 84, 0.01);
  EXPECT_NEAR(found.worst[0].at.y, 50, 0.01);

  const auto pixel = [](const std::filesystem::path& path, int band, int column, int row) {
    float value = 0;
    const gdal::Dataset map = gdal::open(path, GDAL_OF_RASTER);
    EXPECT_EQ(GDALRasterIO(GDALGetRasterBand(map.get(), band), GF_Read, column, row, 1, 1, &value,
                           1, 1, GDT_Float32, 0, 0),
              CE_None);
    return value;
  };
  std::array<double, 6> transform{};
  GDALGetGeoTransform(gdal::open(maps_[0], GDAL_OF_RASTER).get(), transform.data());
  EXPECT_EQ(transform, (std::array<double, 6>{0, 1, 0, 64, 0, -1}));
  EXPECT_NEAR(pixel(maps_[0], 1, 84, 13), 0.012, 1e-4);
  EXPECT_LT(pixel(maps_[0], 1, 84, 50), 1e-4);
  EXPECT_GT(pixel(maps_[1], 1, 84, 13), 4 * pixel(maps_[1], 2, 84, 13)) << "it is not red";
}

TEST_F(Verify, finds_a_missing_level_an_extra_one_and_one_at_the_wrong_height) {
  const auto deck = AnalyticLayer{[](double, double) { return 5; }, outline_of({30, -1, 90, 65})};
  AnalyticTerrain terrain = one_zone(flat, -1);
  write(terrain);
  EXPECT_THAT(compared({{flat}, deck}).layers.problems,
              Contains(HasSubstr("the sources have 2 surfaces and the database has 1")));

  terrain.sheets.push_back(deck_sheet(5, 30, 90));
  write(terrain);
  EXPECT_TRUE(compared({{flat}, deck}).passed());
  EXPECT_FALSE(compared({{flat}}).layers.passed());

  terrain.sheets[0].height = [](double, double) { return 0.02; };
  write(terrain);
  EXPECT_FALSE(compared({{flat}, deck}).passed());
}

TEST_F(Verify, finds_terrain_that_is_cut_short_or_marked_outside) {
  write(one_zone(plane, 0, {0, 0, 127, 64}));
  EXPECT_FALSE(compared({{plane}}).layers.passed());
  write(one_zone(plane), [](Page& page) { page.sheets[0].cell(5, 5) = cell::kOutside; });
  EXPECT_FALSE(compared({{plane}}).layers.passed());
}

TEST_F(Verify, finds_a_kerb_that_is_5_mm_from_its_place) {
  const auto kerb = [](double x) {
    return TestMesh().sweep({{0, 0}, {x, 0}, {x, 0.12}, {30, 0.12}}, 0, 20);
  };
  EXPECT_TRUE(compiled_against(kerb(10.3), kerb(10.3)).passed());
  EXPECT_TRUE(compiled_against(kerb(10.3), kerb(10.3005)).passed());
  EXPECT_FALSE(compiled_against(kerb(10.3), kerb(10.305)).passed());
  EXPECT_FALSE(compiled_against(kerb(10.305), kerb(10.3)).passed());
}

TEST_F(Verify, finds_a_flattened_ridge_beside_a_step_of_3_mm) {
  const auto ridge = [](double z) {
    return TestMesh().sweep(
        {{0, 0}, {10, 0}, {10.03, z}, {10.06, 0}, {10.07, 0}, {10.07, 0.003}, {30, 0.003}}, 0, 20);
  };
  EXPECT_TRUE(compiled_against(ridge(0.04), ridge(0.04)).passed());
  const Verification flattened = compiled_against(ridge(0), ridge(0.04));
  EXPECT_FALSE(flattened.passed());
  EXPECT_NEAR(flattened.correlation.value_or(Correlation{}).errors.max, 0.04, 0.003);
}

TEST_F(Verify, finds_a_lost_deck_however_narrow_and_a_wrong_material) {
  const auto ground = [](const char* material) {
    return TestMesh().part("ground", material).plane({0, 0, 128, 128}, 0);
  };
  const Verification lost =
      compiled_against(ground("grass"), ground("grass").plane({20, 65, 100, 65.01}, 6));
  EXPECT_THAT(lost.correlation.value_or(Correlation{}).layers.problems,
              Contains(HasSubstr("the sources have 2 surfaces and the database has 1")));
  EXPECT_FALSE(compiled_against(ground("grass"), ground("ice")).passed());
}

TEST_F(Verify, reports_what_was_left_out_and_repaired) {
  TestMesh mesh;
  mesh.plane({0, 0, 20, 20}, 0)
      .plane({20.01, 0, 40, 20}, 0)
      .block({2, 2, 12, 12}, 4, 4.5)
      .plane({25, 2, 30, 12}, 0.3);
  const Verification result = compiled_against(mesh, mesh);
  ASSERT_TRUE(result.passed());
  const Departures found = result.correlation.value_or(Correlation{}).departures;
  const auto of = [&](Departure kind) { return found[static_cast<size_t>(kind)]; };
  EXPECT_NEAR(of(Departure::underside).area, 100, 1);
  EXPECT_NEAR(of(Departure::covered).area, 50, 1);
  EXPECT_NEAR(of(Departure::covered).height, 0.3, 1e-5);
  EXPECT_TRUE(of(Departure::crack).found);
  EXPECT_FALSE(of(Departure::steep).found);
}

TEST_F(Verify, gives_the_same_figures_on_any_number_of_threads) {
  write(one_zone(hills, -1));
  const auto on = [&](int threads) {
    const Correlation c = tbb::task_arena(threads).execute([&] { return compared({{hills}}); });
    return std::tuple(c.errors.squares, c.errors.max, c.p99, c.worst.back().at.x);
  };
  EXPECT_EQ(on(1), on(2));
}

}  // namespace
}  // namespace underfoot::testing::verify_test
