// What vehicles feel of events: from the engine, through the overlay, to a query.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>

#include "format/database.hpp"
#include "runtime/api/handles.hpp"
#include "runtime/hazards/hazards.hpp"
#include "shm/overlay_writer.hpp"
#include "tests/runtime/hazard_site.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::testing::hazard_answers_test {
namespace {

using enum EventKind;

class LiveSite {
 public:
  explicit LiveSite(const std::filesystem::path& path)
      : database_(path), hazards_(database_), terrain_(uf::Terrain::open(path)) {}

  void apply(const Event& event) {
    hazards_.apply(event);
    publish_overlay(terrain_.get()->host->view(), hazards_.overlay(), hazards_.generation());
  }
  uf::Cursor cursor() { return terrain_.cursor(); }

 private:
  Database database_;
  Hazards hazards_;
  uf::Terrain terrain_;
};

/// From the west: a river bed at 0, a bank at 1, a levee at 3 and a hollow at 0.5. Leaves are 8 m
/// wide. A deck at 5 crosses the river, and a tunnel at -4 runs under it. A bare
/// road runs along y = 59.
std::filesystem::path write_levee(const ScratchDir& dir, double levee_west, double levee_east) {
  const auto ground = [=](double x, double) {
    return x <= 20 ? 0 : x < levee_west ? 1 : x <= levee_east ? 3 : 0.5;
  };
  const auto strip = [](double south, int code) {
    return [=](double, double y) {
      return uint16_t(y > south && y < south + 8 ? code : cell::kAbsent);
    };
  };
  const AnalyticTerrain terrain{
      {{{0, 0, 120, 64}, 0}},
      {{ground, [](double, double y) { return uint16_t(y > 58 && y < 60 ? 1 : 7); }},
       {[](double, double) { return 5.0; }, strip(40, 1 | cell::kDeck)},
       {[](double, double) { return -4.0; }, strip(16, 2 | cell::kUnderground)}}};
  return write_hazard_site(
      dir / "levee.ufdb", terrain, {3, {0, 0, 15, 8}}, [&](uint32_t x, uint32_t) {
        Leaf leaf{INT32_MAX, INT32_MIN, 0,
                  217,       0,         uint8_t(Leaf::kGround | (x == 1 ? Leaf::kRiver : 0))};
        for (uint32_t post = 8 * x; post <= 8 * x + 8; ++post) {
          leaf.low = std::min(leaf.low, int32_t(ground(post, 0) * 1024));
          leaf.high = std::max(leaf.high, int32_t(ground(post, 0) * 1024));
        }
        return leaf;
      });
}

/// The bytes of answers on every surface, but for the generation.
std::string all_answers(uf::Cursor& cursor) {
  std::string bytes;
  for (int at = 0; at < 120 * 64; ++at) {
    const int column = at % 120, row = at / 120;
    const uf_sample s =
        cursor.query(column + 0.3, row + 0.6, std::array{9.0, 3.5, -3.0}[at % 7 % 3]);
    const double values[] = {
        s.z, s.friction, s.water_depth, 1.0 * s.material, 1.0 * s.overlay, 1.0 * s.status};
    bytes.append(reinterpret_cast<const char*>(values), sizeof values);
  }
  return bytes;
}

TEST(Answers, on_a_patch_change_for_the_wheels_on_it_and_no_others) {
  const ScratchDir dir;
  const auto pavement = [](double, double) { return uint16_t{0}; };
  write_database(dir / "flat.ufdb",
                 {{{{0, -10, 60, 10}, 0}}, {{[](double, double) { return 0.0; }, pavement}}});
  LiveSite site(dir / "flat.ufdb");
  uf::Cursor first = site.cursor(), second = site.cursor();
  site.apply({.kind = patch, .bounds = Box{10, 0, 20, 5}, .friction = 0.2});
  EXPECT_EQ(first.query(15, 0.8).friction, 0.2F);
  EXPECT_EQ(first.query(15, -0.8).friction, 0.9F);
  EXPECT_EQ(second.query(50, 0.8).friction, 0.9F);
  EXPECT_EQ(first.query(25, 0.8).friction, 0.9F);

  site.apply({.kind = patch, .at = Point{15, 0}, .radius = 1, .material = " M4"});
  site.apply({.kind = patch, .bounds = Box{0, 0, 60, 5}, .z_range = {{4, 6}}, .friction = 0.1});
  EXPECT_EQ(first.query(15, 1).friction, analytic_friction(4));
  EXPECT_EQ(first.query(15.8, 0.8).friction, 0.2F);
  EXPECT_THAT(error_of([&] {
                site.apply({.kind = fire, .at = Point{1, 1}});
              }),
              ::testing::HasSubstr("no hazard tree"));
}

TEST(Answers, are_wet_only_where_water_reaches_and_undo_leaves_no_trace) {
  // The second levee is a quarter of a leaf wide, and shares its leaf with the hollow.
  for (const double levee_east : {70.0, 52.0}) {
    const ScratchDir dir;
    LiveSite site(write_levee(dir, 50, levee_east));
    uf::Cursor cursor = site.cursor();
    const auto depths = [&] {
      return std::vector{
          cursor.query(10, 5).water_depth,  cursor.query(48.5, 5).water_depth,
          cursor.query(51, 5).water_depth,  cursor.query(levee_east + 1.5, 5).water_depth,
          cursor.query(10, 44).water_depth, cursor.query(10, 20, -3).water_depth};
    };
    std::vector<std::string> before{all_answers(cursor)};
    site.apply({.kind = flood, .id = "river", .level = 2});
    EXPECT_THAT(depths(), ::testing::ElementsAre(2, 1, 0, 0, 0, 0));
    before.push_back(all_answers(cursor));
    site.apply({.kind = flood, .id = "river", .level = 3.5});
    EXPECT_THAT(depths(), ::testing::ElementsAre(3.5, 2.5, 0.5, 3, 0, 0));
    before.push_back(all_answers(cursor));
    site.apply({.kind = flood, .id = "river", .stage = 2});
    EXPECT_TRUE(all_answers(cursor) == before[1]);
    before.push_back(all_answers(cursor));
    site.apply({.kind = fire, .at = Point{100, 5}});
    EXPECT_EQ(cursor.query(100, 44, 1).overlay, UF_BURNED);
    EXPECT_EQ(cursor.query(100, 44).overlay | cursor.query(100, 20, -3).overlay, 0);
    EXPECT_EQ(cursor.query(100, 59).overlay, 0);
    EXPECT_EQ(cursor.query(100, 61).overlay, UF_BURNED);
    EXPECT_EQ(cursor.query(30, 5).overlay, UF_FLOODED);
    for (; !before.empty(); before.pop_back()) {
      site.apply({.kind = undo});
      EXPECT_TRUE(all_answers(cursor) == before.back());
    }
    EXPECT_EQ(cursor.query(1, 1).generation, 8U);
  }
}

}  // namespace
}  // namespace underfoot::testing::hazard_answers_test
