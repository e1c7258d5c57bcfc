// Floods and fires on the tree give what a plain grid gives, after any events.
#include "runtime/hazards/hazards.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "format/database.hpp"
#include "format/hazard_tree.hpp"
#include "runtime/events/event_log.hpp"
#include "tests/runtime/hazard_site.hpp"
#include "tests/runtime/plain_hazards.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace underfoot::testing::hazards_test {
namespace {

using ::testing::HasSubstr;
using enum EventKind;

class Dice {
 public:
  explicit Dice(uint64_t seed) : random_(seed) {}
  int below(int count) { return int(random_() % count); }
  bool one_in(int count) { return below(count) == 0; }
  double between(double low, double high) {
    return low + (high - low) * double(random_() >> 11) * 0x1p-53;
  }
  /// Exact in binary, so that ties happen and every arithmetic agrees on them.
  double quarters(int most) { return below(4 * most + 1) / 4.0; }

 private:
  std::mt19937_64 random_;
};

/// Rough in the west, where fills are mazes, and calm in the east, where whole tiles collapse.
PlainGrid random_grid(int columns, int rows, Dice& dice) {
  PlainGrid grid{columns, rows, {}, {}, {}};
  const double phase = dice.between(0, 6), speckle = dice.between(0.1, 0.42);
  for (int y = 0; y <= rows; ++y) {
    for (int x = 0; x <= columns; ++x) {
      const bool rough = x < 120;
      const double hills = std::sin(x / 17.0 + phase) * std::cos(y / 23.0 + phase);
      const double metres = rough ? 4 + 3 * hills + dice.quarters(3) : 2 + y / 64.0;
      grid.ground.push_back(std::floor(metres * 4) / 4 + (rough && dice.one_in(400) ? 90 : 0));
      grid.river.push_back((x / 21 + y / 13) % 4 * 0.5);
      if (x == columns || y == rows) continue;
      const bool river =
          rough && std::abs(x - 40 - 30 * std::sin(y / 19.0 + phase)) < 1 && y % 90 > 9;
      Leaf leaf{.flags = Leaf::kGround};
      const bool bare = rough && (dice.between(0, 1) < speckle || (y % 37 == 0 && x % 50 > 2));
      leaf.vegetation = bare ? dice.below(2) * 38 : 102 + (rough ? dice.below(150) : 115);
      if (river || (x == 0 && y == 0) || (x == 200 && y == 150)) leaf.flags |= Leaf::kRiver;
      // A hole, and a gap that is one leaf wide.
      const bool is_outside =
          (x > 90 && x < 110 && y > 50 && y < 75) || (y == 64 && x > 70 && x < 140);
      grid.leaves.push_back(is_outside ? Leaf{} : leaf);
    }
  }
  return grid;
}

struct GridSite {
  /// Its leaves are 2^level cells wide.
  explicit GridSite(PlainGrid made, int level = 0)
      : plain(std::move(made)),
        grid{level, CellRect{0, 0, plain.columns, plain.rows}.coarsened(level)},
        database(write_hazard_site(
            dir / "site.ufdb", {{{{0, 0, 1.0 * plain.columns, 1.0 * plain.rows}, 0}}, {sheet()}},
            grid, [&](uint32_t x, uint32_t y) { return leaf_at(int(x), int(y)); },
            [&](uint32_t x, uint32_t y) { return int32_t(1024 * at_post(plain.river, x, y)); })) {}

  double at_post(const std::vector<double>& values, double x, double y) const {
    return values[std::clamp(int(y), 0, plain.rows) * (plain.columns + 1) +
                  std::clamp(int(x), 0, plain.columns)];
  }
  AnalyticSheet sheet() const {
    return {[this](double x, double y) { return at_post(plain.ground, x, y); },
            [this](double x, double y) {
              return plain.has(plain.at({x, y}), Leaf::kGround) ? uint16_t{0} : cell::kOutside;
            }};
  }
  Leaf leaf_at(int x, int y) const {
    Leaf leaf{.low = INT32_MAX, .high = INT32_MIN};
    const int side = 1 << grid.level;
    for (int k = 0; k < side * side; ++k) {
      const int i = x * side + k % side, j = y * side + k / side, at = j * plain.columns + i;
      if (i >= plain.columns || j >= plain.rows || !plain.has(at, Leaf::kGround)) {
        leaf.slope = kUprightSlope;
        continue;
      }
      leaf.flags |= plain.leaves[at].flags, leaf.vegetation = plain.leaves[at].vegetation;
      if (side == 1) continue;
      for (const int corner : plain.corners(at)) {
        leaf.low = std::min(leaf.low, int32_t(1024 * plain.ground[corner]));
        leaf.high = std::max(leaf.high, int32_t(1024 * plain.ground[corner]));
      }
    }
    return leaf;
  }

