// Roads that are graded into the ground or follow it, from a layout to queries and verify.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "compiler/layout/layout_file.hpp"
#include "compiler/verify/verify.hpp"
#include "tests/compiler/compiled_scene.hpp"
#include "tests/compiler/probes.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/roads.hpp"

namespace underfoot::testing::fitting_test {
namespace {

using ::testing::AllOf;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Ground = std::function<double(double x, double y)>;

constexpr double kPi = std::numbers::pi;
const double kGradient = std::tan(27 * kPi / 180);
constexpr const char* kAsItIs = "combine = 'grade'\nplace = [0, 0, 0]\n";

double level(double, double) {
  return 0;
}

double hills(double x, double y) {
  return 0.08 * y + 0.03 * x + 0.6 * std::sin(x / 3) * std::cos(y / 4);
}

auto about(double z) {
  return DoubleNear(z, 1e-3);
}

class Fit : public ::testing::Test {
 protected:
  /// The layout's entry for a DEM that reaches 60 m from the origin.
  std::string dem(const Ground& ground, int spacing = 2) {
    std::string text =
        fmt::format("ncols {0}\nnrows {0}\nxllcenter -60\nyllcenter -60\ncellsize {1}\n",
                    120 / spacing + 1, spacing);
    for (int y = 60; y >= -60; y -= spacing) {
      for (int x = -60; x <= 60; x += spacing) text += fmt::format("{:.4f} ", ground(x, y));
      text += '\n';
    }
    dir.write("dem.asc", text);
    return "[[source]]\npath = 'dem.asc'\n";
  }

  std::string mesh(const TestMesh& faces, const std::string& keys) {
    const std::string name = fmt::format("mesh{}.obj", ++meshes);
    faces.write_obj(dir / name);
    return fmt::format("[[source]]\npath = '{}'\nup = 'z'\nunits = 'm'\n{}", name, keys);
  }

  Scene open(const std::string& layout) {
    said.warnings.clear(), said.notes.clear();
    return open_scene(read_layout(dir.write("site.toml", layout + "[hazards]\nenabled = false\n")),
                      said);
  }

  ::testing::AssertionResult verifies(const CompiledScene& compiled, const Scene& scene) {
    const Verification result =
        verify(compiled.database().path(), {BuildInput(scene), {}, {}, 32}, said);
    if (result.passed()) return ::testing::AssertionSuccess();
    const Correlation found = result.correlation.value_or(Correlation{});
    const Point worst = found.worst.empty() ? Point{} : found.worst.front().at;
    return ::testing::AssertionFailure()
           << fmt::format("off by {} at {} {}; {}; {}", found.errors.max, worst.x, worst.y,
                          fmt::join(found.layers.problems, "; "),
                          fmt::join(result.seams.borders.problems, "; "));
  }

  static std::vector<double> levels(CompiledScene& compiled, Point p) {
    std::vector<double> heights;
    for (const uf_sample& sample : compiled.all_at(p)) heights.push_back(sample.z);
    return heights;
  }

  /// Of a wheel that starts on the lowest surface. The slope explains what is not a step.
  static double highest_step(CompiledScene& compiled, Point from, Point to) {
    constexpr double kApart = 5e-4;
    const int count = static_cast<int>(std::hypot(to.x - from.x, to.y - from.y) / kApart);
    const Point way{(to.x - from.x) / count, (to.y - from.y) / count};
    const auto rise = [&](const uf_sample& s) { return -(s.nx * way.x + s.ny * way.y) / s.nz; };
    uf_sample last = compiled.all_at(from).front();
    double most = 0;
    for (int k = 1; k <= count; ++k) {
      const uf_sample next = compiled.at({from.x + k * way.x, from.y + k * way.y}, last.z);
      most = std::max(most, std::abs(next.z - last.z - (rise(last) + rise(next)) / 2));
      last = next;
    }
    return most;
  }

