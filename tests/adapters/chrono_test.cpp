// The Chrono adapter's logic, on the base class in stand_in/.
#include "underfoot/chrono.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "tests/adapters/two_levels.hpp"

namespace underfoot::testing::chrono_test {
namespace {

using chrono::ChVector3d;
using chrono::vehicle::ChWorldFrame;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using uf::Trouble;

void expect_near(const ChVector3d& a, const ChVector3d& b) {
  EXPECT_LT(std::hypot(a.x() - b.x(), a.y() - b.y(), a.z() - b.z()), 1e-5);
}

class Chrono : public ::testing::Test {
 protected:
  /// The wheel fits under the deck, but an enveloping tyre asks from above it.
  static constexpr double kRadius = 0.5, kHeadroom = 1.125;

  ~Chrono() override { ChWorldFrame::axes.reset(); }

  static ChVector3d above(double x, double y, double height) {
    return ChWorldFrame::FromISO({x, y, TwoLevels::ground(x, y) + height});
  }
  /// Moves the hub, and returns what the adapter has reported since the last move.
  std::vector<Trouble> move(double x, double height) {
    hub = above(x, 0, height);
    ground.Synchronize(0);
    return std::exchange(troubles, {});
  }

  ScratchDir dir;
  uf::Terrain terrain = TwoLevels::open(dir, kHeadroom);
  ChVector3d hub = above(-9, 0, kRadius);
  std::vector<Trouble> troubles;
  uf::ChronoTerrain ground{
      terrain, {{[this] { return hub; }, kRadius}}, {2, [this](Trouble kind, const ChVector3d&) {
                                                       troubles.push_back(kind);
                                                     }}};
};

TEST_F(Chrono, every_getter_gives_the_surface_below_in_any_world_frame) {
  using Axes = std::array<ChVector3d, 3>;
  const Axes y_up{{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}};
  const Axes askew{{{0.6, 0.8, 0}, {-0.48, 0.36, 0.8}, {0.64, -0.48, 0.6}}};
  const double slant = std::hypot(1.0, 1.0 / 8, 1.0 / 16);
  for (const auto& axes : {std::optional<Axes>(), std::optional(y_up), std::optional(askew)}) {
    ChWorldFrame::axes = axes;
    const chrono::vehicle::ChTerrain& base = ground;
    for (const double level : {0.0, kHeadroom}) {
      const ChVector3d loc = above(20.3, -7.1, level + kHeadroom - 0.01);
      ChVector3d point, normal;
      double height = 0;
      float friction = 0;
      base.GetProperties(loc, point, height, normal, friction);
      EXPECT_NEAR(height, TwoLevels::ground(20.3, -7.1) + level, 1e-5);
      expect_near(point, above(20.3, -7.1, level));
      expect_near(normal, ChWorldFrame::FromISO({-1 / (8 * slant), -1 / (16 * slant), 1 / slant}));
      EXPECT_EQ(friction, analytic_friction(level == 0 ? TwoLevels::kGroundMaterial
                                                       : TwoLevels::kDeckMaterial));
      EXPECT_EQ(base.GetHeight(loc), height);
      expect_near(base.GetPoint(loc), point);
      expect_near(base.GetNormal(loc), normal);
      EXPECT_EQ(base.GetCoefficientFriction(loc), friction);
    }
  }
  EXPECT_THAT(troubles, IsEmpty());
}

TEST_F(Chrono, a_wheel_keeps_its_level_wherever_its_tyre_asks_from) {
  ChWorldFrame::axes = {{{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}}};
  for (const double level : {0.0, kHeadroom}) {
    EXPECT_THAT(move(10, level + kRadius - 0.02), IsEmpty());
    for (const double x : {10 - kRadius, 10.0, 10 + kRadius}) {
      for (const double up : {kRadius, 2 * kRadius, 3 * kRadius}) {
        EXPECT_NEAR(ground.GetHeight(above(x, 0, level + up)), TwoLevels::ground(x, 0) + level,
                    1e-5);
      }
    }
  }
  EXPECT_THAT(troubles, IsEmpty());
}

TEST_F(Chrono, a_wheel_that_sinks_or_drops_is_reported) {
  EXPECT_THAT(move(-9, kRadius), IsEmpty());
  EXPECT_THAT(move(-9, -0.01), ElementsAre(Trouble::buried));
  EXPECT_THAT(move(-9, -30), ElementsAre(Trouble::buried));

  // Into the deck, and through it in one step.
  for (const double sunk : {kHeadroom - 0.01, kRadius}) {
    EXPECT_THAT(move(0.1, kHeadroom + kRadius), IsEmpty());
    EXPECT_THAT(move(0.1, sunk), ElementsAre(Trouble::buried));
  }

  EXPECT_THAT(move(0.1, kHeadroom + kRadius), IsEmpty());
  EXPECT_THAT(move(-0.1, kHeadroom + kRadius), ElementsAre(Trouble::dropped));
  EXPECT_EQ(ground.count(Trouble::buried), 4);

  // A jump is no trouble.
  for (int i = 0; i <= 40; ++i) EXPECT_THAT(move(-9, 2.5 - std::abs(i - 20) / 10.0), IsEmpty());
}

TEST_F(Chrono, answers_that_cannot_be_trusted_are_reported) {
  EXPECT_NEAR(ground.GetHeight(above(8, 0, -5)), 1, 1e-5);
  EXPECT_TRUE(std::isfinite(ground.GetHeight({500, 0, 100})));
  EXPECT_TRUE(std::isnan(ground.GetHeight({NAN, 0, 0})));
  for (int i = 0; i < 30000; ++i) ground.GetHeight(hub);
  EXPECT_THAT(troubles,
              ElementsAre(Trouble::below, Trouble::outside, Trouble::bad_input, Trouble::stale));

  const uf::ChronoTerrain plain(terrain, {});
  ::testing::internal::CaptureStderr();
  for (const double x : {500, 600}) plain.GetHeight({x, 0, 100});
  EXPECT_EQ(::testing::internal::GetCapturedStderr(),
            "underfoot: warning: at (500.00, 0.00, 100.00) there is no terrain, so the height is "
            "that of the nearest\n");
}

TEST_F(Chrono, the_frame_and_friction_may_be_the_users) {
  struct Oil : chrono::vehicle::ChTerrain::FrictionFunctor {
    float operator()(const ChVector3d&) override { return 0.125F; }
  };
  ground.m_friction_fun = std::make_shared<Oil>();
  EXPECT_EQ(ground.GetCoefficientFriction({0, 0, 9}), 0.125F);
  ground.set_frame(TwoLevels::kEast - 8, TwoLevels::kNorth, 0, std::numbers::pi / 2);
  EXPECT_NEAR(ground.GetHeight({32, 0, 1000}), TwoLevels::kUp + TwoLevels::ground(-8, 32), 1e-5);
}

TEST_F(Chrono, more_threads_than_cursors_get_their_own_answers) {
  constexpr int kThreads = 5, kQueries = 100000;
  move(-9, kRadius);
  std::atomic<int> wrong{0};
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (int t = 0; t < kThreads; ++t) {
    threads.emplace_back([&, t] {
      for (int i = 0; i < kQueries; ++i) {
        const double x = (i + 31 * t) % 120 - 59.5, y = (i % 2 == 0 ? 10 : -10) * (t + 1);
        wrong += std::abs(ground.GetHeight(above(x, y, 1)) - TwoLevels::ground(x, y)) > 1e-5;
      }
    });
  }
  for (int i = 0; i < 1000; ++i) ground.Synchronize(i);
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(wrong, 0);
  EXPECT_EQ(terrain.health().cursors, 2);
}

}  // namespace
}  // namespace underfoot::testing::chrono_test
