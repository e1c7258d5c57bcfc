// Craters and berms as events: their limits, undo and restoring, and what they do to water and
// routes.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "format/database.hpp"
#include "runtime/api/handles.hpp"
#include "runtime/events/event_log.hpp"
#include "runtime/hazards/hazards.hpp"
#include "tests/runtime/earthwork_site.hpp"
#include "tests/runtime/hazard_site.hpp"
#include "tests/support/files.hpp"
#include "tests/support/soil_site.hpp"

namespace underfoot::testing::earthworks_test {
namespace {

using ::testing::HasSubstr;
using enum EventKind;

/// The ground rises to the north.
double plain(double y) {
  return y / 32;
}

/// 256 m square, with leaves of 8 m.
class Plain : public ::testing::Test {
 protected:
  Plain()
      : path_(write_hazard_site(
            folder_ / "plain.ufdb",
            {{{{0, 0, 256, 256}, 0}}, {{[](double, double y) { return plain(y); }}}},
            {3, {0, 0, 32, 32}},
            [](uint32_t, uint32_t y) {
              return Leaf{int32_t(plain(8 * y) * 1024),
                          int32_t(plain(8 * y + 8) * 1024),
                          0,
                          255,
                          4,
                          Leaf::kGround};
            })),
        terrain_(uf::Terrain::open(path_)),
        cursor_(terrain_.cursor()) {}

  uf_hazards apply(const Event& event) { return apply_event(terrain_, event); }
  static Event pond(double level) {
    return {.kind = flood, .id = "pond", .at = Point{4, 4}, .level = level};
  }

  /// Floods from `at`. Exactly the low ground that `is_joined` must be wet, and be the area.
  void expect_pool(const std::vector<Event>& works, Point at, double level, const Box& box,
                   const std::function<bool(double, double)>& is_joined) {
    apply({reset});
    for (const Event& event : works) apply(event);
    const double area = apply({.kind = flood, .at = at, .level = level}).flooded_area;
    const double step = box.width() / 150;
    double expected = 0;
    for (double x = box.xmin + step / 2; x < box.xmax; x += step) {
      for (double y = box.ymin + step / 2; y < box.ymax; y += step) {
        const double depth =
            is_joined(x, y) ? std::max(0.0, level - plain(y) - rise_by(works, x, y)) : 0;
        ASSERT_NEAR(cursor_.query(x, y).water_depth, depth, 1e-5) << x << " " << y;
        expected += depth > 0 ? step * step : 0;
      }
    }
    EXPECT_NEAR(area, expected, 0.03 * expected);
  }

  template <class Action>
  std::string refusal_of(Action action) {
    const uint32_t before = terrain_.generation();
    try {
      action();
    } catch (const uf::Error& error) {
      EXPECT_EQ(terrain_.generation(), before);
      return error.what();
    }
    return "no error";
  }
  std::string refusal(const Event& event) {
    return refusal_of([&] { apply(event); });
  }
  uf::Route route(Point from, Point to) {
    auto request = uf::sized<uf_route_request>();
    request.from[0] = from.x, request.from[1] = from.y, request.to[0] = to.x, request.to[1] = to.y;
    return terrain_.route(request);
  }

