// Compiled ground, as the runtime sees it: seams, rims, gaps and the compile itself.
#include <gmock/gmock.h>

#include <atomic>
#include <random>

#include "tests/compiler/analytic_scene.hpp"
#include "tests/compiler/compiled_scene.hpp"
#include "tests/support/errors.hpp"

namespace underfoot::testing::build_seams_test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// Has detail at every spacing that the tests use, so no two levels agree by themselves.
double hills(double x, double y) {
  return 1900 + 6 * std::sin(x / 17) * std::cos(y / 23) + 0.5 * std::sin(0.9 * x + 0.7 * y) +
         0.02 * std::sin(11 * x) * std::sin(13 * y);
}

double plane(double x, double y) {
  return 0.05 * x + 0.02 * y;
}

/// Zones of up to 1024:1 that overlap, touch and cut each other's cells.
Scene random_scene(unsigned seed, SurfaceKind surface) {
  const Box box{-96, -64, 160, 128};
  // Half of the scenes take the short way through the builder, and half the long.
  Scene scene =
      analytic_scene({seed % 2 == 0 ? height_field(box, 8, hills) : layered(box, 8, {{hills}})}, 8);
  scene.layout.surface = surface;
  std::mt19937 random(seed);
  const auto uniform = [&](double low, double high) {
    return std::uniform_real_distribution<double>(low, high)(random);
  };
  Point near{uniform(-96, 160), uniform(-64, 128)};
  for (int k = 0; k < 9; ++k) {
    const double spacing = std::ldexp(8.0, k == 0 ? -10 : static_cast<int>(random() % 13) - 10);
    const double size = std::min(spacing * 70, 60.0);
    const Box zone{near.x - uniform(0, size), near.y - uniform(0, size), near.x + uniform(0, size),
                   near.y + uniform(0, size)};
    add_zone(scene, "zone" + std::to_string(k), zone, spacing);
    near = k % 4 == 0 ? Point{uniform(-96, 160), uniform(-64, 128)}
                      : Point{zone.xmax + spacing * uniform(0, 6), uniform(zone.ymin, zone.ymax)};
  }
  return scene;
}

class EverySurface : public ::testing::TestWithParam<SurfaceKind> {
 protected:
  Scene scene_of(const std::vector<SourcePtr>& sources, double base_spacing = 1) const {
    Scene scene = analytic_scene(sources, base_spacing);
    scene.layout.surface = GetParam();
    return scene;
  }
};

INSTANTIATE_TEST_SUITE_P(Build, EverySurface,
                         ::testing::Values(SurfaceKind::linear, SurfaceKind::smooth),
                         [](const auto& kind) { return kind.index == 0 ? "linear" : "smooth"; });

TEST_P(EverySurface, random_layouts_have_no_step_at_seams_corners_or_page_borders) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    CompiledScene compiled(random_scene(seed, GetParam()));
    Worst step, kink;
    for (const Crossing& crossing : compiled.crossings(16)) {
      const uf_sample a = compiled.at(crossing.before), b = compiled.at(crossing.after);
      ASSERT_EQ(a.status | b.status, 0U);
      step.add(a.z - b.z, crossing.before);
      kink.add((a.nx / a.nz - b.nx / b.nz) * crossing.spacing, crossing.before);
      kink.add((a.ny / a.nz - b.ny / b.nz) * crossing.spacing, crossing.before);
    }
    EXPECT_WORST(step, kSeamStep);
    EXPECT_EQ(compiled.most_sheets(), 1U);
    if (GetParam() == SurfaceKind::smooth) {
      EXPECT_WORST(kink, 0x1p-15);
    }
  }
}

TEST_P(EverySurface, a_zone_is_true_to_the_source_right_up_to_its_edge) {
  // The DEM's posts miss this wave, so any blending inside the zone would show.
  const auto wave = [](double x, double y) { return std::sin(x / 2) + std::cos(y / 2); };
  Scene scene = scene_of({height_field({0, 0, 160, 160}, 16, wave)}, 16);
  const Box asked{37.3, 41.1, 47.9, 50};
  add_zone(scene, "fine", asked, 0.0625);
  CompiledScene compiled(scene);
  Worst error;
  for_each_point(asked, 97, [&](Point p) { error.add(compiled.at(p).z - wave(p.x, p.y), p); });
  EXPECT_WORST(error, 0.4e-3);
}

TEST_P(EverySurface, a_plane_keeps_its_height_and_normal_across_a_seam) {
  Scene scene = scene_of({height_field({0, 0, 400, 40}, 2, plane)}, 2);
  add_zone(scene, "fine", {0, 0, 64, 40}, 0.25);
  CompiledScene compiled(scene);
  EXPECT_NEAR(compiled.at({64, 10}).z, 3.4, kRounding);
  Worst height, normal;
  for (const Crossing& crossing : compiled.crossings(16)) {
    for (const Point p : {crossing.before, crossing.after}) {
      const uf_sample sample = compiled.at(p);
      height.add(sample.z - plane(p.x, p.y), p);
      normal.add(std::hypot(sample.nx + 0.04993, sample.ny + 0.01997, sample.nz - 0.99855), p);
    }
  }
  EXPECT_WORST(height, kRounding);
  EXPECT_WORST(normal, 2e-3);
}

