// Routes over decks and through tunnels, judged by driving along them, and planning again.
#include <gmock/gmock.h>

#include <numbers>
#include <thread>

#include "cli/tools/drive/navigator.hpp"
#include "compiler/compile.hpp"
#include "compiler/layout/layout_file.hpp"
#include "tests/compiler/input_files.hpp"
#include "tests/support/meshes.hpp"

namespace underfoot::testing::paths_test {
namespace {

using ::testing::HasSubstr;

uf_route_request request_for(const Vertex& from, const Vertex& to) {
  return {sizeof(uf_route_request),
          {from[0], from[1]},
          {to[0], to[1]},
          0,
          0,
          1,
          1,
          from[2],
          to[2],
          nullptr};
}

/// A strip of road along a line.
TestMesh& add_road(TestMesh& mesh, double width, const std::function<Vertex(double)>& line) {
  constexpr int kPieces = 40;
  const auto edge = [&](int piece, double side) {
    const double t = static_cast<double>(piece) / kPieces;
    const Vertex at = line(t), ahead = line(t + 1e-6);
    const double angle = std::atan2(ahead[1] - at[1], ahead[0] - at[0]);
    return Vertex{at[0] - side * width / 2 * std::sin(angle),
                  at[1] + side * width / 2 * std::cos(angle), at[2]};
  };
  for (int i = 0; i < kPieces; ++i) {
    mesh.polygon({edge(i, -1), edge(i + 1, -1), edge(i + 1, 1), edge(i, 1)});
  }
  return mesh;
}

struct Trip {
  double length = 0, highest = -INFINITY, lowest = INFINITY, deepest_water = 0;
  bool on_deck = false, under_deck = false;
};

class DeckRoutes : public ::testing::Test {
 protected:
  void compile_layout(const std::string& text) {
    Reporter silent;
    compile(open_scene(parse_layout(text, folder_ / "layout.toml"), silent), folder_ / "a.ufdb", {},
            silent);
    terrain_ = uf::Terrain::open(folder_ / "a.ufdb");
  }

  /// On a DEM of 8 m cells, from -96 to 96.
  void compile_on_dem(const std::function<double(double, double)>& height, const TestMesh& mesh,
                      const std::string& keys = "") {
    TestRaster{25, 25, {-100, 8, 0, -100, 0, 8}}.write(folder_ / "dem.tif", height);
    mesh.write_obj(folder_ / "road.obj");
    compile_layout("[[source]]\npath = 'dem.tif'\n[[source]]\npath = 'road.obj'\nup = 'z'\n" +
                   keys + "spacing = 0.25\n");
  }

  /// A channel 2 m deep runs north, under a skewed and curved bridge that is half a leaf wide.
  void compile_bridge() {
    TestMesh mesh;
    add_road(mesh, 4, [](double t) {
      return Vertex{80 * t - 40, 20 + 30 * t + 8 * std::sin(std::numbers::pi * t),
                    4 * std::min({1.0, 4 * t, 4 - 4 * t})};
    });
    compile_on_dem([](double x, double) { return std::min(0.0, std::abs(x) / 8 - 2); }, mesh);
  }

  void apply(int kind, double height, const std::vector<double>& line = {}) {
    auto event = uf::sized<uf_event>();
    event.kind = kind;
    if (kind == UF_EVENT_FLOOD) event.given = UF_GIVEN_LEVEL | UF_GIVEN_AT, event.level = height;
    if (kind == UF_EVENT_BARRIER) event.given = UF_GIVEN_CREST, event.crest = height;
    event.line = line.data(), event.line_points = line.size() / 2;
    uf::check(uf_event_apply(terrain_->get(), &event, nullptr));
  }

  /// Each wheel must roll on without a jump, and the vehicle end at the goal's height.
  Drive::Observer watch(Trip& trip) {
    return [&trip, last = std::array<double, 4>{NAN, NAN, NAN, NAN},
            above = std::make_shared<uf::Cursor>(terrain_->cursor())](
               double, std::span<const Vehicle> vehicles) mutable {
      for (size_t i = 0; i < 4; ++i) {
        const Wheel& wheel = vehicles[0].wheels()[i];
        const double z = wheel.ground.z;
        EXPECT_FALSE(std::abs(z - last[i]) > 0.3 || wheel.ground.status != 0)
            << "from " << last[i] << " to " << z << " at " << wheel.x << ", " << wheel.y;
        last[i] = z;
        trip.highest = std::max(trip.highest, z), trip.lowest = std::min(trip.lowest, z);
        trip.deepest_water = std::max<double>(trip.deepest_water, wheel.ground.water_depth);
        trip.on_deck |= wheel.ground.layer > 0;
        trip.under_deck |= above->query(wheel.x, wheel.y).z > z + 1;
      }
    };
  }

