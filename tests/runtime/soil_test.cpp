// A wheel in soft soil, against the closed forms of Bekker, Janosi and Wong.
#include <gmock/gmock.h>

#include <cfenv>
#include <random>

#include "tests/support/files.hpp"
#include "tests/support/soil_site.hpp"

namespace underfoot::testing::soil_test {
namespace {

using ::testing::Each;

constexpr double kR = kSoilRadius, kB = kSoilWidth, kStiffness = 2e8;
constexpr double kDegree = std::numbers::pi / 180;

double integral(const std::function<double(double)>& f, double from, double to) {
  constexpr int kParts = 400;
  double sum = 0;
  for (int part = 0; part < kParts; ++part) sum += f(from + (to - from) * (part + 0.5) / kParts);
  return sum * (to - from) / kParts;
}

/// Where a rising function reaches `wanted`.
double solve(const std::function<double(double)>& f, double wanted, double low, double high) {
  for (int halving = 0; halving < 40; ++halving) {
    const double middle = (low + high) / 2;
    (f(middle) < wanted ? low : high) = middle;
  }
  return low;
}

/// The closed forms for a rigid wheel.
struct Bekker {
  Soil soil;
  double r = kR, b = kB, stiffness = kStiffness, load = kSoilLoad;

  double pressure(double z) const { return (soil.kc / b + soil.kphi) * std::pow(z, soil.n); }
  double rut(double z) const { return z - pressure(z) / stiffness; }
  /// What the front half of a wheel bears at sinkage `z`, in a rut of this depth.
  double half(double z, double in_rut) const {
    const auto stress = [&](double x) {
      const double depth = std::max(0.0, z - r + std::sqrt(r * r - x * x));
      return std::clamp(stiffness * (depth - in_rut), 0.0, pressure(depth));
    };
    return b * integral(stress, 0, std::sqrt(2 * r * (z - in_rut) - (z - in_rut) * (z - in_rut)));
  }
  double rebound(double z) const {
    return 2.0 / 3 * b * pressure(z) * std::sqrt(2 * r * pressure(z) / stiffness);
  }
  double set_down() const {
    return solve([&](double z) { return 2 * half(z, 0); }, load, 0, r);
  }
  double rolling(double in_rut = 0) const {
    return solve([&](double z) { return half(z, in_rut) + rebound(z); }, load, in_rut, r);
  }
  /// The work of compaction, less what the rebound gives back.
  double resistance(double z) const {
    return b * pressure(z) * (z / (soil.n + 1) - pressure(z) / (2 * stiffness));
  }
};

double wong_reece_pull(const Soil& soil, double slip) {
  const Bekker bekker{soil};
  const auto along = [&](double entry, double up, double ahead) {
    const auto force = [&](double a) {
      const double peak = (0.4 + 0.15 * slip) * entry;
      const double mirrored = a >= peak ? a : entry - a / peak * (entry - peak);
      const double normal = bekker.pressure(kR * (std::cos(mirrored) - std::cos(entry)));
      const double j = kR * (entry - a - (1 - slip) * (std::sin(entry) - std::sin(a)));
      const double shear = (soil.cohesion + normal * std::tan(soil.friction_angle)) *
                           (1 - std::exp(-j / soil.shear_modulus));
      return up * (normal * std::cos(a) + shear * std::sin(a)) +
             ahead * (shear * std::cos(a) - normal * std::sin(a));
    };
    return kR * kB * integral(force, 0, entry);
  };
  return along(solve([&](double entry) { return along(entry, 1, 0); }, kSoilLoad, 0, 1.5), 0, 1);
}

struct Bed {
  explicit Bed(const AnalyticTerrain& ground, const SoilLayer& layer = {},
               const uf_options& options = soil_options())
      : terrain((write_soil_database(folder / "bed.ufdb", ground, layer),
                 uf::Terrain::open(folder / "bed.ufdb", options))) {}

  /// Of a wheel that starts at (10, y), on ground at z = 0.
  uf_soil_force roll(double y, double slip = 0, double heading = 0, double speed = 1) {
    Carriage carriage{rolling_wheel({10, y}, kR, heading, speed)};
    carriage.wheel.spin /= 1 - slip;
    return carriage.run(cursor, 3);
  }