  LeafIndex index(int at) const {
    return {uint32_t(at % plain.columns), uint32_t(at / plain.columns)};
  }
  /// How many leaves are in one of the two and not the other.
  int differences(const LeafSetView& set, const PlainSet& wanted) const {
    int count = 0;
    for (int at = 0; at < plain.size(); ++at) {
      count += set.holds(grid.tile_of(index(at)), index(at)) != (wanted[at] != 0) ? 1 : 0;
    }
    return count;
  }

  ScratchDir dir;
  PlainGrid plain;
  LeafGrid grid;
  Database database;
};

GridSite meadow(int columns, int rows) {
  const Leaf leaf{.vegetation = 200, .flags = Leaf::kGround};
  const size_t corners = size_t(columns + 1) * (rows + 1);
  return GridSite({columns, rows, std::vector(size_t(columns) * rows, leaf),
                   std::vector(corners, 1.0), std::vector(corners, 0.0)});
}

Event random_event(const PlainGrid& grid, Dice& dice) {
  const Point at{dice.quarters(grid.columns), dice.quarters(grid.rows)};
  const std::string id = std::array{"", "a", "b"}[dice.below(3)];
  const int kind = dice.below(20);
  Event event;
  if (kind < 6) {
    event = {.kind = flood, .id = id};
    (dice.one_in(2) ? event.level : event.stage) = dice.quarters(7);
    if (dice.one_in(2)) event.at = at;
  } else if (kind < 11) {
    event = {.kind = fire, .at = at};
    if (dice.one_in(3)) event.min_density = dice.below(120) / 255.0;
    if (dice.one_in(2)) event.radius = dice.quarters(110);
    if (!dice.one_in(3)) event.fraction = dice.quarters(4) / 4;
  } else if (kind < 13) {
    event = {.kind = barrier, .crest = dice.quarters(8)};
    for (int points = 2 + dice.below(3); points > 0; --points) {
      event.line.push_back(
          {dice.between(-20, grid.columns + 20), dice.between(-20, grid.rows + 20)});
    }
  } else if (kind < 15) {
    event = {.kind = retreat, .id = id};
  } else if (kind == 15) {
    event = dice.one_in(2) ? Event{.kind = weather, .wetness = dice.quarters(1)}
                           : Event{.kind = patch, .at = at, .radius = 3, .friction = 0.25};
  } else {
    event.kind = dice.one_in(6) ? reset : undo;
  }
  return event;
}

void expect_as_plain(const GridSite& site, const Hazards& hazards,
                     const std::vector<Event>& standing) {
  const PlainHazards plain(site.plain, standing);
  const OverlayContent overlay = hazards.overlay();
  ASSERT_EQ(overlay.floods.size(), plain.floods.size());
  PlainSet barred(site.plain.size());
  for (size_t flood = 0; flood < plain.floods.size(); ++flood) {
    const Event& event = plain.floods[flood];
    const PlainSet water = plain.water(event);
    EXPECT_EQ(overlay.floods[flood].height, event.level ? event.level : event.stage);
    EXPECT_EQ(overlay.floods[flood].is_stage, event.stage.has_value());
    EXPECT_EQ(site.differences(overlay.floods[flood].wet, water), 0) << "flood " << flood;
  }
  for (int at = 0; at < site.plain.size(); ++at) {
    barred[at] = char(std::isfinite(plain.crests[at]));
    if (barred[at] == 0 && at % 97 != 0) continue;
    ASSERT_EQ(hazards.barrier_crest(site.index(at)), plain.crests[at]);
  }
  EXPECT_EQ(site.differences(hazards.barred(), barred), 0);
  EXPECT_EQ(site.differences(overlay.burned, plain.burned), 0);
  EXPECT_EQ(hazards.totals().burned_leaves, uint64_t(std::ranges::count(plain.burned, 1)));
}

std::string hash_from_nothing(const Database& database, const std::vector<Event>& events) {
  Hazards hazards(database);
  for (const Event& event : events) hazards.apply(event);
  return hazards.state_hash();
}

class AnyEvents : public ::testing::TestWithParam<std::array<int, 2>> {};

TEST_P(AnyEvents, give_what_a_plain_grid_gives_and_undo_takes_each_back) {
  const auto [columns, rows] = GetParam();
  Dice dice(columns * 1000 + rows);
  const GridSite site(random_grid(columns, rows, dice));
  Hazards hazards(site.database);
  std::vector<Event> standing;
  std::vector<std::string> hashes{hazards.state_hash()};
  for (uint32_t accepted = 0; accepted < 40 && !HasFailure();) {
    const Event event = random_event(site.plain, dice);
    SCOPED_TRACE("event " + std::to_string(accepted) + " of kind " +
                 std::to_string(int(event.kind)));
    if (error_of([&] { hazards.apply(event); }) == "no error") {
      ++accepted;
      if (event.kind == undo || event.kind == reset) {
        standing.resize(event.kind == undo ? standing.size() - 1 : 0);
        hashes.resize(standing.size() + 1);
      } else {
        standing.push_back(event);
        hashes.push_back(hazards.state_hash());
      }
      expect_as_plain(site, hazards, standing);
      if (accepted % 10 == 0) {
        EXPECT_EQ(hash_from_nothing(site.database, standing), hashes.back());
      }
    }
    EXPECT_EQ(hazards.state_hash(), hashes.back());
    EXPECT_EQ(hazards.generation(), accepted);
  }
}

TEST_P(AnyEvents, are_restored_from_their_log_and_undo_then_takes_each_back) {
  const auto [columns, rows] = GetParam();
  Dice dice(columns * 1000 + rows + 1);
  const GridSite site(random_grid(columns, rows, dice));
  Hazards live(site.database);
  const auto log = std::make_shared<EventLog>();
  std::vector<Event> standing;
  std::optional<Event> last_fire;
  const auto next_event = [&] {
    Event event = random_event(site.plain, dice);
    if (event.kind == reset && !dice.one_in(4)) event.kind = undo;
    if (last_fire && dice.one_in(3)) {
      event = *last_fire;
      if (dice.one_in(2)) event.radius = dice.quarters(60);
      if (dice.one_in(2)) event.fraction = dice.quarters(4) / 4;
    }
    return event;
  };
  const auto accepts = [&](const Event& event) {
    if (error_of([&] { live.apply(event); }) != "no error") return false;
    log->push_back({event});
    if (event.kind == fire) last_fire = event;
    if (event.kind == undo || event.kind == reset) {
      standing.resize(event.kind == undo ? standing.size() - 1 : 0);
    } else {
      standing.push_back(event);
    }
    return true;
  };

  Hazards restored(site.database);
  const auto expect_as_live = [&] {
    EXPECT_EQ(restored.state_hash(), live.state_hash()) << "generation " << live.generation();
    EXPECT_EQ(restored.totals().fires, live.totals().fires);
    EXPECT_EQ(restored.generation(), live.generation());
  };
  while (log->size() < 150 && !HasFailure()) {
    const Event event = next_event();
    const bool accepted = accepts(event);
    EXPECT_EQ(error_of([&] { restored.apply(event); }) == "no error", accepted);
    if (dice.one_in(6)) restored.restore(log);
    expect_as_live();
  }
  restored.restore(log);
  expect_as_plain(site, restored, standing);
  while (!HasFailure() && accepts({.kind = undo})) {
    restored.apply({.kind = undo});
    expect_as_live();
  }
  EXPECT_THAT(error_of([&] { restored.apply({.kind = undo}); }), HasSubstr("nothing to undo"));
}

INSTANTIATE_TEST_SUITE_P(Grids, AnyEvents,
                         ::testing::Values(std::array{1, 1}, std::array{3, 131}, std::array{197, 2},
                                           std::array{64, 64}, std::array{65, 129},
                                           std::array{128, 128}, std::array{261, 195}));

TEST(HazardTree, holds_every_leaf_and_its_nodes_join_them) {
  Dice dice(5);
  const GridSite site(random_grid(203, 77, dice));
  const HazardTree tree(site.database);
  for (int at = 0; at < site.plain.size(); ++at) {
    const Leaf leaf = tree.leaf(site.index(at));
    ASSERT_EQ(leaf.flags, site.plain.leaves[at].flags) << at;
    if (leaf.flags == 0) continue;
    ASSERT_EQ(std::tuple(leaf.low, leaf.low - leaf.river_height, leaf.vegetation),
              std::tuple(1024 * site.plain.least_of(at, 0), 1024 * site.plain.least_of(at, 1),
                         site.plain.leaves[at].vegetation))
        << at;
  }
  ASSERT_EQ(tree.top_level(), 8);
  for (int level = 0; level <= tree.top_level(); ++level) {
    const LeafIndex node{uint32_t(dice.below(203)) >> level, uint32_t(dice.below(77)) >> level};
    uint8_t least = 255, most = 0;
    int count = 0;
    for (int at = 0; at < site.plain.size(); ++at) {
      const Leaf leaf = tree.leaf(site.index(at));
      if (LeafIndex{site.index(at).x >> level, site.index(at).y >> level} != node) continue;
      if (leaf.flags == 0) continue;
      least = std::min(least, leaf.vegetation), most = std::max(most, leaf.vegetation), ++count;
    }
    const HazardNode found = tree.node(level, node.x, node.y);
    EXPECT_EQ(std::tuple(found.least_vegetation, found.most_vegetation, found.all & Leaf::kGround),
              std::tuple(least, most, count == 1 << 2 * level ? 1 : 0));
  }
}

TEST(Floods, collapse_whole_tiles_and_a_retreat_refines_them) {
  Dice dice(1);
  const GridSite site(random_grid(256, 192, dice));
  Hazards hazards(site.database);
  const auto word_at_level = [&](double level) {
    hazards.apply({.kind = flood, .id = "lake", .at = Point{150, 3}, .level = level});
    return hazards.overlay().floods[0].wet.tiles[site.grid.tile_of({200, 100})];
  };
  EXPECT_EQ(word_at_level(4.5), LeafSetView::kAll);
  EXPECT_LT(word_at_level(3.5), LeafSetView::kAll);
  EXPECT_EQ(word_at_level(2.5), LeafSetView::kNone);
  EXPECT_EQ(word_at_level(-1), LeafSetView::kNone);
  EXPECT_EQ(hazards.totals().floods, 1U);
}

TEST(Floods, cover_the_same_ground_with_leaves_of_several_cells) {
  Dice dice(3);
  const GridSite fine(random_grid(131, 90, dice));
  for (const int level : {1, 2, 4}) {
    const GridSite coarse(fine.plain, level);
    Hazards hazards(coarse.database), exact(fine.database);
    for (const double height : {3.1, 4.6, 5.35, 6.1, 7.6}) {
      const Event event{.kind = flood, .id = "a", .at = Point{125.3, 3.4}, .level = height};
      hazards.apply(event), exact.apply(event);
      const PlainSet wet = PlainHazards(fine.plain, {}).water(event);
      const FloodView found = hazards.overlay().floods[0];
      int lost = 0, added = 0;
      for (int at = 0; at < fine.plain.size(); ++at) {
        const auto [x, y] = fine.index(at);
        const LeafIndex leaf{x >> level, y >> level};
        const auto divided = std::ranges::find(found.divided, overlay_number(coarse.grid, leaf),
                                               &DividedLeaf::number);
        const auto part = [&](uint32_t cell) { return (cell << (4 - level)) % 16; };
        const bool is_wet = found.wet.holds(coarse.grid.tile_of(leaf), leaf) &&
                            (divided == found.divided.end() || !divided->is_dry(part(x), part(y)));
        // Only a cell that is wholly under the water's height is surely all wet or all dry.
        // Leaves of several cells do not let water along the very rim of the ground.
        const auto is_under = [&](int corner) {
          const int stride = fine.plain.columns + 1, row = corner / stride;
          return fine.plain.ground[corner] < height && row < fine.plain.rows &&
                 corner % stride < fine.plain.columns &&
                 fine.plain.has(fine.plain.at({1.0 * (corner % stride), 1.0 * row}), Leaf::kGround);
        };
        if (!fine.plain.has(at, Leaf::kGround) ||
            !std::ranges::all_of(fine.plain.corners(at), is_under)) {
          continue;
        }
        lost += wet[at] != 0 && !is_wet ? 1 : 0, added += wet[at] == 0 && is_wet ? 1 : 0;
      }
      EXPECT_EQ(std::pair(lost, added), std::pair(0, 0)) << level << " " << height;
      EXPECT_NEAR(
          std::ldexp(hazards.totals().flooded_leaves, 2 * level) / exact.totals().flooded_leaves, 1,
          0.03)
          << level << " " << height;
    }
  }
}

TEST(Barriers, hold_along_diagonals_and_edges_of_leaves_until_water_tops_them) {
  const GridSite site = meadow(128, 128);
  const std::vector<Point> lines[] = {{{0, 0}, {128, 128}},
                                      {{128, 0}, {0, 128}},
                                      {{64, 0}, {64, 128}},
                                      {{64, -1e9}, {64.5, 1e9}},
                                      {{0, 32}, {64, 64}, {64, 64}, {0, 96}}};
  for (const std::vector<Point>& line : lines) {
    Hazards hazards(site.database);
    const auto reaches_east = [&](const LeafSetView& set) { return set.holds(3, {120, 64}); };
    hazards.apply({.kind = flood, .id = "a", .at = Point{5, 64}, .level = 3});
    hazards.apply({.kind = barrier, .crest = 3, .line = line});
    EXPECT_FALSE(reaches_east(hazards.overlay().floods[0].wet));
    hazards.apply({.kind = flood, .id = "a", .level = 3.001});
    EXPECT_TRUE(reaches_east(hazards.overlay().floods[0].wet));
    hazards.apply({.kind = retreat});
    hazards.apply({.kind = fire, .at = Point{5, 64}});
    EXPECT_FALSE(reaches_east(hazards.overlay().burned));
    EXPECT_GT(hazards.totals().burned_leaves, 1900U);
  }
}

TEST(Fires, that_spread_step_by_step_end_as_their_last_step_alone) {
  Dice dice(8);
  const GridSite site(random_grid(230, 150, dice));
  for (int by = 1; by <= 3; ++by) {
    Hazards hazards(site.database);
    Event step{.kind = fire, .at = Point{125.25, 70.5}};
    std::vector<std::string> hashes;
    for (int count = 0; count <= 30; ++count) {
      if ((by & 1) != 0) step.fraction = count / 32.0;
      if ((by & 2) != 0) step.radius = count * 3.5;
      hashes.push_back(hazards.state_hash());
      hazards.apply(step);
      ASSERT_EQ(hazards.state_hash(), hash_from_nothing(site.database, {step})) << count;
    }
    expect_as_plain(site, hazards, {step});
    EXPECT_EQ(hazards.totals().fires, 1U);
    for (; !hashes.empty(); hashes.pop_back()) {
      hazards.apply({.kind = undo});
      ASSERT_EQ(hazards.state_hash(), hashes.back());
    }
    EXPECT_EQ(hazards.totals().fires, 0U);
  }
}

TEST(Fires, go_on_harmlessly_when_a_flood_covers_their_start) {
  const GridSite site = meadow(40, 40);
  Hazards hazards(site.database);
  hazards.apply({.kind = fire, .at = Point{20.5, 20.5}, .radius = 2});
  hazards.apply({.kind = flood, .at = Point{1, 1}, .level = 2});
  hazards.apply({.kind = fire, .at = Point{20.5, 20.5}, .radius = 9});
  hazards.apply({.kind = retreat});
  EXPECT_EQ(hazards.totals().burned_leaves, 13U);
}

TEST(Hazards, undo_ten_thousand_events_one_by_one) {
  const GridSite site = meadow(70, 70);
  Hazards hazards(site.database);
  std::vector<std::string> hashes;
  for (int count = 0; count < 5000; ++count) {
    hashes.push_back(hazards.state_hash());
    hazards.apply({.kind = fire, .at = Point{30, 30}, .radius = count / 100.0});
    hazards.apply({.kind = flood, .id = "tide", .at = Point{1, 1}, .level = count / 5000.0});
  }
  for (; !hashes.empty(); hashes.pop_back()) {
    hazards.apply({.kind = undo});
    hazards.apply({.kind = undo});
    ASSERT_EQ(hazards.state_hash(), hashes.back());
  }
  EXPECT_EQ(hazards.generation(), 20000U);
}

TEST(Hazards, undo_many_restored_fires_one_by_one) {
  const GridSite site = meadow(200, 3);
  const auto log = std::make_shared<EventLog>();
  for (int x = 0; x < 50; ++x) {
    log->push_back({{.kind = fire, .at = Point{4 * x + 1.5, 1.5}, .radius = 0.25}});
  }
  Hazards hazards(site.database);
  hazards.restore(log);
  for (uint32_t fires = 50; fires > 0; --fires) {
    ASSERT_EQ(hazards.totals().fires, fires);
    ASSERT_EQ(hazards.totals().burned_leaves, fires);
    hazards.apply({.kind = undo});
  }
}

TEST(Hazards, refuse_a_log_that_no_run_can_have_had_and_stay_as_they_were) {
  const GridSite site = meadow(8, 8);
  Hazards hazards(site.database);
  hazards.apply({.kind = weather, .wetness = 1});
  const std::string before = hazards.state_hash();
  for (const Event& event : std::vector<Event>{{.kind = undo},
                                               {.kind = weather, .wetness = 2},
                                               {.kind = flood, .at = Point{1, 1}, .level = NAN},
                                               {.kind = fire, .at = Point{1, 1}, .radius = NAN},
                                               {.kind = fire, .at = Point{-9, 1}}}) {
    const auto log = std::make_shared<EventLog>();
    log->push_back({{.kind = reset}});
    log->push_back({event});
    EXPECT_THAT(error_of([&] { hazards.restore(log); }), HasSubstr("event 2: "));
    EXPECT_EQ(hazards.state_hash(), before);
  }
}

TEST(Hazards, hash_the_state_and_not_the_way_to_it) {
  const GridSite site = meadow(40, 40);
  const Event a{.kind = flood, .id = "a", .at = Point{1, 1}, .level = 2};
  const Event b{.kind = flood, .id = "b", .at = Point{1, 1}, .level = 3};
  const Event ice{.kind = patch, .bounds = Box{0, 0, 1, 1}, .friction = 0.1};
  const auto hash = [&](const std::vector<Event>& events) {
    return hash_from_nothing(site.database, events);
  };
  EXPECT_EQ(hash({a, b}), hash({b, a}));
  EXPECT_EQ(hash({a, {.kind = retreat}, {.kind = fire, .at = Point{1, 1}, .fraction = 0}}),
            hash({}));
  const std::set<std::string> different{
      hash({}),
      hash({a}),
      hash({b}),
      hash({ice}),
      hash({{.kind = weather, .wetness = 0.5}}),
      hash({{.kind = fire, .at = Point{1, 1}}}),
      hash({{.kind = barrier, .crest = 1, .line = {{1, 1}, {2, 2}}}})};
  EXPECT_EQ(different.size(), 7U);
}

TEST(BadEvents, get_a_clear_error_and_change_nothing) {
  PlainGrid grid = meadow(40, 40).plain;
  grid.leaves[0] = {};
  grid.leaves[1].vegetation = 0;
  grid.leaves[2].vegetation = 38;
  const GridSite site(grid);
  Hazards hazards(site.database);
  EXPECT_THAT(error_of([&] { hazards.apply({.kind = undo}); }), HasSubstr("nothing to undo"));
  hazards.apply({.kind = barrier, .crest = 9, .line = {{20.5, 0}, {20.5, 40}}});
  hazards.apply({.kind = flood, .id = "lake", .at = Point{30, 30}, .level = 2});
  const std::string before = hazards.state_hash();

  const Point in{5, 5};
  const Box box{1, 1, 2, 2};
  const std::pair<Event, const char*> refusals[] = {
      {{.kind = EventKind(99)}, "no kind of event 99"},
      {{.kind = flood}, "flood: give level"},
      {{.kind = flood, .level = 1, .stage = 1}, "both level and stage"},
      {{.kind = flood, .level = NAN}, "level cannot be nan; give a finite number"},
      {{.kind = flood, .stage = -1}, "stage cannot be -1; give one from 0 to 32000"},
      {{.kind = flood, .level = 1, .radius = 1}, "radius does not belong"},
      {{.kind = flood, .id = "a\nb", .level = 1}, "id is not one line"},
      {{.kind = flood, .id = "\xE9", .level = 1}, "id is not one line of UTF-8"},
      {{.kind = flood, .id = std::string(64, 'a'), .level = 1}, "id is too long"},
      {{.kind = flood, .level = 2}, "no rivers to flood from"},
      {{.kind = flood, .at = in, .stage = 2}, "no rivers to measure a stage from"},
      {{.kind = flood, .at = Point{41, 5}, .level = 2}, "(41, 5) lies outside the terrain"},
      {{.kind = flood, .at = Point{0, 0}, .level = 2}, "outside the terrain's outdoor ground"},
      {{.kind = flood, .at = in, .level = 1}, "reaches 1 m, which is not under the water"},
      {{.kind = flood, .at = Point{20, 5}, .level = 2}, "lies on a barrier"},
      {{.kind = retreat, .id = "lakes"}, "did you mean \"lake\"?"},
      {{.kind = fire}, "fire: give at"},
      {{.kind = fire, .at = Point{INFINITY, 0}}, "at cannot be inf"},
      {{.kind = fire, .at = in, .fraction = 33}, "give one from 0 to 1"},
      {{.kind = fire, .at = Point{1, 0}, .min_density = 0}, "the ground is bare"},
      {{.kind = fire, .at = Point{2, 0}}, "density is 0.15 and fire needs 0.2"},
      {{.kind = fire, .at = Point{30, 5}}, "in a flood"},
      {{.kind = patch, .bounds = box}, "give friction or material"},
      {{.kind = patch, .at = in, .friction = 1}, "or at and radius"},
      {{.kind = patch, .at = in, .radius = 0, .friction = 1}, "radius is 0"},
      {{.kind = patch, .bounds = Box{2, 1, 1, 2}, .friction = 1}, "no area"},
      {{.kind = patch, .bounds = box, .z_range = {{2, 1}}, .friction = 1}, "upside down"},
      {{.kind = patch, .bounds = box, .material = "m99"}, "no material \"m99\""},
      {{.kind = patch, .at = Point{-3, -3}, .radius = 4, .friction = 1}, "outside the terrain"},
      {{.kind = weather, .wetness = 1.5}, "wetness cannot be 1.5"},
      {{.kind = barrier, .crest = 1, .line = {in}}, "two points or more"},
      {{.kind = barrier, .crest = 1, .line = {{-9, 5}, {5, -9}}}, "outside the terrain"},
      {{.kind = barrier, .crest = 1, .line = std::vector(4097, in)}, "the most is 4096"},
      {{.kind = reset, .id = "lake"}, "which takes nothing"}};
  for (const auto& refusal : refusals) {
    EXPECT_THAT(error_of([&] { hazards.apply(refusal.first, [] { ADD_FAILURE(); }); }),
                HasSubstr(refusal.second));
  }
  for (const Event& good :
       {Event{.kind = fire, .at = in}, Event{.kind = undo}, Event{.kind = reset}}) {
    EXPECT_EQ(error_of([&] { hazards.apply(good, [] { throw Error("full"); }); }), "full");
  }
  EXPECT_EQ(hazards.state_hash(), before);
  EXPECT_EQ(hazards.generation(), 2U);
  EXPECT_EQ(hazards.totals().fires, 0U);
}

TEST(BadEvents, past_a_cap_are_refused_whole) {
  const GridSite site = meadow(300, 9);
  const auto accepted = [&](const std::function<Event(int)>& event) {
    Hazards hazards(site.database);
    for (int count = 0;; ++count) {
      try {
        hazards.apply(event(count));
      } catch (const Error& error) {
        EXPECT_EQ(error.fault(), Fault::limit);
        return hazards.generation();
      }
    }
  };
  EXPECT_EQ(accepted([](int count) {
              return Event{.kind = flood, .at = Point{1.0 * count, 1}, .level = 2};
            }),
            16U);
  EXPECT_EQ(
      accepted([](int) { return Event{.kind = patch, .at = Point{}, .radius = 1, .friction = 1}; }),
      1024U);
  Event scribble{.kind = barrier, .crest = 1};
  for (int point = 0; point < 4096; ++point) scribble.line.push_back({point % 2 * 300.0, 1});
  EXPECT_EQ(accepted([&](int) { return scribble; }), 0U);
}

}  // namespace
}  // namespace underfoot::testing::hazards_test