  Trip drive(const Vertex& from, const Vertex& to, double max_slope = 0) {
    uf_route_request request = request_for(from, to);
    request.max_slope_deg = max_slope;
    const uf::Route route = terrain_->route(request);
    uf::Cursor cursor = terrain_->cursor();
    for (size_t i = 0; i < route->points; ++i) {
      EXPECT_NEAR(cursor.query(route->x[i], route->y[i], route->z[i]).z, route->z[i], 1e-4);
    }
    EXPECT_NEAR(route->z[route->points - 1], to[2], 0.1);
    Trip trip{route->length};
    Drive drive(*terrain_, path_of(*route), {.speed = 1, .rate = 10, .one_way = true});
    double last_z = NAN;
    drive.run(route->length, Pace::unpaced, {}, watch(trip), [&](double, std::span<Vehicle> all) {
      last_z = all[0].wheels()[0].ground.z;
      return true;
    });
    EXPECT_NEAR(last_z, to[2], 0.4);
    return trip;
  }

  std::string refusal(const Vertex& from, const Vertex& to) {
    try {
      terrain_->route(request_for(from, to));
    } catch (const uf::Error& error) {
      EXPECT_EQ(error.code(), UF_ERR_NO_ROUTE);
      return error.what();
    }
    return "there is a route";
  }

  static constexpr Vertex kWest{-70, -30, 0}, kEast{70, -30, 0};