  ScratchDir dir;
  Transcript said;
  int meshes = 0;
};

TEST_F(Fit, a_pad_has_the_slopes_and_the_volume_of_a_rounded_frustum) {
  for (const auto& [height, spacing, degrees] : {std::tuple{3.0, 30, 27.0}, {-2.0, 2, 40.0}}) {
    const Scene scene = open(
        dem(level, spacing) +
        mesh(TestMesh().plane({-10, -4, 10, 4}, height),
             fmt::format("combine = 'grade'\nplace = [0, 0, 0, 25]\nside_slope = {}\n", degrees)));
    const double h = std::abs(height), run = h / std::tan(degrees * kPi / 180);
    const double volume = 20 * 8 * h + (20 + 8) * run * h + kPi * run * run * h / 3;
    ASSERT_EQ(scene.fitted.size(), 1);
    EXPECT_NEAR(height > 0 ? scene.fitted[0].fill : scene.fitted[0].cut, volume, volume * 2e-3);
    EXPECT_EQ(height > 0 ? scene.fitted[0].cut : scene.fitted[0].fill, 0);

    CompiledScene compiled(scene);
    std::mt19937 random(1);
    std::uniform_real_distribution<double> anywhere(-18, 18);
    const double c = std::cos(25 * kPi / 180), s = std::sin(25 * kPi / 180);
    for (int k = 0; k < 4000; ++k) {
      const double u = anywhere(random), v = anywhere(random);
      const Point out{std::max(0.0, std::abs(u) - 10), std::max(0.0, std::abs(v) - 4)};
      const double share = std::max(0.0, 1 - std::hypot(out.x, out.y) / run);
      const double allowed = out.x > 0 && out.y > 0 ? 0.004 * h : 1e-3;
      ASSERT_THAT(levels(compiled, {c * u - s * v, s * u + c * v}),
                  ElementsAre(DoubleNear(height * share, allowed)))
          << u << " " << v;
    }
    EXPECT_EQ(compiled.database().provenance().value_or(Provenance{}).tolerance, 0.001);
    EXPECT_TRUE(verifies(compiled, scene));
  }
}

TEST_F(Fit, a_ramp_that_winds_over_hills_meets_them_with_no_step) {
  TestMesh ramp;
  const auto corner = [](int k, double radius) {
    const double angle = k * kPi / 24;
    return Vertex{radius * std::cos(angle), radius * std::sin(angle), 0.09 * k - 2};
  };
  for (int k = 0; k < 36; ++k)
    ramp.polygon({corner(k, 12), corner(k, 18), corner(k + 1, 18), corner(k + 1, 12)});
  for (const int spacing : {2, 10}) {
    const Scene scene = open(dem(hills, spacing) + mesh(ramp, kAsItIs));
    CompiledScene compiled(scene);
    for (int k = 0; k < 9; ++k) {
      const Point far{35 * std::cos(0.7 * k), 35 * std::sin(0.7 * k)};
      EXPECT_LT(highest_step(compiled, {0.1, 0.2}, far), 1e-3) << k;
    }
    EXPECT_TRUE(verifies(compiled, scene));
  }
}

TEST_F(Fit, verify_fails_slopes_that_the_layout_does_not_call_for) {
  const std::string layout = dem(level) + mesh(TestMesh().plane({-5, -4, 5, 4}, 2), kAsItIs);
  const CompiledScene compiled(open(layout));
  EXPECT_FALSE(verifies(compiled, open(layout + "side_slope = 27.1\n")));
  EXPECT_FALSE(verifies(compiled, open(layout + "max_fill = 1.5\n")));
}

TEST_F(Fit, a_source_with_no_z_gets_the_height_that_balances_cut_and_fill) {
  const std::string layout = dem([](double x, double) { return 50 + 0.1 * x; }) +
                             mesh(TestMesh().plane({-10, -4, 10, 4}, 1), "combine = 'grade'\n");
  const Scene scene = open(layout + "place = { x = 20, y = 3 }\n");
  EXPECT_THAT(scene.fitted.at(0).z.value_or(NAN), DoubleNear(51, 0.002));
  EXPECT_THAT(said.notes, HasSubstr("balances cut and fill"));
  EXPECT_THAT(heights_at(scene.surfaces, 25, 3), ElementsAre(DoubleNear(52, 0.002)));
  EXPECT_THAT(layout_text(scene.layout, dir.path()), HasSubstr("y = 3.0, yaw_deg"));
  for (const char* keys : {"place = [20, 3, 50]\n", "z_offset = 50\n"}) {
    const Scene given = open(layout + keys);
    EXPECT_FALSE(given.fitted.at(0).z);
    EXPECT_THAT(heights_at(given.surfaces, 10, 3), ElementsAre(about(51)));
  }

  const Scene uneven =
      open(dem(hills) + mesh(TestMesh().plane({-30, -4, 10, 4}, 1, 0.1), "combine = 'grade'\n"));
  EXPECT_NEAR(uneven.fitted.at(0).cut, uneven.fitted.at(0).fill, uneven.fitted.at(0).cut / 200);
}

TEST_F(Fit, a_road_is_a_deck_where_the_fill_would_be_too_high) {
  const Ground valley = [](double x, double) { return std::min(0.0, 0.25 * std::abs(x) - 10); };
  const Scene scene =
      open(dem(valley) + mesh(TestMesh().plane({-50, -3, 50, 3}, 0), kAsItIs) + "max_fill = 4\n");
  CompiledScene compiled(scene);
  EXPECT_THAT(levels(compiled, {23.9, 1}), ElementsAre(about(valley(23.9, 0)), about(0)));
  EXPECT_THAT(levels(compiled, {24.1, 1}), ElementsAre(about(0)));
  EXPECT_THAT(levels(compiled, {0.5, 4}), ElementsAre(about(valley(0.5, 0))));
  EXPECT_THAT(levels(compiled, {28, 5}), ElementsAre(about(-2 * kGradient)));
  EXPECT_LT(highest_step(compiled, {0, 3.5}, {45, 3.5}), 1e-3);
  EXPECT_THAT(said.notes, HasSubstr("more than max_fill = 4 m"));
  EXPECT_TRUE(verifies(compiled, scene));
}

TEST_F(Fit, the_ground_meets_the_lower_of_two_roads_whichever_comes_first) {
  const TestMesh lower = TestMesh().plane({-4, -40, 4, 40}, 1),
                 upper = TestMesh().plane({-40, -3, 40, 3}, 7),
                 both = TestMesh(lower).plane({-40, -3, 40, 3}, 7);
  for (const std::string& roads : {mesh(both, kAsItIs), mesh(lower, kAsItIs) + mesh(upper, kAsItIs),
                                   mesh(upper, kAsItIs) + mesh(lower, kAsItIs)}) {
    SCOPED_TRACE(roads);
    const Scene scene = open(dem(level) + roads);
    CompiledScene compiled(scene);
    EXPECT_THAT(levels(compiled, {1, 1}), ElementsAre(about(1), about(7)));
    EXPECT_THAT(levels(compiled, {1, 5}), ElementsAre(about(1)));
    EXPECT_THAT(levels(compiled, {6, 1}), ElementsAre(about(1 + 2 * kGradient), about(7)));
    EXPECT_THAT(levels(compiled, {6, 4}), ElementsAre(about(1 + 2 * kGradient)));
    EXPECT_THAT(levels(compiled, {30, 1}), ElementsAre(about(7)));
    EXPECT_LT(highest_step(compiled, {6, -25}, {6, 25}), 1e-3);
    EXPECT_LT(highest_step(compiled, {-9, 1}, {9, 1}), 1e-3);
    EXPECT_TRUE(verifies(compiled, scene));
  }

  // The lower road's embankment runs on under a deck.
  const Scene scene = open(dem(level) + mesh(both, kAsItIs) + "max_fill = 5\n");
  EXPECT_THAT(heights_at(scene.surfaces, 5, 1), ElementsAre(about(1 - kGradient), about(7)));
}

TEST_F(Fit, marked_bridges_and_tunnels_leave_the_ground_alone) {
  dir.write("road.xodr", R"(<OpenDRIVE><header revMajor="1" revMinor="6"/>
    <road id="1" junction="-1" length="110"><planView>
    <geometry s="0" x="-55" y="0" hdg="0" length="110"><line/></geometry></planView>
    <lanes><laneSection s="0"><center><lane id="0" type="none"/></center><right>
    <lane id="-1" type="driving"><width sOffset="0" a="4" b="0" c="0" d="0"/></lane>
    </right></laneSection></lanes><objects>
    <bridge s="10" length="30" id="1" type="concrete"/><tunnel s="70" length="30" id="2" type="standard"/>
    </objects></road></OpenDRIVE>)");
  const Scene scene = open(dem([](double x, double) { return x < 0 ? -4 : 6; }) +
                           "[[source]]\npath = 'road.xodr'\nplace = [0, 0, 0]\n");
  CompiledScene compiled(scene);
  EXPECT_THAT(levels(compiled, {-15.1, -2}), ElementsAre(about(-4), about(0)));
  EXPECT_THAT(levels(compiled, {-14.9, -2}), ElementsAre(about(0)));
  EXPECT_THAT(levels(compiled, {-30, 1}), ElementsAre(about(-4)));
  EXPECT_THAT(levels(compiled, {14.9, -2}), ElementsAre(about(0)));
  EXPECT_THAT(levels(compiled, {15.1, -2}), ElementsAre(about(0), about(6)));
  EXPECT_THAT(levels(compiled, {30, 1}), ElementsAre(about(6)));
  EXPECT_THAT(levels(compiled, {15.1, 0.1}), ElementsAre(about(6)));
  EXPECT_THAT(levels(compiled, {44.9, -5}), ElementsAre(about(6)));
  EXPECT_THAT(levels(compiled, {10, 1}), ElementsAre(about(kGradient)));
  EXPECT_TRUE(verifies(compiled, scene));
}

TEST_F(Fit, a_ray_meets_a_cutting_and_not_the_mesh_that_was_dug_away) {
  const Scene scene = open(mesh(TestMesh().plane({-30, -30, 30, 30}, 0), "") +
                           mesh(TestMesh().plane({-5, -4, 5, 4}, -3), kAsItIs));
  const CompiledScene compiled(scene);
  uf::Cursor cursor = uf::Terrain::open(compiled.database().path()).cursor();
  for (const double x : {1.0, 7.0, 11.2, 20.0}) {
    auto ray = uf::sized<uf_ray>();
    ray.origin[0] = x, ray.origin[1] = 0.3, ray.origin[2] = 10, ray.direction[2] = -1;
    ray.length = 100;
    EXPECT_THAT(10 - cursor.ray_cast(ray).distance,
                about(std::clamp(-3 + (x - 5) * kGradient, -3.0, 0.0)));
  }
  EXPECT_TRUE(verifies(compiled, scene));
}

TEST_F(Fit, a_measured_road_that_follows_keeps_its_own_roughness_and_no_other) {
  TestRoad road;
  road.length = 60, road.width = 3, road.du = road.dv = 0.1;
  road.height = [](double u, double v) {
    return u < 30 ? 0 : 0.02 * std::sin(5 * u) * std::cos(4 * v);
  };
  road.write(dir / "road.crg");
  const Scene scene = open(dem(hills) +
                           "[[source]]\npath = 'road.crg'\ncombine = 'follow'\n"
                           "place = { x = -30, y = 0.03 }\n");
  CompiledScene compiled(scene);
  const auto z = [&](double u, double v) { return compiled.at({u - 30, v + 0.03}).z; };
  for (int u = 2; u < 28; ++u) {
    EXPECT_NEAR(z(u, -1.4), z(u, 1.4), 5e-4);
    EXPECT_NEAR(z(u, 0), (z(u - 1, 0) + z(u + 1, 0)) / 2, 5e-4);
    EXPECT_NEAR(z(u, 0), 0.03 * (u - 30), 0.2);
    const double rough = u + 30;
    EXPECT_NEAR(z(rough, 0) - z(rough, 0.8), road.height(rough, 0) - road.height(rough, 0.8), 3e-3);
  }
  EXPECT_LT(highest_step(compiled, {-36, 0.5}, {36, 0.5}), 1e-3);
  for (int x = -25; x < 30; x += 6)
    EXPECT_LT(highest_step(compiled, {1.0 * x, -6}, {x + 1.0, 6}), 1e-3);
  EXPECT_TRUE(verifies(compiled, scene));
}

TEST_F(Fit, a_mesh_and_a_course_follow_a_hillside_level_across) {
  const std::string hillside = dem([](double x, double y) { return 0.05 * x + 0.2 * y; });
  for (const std::string& road :
       {mesh(TestMesh().plane({0, -3, 30, 3}, 0), ""),
        std::string("[[source]]\ncourse = 'step'\nheight = 0.1\nlength = 4\nwidth = 6\n")}) {
    const Scene scene = open(hillside + road + "combine = 'follow'\n");
    CompiledScene compiled(scene);
    const double own = road.find("course") == std::string::npos ? 0 : 0.1;
    for (const double y : {-2.9, 0.0, 2.9})
      EXPECT_THAT(levels(compiled, {3, y}), ElementsAre(about(0.15 + own)));
    EXPECT_TRUE(verifies(compiled, scene));
  }
}

TEST_F(Fit, a_slope_meets_a_smooth_surface_with_no_step) {
  const Scene scene = open("surface = 'smooth'\n" + dem(hills) +
                           mesh(TestMesh().plane({-8, -5, 8, 5}, 1), kAsItIs));
  CompiledScene compiled(scene);
  for (int k = 0; k < 12; ++k)
    EXPECT_LT(highest_step(compiled, {0, 0}, {16 * std::cos(k), 16 * std::sin(k)}), 1e-3) << k;
  EXPECT_TRUE(verifies(compiled, scene));
}

TEST_F(Fit, the_ground_meets_a_slab_and_its_kerb_but_no_building_gantry_or_barrier) {
  const TestMesh site = TestMesh()
                            .block({-30, -4, 30, 4}, 0.4, 1)
                            .block({-30, -4.3, 0, -4}, 0.4, 1.15)
                            .block({-30, 3.6, 30, 4.1}, 1, 1.8)
                            .block({10, -25, 25, -15}, 0, 8)
                            .block({-20, -9, -19, 9}, 6, 6.5);
  for (const char* keys : {kAsItIs, "combine = 'follow'\n"}) {
    const Scene scene = open(dem(level) + mesh(site, keys));
    EXPECT_THAT(said.notes, HasSubstr("not fitted to 3 of its parts"));
    CompiledScene compiled(scene);
    EXPECT_THAT(levels(compiled, {17, -26}), ElementsAre(about(0)));
    EXPECT_THAT(levels(compiled, {-19.5, 8}), ElementsAre(about(0), about(6.5)));
    EXPECT_THAT(levels(compiled, {5, -5}), ElementsAre(about(1 - kGradient)));
    EXPECT_THAT(levels(compiled, {-9, -5.3}), ElementsAre(about(1.15 - kGradient)));
    EXPECT_THAT(levels(compiled, {5, 3.8}), ElementsAre(about(1.8)));
    EXPECT_THAT(levels(compiled, {5, 4.6}), ElementsAre(about(1 - kGradient)));
    EXPECT_TRUE(verifies(compiled, scene));
  }
}

TEST_F(Fit, a_source_that_follows_takes_the_height_of_an_earlier_one_where_they_meet) {
  const std::string hillside = dem([](double x, double y) { return 0.2 * x + 0.1 * y; }),
                    follow = "combine = 'follow'\n",
                    first = hillside + mesh(TestMesh().plane({-40, -3.5, 40, 3.5}, 0), follow);
  const TestMesh across = TestMesh().plane({-3.5, -40, 3.5, 40}, 0);
  const Scene crossing = open(first + mesh(across, follow));
  EXPECT_THAT(said.warnings, IsEmpty());
  CompiledScene crossed(crossing);
  EXPECT_LT(highest_step(crossed, {-6, 2}, {6, 3}), 1e-3);
  EXPECT_LT(highest_step(crossed, {3, -9}, {2, 9}), 1e-3);
  EXPECT_TRUE(verifies(crossed, crossing));

  const Scene branch = open(first + "[[source]]\ncourse = 'iso8608'\nclass = 'B'\nlength = 10\n" +
                            follow + "place = { x = 20, y = 3.5, yaw_deg = 90 }\n");
  CompiledScene branched(branch);
  EXPECT_THAT(levels(branched, {18.5, 3.1}), ElementsAre(DoubleNear(3.7, 0.01)));
  EXPECT_EQ(branched.at({18.5, 3.1}).material, branched.at({0, 0}).material);
  EXPECT_LT(highest_step(branched, {18.5, 2}, {18.5, 5}), 1e-3);
  EXPECT_TRUE(verifies(branched, branch));

  const std::string raised = dem(level) + mesh(TestMesh().plane({-40, -4, 0, 4}, 2), kAsItIs);
  const TestMesh pad = TestMesh().plane({0, -10, 30, 10}, 0);
  CompiledScene abutting(open(raised + mesh(pad, follow)));
  EXPECT_THAT(said.warnings, IsEmpty());
  EXPECT_LT(highest_step(abutting, {-3, 3}, {9, 3}), 1e-3);
  open(raised + mesh(pad, kAsItIs));
  EXPECT_THAT(said.warnings, HasSubstr("2.000 m below that, at (0.0, "));
}

TEST_F(Fit, a_square_pad_follows_the_ground_as_a_plane) {
  const Scene scene = open(dem([](double x, double y) { return 0.2 * x + 0.1 * y; }) +
                           mesh(TestMesh().plane({-30, -30, 30, 30}, 0), "combine = 'follow'\n"));
  EXPECT_THAT(heights_at(scene.surfaces, -29, -29), ElementsAre(about(-8.7)));
  EXPECT_THAT(heights_at(scene.surfaces, 29, -20), ElementsAre(about(3.8)));
}

TEST_F(Fit, messages_name_the_way_out) {
  const TestMesh pad = TestMesh().plane({0, 0, 9, 9}, 2);
  open(mesh(pad, "") + dem(level));
  EXPECT_THAT(said.warnings, AllOf(HasSubstr("100 % of it is replaced by dem.asc"),
                                   HasSubstr("list the ground first")));
  open(dem(level) + mesh(pad, "combine = 'grade'\nplace = [0, 0, 40]\n"));
  EXPECT_THAT(said.warnings, HasSubstr("combine = \"follow\""));
  EXPECT_THAT(error_of([&] { open(mesh(pad, "side_slope = '1:2'\n")); }), HasSubstr("in degrees"));
}

TEST_F(Fit, other_ways_warn_of_burial_and_steps_but_not_of_what_is_meant) {
  const std::string slope = dem([](double x, double) { return 0.1 * x; });
  const TestMesh pad = TestMesh().plane({-20, -4, 30, 4}, 0);
  open(slope + mesh(pad, ""));
  EXPECT_THAT(said.warnings, AllOf(HasSubstr("(40 %) are buried"),
                                   HasSubstr("3.000 m below the ground, at (30.0, "),
                                   HasSubstr("combine = \"grade\"")));
  open(slope + mesh(pad, "combine = 'drape'\nplace = [0, 0, 0.05]\n"));
  EXPECT_THAT(said.warnings, HasSubstr("0.050 m above"));

  const TestMesh bridge = TestMesh().sweep({{-20, -2}, {0, 4}, {20, 2}}, -4, 4),
                 bump = TestMesh().sweep({{0, 0}, {2, 0.1}, {4, 0}}, -10, 10);
  for (const std::string& meant :
       {mesh(bridge, ""), mesh(bump, "combine = 'drape'\n"), mesh(pad, "combine = 'tunnel'\n"),
        mesh(pad, "place = [0, 0, 9]\n"), mesh(TestMesh().block({0, 0, 2, 2}, -1, 0.5), ""),
        mesh(pad, kAsItIs), std::string("[[source]]\ncourse = 'half-round'\n")}) {
    open(slope + meant);
    EXPECT_THAT(said.warnings, IsEmpty()) << meant;
  }
}

TEST_F(Fit, keys_that_cannot_apply_are_refused_and_grade_alone_does_nothing) {
  const TestMesh pad = TestMesh().plane({0, 0, 9, 9}, 2);
  const auto refusal = [&](const std::string& layout) { return error_of([&] { open(layout); }); };
  EXPECT_THAT(refusal(mesh(pad, "side_slope = 30\n")), HasSubstr("only with combine"));
  EXPECT_THAT(refusal(mesh(pad, "combine = 'grade'\nsmoothing = 30\n")), HasSubstr("\"follow\""));
  EXPECT_THAT(refusal(mesh(pad, "combine = 'follow'\n")), HasSubstr("nothing to follow"));
  EXPECT_THAT(refusal(dem(level) + mesh(pad, "combine = 'follow'\nplace = [500, 0]\n")),
              HasSubstr("no ground to follow"));
  EXPECT_THAT(heights_at(open(mesh(pad, "combine = 'grade'\n")).surfaces, 1, 2), ElementsAre(2));

  const Layout flagged = read_input(dir / "mesh1.obj", {{"onto", dir / "dem.asc"},
                                                        {"combine", "follow"},
                                                        {"side_slope", "30"},
                                                        {"max_fill", "3"},
                                                        {"smoothing", "80"}});
  EXPECT_THAT(
      layout_text(flagged, dir.path()),
      AllOf(HasSubstr("[[source]]\npath = \"dem.asc\"\n\n[[source]]"),
            HasSubstr("\"follow\"\nside_slope = 30.0\nmax_fill = 3.0\nsmoothing = 80.0\n")));
}

}  // namespace
}  // namespace underfoot::testing::fitting_test
