// Routes over the leaves, against Dijkstra's search on the plain grid.
#include <gmock/gmock.h>

#include <future>
#include <numbers>
#include <queue>
#include <random>

#include "base/error.hpp"
#include "format/database.hpp"
#include "format/deck_network.hpp"
#include "runtime/control/run_state.hpp"
#include "tests/runtime/hazard_site.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::testing::route_test {
namespace {

using ::testing::HasSubstr;

constexpr int kColumns = 150, kRows = 133;
constexpr double kLeaf = 4;
constexpr Lattice kLattice{{-40, 1000}, kLeaf};
constexpr LeafGrid kGrid{0, {0, 0, kColumns, kRows}};

/// The point so many leaves from the grid's corner.
Point at(double x, double y) {
  return kLattice.post(0, x, y);
}

uf_route_request request_for(Point from, Point to, double max_slope = 0, double ford = 0) {
  return {sizeof(uf_route_request),
          {from.x, from.y},
          {to.x, to.y},
          max_slope,
          ford,
          0,
          0,
          0,
          0,
          nullptr};
}

class Routes : public ::testing::Test {
 protected:
  /// `height` takes leaves, and gives metres.
  void open(const std::function<double(double, double)>& height, const LeafFormula& leaf) {
    const AnalyticSheet ground{[=](double x, double y) {
      return height((x - kLattice.origin.x) / kLeaf, (y - kLattice.origin.y) / kLeaf);
    }};
    const AnalyticTerrain pages{{{kLattice.box(0, kGrid.cells), 0}}, {ground}, kLattice};
    terrain_ = uf::Terrain::open(write_hazard_site(folder_ / "a.ufdb", pages, kGrid, leaf));
  }

  /// A forest whose height depends on x alone, with a river along x = 75.
  void open_profile(const std::function<double(double)>& profile) {
    open([=](double x, double) { return profile(x); },
         [=](uint32_t x, uint32_t) {
           const double low = std::min(profile(x), profile(x + 1));
           const double high = std::max(profile(x), profile(x + 1));
           const double degrees = std::atan((high - low) / kLeaf) * 180 / std::numbers::pi;
           return Leaf{int32_t(low * 1024),
                       int32_t(high * 1024),
                       0,
                       255,
                       uint8_t(std::ceil(2 * degrees)),
                       uint8_t(Leaf::kGround | (x == 75 ? Leaf::kRiver : 0))};
         });
  }
  void open_valley() {
    open_profile([](double x) { return std::abs(x - 75) / 8; });
  }

  void apply(int kind, uint32_t given, const std::function<void(uf_event&)>& fill) {
    auto event = uf::sized<uf_event>();
    event.kind = kind, event.given = given;
    fill(event);
    uf::check(uf_event_apply(terrain_->get(), &event, nullptr));
  }
  void flood(double height, bool is_stage = false) {
    apply(UF_EVENT_FLOOD, is_stage ? UF_GIVEN_STAGE : UF_GIVEN_LEVEL,
          [&](uf_event& event) { (is_stage ? event.stage : event.level) = height; });
  }
  void burn(Point centre, double radius) {
    apply(UF_EVENT_FIRE, UF_GIVEN_AT | UF_GIVEN_RADIUS, [&](uf_event& event) {
      event.at[0] = centre.x, event.at[1] = centre.y, event.radius = radius;
    });
  }
  void bar(Point a, Point b) {
    const std::array line{a.x, a.y, b.x, b.y};
    apply(UF_EVENT_BARRIER, UF_GIVEN_CREST, [&](uf_event& event) {
      event.line = line.data(), event.line_points = 2, event.crest = 50;
    });
  }

  std::string refusal(const uf_route_request& request, uf_result expected = UF_ERR_NO_ROUTE) {
    uf_route* route = nullptr;
    EXPECT_EQ(uf_route_find(terrain_->get(), &request, &route), expected);
    EXPECT_EQ(route, nullptr);
    uf_route_free(route);
    return uf_last_error();
  }

  ScratchDir folder_;
  std::optional<uf::Terrain> terrain_;
};

struct Grid {
  std::vector<bool> open = std::vector<bool>(kColumns * kRows);

  bool has(int x, int y) const {
    return x >= 0 && x < kColumns && y >= 0 && y < kRows && open[y * kColumns + x];
  }