  ScratchDir folder;
  uf::Terrain terrain;
  uf::Cursor cursor = terrain.cursor();
};

#define EXPECT_WITHIN(share, value, expected) \
  EXPECT_NEAR(value, expected, (share)*std::abs(expected))

class FourSoils : public ::testing::TestWithParam<SoilId> {
 protected:
  const Bekker bekker{kSoils.at(GetParam())};
  Bed bed{soil_plane(GetParam())};
};

TEST(SoilOracle, gives_the_tabulated_sinkages) {
  const Bekker sand{.soil = kSoils[kSand], .stiffness = 1e16};
  EXPECT_NEAR(sand.set_down(), 0.0582, 1e-4);
  EXPECT_NEAR(sand.rolling(), 0.0904, 1e-4);
  EXPECT_NEAR(sand.rolling(0.0904), 0.1156, 1e-4);
  EXPECT_NEAR(sand.resistance(0.0904), 1405, 2);
  EXPECT_NEAR(Bekker{kSoils[kMud]}.rolling(), 0.0322, 1e-4);
  EXPECT_NEAR(wong_reece_pull(kSoils[kDirt], 0.2), 973, 5);
}

TEST_P(FourSoils, bear_bekkers_pressure_under_a_plate) {
  // The middle of a wheel this large is a plate. The rut gives the pressure that was on it.
  const double z = std::pow(50e3 / bekker.pressure(1), 1 / bekker.soil.n);
  uf_soil_wheel plate = rolling_wheel({30, 30}, 100 - z, 0, 0);
  plate.radius = 100;
  const uf_soil_force force = bed.cursor.soil_step(plate, 1e-3);
  EXPECT_WITHIN(0.01, force.force[2], 2 * (Bekker{bekker.soil, 100}.half(z, 0)));
  EXPECT_WITHIN(0.03, (z + bed.cursor.query(30, 30).z) * kStiffness, 50e3);
}

TEST_P(FourSoils, take_a_wheel_that_is_set_down) {
  Carriage carriage{rolling_wheel({10.013, 10}, kR, 0.4, 0)};
  const uf_soil_force force = carriage.run(bed.cursor, 3);
  EXPECT_WITHIN(0.01, force.sinkage, bekker.set_down());
  EXPECT_NEAR(std::hypot(force.force[0], force.force[1]), 0, 0.005 * kSoilLoad);
}

TEST_P(FourSoils, go_on_beyond_the_terrains_edge) {
  const auto set_down = [&](Point at) {
    return bed.cursor.soil_step(rolling_wheel(at, kR - 0.05, 0, 0), 1e-3);
  };
  for (const Point at : {Point{63.9, 10}, {64.2, 20}, {70, 30}, {30, 0.05}}) {
    const uf_soil_force force = set_down(at);
    EXPECT_EQ(force.status, UF_OUTSIDE);
    EXPECT_WITHIN(0.02, force.force[2], 2 * bekker.half(0.05, 0));
    EXPECT_LT(std::hypot(force.force[0], force.force[1]), 0.01 * force.force[2]);
  }
}

TEST_P(FourSoils, sink_and_resist_a_rolling_wheel_at_any_speed_and_heading) {
  for (const auto& [y, heading, speed] :
       {std::array{5.0, 0.0, 1.0}, {10.007, 0.0, 15.0}, {20, 0.6, 10}, {40, 90 * kDegree, 3}}) {
    SCOPED_TRACE(y);
    const uf_soil_force force = bed.roll(y, 0, heading, speed);
    const double ahead = force.force[0] * std::cos(heading) + force.force[1] * std::sin(heading);
    EXPECT_EQ(force.status, 0U);
    EXPECT_WITHIN(0.02, force.sinkage, bekker.rolling());
    EXPECT_WITHIN(0.02, -ahead, bekker.resistance(bekker.rolling()));
    EXPECT_THAT(force.moment, Each(::testing::DoubleNear(0, 15)));
  }
}

TEST_P(FourSoils, let_each_of_three_passes_sink_deeper_by_less) {
  double rut = 0;
  for (int pass = 0; pass < 3; ++pass) {
    const double expected = bekker.rolling(rut);
    rut = bekker.rut(expected);
    EXPECT_WITHIN(0.02, bed.roll(10).sinkage, expected);
    const uf_sample ground = bed.cursor.query(12.5, 10);
    EXPECT_WITHIN(0.02, -ground.z, rut);
    EXPECT_EQ(ground.overlay, UF_DEFORMED);
  }
  EXPECT_EQ(bed.cursor.query(12.5, 10 + kB / 2 + 0.04).z, 0);
}

TEST_P(FourSoils, give_the_forms_without_rebound_when_they_are_very_stiff) {
  Bed stiff(soil_plane(GetParam()), {.stiffness = 1e11});
  double rut = 0;
  for (int pass = 0; pass < 3; ++pass) {
    rut = Bekker{.soil = bekker.soil, .stiffness = 1e16}.rolling(rut);
    Carriage carriage{rolling_wheel({10, 10}, kR, 0.3, 1)};
    EXPECT_WITHIN(0.03, carriage.run(stiff.cursor, 3).sinkage, rut);
  }
}

TEST_P(FourSoils, pull_more_with_slip_as_wong_and_reece_say) {
  std::vector<double> pulls, theirs;
  for (const double slip : {0.1, 0.2, 0.5}) {
    pulls.push_back(bed.roll(100 * slip, slip).force[0]);
    theirs.push_back(wong_reece_pull(bekker.soil, slip));
  }
  // Their stresses differ from those of columns, so only the shape of the curve is compared.
  const auto early_share = [](const std::vector<double>& p) {
    return (p[1] - p[0]) / (p[2] - p[0]);
  };
  EXPECT_EQ(pulls[0] > 0, theirs[0] > 0);
  EXPECT_GT(pulls[2], std::max(pulls[0], 0.0));
  EXPECT_NEAR(early_share(pulls), early_share(theirs), 0.15);
  // A wheel that follows in the same track does not inherit the first one's shear.
  EXPECT_NEAR(bed.roll(50).moment[1], 0, 15);
}

INSTANTIATE_TEST_SUITE_P(, FourSoils, ::testing::Values(kDirt, kGrass, kSand, kMud));

TEST(Soil, shears_by_janosis_law_under_a_wheel_that_spins_in_place) {
  Bed bed(soil_plane(kDirt));
  uf_soil_wheel wheel = rolling_wheel({10, 10}, kR - 0.01, 0, 0);
  const double load = bed.cursor.soil_step(wheel, 1e-3).force[2];
  const Soil& soil = kSoils[kDirt];
  const double strength =
      soil.cohesion * kB * 2 * std::sqrt(2 * kR * 0.01) + load * std::tan(soil.friction_angle);
  wheel.spin = 1 / kR;
  for (int step = 1; step <= 60; ++step) {
    const uf_soil_force force = bed.cursor.soil_step(wheel, 1e-3);
    const double expected = strength * (1 - std::exp(-step * 1e-3 / soil.shear_modulus));
    ASSERT_NEAR(force.force[0], expected, 0.02 * expected) << step;
    ASSERT_NEAR(force.moment[1], -expected * kR, 0.02 * expected * kR);
  }
}

TEST(Soil, resists_sliding_sideways_and_holds_when_the_sliding_stops) {
  Bed bed(soil_plane(kDirt));
  uf_soil_wheel wheel = rolling_wheel({10, 10}, kR - 0.02, 0, 0), twin = wheel;
  twin.hub[1] += kB + 0.05;
  wheel.velocity[1] = 1;
  uf_soil_force sliding{};
  for (int step = 0; step < 20; ++step) {
    sliding = bed.cursor.soil_step(wheel, 1e-3);
    ASSERT_EQ(bed.cursor.soil_step(twin, 1e-3).force[1], 0);
  }
  EXPECT_LT(sliding.force[1], -0.3 * sliding.force[2]);
  EXPECT_WITHIN(0.03, sliding.moment[0], sliding.force[1] * kR);
  wheel.velocity[1] = 0;
  for (int step = 0; step < 1000; ++step) bed.cursor.soil_step(wheel, 1e-3);
  EXPECT_WITHIN(0.001, bed.cursor.soil_step(wheel, 1e-3).force[1], sliding.force[1]);
}

TEST(Soil, unloads_elastically_and_damps_the_closing_speed) {
  Bed bed(soil_plane(kSand));
  const auto force_at = [&](double sinkage, double closing) {
    uf_soil_wheel wheel = rolling_wheel({10, 10}, kR - sinkage, 0.5, 0);
    wheel.velocity[2] = -closing;
    return bed.cursor.soil_step(wheel, 1e-3).force[2];
  };
  const double loaded = force_at(0.05, 0), area = kB * 2 * std::sqrt(2 * kR * 0.05 - 0.05 * 0.05);
  EXPECT_WITHIN(0.05, force_at(0.04999, 0) - force_at(0.04998, 0), kStiffness * 1e-5 * area);
  EXPECT_EQ(force_at(0.049, 0), 0);
  EXPECT_EQ(force_at(0.05, 0), loaded);
  EXPECT_WITHIN(0.03, force_at(0.05, 0.1) - loaded, 3e4 * 0.1 * area);
  EXPECT_EQ(force_at(0.05, -100), 0);
}

TEST(Soil, ends_at_its_firm_base) {
  Bed bed(soil_plane(kSnow), {.depth = 0.2F});
  EXPECT_EQ(bed.terrain.material(kSnow).soil_depth, 0.2F);
  EXPECT_EQ(bed.terrain.material(kRigid).soil_depth, 0);
  Carriage carriage{rolling_wheel({10, 10}, kR - 0.19, 0, 1)};
  EXPECT_NEAR(carriage.run(bed.cursor, 1).sinkage, 0.2015, 0.001);
  EXPECT_NEAR(bed.cursor.query(10.7, 10).z, -0.2, 1e-5);
}

TEST(Soil, is_softened_by_wet_weather) {
  Bed bed(soil_plane(kDirt));
  auto rain = uf::sized<uf_event>();
  rain.kind = UF_EVENT_WEATHER, rain.given = UF_GIVEN_WETNESS, rain.wetness = 0.8;
  bed.terrain.apply(rain);
  Bekker wet{kSoils[kDirt]};
  wet.soil.kc *= 0.6F, wet.soil.kphi *= 0.6F;
  EXPECT_WITHIN(0.02, bed.roll(10).sinkage, wet.rolling());
}

TEST(Soil, is_the_same_on_a_slope_and_in_any_frame) {
  const Bekker bekker{kSoils[kSand]};
  const Point slope{0.375, -0.25};
  const double secant = std::hypot(slope.x, slope.y, 1), yaw = 0.7;
  Bed bed(soil_plane(kSand, 64, slope));
  bed.cursor.set_frame(32, 32, 32 * (slope.x + slope.y), yaw);
  const Vec3 normal{-(slope.x * std::cos(yaw) + slope.y * std::sin(yaw)) / secant,
                    -(slope.y * std::cos(yaw) - slope.x * std::sin(yaw)) / secant, 1 / secant};
  const auto unit = [](const Vec3& v) {
    const double length = std::sqrt(dot(v, v));
    return Vec3{v.x / length, v.y / length, v.z / length};
  };
  for (const double heading : {0.0, 1.1, 2.5, 4.2}) {
    SCOPED_TRACE(heading);
    const Vec3 axle = unit(cross(normal, {std::cos(heading), std::sin(heading), 0}));
    const Vec3 ahead = cross(axle, normal);
    const auto hub = [&](double Vec3::*axis) { return normal.*axis * kR + ahead.*axis * 3; };
    Carriage carriage{{sizeof(uf_soil_wheel),
                       {hub(&Vec3::x), hub(&Vec3::y), hub(&Vec3::z)},
                       {-2 * axle.x, -2 * axle.y, -2 * axle.z},
                       {ahead.x, ahead.y, ahead.z},
                       -1 / kR,
                       kR,
                       kB},
                      kSoilLoad,
                      normal};
    const uf_soil_force mean = carriage.run(bed.cursor, 3);
    const Vec3 force{mean.force[0], mean.force[1], mean.force[2]};
    EXPECT_WITHIN(0.02, mean.sinkage, bekker.rolling());
    EXPECT_WITHIN(0.03, -dot(force, ahead), bekker.resistance(bekker.rolling()));
    EXPECT_NEAR(dot(force, axle), 0, 5);
    EXPECT_THAT(mean.moment, Each(::testing::DoubleNear(0, 15)));
    EXPECT_WITHIN(0.02, ahead.z * 5.5 - bed.cursor.query(ahead.x * 5.5, ahead.y * 5.5).z,
                  bekker.rut(bekker.rolling()) * secant);
  }
}

TEST(Soil, pushes_a_cambered_wheel_straight_up_at_its_lower_edge) {
  for (const uint16_t material : {kDirt, kRigid}) {
    Bed bed(soil_plane(material));
    Carriage carriage{rolling_wheel({10, 10}, kR + 0.02, 0, 1)};
    carriage.wheel.axle[2] = std::tan(10 * kDegree);
    const uf_soil_force force = carriage.run(bed.cursor, 1.5);
    EXPECT_NEAR(force.force[1], 0, 1);
    const double edge = kR * std::sin(10 * kDegree) - kB / 2 * std::cos(10 * kDegree);
    // On an elastic bed, the load's centre is 2/7 of the way across the wedge that is pressed in.
    const double wedge = force.sinkage / std::sin(10 * kDegree);
    if (material == kRigid) {
      EXPECT_NEAR(force.moment[0] / force.force[2], edge + wedge * 2 / 7, 0.002);
    } else {
      EXPECT_GT(force.sinkage, Bekker{kSoils[kDirt]}.rolling());
    }
  }
}

/// Dirt, with a rigid strip from y = 16, a dirt deck 3 m up from y = 32, and a dirt tunnel 5 m down
/// from y = 48.
AnalyticTerrain layered_ground() {
  const auto band = [](double from, uint16_t inside, uint16_t outside) {
    return [=](double, double y) { return y > from && y < from + 16 ? inside : outside; };
  };
  return {{{{0, 0, 64, 64}, 0}},
          {{[](double, double) { return -5; }, band(48, cell::kUnderground, cell::kAbsent)},
           {[](double, double) { return 0; }, band(16, kRigid, kDirt)},
           {[](double, double) { return 3; }, band(32, cell::kDeck, cell::kAbsent)}}};
}

TEST(Soil, gives_a_stiff_contact_and_no_rut_on_rigid_ground_decks_and_tunnels) {
  Bed bed(layered_ground()), off(soil_plane(kMud), {}, soil_options(0));
  // A cylinder on an elastic bed bears 4/3 b K z sqrt(2 r z).
  const double expected =
      std::pow(kSoilLoad * 0.75 / (kB * kStiffness * std::sqrt(2 * kR)), 2.0 / 3);
  for (const auto& [on, y, z] :
       {std::tuple{&bed, 24, 0}, {&bed, 40, 3}, {&bed, 56, -5}, {&off, 9, 0}}) {
    SCOPED_TRACE(y);
    Carriage carriage{rolling_wheel({10, double(y)}, z + kR, 0.1, 1)};
    const uf_soil_force force = carriage.run(on->cursor, 0.3);
    EXPECT_WITHIN(0.01, force.sinkage, expected);
    EXPECT_NEAR(force.force[0], 0, 1);
    carriage.wheel.spin = 0;
    const double friction = on->cursor.query(10, y, z).friction;
    EXPECT_WITHIN(0.12, carriage.run(on->cursor, 0.3).force[0], -friction * kSoilLoad);
  }
  EXPECT_EQ(bed.terrain.soil_info().tiles_resident, 0U);
  EXPECT_EQ(off.terrain.soil_info().memory, 0U);

  // The ground under the deck and over the tunnel is soft, and so is half of a track along a road.
  for (const double y : {40, 56}) {
    EXPECT_WITHIN(0.02, bed.roll(y).sinkage, Bekker{kSoils[kDirt]}.rolling());
  }
  plough(bed.cursor, {20, 16}, {22, 16}, 0.002);
  EXPECT_LT(bed.cursor.query(21, 15.9).z, -0.001);
  EXPECT_EQ(bed.cursor.query(21, 16.1).z, 0);
}

TEST(Soil, leaves_no_rut_in_the_ground_over_a_tunnels_mouth) {
  Bed bed(layered_ground());
  for (const double y : {47.9, 48.0, 48.1, 48.3}) {
    bed.cursor.soil_step(rolling_wheel({10, y}, kR - 5.02, 90 * kDegree, 0), 1e-3);
  }
  EXPECT_EQ(bed.cursor.query(10, 48.05).z, 0);
}

TEST(Soil, leaves_an_even_rut_however_long_the_steps) {
  Bed bed(soil_plane(kDirt));
  plough(bed.cursor, {10, 10}, {30, 10}, 0.04, 1.3);
  for (double x = 10; x < 30; x += 0.037) {
    ASSERT_NEAR(-bed.cursor.query(x, 10).z, Bekker{kSoils[kDirt]}.rut(0.04), 1e-5) << x;
  }
}

TEST(Soil, takes_a_small_wheel_as_the_rolling_formula_does) {
  uf_options fine = soil_options();
  fine.soil_spacing = 0.004;
  Bed bed(soil_plane(kLabSand), {}, fine);
  const Bekker bekker{kSoils[kLabSand], 0.058, 0.05, kStiffness, 25};
  Carriage carriage{rolling_wheel({10, 10}, bekker.r - 0.01, 0, 0.1), bekker.load};
  carriage.wheel.radius = bekker.r, carriage.wheel.width = bekker.b;
  carriage.wheel.spin = 0.1 / bekker.r;
  EXPECT_WITHIN(0.02, carriage.run(bed.cursor, 2).sinkage, bekker.rolling());
}

TEST(Soil, refuses_a_bad_wheel_or_step_and_changes_nothing) {
  Bed bed(soil_plane(kSand));
  const uf_soil_wheel good = rolling_wheel({10, 10}, kR - 0.05, 0, 1);
  uint64_t refusals = 0;
  const auto expect_refused = [&](const uf_soil_wheel& wheel, double dt) {
    const uf_soil_force force = bed.cursor.soil_step(wheel, dt);
    EXPECT_EQ(force.status, UF_BAD_INPUT) << refusals;
    EXPECT_THAT(force.force, Each(0));
    EXPECT_TRUE(std::isnan(force.sinkage));
    ++refusals;
  };
  for (const double dt : std::array<double, 5>{0, -1e-3, 2, INFINITY, NAN})
    expect_refused(good, dt);
  for (size_t member = 0; member < 12; ++member) {
    for (const double bad : std::array<double, 2>{NAN, -INFINITY}) {
      auto numbers = std::bit_cast<std::array<double, 13>>(good);
      numbers.at(member + 1) = bad;
      expect_refused(std::bit_cast<uf_soil_wheel>(numbers), 1e-3);
    }
  }
  const std::vector<void (*)(uf_soil_wheel&)> mistakes{
      [](uf_soil_wheel& w) { w.radius = 0; },         [](uf_soil_wheel& w) { w.width = 0; },
      [](uf_soil_wheel& w) { w.axle[1] = 0; },        [](uf_soil_wheel& w) { w.axle[2] = 100; },
      [](uf_soil_wheel& w) { w.width = 300; },        [](uf_soil_wheel& w) { w.struct_size = 0; },
      [](uf_soil_wheel& w) { w.velocity[0] = 1e200; }};
  for (const auto mistake : mistakes) {
    uf_soil_wheel wheel = good;
    mistake(wheel);
    expect_refused(wheel, 1e-3);
  }
  uf_soil_force unsized{};
  EXPECT_EQ(uf_soil_step(bed.cursor.get(), &good, 1e-3, &unsized), UF_BAD_INPUT);
  EXPECT_EQ(uf_soil_step(bed.cursor.get(), &good, 1e-3, nullptr), UF_BAD_INPUT);
  EXPECT_EQ(bed.cursor.counters().bad_input, refusals);
  EXPECT_EQ(bed.terrain.soil_info().tiles_resident, 0U);
}

TEST(Soil, answers_any_sound_wheel_finitely_and_raises_no_exception) {
  AnalyticTerrain rough = layered_ground();
  rough.sheets[1].height = [](double x, double y) { return std::sin(x * y) * std::sin(x / 9); };
  Bed bed(rough);
  std::mt19937 random(5);
  const auto dice = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  int touching = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const double radius = std::pow(10, dice(-3, 0.3)), x = dice(-2, 66), y = dice(-2, 66);
    const double z = bed.cursor.query(x, y, dice(-6, 4)).z + radius * dice(-1.5, 1.2);
    const double still = trial % 3 == 0 ? 0 : 1;
    const uf_soil_wheel wheel{sizeof wheel,
                              {x, y, z},
                              {dice(-1, 1) * still, 1, dice(-3, 3) * still},
                              {dice(-30, 30) * still, dice(-30, 30) * still, dice(-5, 5)},
                              dice(-100, 100) * still,
                              radius,
                              std::pow(10, dice(-3, 0))};
    const double dt = std::pow(10, dice(-9, 0));
    std::feclearexcept(FE_ALL_EXCEPT);
    const uf_soil_force force = bed.cursor.soil_step(wheel, dt);
    ASSERT_EQ(std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO), 0) << trial;
    ASSERT_EQ(force.status & UF_BAD_INPUT, 0U) << trial;
    ASSERT_TRUE(std::isfinite(force.force[0] + force.force[2] + force.moment[1] + force.sinkage));
    touching += force.force[2] > 0 ? 1 : 0;
  }
  EXPECT_GT(touching, 1000);
}

}  // namespace
}  // namespace underfoot::testing::soil_test
