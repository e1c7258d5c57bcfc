// Compiled decks, ramps, walls and rough ground, as the runtime sees them.
#include <gmock/gmock.h>

#include <numbers>
#include <random>

#include "compiler/source/stack.hpp"
#include "tests/compiler/analytic_scene.hpp"
#include "tests/compiler/compiled_scene.hpp"
#include "tests/support/errors.hpp"

namespace underfoot::testing::build_sheets_test {
namespace {

using ::testing::HasSubstr;

constexpr double kTurn = 2 * std::numbers::pi;

double ground(double x, double y) {
  return 0.01 * x - 0.02 * y;
}

/// Coordinates along and across a road that lies askew to the lattice.
Point on_road(Point p) {
  return {0.8 * p.x + 0.6 * p.y, 0.8 * p.y - 0.6 * p.x};
}

/// 8 m wide. Climbs at 20 % from the ground at -40, is level from -15, and ends in the air at 30.
double flyover(double x, double y) {
  return ground(x, y) + std::min(5.0, 0.2 * (on_road({x, y}).x + 40));
}

/// The ground between two lines along the road.
Outline between(double from, double to, const std::function<Point(double)>& right_and_left) {
  Outline outline(2 * 71);
  for (int k = 0; k <= 70; ++k) {
    const double along = std::lerp(from, to, k / 70.0);
    const auto [right, left] = right_and_left(along);
    outline[k] = {0.8 * along - 0.6 * right, 0.6 * along + 0.8 * right};
    outline[outline.size() - 1 - k] = {0.8 * along - 0.6 * left, 0.6 * along + 0.8 * left};
  }
  return outline;
}

Outline flyover_area() {
  return between(-40, 30, [](double) { return Point{-4, 4}; });
}

/// Adds detail that no two levels sample alike.
HeightFunction wavy(const HeightFunction& height) {
  return [=](double x, double y) { return height(x, y) + 0.3 * std::sin(x) * std::cos(1.3 * y); };
}

/// The worst step between the surfaces nearest to `height`, at the crossings that `where` accepts.
Worst worst_step(CompiledScene& compiled, const HeightFunction& height,
                 const std::function<bool(Point)>& where) {
  Worst step;
  for (const Crossing& crossing : compiled.crossings(200)) {
    const Point p = crossing.before;
    if (!where(p)) continue;
    const double z = compiled.nearest(p, height(p.x, p.y)).z;
    step.add(compiled.nearest(crossing.after, z).z - z, p);
  }
  return step;
}

/// The worst step, at any crossing, between surfaces of one material.
Worst worst_shared_step(CompiledScene& compiled) {
  Worst step;
  for (const Crossing& crossing : compiled.crossings(24)) {
    const std::vector<uf_sample> after = compiled.all_at(crossing.after);
    for (const uf_sample& a : compiled.all_at(crossing.before)) {
      for (const uf_sample& b : after) {
        if (a.material == b.material) step.add(a.z - b.z, crossing.before);
      }
    }
  }
  return step;
}

/// Drives a wheel that feeds its height back. Returns how far it ever is from `height`, and jumps.
std::pair<Worst, Worst> drive(CompiledScene& compiled, const std::function<Point(double)>& path,
                              const std::function<double(double)>& height, int steps) {
  Worst error, jump;
  double z = compiled.at(path(0), height(0)).z;
  for (int k = 1; k <= steps; ++k) {
    const double t = 1.0 * k / steps, next = compiled.at(path(t), z).z;
    error.add(next - height(t), path(t));
    jump.add(next - z, path(t));
    z = next;
  }
  return {error, jump};
}

class Sheets : public ::testing::TestWithParam<SurfaceKind> {
 protected:
  Scene scene_of(Box box, double spacing, std::vector<AnalyticLayer> layers) const {
    Scene scene = analytic_scene({layered(box, spacing, std::move(layers))});
    scene.layout.surface = GetParam();
    return scene;
  }
  Scene flyover_scene(double spacing) const {
    return scene_of({-48, -40, 48, 40}, spacing,
                    {{ground}, {flyover, flyover_area(), 2, cell::kDeck}});
  }
};

INSTANTIATE_TEST_SUITE_P(Build, Sheets, ::testing::Values(SurfaceKind::linear, SurfaceKind::smooth),
                         [](const auto& kind) { return kind.index == 0 ? "linear" : "smooth"; });

TEST_P(Sheets, a_deck_ends_at_its_edge_and_is_never_interpolated_to_the_ground) {
  CompiledScene compiled(flyover_scene(0.5));
  Worst error;
  for_each_point({-48, -40, 48, 40}, 401, [&](Point p) {
    const Point road = on_road(p);
    if (road.x < -13) return;
    const std::vector<uf_sample> all = compiled.all_at(p);
    const double beyond = std::max(std::abs(road.y) - 4, road.x - 30);
    if (std::abs(beyond) > 0.001) {
      ASSERT_EQ(all.size(), beyond < 0 ? 2U : 1U) << p.x << ", " << p.y;
    }
    for (size_t layer = 0; layer < all.size(); ++layer) {
      error.add(all[layer].z - ground(p.x, p.y) - 5.0 * layer, p);
      ASSERT_EQ(all[layer].material, 2 * layer);
    }
  });
  EXPECT_WORST(error, kRounding);
  EXPECT_EQ(compiled.most_sheets(), 2U);
}

TEST_P(Sheets, a_ramp_is_continuous_from_the_ground_onto_the_deck_at_any_spacing) {
  for (const double spacing : {0.125, 0.5, 2.0}) {
    SCOPED_TRACE(spacing);
    CompiledScene compiled(flyover_scene(spacing));
    for (const double side : {-1.9, 0.3, 3.999}) {
      const auto path = [&](double t) {
        const double along = -45 + 70 * t;
        return Point{0.8 * along - 0.6 * side, 0.6 * along + 0.8 * side};
      };
      const auto height = [&](double t) {
        return ground(path(t).x, path(t).y) + std::clamp(0.2 * (70 * t - 5), 0.0, 5.0);
      };
      const auto [error, jump] = drive(compiled, path, height, 70000);
      EXPECT_WORST(error, 0.05 * spacing);
      EXPECT_WORST(jump, 2e-3);
    }
  }
}

TEST_P(Sheets, deck_and_ground_are_each_continuous_across_random_seams) {
  for (const unsigned seed : {0, 1, 4, 8}) {
    SCOPED_TRACE(seed);
    Scene scene =
        scene_of({-48, -40, 48, 40}, 2, {{wavy(ground)}, {wavy(flyover), flyover_area(), 2}});
    std::mt19937 random(seed);
    for (int k = 0; k < 8; ++k) {
      const double spacing = std::ldexp(1.0, k == 0 ? -9 : -static_cast<int>(random() % 7));
      const double along = -42 + random() % 7000 / 100.0, size = std::min(40 * spacing, 9.0);
      const Point p{0.8 * along, 0.6 * along};
      add_zone(scene, "zone", Box{p.x, p.y, p.x, p.y}.grown(size), spacing);
    }
    CompiledScene compiled(scene);
    const Worst deck = worst_step(compiled, wavy(flyover), [](Point p) {
      return std::abs(on_road(p).y) < 2.5 && on_road(p).x > -40 && on_road(p).x < 28.5;
    });
    const Worst below = worst_step(compiled, wavy(ground), [](Point p) {
      return std::abs(on_road(p).y) > 5.5 || on_road(p).x < -40 || on_road(p).x > -33;
    });
    EXPECT_WORST(deck, kSeamStep);
    const Worst shared = worst_shared_step(compiled);
    EXPECT_WORST(below, kSeamStep);
    EXPECT_WORST(shared, kSeamStep);
  }
}

TEST_P(Sheets, where_an_edge_crosses_a_seam_no_surface_that_both_sides_have_steps) {
  const auto raised = [](double by) {
    return wavy([by](double x, double y) { return ground(x, y) + by; });
  };
  const auto bend = [](double along) { return 3 * std::sin(along / 5); };
  const AnalyticLayer deck{raised(5),
                           between(-45, 45,
                                   [&](double u) {
                                     return Point{bend(u) - 3, bend(u) + 3};
                                   }),
                           2};
  const AnalyticLayer terrace{raised(0.9),
                              between(-45, 45,
                                      [&](double u) {
                                        return Point{-20, bend(u)};
                                      }),
                              2};
  for (const AnalyticLayer& top : {deck, terrace}) {
    for (const unsigned seed : {7, 8, 87}) {
      SCOPED_TRACE(seed);
      Scene scene = scene_of({-48, -40, 48, 40}, 2, {{wavy(ground)}, top});
      std::mt19937 random(seed);
      for (int k = 0; k < 8; ++k) {
        const double spacing = std::ldexp(1.0, k == 0 ? -9 : -static_cast<int>(random() % 7));
        const double along = -42 + random() % 7000 / 100.0, side = random() % 1000 / 100.0 - 5;
        const Point p{0.8 * along - 0.6 * side, 0.6 * along + 0.8 * side};
        add_zone(scene, "zone", Box{p.x, p.y, p.x, p.y}.grown(std::min(12 * spacing, 4.0)),
                 spacing);
      }
      CompiledScene compiled(scene);
      const Worst shared = worst_shared_step(compiled);
      EXPECT_WORST(shared, kSeamStep);
    }
  }
}

TEST_P(Sheets, a_raised_dem_is_never_blended_with_the_one_under_it_whatever_zones_cut_it) {
  const auto raised = +[](double x, double y) { return ground(x, y) + 5; };
  for (unsigned seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto box_near_the_middle = [&] {
      const auto reach = [&] { return 3 + random() % 4000 / 100.0; };
      return Box{-reach(), -reach(), reach(), reach()};
    };
    const Box all{-100, -100, 100, 100}, patch = box_near_the_middle();
    const SourcePtr low = height_field(all, 10, ground);
    const SourcePtr high = height_field(patch, 0.625 * (1 << seed % 3), raised);
    Scene scene = analytic_scene({low, high}, 10);
    scene.layout.surface = GetParam();
    const Box other = box_near_the_middle();
    add_zone(scene, "coarse", {other.xmax - 3, 2 * other.ymin, 100, 2 * other.ymax},
             5 << seed / 3 % 4);
    CompiledScene compiled(scene);
    Worst error;
    for_each_point(patch.grown(30), 97, [&](Point p) {
      error.add(compiled.at(p).z - (patch.contains(p) ? raised : ground)(p.x, p.y), p);
    });
    EXPECT_WORST(error, 4 * kRounding);
  }
}

TEST_P(Sheets, a_step_stays_sheer_in_the_notch_where_one_dem_overhangs_another) {
  const auto raised = [](double x, double y) { return ground(x, y) + 0.9; };
  for (int k = 0; k < 16; ++k) {
    SCOPED_TRACE(k);
    const Box low{0, 0, 60, 60}, high{-20, 11.3 + 0.61 * k, 1.1 + 1.7 * k, 48.2 - 0.53 * k};
    Scene scene =
        analytic_scene({height_field(low, 10, ground), height_field(high, 10, raised)}, 10);
    scene.layout.surface = GetParam();
    scene.lattice.origin = {0.6 * k, 0};
    CompiledScene compiled(scene);
    Worst error;
    for_each_point(low, 61, [&](Point p) {
      error.add(compiled.at(p).z - ground(p.x, p.y) - (high.contains(p) ? 0.9 : 0), p);
    });
    EXPECT_WORST(error, 4 * kRounding);
  }
}

TEST_P(Sheets, a_bridge_in_a_fine_zone_does_not_spread_over_the_coarse_cells_around_it) {
  const Box span{5, 22, 75, 26};
  const auto bridge = [](double, double) { return 6; };
  Scene scene = scene_of({0, 0, 80, 48}, 16, {{ground}, {bridge, outline_of(span)}});
  add_zone(scene, "bridge", span, 0.25);
  CompiledScene compiled(scene);
  for_each_point({0, 0, 80, 48}, 157, [&](Point p) {
    const std::vector<uf_sample> all = compiled.all_at(p);
    ASSERT_EQ(all.size(), span.contains(p) ? 2U : 1U) << p.x << ", " << p.y;
    ASSERT_NEAR(all[0].z, ground(p.x, p.y), kRounding);
    ASSERT_TRUE(all.size() == 1 || std::abs(all[1].z - 6) < kRounding);
  });
}

TEST_P(Sheets, a_wheel_climbs_a_helix_that_passes_over_itself_within_a_page) {
  std::vector<AnalyticLayer> layers{{[](double, double) { return 0.0; }}};
  for (int quarter = 0; quarter < 12; ++quarter) {
    const double middle = kTurn * (quarter + 0.5) / 4;
    Outline area;
    for (int k = 0; k < 34; ++k) {
      const double angle = kTurn * (quarter + (k < 17 ? k : 33 - k) / 16.0) / 4,
                   radius = k < 17 ? 12 : 6;
      area.push_back({16 + radius * std::cos(angle), 16 + radius * std::sin(angle)});
    }
    const auto height = [middle](double x, double y) {
      return 3 * (middle + std::remainder(std::atan2(y - 16, x - 16) - middle, kTurn)) / kTurn;
    };
    layers.push_back({height, area});
  }
  CompiledScene compiled(scene_of({0, 0, 32, 32}, 0.5, layers));
  const auto path = [](double t) {
    const double angle = kTurn * (3 * t - 0.05);
    return Point{16 + 9 * std::cos(angle), 16 + 9 * std::sin(angle)};
  };
  const auto [error, jump] = drive(
      compiled, path, [](double t) { return std::max(0.0, 9 * t - 0.15); }, 170000);
  EXPECT_WORST(error, 0.01);
  EXPECT_WORST(jump, kSeamStep);
  EXPECT_EQ(compiled.most_sheets(), 7U) << "the ground, and both sides of a joint in each turn";
}

TEST_P(Sheets, a_wall_stays_sheer_and_bends_neither_side) {
  const auto terrace = [](double x, double y) { return ground(x, y) + 0.9; };
  const AnalyticLayer top{terrace, {{-10, 2.001}, {50, 8.001}, {50, 11}, {-10, 11}}};
  CompiledScene compiled(scene_of({0, 0, 40, 10}, 0.25, {{ground}, top}));
  Worst height, tilt;
  for_each_point({0, 0, 40, 10}, 307, [&](Point p) {
    const uf_sample sample = compiled.at(p);
    height.add(sample.z - ground(p.x, p.y) - (top.holds(p) ? 0.9 : 0), p);
    tilt.add(sample.ny - 0.02, p);
  });
  EXPECT_WORST(height, kRounding);
  EXPECT_WORST(tilt, 2e-3);
}

TEST_P(Sheets, rough_ground_and_creases_are_not_torn) {
  const HeightFunction cobbles = [](double x, double y) {
    return 0.04 * std::abs(std::sin(25 * x) * std::sin(31 * y));
  };
  const HeightFunction half_round = [](double x, double y) {
    const double across = std::remainder(x + 0.3 * y, 0.7);
    return std::sqrt(std::max(0.001, 0.15 * 0.15 - across * across));
  };
  const HeightFunction crags = [](double x, double y) {
    return 2 * std::abs(std::sin(0.8 * x + std::sin(y))) + 3 * std::abs(std::cos(0.5 * y));
  };
  for (const HeightFunction& height : {cobbles, half_round, crags}) {
    for (const double spacing : {0.015625, 0.125, 1.0, 16.0}) {
      SCOPED_TRACE(spacing);
      Scene scene = scene_of({0, 0, 70 * spacing, 70 * spacing}, spacing, {{height}});
      add_zone(scene, "fine", {20 * spacing, 20 * spacing, 25 * spacing, 25 * spacing},
               spacing / 8);
      CompiledScene compiled(scene);
      EXPECT_EQ(compiled.most_sheets(), 1U);
      const Worst step = worst_step(compiled, height, [](Point) { return true; });
      EXPECT_WORST(step, kSeamStep);
    }
  }
}

TEST_P(Sheets, a_ragged_rim_does_not_tear_the_ground_beside_it) {
  const HeightFunction hills = [](double x, double y) {
    return 30 * std::sin(x / 200) * std::cos(y / 170);
  };
  Outline known{{25010, 4010}, {-10, 4010}};
  for (int x = -10; x <= 25010; x += 20)
    known.push_back({1.0 * x, 900 + 0.03 * x + 40 * std::sin(x / 23.0)});
  CompiledScene compiled(scene_of({0, 0, 25000, 4000}, 128, {{hills, known}}));
  const Worst step = worst_step(
      compiled, [](double, double) { return 0.0; },
      [&](Point p) { return compiled.at(p).status != UF_OUTSIDE; });
  EXPECT_WORST(step, kSeamStep);
  EXPECT_EQ(compiled.most_sheets(), 1U);
}

TEST_P(Sheets, a_tunnel_and_a_deck_keep_their_flags) {
  const auto strip = [](double z) { return [z](double, double) { return z; }; };
  CompiledScene compiled(scene_of({0, 0, 16, 16}, 1,
                                  {{strip(-9), outline_of({4, -1, 8, 17}), 1, cell::kUnderground},
                                   {ground},
                                   {strip(9), outline_of({4, -1, 8, 17}), 2, cell::kDeck}}));
  Page page;
  compiled.database().read_page(compiled.database().pages().at(0), page);
  std::vector<uint16_t> cells;
  cells.reserve(page.sheets.size());
  for (const Sheet& sheet : page.sheets) cells.push_back(sheet.cell(5, 5));
  EXPECT_THAT(cells, ::testing::UnorderedElementsAre(1 | cell::kUnderground, 0, 2 | cell::kDeck));
}

TEST_P(Sheets, holds_sixteen_surfaces_and_refuses_seventeen) {
  std::vector<AnalyticLayer> floors;
  floors.reserve(kMaxSheets + 1);
  for (int k = 0; k < kMaxSheets; ++k) floors.push_back({[k](double, double) { return 3.0 * k; }});
  EXPECT_EQ(CompiledScene(scene_of({0, 0, 8, 8}, 1, floors)).all_at({4, 4}).size(), 16U);

  floors.push_back({[](double, double) { return 99; }, outline_of({5, 6, 6, 7})});
  EXPECT_THAT(error_of([&] {
                CompiledScene(scene_of({0, 0, 8, 8}, 1, floors));
              }),
              HasSubstr("site.toml: at (5.500, 6.500): more than 16 surfaces"));
}

}  // namespace
}  // namespace underfoot::testing::build_sheets_test
