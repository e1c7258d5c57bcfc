#include <gtest/gtest.h>

#include "runtime/api/handles.hpp"
#include "runtime/query/sheet_bounds.hpp"
#include "tests/runtime/tyre_site.hpp"

namespace underfoot::testing::contact_test {
namespace {

constexpr std::array kModels{UF_CONTACT_SINGLE_POINT, UF_CONTACT_FOUR_POINT, UF_CONTACT_ENVELOPING};
constexpr double kRadius = 0.3;

/// 8 m square about the origin; level -7 has cells of 8 mm.
AnalyticTerrain yard(std::vector<AnalyticSheet> sheets, int level = 0) {
  return {{{{-4, -4, 4, 4}, level}}, std::move(sheets)};
}

/// A strip along x with cells of 2 mm.
AnalyticTerrain track(AnalyticSheet sheet) {
  return {{{{-1, -0.25, 1, 0.25}, -9}}, {std::move(sheet)}};
}

AnalyticSheet level_sheet(double z) {
  return {[z](double, double) { return z; }};
}

uf_wheel wheel_at(Vec3 hub, int model, Vec3 axle = {0, 1, 0}, double radius = kRadius) {
  return {sizeof(uf_wheel), {hub.x, hub.y, hub.z}, {axle.x, axle.y, axle.z}, radius, 0.2, model};
}

Vec3 axle_of(double heading, double camber) {
  return {-std::sin(heading) * std::cos(camber), std::cos(heading) * std::cos(camber),
          std::sin(camber)};
}

double inner_product(const Vec3& a, const Vec3& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

/// The nearest ground in the wheel's plane: bisects along each of 1401 spokes.
double nearest_by_brute_force(uf::Cursor& cursor, Vec3 hub, Vec3 axle) {
  const Vec3 forward = Vec3{axle.y, -axle.x, 0}.unit();
  const Vec3 down = (axle * axle.z + Vec3{0, 0, -1}).unit();
  double nearest = 2 * kRadius;
  for (int spoke = -700; spoke <= 700; ++spoke) {
    const Vec3 along = forward * std::sin(spoke * 0.002) + down * std::cos(spoke * 0.002);
    const auto is_buried = [&](double distance) {
      const Vec3 point = hub + along * distance;
      return point.z <= cursor.query(point.x, point.y).z;
    };
    if (!is_buried(nearest)) continue;
    for (double low = 0; nearest - low > 1e-7;) {
      const double middle = (low + nearest) / 2;
      (is_buried(middle) ? nearest : low) = middle;
    }
  }
  return nearest;
}

TEST(WheelContact, is_the_nearest_point_of_a_slope_and_not_the_one_below_the_hub) {
  TyreSite site(yard({{[](double x, double) { return 0.2 * x; }}}));
  for (const int model : kModels) {
    SCOPED_TRACE(model);
    const uf_contact contact =
        site.cursor.wheel_contact(wheel_at({0, 0, 0.5}, model, {0, 1, 0}, 0.5));
    EXPECT_LT(distance_between(contact.point, {0.09615, 0, 0.01923}), 2e-5);
    EXPECT_LT(distance_between(contact.normal, {-0.19612, 0, 0.98058}), 2e-5);
    EXPECT_NEAR(contact.penetration, 0.00971, 1e-5);
    EXPECT_EQ(contact.friction, analytic_friction(0));
    EXPECT_EQ(contact.status, 0U);
    EXPECT_EQ(contact.error, 0);
  }
}

TEST(WheelContact,
     is_exact_on_banked_planes_with_any_heading_and_camber_on_the_ground_or_in_the_air) {
  Dice dice;
  for (const auto& [slope_x, slope_y] : {Point{0, 0}, Point{0.25, -0.5}, Point{-0.75, 0.125}}) {
    const auto plane = [a = slope_x, b = slope_y](double x, double y) { return a * x + b * y; };
    TyreSite site(yard({{plane}}));
    const Vec3 normal = Vec3{-slope_x, -slope_y, 1}.unit();
    for (int trial = 0; trial < 300; ++trial) {
      const Vec3 axle = axle_of(dice(-4, 4), dice(-0.3, 0.3));
      const double x = dice(-2, 2), y = dice(-2, 2), distance = dice(0.24, 0.4);
      const Vec3 point{x, y, plane(x, y)};
      const Vec3 hub = point + (normal + axle * -inner_product(normal, axle)).unit() * distance;
      const uf_wheel wheel = wheel_at(hub, trial % 3, axle * dice(-9, 9));
      const uf_contact contact = site.cursor.wheel_contact(wheel);
      SCOPED_TRACE(trial % 3);
      ASSERT_NEAR(contact.penetration, kRadius - distance, 1e-5);
      ASSERT_LT(distance_between(contact.point, point), 2e-4);
      ASSERT_LT(distance_between(contact.normal, normal), 2e-5);
    }
  }
}

TEST(WheelContact, agrees_with_brute_force_on_rolling_ground) {
  for (const SurfaceKind surface : {SurfaceKind::linear, SurfaceKind::smooth}) {
    auto terrain =
        yard({{[](double x, double y) { return 0.08 * std::sin(4 * x) * std::cos(3 * y); }}}, -6);
    terrain.surface = surface;
    TyreSite site(terrain);
    Dice dice;
    for (int trial = 0; trial < 200; ++trial) {
      const double x = dice(-3, 3), y = dice(-3, 3);
      const Vec3 hub{x, y, site.cursor.query(x, y).z + dice(0.27, 0.31)};
      const Vec3 axle = axle_of(dice(-4, 4), dice(-0.2, 0.2));
      const double expected = kRadius - nearest_by_brute_force(site.cursor, hub, axle);
      const auto penetration = [&](int model) {
        return site.cursor.wheel_contact(wheel_at(hub, model, axle)).penetration;
      };
      ASSERT_NEAR(penetration(UF_CONTACT_SINGLE_POINT), expected, 3e-5);
      uf_wheel narrow = wheel_at(hub, UF_CONTACT_ENVELOPING, axle);
      narrow.width = 0.1;
      ASSERT_NEAR(site.cursor.wheel_contact(narrow).penetration, expected, 5e-4);
      // A wide tread also meets what rises under a shoulder, above the slope across it.
      const Vec3 shoulder = axle * 0.1;
      const double left = nearest_by_brute_force(site.cursor, hub + shoulder, axle),
                   right = nearest_by_brute_force(site.cursor, hub + shoulder * -1, axle);
      ASSERT_GT(penetration(UF_CONTACT_ENVELOPING), expected - 5e-4);
      ASSERT_LT(penetration(UF_CONTACT_ENVELOPING),
                std::max(expected, kRadius - std::min(left, right)) + 5e-4);
      ASSERT_NEAR(penetration(UF_CONTACT_FOUR_POINT), expected, 1e-2);
    }
  }
}

// With soil on, the enveloping model reads its whole profile. Without, it leaves out what the
// posts show to be clear of the wheel.
TEST(WheelContact, has_the_same_bits_whether_it_reads_the_whole_profile_or_a_part) {
  Dice dice;
  for (const SurfaceKind surface : {SurfaceKind::linear, SurfaceKind::smooth}) {
    // The ground grows rougher to the east. Decks rise through it to the north, and have holes.
    const auto ground = [](double x, double y) {
      return 0.3 * y + x * x * 2e-4 * std::sin(x * 7.1 + y * y);
    };
    const auto holes = [](double x, double y) -> uint16_t {
      return std::sin(x) * std::sin(y) > 0.7 ? (x < 40 ? cell::kAbsent : cell::kFilled) : 2;
    };
    AnalyticTerrain terrain{{{{0, 0, 80, 40}, 0}, {{0, 40, 80, 80}, 1}},
                            {{ground}, {[](double, double y) { return 0.5 * y - 8; }, holes}}};
    terrain.surface = surface;
    TyreSite site(terrain);
    auto options = uf::sized<uf_options>();
    options.soil_memory = 1 << 20;
    uf::Cursor on_soil = uf::Terrain::open(site.path, options).cursor();
    int bounded = 0;
    for (int trial = 0; trial < 20000; ++trial) {
      const double x = dice(0, 80), y = dice(0, 80), radius = std::exp(dice(-4, 0));
      const double z = site.cursor.query(x, y, dice(-20, 60)).z;
      const double above = radius * (trial % 4 == 0 ? std::exp(dice(-4, 4)) : dice(0.85, 1.1));
      const double camber = trial % 3 == 0 ? dice(-1.6, 1.6) : dice(-0.1, 0.1);
      const uf_wheel wheel =
          wheel_at({x, y, z + above}, UF_CONTACT_ENVELOPING, axle_of(dice(-4, 4), camber), radius);
      using Bytes = std::array<char, sizeof(uf_contact)>;
      ASSERT_EQ(std::bit_cast<Bytes>(site.cursor.wheel_contact(wheel)),
                std::bit_cast<Bytes>(on_soil.wheel_contact(wheel)))
          << trial;
      const double half = radius + wheel.width;
      const Box box{x - half, y - half, x + half, y + half};
      bounded += bound_sheet(*site.cursor.get(), box, z + above) ? 1 : 0;
    }
    EXPECT_GT(bounded, 5000);
    EXPECT_FALSE(bound_sheet(*on_soil.get(), {1.5, 4.5, 1.6, 4.6}, 3));
  }
}

TEST(WheelContact, climbs_a_step_before_the_hub_reaches_it_only_if_it_envelops) {
  TyreSite site(track({[](double x, double) { return x >= 0 ? 0.125 : 0; },
                       [](double x, double) -> uint16_t { return x > -0.01 ? 2 : 1; }}));
  for (int step = 0; step < 50; ++step) {
    const Vec3 hub{-0.23 + step * 0.001, 0, kRadius};
    const Vec3 to_hub = hub + Vec3{0, 0, -0.125};
    const uf_contact contact = site.cursor.wheel_contact(wheel_at(hub, UF_CONTACT_ENVELOPING));
    // The corner lies between two samples, which are a fiftieth of the radius apart.
    ASSERT_NEAR(contact.penetration, kRadius - std::hypot(to_hub.x, to_hub.z), kRadius / 50);
    ASSERT_LT(distance_between(contact.normal, to_hub.unit()), 0.05);
    ASSERT_EQ(contact.material, 2);
    ASSERT_EQ(site.cursor.wheel_contact(wheel_at(hub, UF_CONTACT_SINGLE_POINT)).penetration, 0);
  }
}

TEST(WheelContact, rolls_over_a_half_round_at_the_sum_of_the_radii) {
  TyreSite site(track({[](double x, double) { return std::sqrt(std::max(0.0, 0.01 - x * x)); }}));
  for (int step = -70; step <= 70; ++step) {
    const Vec3 spoke{std::sin(step * 0.01), 0, std::cos(step * 0.01)};
    for (const int model : {UF_CONTACT_ENVELOPING, UF_CONTACT_SINGLE_POINT}) {
      if (model == UF_CONTACT_SINGLE_POINT && std::abs(spoke.x) * 0.395 > 0.09) continue;
      const uf_contact contact = site.cursor.wheel_contact(wheel_at(spoke * 0.395, model));
      ASSERT_NEAR(contact.penetration, 0.005, 2e-4) << model << " at " << step;
      ASSERT_LT(distance_between(contact.normal, spoke), 0.02) << model << " at " << step;
    }
  }
}

TEST(WheelContact, bridges_a_narrow_slot_with_a_normal_that_turns_smoothly) {
  TyreSite site(track({[](double x, double) { return std::abs(x) < 0.04 ? -0.25 : 0; },
                       [](double x, double) -> uint16_t { return std::abs(x) < 0.035 ? 9 : 1; }}));
  const auto at = [&](double x) {
    return site.cursor.wheel_contact(wheel_at({x, 0, 0.28}, UF_CONTACT_ENVELOPING));
  };
  EXPECT_NEAR(at(0).penetration, kRadius - std::hypot(0.04, 0.28), 1e-3);
  EXPECT_LT(distance_between(at(0).normal, {0, 0, 1}), 1e-4);
  for (int step = -200; step < 200; ++step) {
    const uf_contact here = at(step * 0.001), next = at((step + 1) * 0.001);
    ASSERT_GT(here.penetration, 0.015);
    ASSERT_EQ(here.material, 1);
    ASSERT_NEAR(here.normal[0], next.normal[0], 0.03) << step;
  }
}

TEST(WheelContact, keeps_to_its_own_level_under_a_low_deck) {
  TyreSite site(yard({level_sheet(0), level_sheet(1)}));
  for (const int model : kModels) {
    for (const double allowance : {0.0, 0.5, 1e9}) {
      site.cursor.set_allowance(allowance);
      for (const int layer : {0, 1}) {
        const uf_contact contact =
            site.cursor.wheel_contact(wheel_at({0, 0, layer + 0.44}, model, {0, 1, 0}, 0.45));
        EXPECT_NEAR(contact.penetration, 0.01, 1e-6);
        EXPECT_EQ(contact.layer, layer);
      }
      EXPECT_EQ(site.cursor.allowance(), allowance);
    }
    // Here the hub's height plus the default allowance would reach the deck.
    site.cursor.set_allowance(0.5);
    EXPECT_EQ(site.cursor.wheel_contact(wheel_at({0, 0, 0.6}, model, {0, 1, 0}, 0.6)).layer, 0);
  }
}

TEST(WheelContact, stays_level_with_a_shoulder_over_a_decks_edge) {
  const auto southern_half = [](double, double y) -> uint16_t { return y < 0 ? 2 : cell::kAbsent; };
  TyreSite site(yard({level_sheet(0), {level_sheet(5).height, southern_half}}));
  for (const int model : kModels) {
    for (const double y : {-0.05, 0.05, 0.15}) {
      for (const double side : {-1.0, 1.0}) {
        const bool carried = y < (model == UF_CONTACT_SINGLE_POINT ? 0 : 0.1);
        const uf_contact contact =
            site.cursor.wheel_contact(wheel_at({0, y, 5.28}, model, {0, side, 0}));
        SCOPED_TRACE(std::to_string(model) + " at " + std::to_string(y));
        EXPECT_NEAR(contact.penetration, carried ? 0.02 : -4.98, 1e-5);
        EXPECT_LT(distance_between(contact.normal, {0, 0, 1}), 1e-6);
        EXPECT_EQ(contact.material, carried ? 2 : 0);
      }
    }
  }
}

TEST(WheelContact, is_pushed_back_by_a_wall_higher_than_itself) {
  TyreSite site(track({[](double x, double) { return x >= 0 ? 2 : 0; }}));
  const uf_contact contact =
      site.cursor.wheel_contact(wheel_at({-0.28, 0, 0.31}, UF_CONTACT_ENVELOPING));
  EXPECT_NEAR(contact.penetration, 0.02, kRadius / 50);
  EXPECT_LT(distance_between(contact.normal, {-1, 0, 0}), 0.01);
}

TEST(WheelContact, stays_finite_when_buried_on_its_side_or_far_up) {
  TyreSite site(yard({level_sheet(0)}));
  for (const int model : kModels) {
    const uf_contact buried = site.cursor.wheel_contact(wheel_at({0, 0, -1}, model));
    EXPECT_NEAR(buried.penetration, 1.3, 1e-9);
    EXPECT_EQ(buried.status, UF_BELOW);
    for (const uf_wheel& wheel :
         {wheel_at({0, 0, 1}, model, {0, 0, 1}), wheel_at({0, 0, 1e8}, model)}) {
      const uf_contact contact = site.cursor.wheel_contact(wheel);
      EXPECT_LT(contact.penetration, 0);
      EXPECT_TRUE(std::isfinite(distance_between(contact.point, {}) + contact.penetration));
      EXPECT_LT(distance_between(contact.normal, {0, 0, 1}), 1e-6);
    }
  }
}

TEST(WheelContact, honours_the_cursors_frame_at_map_coordinates) {
  TyreSite site({{{{500000, 5400000, 500008, 5400008}, 0}},
                 {{[](double, double y) { return 2000 + 0.2 * (y - 5400004); }}},
                 {{500000, 5400000}, 1}});
  site.cursor.set_frame(500004, 5400004, 2000, M_PI / 2);
  for (const int model : kModels) {
    const uf_contact contact =
        site.cursor.wheel_contact(wheel_at({0, 1, 0.5}, model, {0, 1, 0}, 0.5));
    EXPECT_LT(distance_between(contact.point, {0.09615, 1, 0.01923}), 2e-5);
    EXPECT_LT(distance_between(contact.normal, {-0.19612, 0, 0.98058}), 2e-5);
  }
}

TEST(WheelContact, carries_the_status_of_every_point_that_it_used) {
  const auto filled_west = [](double x, double) -> uint16_t { return x < 0 ? cell::kFilled : 0; };
  TyreSite site(yard({{level_sheet(0).height, filled_west}}));
  const auto status = [&](double x, int model) {
    return site.cursor.wheel_contact(wheel_at({x, 0, 0.29}, model)).status;
  };
  EXPECT_EQ(status(0.2, UF_CONTACT_ENVELOPING), UF_FILLED);
  EXPECT_EQ(status(0.2, UF_CONTACT_FOUR_POINT), 0U);
  EXPECT_EQ(status(3.95, UF_CONTACT_FOUR_POINT), UF_OUTSIDE);
  EXPECT_EQ(status(3.95, UF_CONTACT_SINGLE_POINT), 0U);
}

TEST(WheelContact, is_within_its_error_where_the_page_is_not_resident) {
  TyreSite site(wide_hills());
  const Service service(site.starved_service());
  uf::Cursor starved = uf::Terrain::attach(site.starved_service().name).cursor();
  Dice dice;
  for (int trial = 0; trial < 300; ++trial) {
    const double x = dice(1, 1000), y = dice(1, 1000);
    const uf_wheel wheel = wheel_at({x, y, site.cursor.query(x, y).z + 0.29}, trial % 3);
    const uf_contact coarse = starved.wheel_contact(wheel);
    ASSERT_EQ(coarse.status & UF_DEGRADED, UF_COARSE);
    ASSERT_NEAR(coarse.penetration, site.cursor.wheel_contact(wheel).penetration, coarse.error);
  }
}

TEST(WheelContact, refuses_bad_input) {
  TyreSite site(yard({level_sheet(0)}));
  const uf_wheel good = wheel_at({0, 0, 1}, 0);
  std::vector bad{wheel_at({NAN, 0, 1}, 0),
                  wheel_at({0, 0, INFINITY}, 1),
                  wheel_at({0, 0, 1}, 3),
                  wheel_at({0, 0, 1}, -1),
                  wheel_at({0, 0, 1}, 2, {0, 0, 0}),
                  wheel_at({0, 0, 1}, 2, {1, NAN, 0}),
                  wheel_at({0, 0, 1}, 2, {0, 1, 0}, 0),
                  wheel_at({0, 0, 1}, 2, {0, 1, 0}, NAN)};
  bad.emplace_back(good).width = -1;
  bad.emplace_back(good).struct_size = 0;
  for (const uf_wheel& wheel : bad) {
    const uf_contact contact = site.cursor.wheel_contact(wheel);
    EXPECT_EQ(contact.status, UF_BAD_INPUT);
    EXPECT_TRUE(std::isnan(contact.penetration) && std::isnan(contact.point[2]));
  }
  EXPECT_EQ(site.cursor.counters().bad_input, bad.size());

  uf_contact out{};
  EXPECT_EQ(uf_wheel_contact(site.cursor.get(), &good, &out), UF_BAD_INPUT);
  EXPECT_EQ(uf_wheel_contact(site.cursor.get(), &good, nullptr), UF_BAD_INPUT);
  out.struct_size = offsetof(uf_contact, penetration);
  EXPECT_EQ(uf_wheel_contact(site.cursor.get(), nullptr, &out), UF_BAD_INPUT);
  EXPECT_EQ(uf_wheel_contact(site.cursor.get(), &good, &out), 0U);
  EXPECT_EQ(out.normal[2], 1);
  EXPECT_EQ(out.penetration, 0) << "written past struct_size";
  site.cursor.set_frame(0, 0, 0, NAN);
  EXPECT_EQ(site.cursor.wheel_contact(good).status, UF_BAD_INPUT);
}

}  // namespace
}  // namespace underfoot::testing::contact_test
