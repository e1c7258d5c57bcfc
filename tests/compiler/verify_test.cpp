// verify passes a true database, and fails one that is wrong in each way.
#include "compiler/verify/verify.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <tbb/task_arena.h>

#include "compiler/compile.hpp"
#include "compiler/geo/gdal.hpp"
#include "format/summary.hpp"
#include "tests/compiler/analytic_scene.hpp"
#include "tests/support/analytic_database.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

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
double kerb(double x, double /*y*/) {
  return x > 40.6 ? 0.15 : 0;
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
      EncodedPage encoded = encode_page(page, terrain.surface);
      if (spoil_encoded) spoil_encoded(encoded);
      writer.add(encoded);
    }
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

  ScratchDir dir_;
  std::filesystem::path file_ = dir_ / "site.ufdb";
  std::vector<std::filesystem::path> maps_;
  Reporter reporter_;
};

TEST_F(Verify, passes_what_the_compiler_makes_with_seams_and_decks) {
  for (const SurfaceKind surface : {SurfaceKind::linear, SurfaceKind::smooth}) {
    const auto deck = [](double x, double y) {
      return std::abs(y - 0.2 * x - 20) < 4 ? 6 + hills(x, y) / 4 : kNoSurface;
    };
    Scene scene = analytic_scene({layered(kSite, 0.5, {{hills}, {deck}})});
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

TEST_F(Verify, a_sheer_step_on_a_page_border_must_be_in_the_sources) {
  const auto stair = [](double x, double) { return x >= 64 ? 0.3 : 0.0; };
  write(one_zone(flat),
        [](Page& page) { page.sheets[0].posts.fill(to_height_units(0.3 * page.key.i)); });
  EXPECT_EQ(alone().seams.sheer_steps, 64U);
  EXPECT_TRUE(against(analytic_scene({layered(kSite, 0, {{stair}})})).passed());
  EXPECT_FALSE(against(analytic_scene({layered(kSite, 0, {{flat}})}), 1).seams.borders.passed());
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
  const auto deck = [](double x, double) { return x > 30.2 && x < 90.2 ? 5 : kNoSurface; };
  AnalyticTerrain terrain = one_zone(flat, -1);
  write(terrain);
  EXPECT_THAT(compared({{flat}, {deck}}).layers.problems,
              Contains(HasSubstr("the sources have 2 surfaces and the database has 1")));

  terrain.sheets.push_back(deck_sheet(5, 30.2, 90.2));
  write(terrain);
  const Correlation right = compared({{flat}, {deck}});
  EXPECT_TRUE(right.passed());
  EXPECT_EQ(right.steps.size(), 2U);
  EXPECT_NEAR(right.step_area, 2 * 0.2 * 64, 4);
  EXPECT_FALSE(compared({{flat}}).layers.passed());

  terrain.sheets[0].height = [](double, double) { return 0.02; };
  write(terrain);
  EXPECT_FALSE(compared({{flat}, {deck}}).passed());
}

TEST_F(Verify, finds_terrain_that_is_cut_short_or_marked_outside) {
  write(one_zone(plane, 0, {0, 0, 127, 64}));
  EXPECT_FALSE(compared({{plane}}).layers.passed());
  write(one_zone(plane), [](Page& page) { page.sheets[0].cell(5, 5) = cell::kOutside; });
  EXPECT_FALSE(compared({{plane}}).layers.passed());
}

TEST_F(Verify, a_step_excuses_only_its_own_cell) {
  write(one_zone(kerb, -1));
  const Correlation right = compared({{kerb}});
  EXPECT_TRUE(right.passed());
  ASSERT_EQ(right.steps.size(), 1U);
  EXPECT_NEAR(right.steps[0].highest.at.x, 40.6, 0.001);
  EXPECT_LE(right.step_area, 0.5 * 64);

  write(one_zone([](double x, double y) { return kerb(x - 0.5, y); }, -1));
  EXPECT_FALSE(compared({{kerb}}).passed()) << "the kerb is one cell from its place";
}

TEST_F(Verify, a_step_excuses_neither_coarse_cells_nor_a_spike) {
  write(one_zone(kerb, 2));
  EXPECT_FALSE(compared({{kerb}}).passed());

  const auto spiked = [](double x, double y) { return x == 41 ? 0.2 : kerb(x, y); };
  write(one_zone(spiked, -1));
  const Correlation found = compared({{kerb}});
  float in_the_kerbs_cell = 0;
  for (int row = 0; row < found.map.grid.rows; ++row) {
    in_the_kerbs_cell =
        std::max(in_the_kerbs_cell, found.map.errors[found.map.grid.index(40, row)]);
  }
  EXPECT_GT(in_the_kerbs_cell, 0.03);
}

TEST_F(Verify, a_steep_slope_is_not_a_step) {
  const auto bank = [](double x, double) { return std::clamp(1.5 * (x - 40.6), 0.0, 0.15); };
  write(one_zone(bank, -1));
  const Correlation found = compared({{bank}});
  EXPECT_FALSE(found.passed());
  EXPECT_EQ(found.step_area, 0);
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