  ScratchDir folder_;
  std::optional<uf::Terrain> terrain_;
};

TEST_F(DeckRoutes, move_from_the_ford_to_the_bridge_while_that_is_dry_and_open) {
  compile_bridge();
  EXPECT_NEAR(drive(kWest, kEast).length, 140, 1e-6);
  const Trip beneath = drive({0, 10, -2}, {0, 80, -2});
  EXPECT_TRUE(beneath.under_deck && !beneath.on_deck && beneath.length < 71);
  EXPECT_GT(drive({0, 43, -2}, {0, 43, 4}).length, 70);

  apply(UF_EVENT_FLOOD, -0.5);
  const Trip over = drive(kWest, kEast);
  EXPECT_TRUE(over.on_deck && over.highest > 3.99 && over.deepest_water == 0);
  EXPECT_LT(over.length, 250);
  EXPECT_TRUE(drive(kEast, kWest).on_deck);

  apply(UF_EVENT_BARRIER, 1, {-1, 20, -1, 70});
  EXPECT_TRUE(drive(kWest, kEast).on_deck) << "a low barrier passes under the deck";
  apply(UF_EVENT_BARRIER, 5, {9, 20, 9, 70});
  EXPECT_THAT(refusal(kWest, kEast), HasSubstr("in the way"));
}

TEST_F(DeckRoutes, cross_a_bridge_of_three_metres_at_any_angle) {
  for (int degrees = -45; degrees <= 45; degrees += 9) {
    SCOPED_TRACE(degrees);
    const double skew = std::tan(degrees * std::numbers::pi / 180);
    TestMesh mesh;
    add_road(mesh, 3, [&](double t) {
      return Vertex{40 * t - 20, (40 * t - 20) * skew + degrees / 7.0, 0};
    });
    compile_on_dem([](double x, double) { return std::min(0.0, std::abs(x) - 16); }, mesh);
    EXPECT_TRUE(drive(kWest, kEast).on_deck);
  }
}

TEST_F(DeckRoutes, keep_off_a_deck_that_is_under_water) {
  TestMesh mesh;
  add_road(mesh, 5, [](double t) {
    return Vertex{64 * t - 32, 0, -2 * std::min({1.0, 4 * t, 4 - 4 * t})};
  });
  compile_on_dem([](double x, double) { return std::min(0.0, std::abs(x) / 4 - 8); }, mesh);
  apply(UF_EVENT_FLOOD, -2.5);
  EXPECT_TRUE(drive(kWest, kEast).on_deck);
  apply(UF_EVENT_FLOOD, -1.7);
  EXPECT_THAT(refusal(kWest, kEast), HasSubstr("flood water"));
}

TEST_F(DeckRoutes, pass_through_a_tunnel_under_a_ridge) {
  TestMesh mesh;
  add_road(mesh, 5, [](double t) { return Vertex{60 * t - 30, 20 * t, 0}; });
  compile_on_dem([](double x, double) { return std::max(0.0, 20 - 1.25 * std::abs(x)); }, mesh,
                 "combine = 'tunnel'\nclearance = 3\n");
  const Trip trip = drive(kWest, kEast);
  EXPECT_TRUE(trip.under_deck && trip.highest < 0.3);
  EXPECT_THAT(refusal(kWest, {0, 10, 20}), HasSubstr("slope"));
}

TEST_F(DeckRoutes, wind_up_a_helix) {
  const Helix helix{.turns = 2};
  helix.mesh().write_obj(folder_ / "helix.obj");
  compile_layout("[[source]]\npath = 'helix.obj'\nup = 'z'\nspacing = 0.125\n");
  const Trip trip = drive({13.5, -3, 0}, helix.centre(1.9));
  EXPECT_GT(trip.length, 1.8 * 2 * std::numbers::pi * helix.inner);
  EXPECT_LT(trip.length, 1.9 * 2 * std::numbers::pi * (helix.inner + helix.outer) / 2);
}

TEST_F(DeckRoutes, climb_a_garage) {
  const Garage garage{.levels = 3};
  garage.mesh().write_obj(folder_ / "garage.obj");
  compile_layout("[[source]]\npath = 'garage.obj'\nup = 'z'\nspacing = 0.25\n");
  EXPECT_EQ(drive({15, 5, 0}, {15, 5, 2 * garage.storey}).lowest, 0);
  EXPECT_NEAR(drive({5, 5, garage.storey}, {25, 5, garage.storey}).length, 20, 0.5);

  // Across the ramps and their edges, wherever one can leave, one can arrive.
  int reachable = 0;
  for (int step = 0; step < 60; ++step) {
    const Vertex hall{15, 5, 0}, spot{10, 16 + 0.13 * step, 0};
    if ((terrain_->cursor().query(spot[0], spot[1]).status & UF_OUTSIDE) != 0) continue;
    const bool can_leave = refusal(spot, hall) == "there is a route";
    EXPECT_EQ(refusal(hall, spot) == "there is a route", can_leave) << spot[1];
    reachable += can_leave ? 1 : 0;
  }
  EXPECT_GT(reachable, 30);
}

TEST_F(DeckRoutes, join_the_levels_of_the_real_cloverleaf) {
  SKIP_WITHOUT_REAL_DATA();
  compile_layout("[[source]]\nunits = 'inch'\npath = '" +
                 (real_data() / "mesh/cloverleaf.obj").string() + "'\n");
  const Trip up_the_bank = drive({4.73, 5.77, 0}, {4.73, 5.77, 5.4863});
  EXPECT_TRUE(up_the_bank.on_deck && up_the_bank.under_deck);
  EXPECT_GT(drive({4.73, 5.77, 0}, {4.73, 5.77, 5.4863}, 10).length, 1.5 * up_the_bank.length);
  drive({-4.17, -9.43, 5.4863}, {10.43, 9.57, 0}, 10);
  EXPECT_LT(drive({-4.17, -9.43, 0}, {-4.17, 5.77, 0}).highest, 0.3);
}

TEST_F(DeckRoutes, are_planned_again_after_each_event) {
  compile_bridge();
  for (const Pace pace : {Pace::unpaced, Pace::real_time}) {
    const uf_route_request request = request_for(kWest, kEast);
    const uf::Route first = terrain_->route(request);
    Navigator navigator(*terrain_, request, first->generation, 1, pace);
    Drive drive(*terrain_, path_of(*first), {.speed = 1, .rate = 10, .one_way = true});
    const auto drive_until = [&](const std::function<bool(double)>& done, Trip& trip) {
      const Drive::Observer observer = watch(trip);
      drive.run(INFINITY, Pace::unpaced, {}, observer, [&](double time, std::span<Vehicle> all) {
        navigator.steer(time, all);
        std::this_thread::yield();
        return !done(time);
      });
    };
    Trip before, after;
    drive_until([](double time) { return time > 20; }, before);
    apply(UF_EVENT_FLOOD, -0.5);
    apply(UF_EVENT_BARRIER, 5, {9, 20, 9, 70});
    drive_until([&](double) { return navigator.stranded() == 1; }, before);
    apply(UF_EVENT_UNDO, 0);
    drive_until([&](double) { return navigator.arrived() == 1; }, after);
    EXPECT_EQ(navigator.replans(), 2);
    EXPECT_TRUE(!before.on_deck && after.on_deck && after.deepest_water == 0);
    apply(UF_EVENT_RESET, 0);
  }
}

}  // namespace
}  // namespace underfoot::testing::paths_test