TEST_P(EverySurface, ground_reaches_the_rim_and_does_not_droop_there) {
  const auto tilt = [](double x, double y) { return 0.01 * x + 0.02 * y; };
  for (const double spacing : {1.0, 8.0, 64.0}) {
    Scene scene = scene_of({height_field({0, 0, 20, 20}, 1, tilt)});
    add_zone(scene, "all", {0, 0, 20, 20}, spacing);
    CompiledScene compiled(scene);
    for (const Point p : {Point{19.5, 3.5}, {16, 16}, {20, 7.25}, {20, 20}, {0, 0}}) {
      EXPECT_NEAR(compiled.at(p).z, tilt(p.x, p.y), kRounding) << spacing;
      EXPECT_EQ(compiled.at(p).status, 0U) << spacing;
    }
    EXPECT_EQ(compiled.at({20.01, 7}).status, UF_OUTSIDE);
  }
}

TEST_P(EverySurface, five_posts_span_four_cells) {
  CompiledScene compiled(
      scene_of({height_field({0, 0, 8, 8}, 2, [](double x, double) { return x / 2; })}, 2));
  EXPECT_NEAR(compiled.at({7, 4}).z, 3.5, kRounding);
  EXPECT_NEAR(compiled.at({8, 4}).z, 4, kRounding);
  EXPECT_EQ(compiled.at({10, 4}).status, UF_OUTSIDE);
}

TEST_P(EverySurface, a_rim_off_the_lattice_loses_no_terrain_and_adds_none) {
  const Box second{100.8, 10.7, 130.2, 30.3};
  CompiledScene compiled(
      scene_of({height_field({0, 0, 40, 60}, 1, plane), height_field(second, 1, plane)}));
  Worst error;
  for_each_point(second, 149, [&](Point p) {
    EXPECT_EQ(compiled.at(p).status & UF_OUTSIDE, 0U) << p.x << ", " << p.y;
    error.add(compiled.at(p).z - plane(p.x, p.y), p);
  });
  EXPECT_WORST(error, kRounding);
  EXPECT_EQ(compiled.at({100.799, 20}).status, UF_OUTSIDE);
  EXPECT_EQ(compiled.at({99.9, 20}).status, UF_OUTSIDE);
  EXPECT_EQ(compiled.at({40.1, 20}).status, UF_OUTSIDE);
}

TEST_P(EverySurface, a_gap_is_outside_at_the_height_of_the_nearest_terrain) {
  const auto level = [](double z) { return [z](double, double) { return z; }; };
  CompiledScene compiled(scene_of({height_field({0, 0, 50, 50}, 1, level(700)),
                                   height_field({9000, 4000, 9010, 4010}, 0.5, level(900))}));
  for (const Point p :
       {Point{50.5, 20}, {53, 53}, {70, 20}, {600, 900}, {8999, 4005}, {8000, 3000}}) {
    EXPECT_EQ(compiled.at(p).status, UF_OUTSIDE) << p.x;
    EXPECT_NEAR(compiled.at(p).z, p.x < 4000 ? 700 : 900, kRounding) << p.x;
  }
  EXPECT_NEAR(compiled.at({50, 49.9}).z, 700, kRounding);
  EXPECT_EQ(compiled.at({49.9, 49.9}).status, 0U);
}

TEST_P(EverySurface, a_road_leaves_no_mark_on_the_coarse_cells_that_it_crosses) {
  // It covers a row of the DEM's posts, and then a row of its cells' centres.
  for (const double middle : {16.0, 20.0}) {
    const Box road{8, middle - 1, 40, middle + 1};
    const auto raised = [](double x, double y) { return plane(x, y) + 0.2; };
    CompiledScene compiled(scene_of(
        {height_field({0, 0, 64, 40}, 8, plane), height_field(road, 0.0625, raised, 3)}, 8));
    Worst error;
    for_each_point({0, 0, 64, 40}, 211, [&](Point p) {
      const bool on_road = road.grown(-0.001).contains(p);
      if (!on_road && road.grown(0.001).contains(p)) return;
      error.add(compiled.at(p).z - (on_road ? raised(p.x, p.y) : plane(p.x, p.y)), p);
      EXPECT_EQ(compiled.at(p).material, on_road ? 3 : 0);
    });
    EXPECT_WORST(error, kRounding);
  }
}