  /// In metres, from one leaf to each.
  std::vector<double> distances_from(int start) const {
    std::vector<double> distances(open.size(), INFINITY);
    std::priority_queue<std::pair<double, int>> queue;
    for (queue.emplace(0, start); !queue.empty();) {
      const auto [negated, leaf] = queue.top();
      queue.pop();
      if (distances[leaf] != INFINITY) continue;
      distances[leaf] = -negated;
      const int x = leaf % kColumns, y = leaf / kColumns;
      for (int way = 0; way < 9; ++way) {
        const int dx = way % 3 - 1, dy = way / 3 - 1, next = leaf + dy * kColumns + dx;
        if (has(x + dx, y + dy) && has(x + dx, y) && has(x, y + dy) &&
            distances[next] == INFINITY) {
          queue.emplace(negated - kLeaf * std::hypot(dx, dy), next);
        }
      }
    }
    return distances;
  }

  /// Whether the route stays 0.4 leaves clear of all that is not open, so cuts no corner either.
  bool holds(const uf_route& route) const {
    for (size_t i = 1; i < route.points; ++i) {
      for (int step = 0; step < 64; ++step) {
        const double t = (step >> 2) / 15.0;
        const double x = (std::lerp(route.x[i - 1], route.x[i], t) - kLattice.origin.x) / kLeaf;
        const double y = (std::lerp(route.y[i - 1], route.y[i], t) - kLattice.origin.y) / kLeaf;
        if (!has(int(std::floor(x + (step & 1 ? 0.4 : -0.4))),
                 int(std::floor(y + (step & 2 ? 0.4 : -0.4))))) {
          return false;
        }
      }
    }
    return true;
  }
};

TEST_F(Routes, agree_with_a_plain_search_of_the_leaves) {
  // The pages lie far down, so that a query shows the water over every leaf that has any.
  constexpr double kFloor = -100;
  int found = 0, refused = 0;
  for (uint32_t seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    std::vector<Leaf> leaves(kColumns * kRows);
    const double wave = 5.0 + seed % 4 * 6;
    const uint32_t rocks = std::array{0, 3, 15, 37}[seed / 3];
    for (int i = 0; i < kColumns * kRows; ++i) {
      const int x = i % kColumns, y = i / kColumns;
      const double hills = std::sin(x / wave + seed) * std::cos(y / wave + std::sin(x / 9.0));
      const auto low = int32_t(2048 * hills + random() % 300);
      const auto slope = uint8_t(random() % 100 < rocks ? 90 : 25 + 24 * hills);
      leaves[i] = {low, low + 200, -2048 + 4 * y, 255, slope, Leaf::kGround};
      if (x == 40) leaves[i].flags |= Leaf::kRiver;
    }
    open([](double, double) { return kFloor; },
         [&](uint32_t x, uint32_t y) { return leaves[y * kColumns + x]; });
    const int wall = 20 + random() % 90;
    bar(at(60.5, wall + 0.5), at(140.5, wall + 0.5));
    burn(at(100.5, wall + 8.5), 60);
    seed % 2 == 0 ? flood(-0.3) : flood(1.4, true);

    const double max_slope = seed % 3 == 0 ? 30 : 20.2, ford = seed % 4 * 0.25;
    Grid grid;
    std::vector<int> open_leaves;
    uf::Cursor cursor = terrain_->cursor();
    for (int i = 0; i < kColumns * kRows; ++i) {
      const int x = i % kColumns, y = i / kColumns;
      const uf_sample sample = cursor.query(at(x + 0.5, 0).x, at(0, y + 0.5).y);
      const double depth = sample.water_depth + kFloor - leaves[i].low / 1024.0;
      grid.open[i] = leaves[i].slope / 2.0 <= max_slope && depth <= ford + 1e-4 &&
                     (sample.overlay & UF_BURNED) == 0 && !(y == wall && x >= 60 && x <= 140);
      if (grid.open[i]) open_leaves.push_back(i);
    }
    const auto centre = [](int i) {
      return at(i % kColumns + 0.5, std::floor(i / double{kColumns}) + 0.5);
    };
    for (int starts = 0; starts < 3; ++starts) {
      const int start = open_leaves[random() % open_leaves.size()];
      const std::vector<double> distances = grid.distances_from(start);
      for (int goals = 0; goals < 12; ++goals) {
        const int goal = open_leaves[random() % open_leaves.size()];
        SCOPED_TRACE(::testing::Message() << "seed " << seed << ": " << start << " to " << goal);
        const uf_route_request request = request_for(centre(start), centre(goal), max_slope, ford);
        if (distances[goal] == INFINITY) {
          EXPECT_THAT(refusal(request), HasSubstr("in the way"));
          ++refused;
          continue;
        }
        const uf::Route route = terrain_->route(request);
        EXPECT_LE(route->length, 1.05 * distances[goal]);
        EXPECT_TRUE(grid.holds(*route));
        double length = 0;
        for (size_t i = 1; i < route->points; ++i) {
          length += std::hypot(route->x[i] - route->x[i - 1], route->y[i] - route->y[i - 1]);
        }
        EXPECT_NEAR(route->length, length, 1e-6);
        EXPECT_EQ(route->x[0], request.from[0]);
        EXPECT_EQ(route->y[route->points - 1], request.to[1]);
        ++found;
      }
    }
  }
  EXPECT_GT(found, 200);
  EXPECT_GT(refused, 20);
}

TEST_F(Routes, run_straight_over_open_ground_at_its_height) {
  open_valley();
  const uf::Route route = terrain_->route(request_for(at(3.2, 7.7), at(140.9, 100.1)));
  EXPECT_NEAR(route->length, kLeaf * std::hypot(137.7, 92.4), 1e-9);
  uf::Cursor cursor = terrain_->cursor();
  for (size_t i = 0; i < route->points; ++i) {
    EXPECT_NEAR(route->z[i], cursor.query(route->x[i], route->y[i]).z, 1e-5);
  }
  EXPECT_NEAR(terrain_->route(request_for(at(0, 0), at(kColumns, kRows)))->length,
              kLeaf * std::hypot(kColumns, kRows), 2 * kLeaf);
  const uf::Route nowhere = terrain_->route(request_for(at(5, 5), at(5, 5)));
  EXPECT_TRUE(nowhere->points == 2 && nowhere->length == 0);
}

TEST_F(Routes, say_what_is_in_the_way) {
  open_valley();
  const Point west = at(5, 60), east = at(145, 60);
  EXPECT_THAT(refusal(request_for(west, east, 1)),
              HasSubstr("the goal is on a slope of 2 degrees"));
  flood(0.5);
  EXPECT_THAT(refusal(request_for(west, east, 0, 0.49)), HasSubstr("water deeper than 0.49 m"));
  EXPECT_EQ(terrain_->route(request_for(west, east, 0, 0.5))->generation, 1);
  EXPECT_THAT(refusal(request_for(west, at(75, 60))), HasSubstr("goal is in 0.5 m of flood water"));
  bar(at(20.5, 0), at(60.5, kRows));
  EXPECT_THAT(refusal(request_for(west, east, 0, 1)), HasSubstr("a barrier is in the way"));
  EXPECT_THAT(refusal(request_for(west, east)), HasSubstr("several of these"));
  burn(at(120, 60), 1000);
  EXPECT_THAT(refusal(request_for(west, east)), HasSubstr("goal is on burned ground"));

  open_profile([](double x) { return x < 70 ? 0 : 4; });
  EXPECT_THAT(refusal(request_for(west, east)), HasSubstr("steeper than 30 degrees is in the way"));
  EXPECT_NEAR(terrain_->route(request_for(west, east, 45.5))->length, 140 * kLeaf, 1e-9);
}

TEST_F(Routes, lead_out_of_shallow_water_and_of_fire_by_a_short_way) {
  open_valley();
  flood(2);  // From x = 59 to 91.
  const uf::Route route = terrain_->route(request_for(at(63.5, 10.5), at(50, 120)));
  uf::Cursor cursor = terrain_->cursor();
  const auto points_in = [&](const uf_route& way, uint8_t overlay) {
    size_t count = 0;
    for (size_t i = 0; i < way.points; ++i) {
      if ((cursor.query(way.x[i], way.y[i]).overlay & overlay) == 0) continue;
      EXPECT_EQ(i, count++) << "it went back in";
    }
    return count;
  };
  EXPECT_THAT(points_in(*route, UF_FLOODED), ::testing::AllOf(::testing::Ge(4), ::testing::Le(7)));
  EXPECT_THAT(refusal(request_for(at(63.5, 10.5), at(120, 10))), HasSubstr("no way out"));
  EXPECT_THAT(refusal(request_for(at(70, 10), at(50, 120))), HasSubstr("start is in 1.38 m"));

  burn(at(30.5, 60.5), 10 * kLeaf);
  const uf::Route away = terrain_->route(request_for(at(30.5, 55.5), at(30, 120)));
  EXPECT_THAT(points_in(*away, UF_BURNED), ::testing::AllOf(::testing::Ge(5), ::testing::Le(9)));
}

TEST_F(Routes, reach_the_dry_part_of_a_shore_leaf) {
  open_valley();
  flood(1.95);  // The shore is at x = 59.4.
  EXPECT_EQ(terrain_->route(request_for(at(5, 60), at(59.2, 60)))->generation, 1);
  EXPECT_THAT(refusal(request_for(at(5, 60), at(59.6, 60))), HasSubstr("goal is in 0.0"));
}

TEST_F(Routes, cross_a_stream_and_go_round_a_lake) {
  const auto is_lake = [](double x, double y) { return x >= 60 && x < 90 && y < 100; };
  open([](double, double) { return 0; },
       [&](uint32_t x, uint32_t y) {
         const bool water = is_lake(x, y) || x == 20 || x == 21;
         return Leaf{0, 0, 0, 0, 0, uint8_t(Leaf::kGround | (water ? Leaf::kWater : 0))};
       });
  const uf::Route route = terrain_->route(request_for(at(5, 50), at(145, 50), 0, 5));
  EXPECT_NEAR(route->length, kLeaf * (2 * std::hypot(55, 50) + 30), 4 * kLeaf);
}

TEST_F(Routes, refuse_a_bad_request) {
  open_valley();
  const Point here = at(5, 5);
  for (const auto& [request, cause] : std::vector<std::pair<uf_route_request, std::string>>{
           {request_for(here, {NAN, 0}), "finite"},
           {request_for(here, {1e300, 0}), "no terrain at the goal"},
           {request_for(at(-1, 5), here), "from -40,1000 to 560,1532"},
           {request_for(here, here, -1), "slope"},
           {request_for(here, here, 91), "slope"},
           {request_for(here, here, 0, NAN), "fording"},
           {uf_route_request{}, "struct_size"}}) {
    EXPECT_THAT(refusal(request, UF_ERR_ARGUMENT), HasSubstr(cause));
  }
  write_database(folder_ / "bare.ufdb",
                 {{{{0, 0, 64, 64}, 0}}, {{[](double, double) { return 0.0; }}}});
  terrain_ = uf::Terrain::open(folder_ / "bare.ufdb");
  EXPECT_THAT(refusal(request_for({1, 1}, {9, 9}), UF_ERR_ARGUMENT), HasSubstr("hazard"));
}

TEST(DeckPart, is_read_as_written_and_refused_if_impossible) {
  const DeckNetwork good{{{7, 2, -900, 3, 18, 0}, {7, 2, 5000, 0, 40, 25}, {1, 3, 0, 180, 20, 2}},
                         {0, 5, 9000}};
  const auto read = [](std::span<const uint8_t> bytes) {
    return decode_deck_network(bytes, kLattice, kGrid);
  };
  const std::vector<uint8_t> bytes = encode_deck_network(good);
  EXPECT_EQ(read(bytes), good);
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(read(std::vector(bytes.begin(), bytes.begin() + size)), Error);
  }
  for (void (*spoil)(DeckNetwork&) : std::vector<void (*)(DeckNetwork&)>{
           [](DeckNetwork& bad) { bad.nodes[1].z = -900; },
           [](DeckNetwork& bad) { bad.nodes[2].i = -1; },
           [](DeckNetwork& bad) { bad.nodes[2].z = INT32_MIN; },
           [](DeckNetwork& bad) { bad.nodes[0].clearance = 41; },
           [](DeckNetwork& bad) { bad.nodes[0].flags = 32; },
           [](DeckNetwork& bad) { bad.nodes[2].slope = 181; },
           [](DeckNetwork& bad) { bad.closed_leaves[1] = 0; },
           [](DeckNetwork& bad) { bad.closed_leaves[2] = kGrid.tiles() * kLeavesPerTile; }}) {
    DeckNetwork bad = good;
    spoil(bad);
    EXPECT_THROW(read(encode_deck_network(bad)), Error);
  }
}

TEST_F(Routes, are_found_in_the_state_that_they_were_asked_in_while_events_go_on) {
  open_valley();
  const Database database(folder_ / "a.ufdb");
  RunState run(database);
  const auto flood_to = [&](double level) {
    Event event{EventKind::flood};
    event.level = level;
    run.apply({event});
  };
  // The bank is 1.9 m high there.
  const RouteRequest along{at(60, 10), at(60, 120)}, across{at(10, 60), at(140, 60)};
  flood_to(1);
  const auto find_along = run.router().prepare(along), find_across = run.router().prepare(across);
  const auto check = [&] {
    const Route route = find_along();
    EXPECT_EQ(route.generation, 1);
    EXPECT_NEAR(route.length, 110 * kLeaf, 1);
    EXPECT_THAT(error_of(find_across), HasSubstr("flood water deeper"));
  };
  std::future<void> meanwhile = std::async(std::launch::async, check);
  for (int level = 2; level < 9; ++level) flood_to(level);
  EXPECT_THAT(error_of(run.router().prepare(along)), HasSubstr("flood water"));
  meanwhile.get();
  run.start_over();
  check();
}

}  // namespace
}  // namespace underfoot::testing::route_test