  ScratchDir folder_;
  std::filesystem::path path_;
  uf::Terrain terrain_;
  uf::Cursor cursor_;
};

TEST_F(Plain, a_bad_earthwork_is_refused_with_its_cause) {
  EXPECT_THAT(refusal({.kind = crater, .at = Point{9, 9}, .radius = 2.0}), HasSubstr("give depth"));
  EXPECT_THAT(refusal(crater_at({9, 9}, 0, 1)),
              HasSubstr("radius cannot be 0; give one from 0.05 to 500"));
  EXPECT_THAT(refusal(crater_at({9, 9}, 2, -1)), HasSubstr("depth cannot be -1"));
  EXPECT_THAT(refusal(crater_at({9, NAN}, 2, 1)), HasSubstr("finite"));
  EXPECT_THAT(refusal(crater_at({-3, -3}, 4, 1)), HasSubstr("outside the terrain"));
  EXPECT_THAT(refusal(berm_along({{9, 9}}, 1, 3)), HasSubstr("two points"));
  EXPECT_THAT(refusal(berm_along({{9, 9}, {9, 20}}, 1, 0)), HasSubstr("width cannot be 0"));
  EXPECT_THAT(refusal(berm_along({{-9, 0}, {0, -9}}, 1, 3)), HasSubstr("outside the terrain"));
  EXPECT_EQ(apply(crater_at({-3, -3}, 5, 1)).craters, 1U);
  EXPECT_EQ(apply(berm_along({{-1e12, 100}, {1e12, 100}}, 1, 3)).berms, 1U);
  EXPECT_NEAR(cursor_.query(50, 100).z, plain(100) + 1, 1e-6);
}

TEST_F(Plain, earthworks_are_taken_up_to_their_limits) {
  for (int k = 0; k < 128; ++k) apply(crater_at({8, 8}, 1, 0.5));
  EXPECT_THAT(refusal(crater_at({3, 3}, 1, 1)), HasSubstr("more than 128"));
  EXPECT_EQ(cursor_.query(8, 8).z, plain(8) - 64);

  apply({reset});
  std::vector<Point> zigzag;
  for (int k = 0; k < 4096; ++k) {
    const int row = k / 64, column = row % 2 == 0 ? k % 64 : 63 - k % 64;
    zigzag.push_back({2 + 4.0 * column, 2 + 4.0 * row});
  }
  apply(berm_along(zigzag, 1, 2));
  apply(crater_at({100, 100}, 1, 1));
  EXPECT_THAT(refusal(crater_at({50, 50}, 1, 1)), HasSubstr("more than 4096"));
  EXPECT_NEAR(cursor_.query(3, 254).z, plain(254) + 1, 1e-6);
}

TEST_F(Plain, a_budget_with_no_room_for_earthworks_serves_the_ground_and_names_what_they_need) {
  auto options = uf::sized<uf_options>();
  options.memory = 1 << 20;
  terrain_ = uf::Terrain::open(path_, options);
  EXPECT_THAT(refusal(crater_at({8, 8}, 1, 1)),
              HasSubstr("craters and berms; give it at least 2M"));
  EXPECT_EQ(terrain_.cursor().query(8, 8).z, plain(8));
  options.memory = 2 << 20;
  terrain_ = uf::Terrain::open(path_, options);
  apply(crater_at({8, 8}, 1, 1));
  EXPECT_EQ(terrain_.cursor().query(8, 8).z, plain(8) - 1);
}

TEST_F(Plain, a_berm_holds_water_up_to_its_foot_and_no_further_until_it_is_topped) {
  // Its top is lowest at the south rim, at 2 m. The pond's level is measured there too.
  const std::vector<Event> dam{berm_along({{90, -5}, {101, 40}, {130, 120}}, 2, 3)};
  apply(dam[0]);
  apply(pond(1.95));
  int wet_on_its_flank = 0;
  for (double y = 0.1; y < 45; y += 0.7) {
    const double line = y < 40 ? 90 + (y + 5) * 11 / 45 : 101 + (y - 40) * 29 / 80;
    for (double x = line - 20; x < line + 20; x += 0.13) {
      const double depth = x < line ? std::max(0.0, 1.95 - plain(y) - rise_by(dam, x, y)) : 0;
      const uf_sample sample = cursor_.query(x, y);
      ASSERT_NEAR(sample.water_depth, depth, 1e-5) << x << " " << y;
      wet_on_its_flank += sample.overlay == (UF_FLOODED | UF_DEFORMED) ? 1 : 0;
    }
  }
  EXPECT_GT(wet_on_its_flank, 200);
  apply(pond(2.05));
  EXPECT_NEAR(cursor_.query(200, 16).water_depth, 2.05 - plain(16), 1e-5);
}

TEST_F(Plain, a_small_ring_of_berm_stays_dry_inside) {
  apply(pond(1.5));
  apply(berm_along({{50, 10}, {60, 10}, {60, 20}, {50, 20}, {50, 10}}, 2, 2));
  for (double x = 50.1; x < 60; x += 0.3) {
    for (double y = 10.1; y < 20; y += 0.3)
      ASSERT_EQ(cursor_.query(x, y).water_depth, 0) << x << " " << y;
  }
  EXPECT_NEAR(cursor_.query(48.5, 15).water_depth, 1.5 - plain(15), 1e-5);
}

TEST_F(Plain, a_crater_holds_deeper_water_and_breaches_a_berm) {
  apply(berm_along({{100, -5}, {100, 200}}, 2, 6));
  apply(pond(1.5));
  apply(crater_at({40, 16}, 5, 3));
  EXPECT_NEAR(cursor_.query(40, 16).water_depth, 1.5 - plain(16) + 3, 1e-5);
  EXPECT_EQ(cursor_.query(200, 16).water_depth, 0);
  apply(crater_at({100, 16}, 4, 1.5));
  EXPECT_NEAR(cursor_.query(200, 16).water_depth, 1.5 - plain(16), 1e-5);
  apply({undo});
  EXPECT_EQ(cursor_.query(200, 16).water_depth, 0);
}

TEST_F(Plain, craters_at_the_shore_fill_and_one_inland_does_not) {
  // The water ends at y = 46.4.
  apply(pond(1.45));
  const std::vector<Event> works{crater_at({100, 55}, 20, 3), crater_at({104, 80}, 18, 4)};
  for (const Event& event : works) apply(event);
  apply(crater_at({200, 80}, 20, 3));
  for (double x = 80; x < 125; x += 0.7) {
    for (double y = 30; y < 100; y += 0.7) {
      ASSERT_NEAR(cursor_.query(x, y).water_depth,
                  std::max(0.0, 1.45 - plain(y) - rise_by(works, x, y)), 1e-5)
          << x << " " << y;
    }
  }
  EXPECT_EQ(cursor_.query(200, 80).water_depth, 0);
}

TEST_F(Plain, a_flood_that_starts_in_a_berms_leaf_stays_on_its_own_side) {
  const std::vector<Event> dam{berm_along({{90, -10}, {120, 110}}, 3, 2)};
  const auto line = [](double y) { return 90 + (y + 10) / 4; };
  expect_pool(dam, {96.5, 23}, 1.9, {0, 0, 128, 80},
              [&](double x, double y) { return x < line(y); });
  expect_pool(dam, {100, 23}, 1.9, {80, 0, 256, 80},
              [&](double x, double y) { return x > line(y); });
}

TEST_F(Plain, a_ring_of_berm_holds_a_pond_even_within_one_leaf) {
  for (const double far : {47.0, 60.0}) {
    const Box pond{41, 41, far, far};
    expect_pool({berm_along({{41, 41}, {far, 41}, {far, far}, {41, far}, {41, 41}}, 2, 2),
                 crater_at({44, 37}, 2, 1)},
                {44, 44}, 2.5, pond.grown(8), [&](double x, double y) {
                  return pond.contains({x, y});
                });
  }
}

TEST_F(Plain, a_flood_starts_in_a_crater_and_leaves_it_only_over_its_lip) {
  for (const double radius : {0.7, 10.0, 40.0}) {
    expect_pool({crater_at({170, 131}, radius, 3)}, {170, 131}, 2.4,
                Box{170, 131, 170, 131}.grown(radius), [](double, double) { return true; });
    EXPECT_EQ(cursor_.query(170, 20).water_depth, 0);
  }
  expect_pool({crater_at({170, 85}, 14, 3)}, {170, 85}, 2.4, {0, 0, 256, 110},
              [](double, double) { return true; });
}

TEST_F(Plain, a_flood_that_cannot_start_by_an_earthwork_is_told_why) {
  apply(crater_at({170, 128}, 10, 3));
  EXPECT_THAT(refusal({.kind = flood, .at = Point{170, 128}, .level = 0.5}),
              HasSubstr("reaches 1 m"));
  apply(berm_along({{50, 0}, {50, 200}}, 3, 30));
  EXPECT_THAT(refusal({.kind = flood, .at = Point{50, 32}, .level = 2.0}),
              HasSubstr("reaches 4 m"));
  apply(berm_along({{9, 9}, {9.4, 9}, {9.4, 9.4}, {9, 9.4}, {9, 9}}, 2, 0.1));
  EXPECT_THAT(refusal({.kind = flood, .id = "a", .at = Point{9.2, 9.2}, .level = 1.0}),
              HasSubstr("too close to a berm"));
}

TEST(Stage, has_one_sloping_surface_over_a_rut_a_crater_and_the_foot_of_a_berm) {
  // The river runs along x = 4 and falls to the south, as the ground does.
  const ScratchDir folder;
  const AnalyticTerrain ground{{{{0, 0, 128, 128}, 0}},
                               {{[](double x, double y) { return plain(y) + x / 128; }}}};
  const uf::Terrain terrain = uf::Terrain::open(
      write_hazard_site(
          folder / "a.ufdb", ground, {3, {0, 0, 16, 16}},
          [](uint32_t x, uint32_t y) {
            const auto low = int32_t(256 * y + 64 * x);
            return Leaf{low, low + 320, 0,
                        0,   4,         uint8_t(Leaf::kGround | (x == 0 ? Leaf::kRiver : 0))};
          },
          [](uint32_t, uint32_t y) { return int32_t(256 * y); }),
      soil_options());
  terrain.get()->host->view().materials[0].soil = kSoils[kSand];
  uf::Cursor cursor = terrain.cursor();
  cursor.soil_step(rolling_wheel({20.5, 61}, cursor.query(20.5, 61).z + kSoilRadius - 0.1, 0, 0),
                   1e-3);
  for (const Event& event : {berm_along({{61, -9}, {61, 140}}, 2, 3), crater_at({40, 61}, 3, 1),
                             Event{.kind = flood, .stage = 1.0}}) {
    apply_event(terrain, event);
  }
  for (const double x : {20.5, 40.0, 57.0, 59.8}) {
    const uf_sample sample = terrain.cursor().query(x, 61);
    EXPECT_EQ(cursor.query(x, 61).water_depth, sample.water_depth) << x;
    EXPECT_EQ(sample.overlay, x == 57 ? UF_FLOODED : UF_FLOODED | UF_DEFORMED) << x;
    EXPECT_NEAR(sample.z + sample.water_depth, plain(61) + 1, 1e-5) << x;
  }
  EXPECT_EQ(cursor.query(63, 61).water_depth, 0);
}

TEST_F(Plain, a_restored_run_has_the_states_of_the_live_one_and_undoes_them_in_turn) {
  const std::vector<Event> events{pond(1.5),
                                  berm_along({{100, -5}, {100, 200}}, 2, 6),
                                  {.kind = fire, .at = Point{200, 16}, .radius = 30.0},
                                  crater_at({100, 16}, 4, 1.5),
                                  crater_at({9, 200}, 4, 1)};
  const auto log = std::make_shared<EventLog>();
  std::vector<std::string> hashes{terrain_.hazards().state_hash};
  for (const Event& event : events) {
    log->push_back({event});
    const std::string hash = apply(event).state_hash;
    EXPECT_EQ(std::ranges::count(hashes, hash), 0);
    hashes.push_back(hash);
  }
  const Database database(path_);
  Hazards restored(database);
  restored.restore(log);
  for (; hashes.size() > 1; restored.apply({undo}), apply({undo})) {
    EXPECT_EQ(restored.state_hash(), hashes.back());
    EXPECT_EQ(terrain_.hazards().state_hash, hashes.back());
    hashes.pop_back();
  }
  EXPECT_EQ(restored.state_hash(), hashes[0]);
  EXPECT_EQ(terrain_.hazards().state_hash, hashes[0]);
  EXPECT_EQ(cursor_.query(9, 200).overlay, 0);
}

TEST_F(Plain, a_route_keeps_off_craters_and_berms) {
  const std::vector<Event> works{berm_along({{100, -5}, {130, 200}}, 0.1, 2),
                                 crater_at({133, 215}, 12, 0.1), crater_at({22, 20}, 1, 1)};
  for (const Event& event : works) apply(event);
  const uf::Route way = route({20, 20}, {230, 20});
  EXPECT_LT(way->length, 520);
  for (size_t k = 1; k < way->points; ++k) {
    for (double share = 0; share < 1; share += 0.02) {
      const double x = std::lerp(way->x[k - 1], way->x[k], share);
      ASSERT_EQ(cursor_.query(x, std::lerp(way->y[k - 1], way->y[k], share)).overlay, 0);
    }
  }
  EXPECT_THAT(refusal_of([&] {
                route({20, 20}, {133, 215});
              }),
              HasSubstr("the goal is in a crater"));
  apply(berm_along({{133, 215}, {133, 300}}, 1, 2));
  EXPECT_THAT(refusal_of([&] {
                route({20, 20}, {230, 20});
              }),
              HasSubstr("a crater or a berm is in the way"));
}

}  // namespace
}  // namespace underfoot::testing::earthworks_test