TEST_P(EverySurface, the_bytes_do_not_depend_on_the_threads) {
  Scene scene = random_scene(5, GetParam());
  const auto deck = [](double, double) { return 1990; };
  scene.surfaces = layered(scene.surfaces->bounds(), 8, {{hills}, {deck, disc({}, 30)}});
  const ScratchDir folder;
  Reporter silent;
  compile(scene, folder / "one.ufdb", {1}, silent);
  for (const int threads : {2, 5}) {
    compile(scene, folder / "more.ufdb", {threads}, silent);
    EXPECT_TRUE(read_file(folder / "one.ufdb") == read_file(folder / "more.ufdb")) << threads;
  }
}

TEST(Build, a_smooth_surface_does_not_overshoot_at_a_kerb) {
  Scene scene = analytic_scene(
      {height_field({0, 0, 8, 8}, 0.25, [](double x, double) { return x > 4.1 ? 0.125 : 0; })});
  scene.layout.surface = SurfaceKind::smooth;
  CompiledScene compiled(scene);
  double last = 0;
  for (int k = 0; k <= 800; ++k) {
    const double z = compiled.at({k / 100.0, 4}).z;
    EXPECT_GE(z, last - 1e-7);
    last = z;
  }
  EXPECT_NEAR(last, 0.125, 1e-6);
}

TEST(Build, material_is_the_sources_own_or_else_the_land_cover_at_the_cells_centre) {
  for (const uint16_t own : {kNoMaterial, uint16_t{5}}) {
    const Box box{0, 0, 100, 10};
    for (const SourcePtr& source :
         {height_field(box, 1, plane, own), layered(box, 1, {{plane, {}, own}})}) {
      Scene scene = analytic_scene({source});
      const auto two_fields = [](Point p) -> uint16_t { return p.x < 70.4 ? 1 : 2; };
      scene.surfaces = covered(scene.surfaces, std::make_shared<AnalyticLandCover>(two_fields));
      CompiledScene compiled(scene);
      EXPECT_EQ(compiled.at({69.99, 5}).material, own == 5 ? 5 : 1);
      EXPECT_EQ(compiled.at({70.01, 5}).material, own == 5 ? 5 : 2);
    }
  }
}

TEST(Build, a_filled_void_is_flagged_in_its_cells_alone) {
  const Box hole{10, 10, 13, 12};
  CompiledScene compiled(
      analytic_scene({height_field({0, 0, 30, 30}, 1, plane),
                      layered(hole, 1, {{plane, {}, kNoMaterial, cell::kFilled}})}));
  for_each_point({0.01, 0.01, 29.9, 29.9}, 61, [&](Point p) {
    EXPECT_EQ(compiled.at(p).status, hole.contains(p) ? UF_FILLED : 0);
  });
}

TEST(Build, a_failed_compile_says_where_and_leaves_the_old_output_alone) {
  const ScratchDir folder;
  const auto output = folder.write("site.ufdb", "the last good one");
  const auto failure = [&](double spike, bool plain) {
    const auto spiked = [=](double x, double y) { return x == 200 && y == 70 ? spike : 0; };
    Scene scene = analytic_scene({height_field({0, 0, 300, 100}, 1, spiked)});
    if (!plain) add_zone(scene, "beside", {210, 80, 211, 81}, 0.5);
    Reporter silent;
    return error_of([&] { compile(scene, output, {}, silent); });
  };
  for (const bool plain : {true, false}) {
    EXPECT_THAT(failure(-32768, plain),
                AllOf(HasSubstr("site.toml: at (200.000, 70.000): a height of -32768 m"),
                      HasSubstr("`nodata`")));
    EXPECT_THAT(failure(20000, plain), HasSubstr("differ by 20000 m within one cell"));
  }
  EXPECT_EQ(read_file(output), "the last good one");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(Build, reports_progress_to_the_end_and_can_be_cancelled) {
  struct Watcher : Reporter {
    uint64_t stop_at = UINT64_MAX;
    std::atomic<uint64_t> pages = 0, left = 0;
    void progress(std::string_view stage, uint64_t done, uint64_t total) override {
      if (done >= stop_at) throw Error("cancelled");
      if (stage == "Building pages") pages = done;
      left = total - done;
    }
  } watcher;
  const Scene scene = analytic_scene({height_field({0, 0, 640, 128}, 1, plane)});
  const ScratchDir folder;
  const CompileResult result = compile(scene, folder / "a.ufdb", {}, watcher);
  EXPECT_EQ(watcher.pages, 20U);
  EXPECT_EQ(watcher.left, 0U);
  EXPECT_EQ(result.pages, 20U);
  EXPECT_EQ(result.posts, 641U * 129);
  EXPECT_EQ(result.bytes, std::filesystem::file_size(folder / "a.ufdb"));

  watcher.stop_at = 5;
  EXPECT_EQ(error_of([&] { compile(scene, folder / "b.ufdb", {}, watcher); }), "cancelled");
  EXPECT_FALSE(std::filesystem::exists(folder / "b.ufdb"));
}

}  // namespace
}  // namespace underfoot::testing::build_seams_test
