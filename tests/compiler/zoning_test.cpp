// From requested rectangles to the tiling: who wins, what is covered, and what is refused.
#include "compiler/plan/zoning.hpp"

#include <gmock/gmock.h>

#include <random>

#include "format/zone_index.hpp"
#include "tests/compiler/analytic_scene.hpp"
#include "tests/support/errors.hpp"

namespace underfoot::testing::zoning_test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

SourcePtr flat(Box box, double spacing) {
  return height_field(box, spacing, [](double, double) { return 0.0; });
}

TerrainDescription plan(const Scene& scene) {
  std::vector<ZoneRequest> requests;
  for (const Source* part : scene.surfaces->parts()) {
    const Detail detail = part->details()[0];
    requests.push_back({part->name(), detail.box, scene.lattice.level_for(detail.spacing)});
  }
  return plan_terrain(scene, requests);
}

auto edges(const Box& box) {
  return std::array{box.xmin, box.ymin, box.xmax, box.ymax};
}

const Zone& zone_at(const TerrainDescription& terrain, Point p) {
  return *std::find_if(terrain.zones.begin(), terrain.zones.end(),
                       [&](const Zone& zone) { return terrain.bounds(zone).contains(p); });
}

std::vector<uint32_t> neighbours_by_search(const std::vector<Zone>& zones, const CellRect& a,
                                           int side) {
  std::vector<std::pair<int32_t, uint32_t>> found;
  for (uint32_t id = 0; id < zones.size(); ++id) {
    const CellRect& b = zones[id].rect;
    const bool in_x = a.x0 < b.x1 && b.x0 < a.x1, in_y = a.y0 < b.y1 && b.y0 < a.y1;
    const std::array touches{in_x && b.y0 == a.y1, in_x && b.y1 == a.y0, in_y && b.x1 == a.x0,
                             in_y && b.x0 == a.x1};
    if (touches[side]) found.emplace_back(side <= kBottom ? b.x0 : b.y0, id);
  }
  std::sort(found.begin(), found.end());
  std::vector<uint32_t> ids(found.size());
  std::transform(found.begin(), found.end(), ids.begin(), [](auto& f) { return f.second; });
  return ids;
}

struct RandomLayout {
  Scene scene = analytic_scene({flat({-100, -60, 300, 200}, 4)}, 4);
  std::vector<ZoneRequest> automatic{{"dem", {-100, -60, 300, 200}, 0}};
  std::mt19937 random;

  explicit RandomLayout(unsigned seed) : random(seed) {
    for (unsigned k = 0; k < seed % 7; ++k) {
      add_zone(scene, "user" + std::to_string(k), box(120), std::ldexp(4.0, level()));
    }
    for (unsigned k = 0; k < seed * 8; ++k) automatic.push_back({"auto", box(30), level()});
  }
  double uniform(double low, double high) {
    return std::uniform_real_distribution<double>(low, high)(random);
  }
  int level() { return static_cast<int>(random() % 10) - 7; }
  Box box(double most) {
    const double x = uniform(-120, 300), y = uniform(-80, 200);
    return {x, y, x + uniform(0.1, most), y + uniform(0.1, most)};
  }

  /// The finest level among the rectangles that hold `p` once they are snapped and grown.
  int finest_at(Point p, bool by_user, int margin) const {
    int finest = kMaxLevel;
    const auto enter = [&](const Box& b, int its_level) {
      const double step = scene.lattice.spacing(its_level);
      const Box snapped{std::floor(b.xmin / step) * step, std::floor(b.ymin / step) * step,
                        std::ceil(b.xmax / step) * step, std::ceil(b.ymax / step) * step};
      if (b.touches(scene.surfaces->bounds()) && snapped.grown(margin * step).contains(p)) {
        finest = std::min(finest, its_level);
      }
    };
    for (const ZoneSpec& zone : scene.layout.zones) {
      enter(zone.bounds, scene.lattice.level_for(zone.spacing));
    }
    if (by_user) return finest;
    for (const ZoneRequest& request : automatic) enter(request.box, request.level);
    return finest;
  }
};

TEST(Zoning, random_layouts_tile_the_area_and_list_exactly_their_neighbours) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    const RandomLayout layout(seed);
    const TerrainDescription terrain = plan_terrain(layout.scene, layout.automatic);
    ASSERT_THAT(edges(terrain.bounds()), ElementsAre(-100, -60, 300, 200));
    int64_t area = 0;
    for (const Zone& zone : terrain.zones) {
      area += zone.rect.area();
      const auto overlaps = [&](const Zone& z) { return !z.rect.clipped(zone.rect).empty(); };
      ASSERT_EQ(std::count_if(terrain.zones.begin(), terrain.zones.end(), overlaps), 1) << seed;
      for (int side = 0; side < 4; ++side) {
        ASSERT_EQ(zone.neighbours[side], neighbours_by_search(terrain.zones, zone.rect, side));
      }
    }
    EXPECT_EQ(area, terrain.extent().area()) << seed;
  }
}

TEST(Zoning, the_finer_wins_except_that_a_users_zone_beats_automatic_ones) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    RandomLayout layout(seed);
    const TerrainDescription terrain = plan_terrain(layout.scene, layout.automatic);
    for (int k = 0; k < 300; ++k) {
      const Point p{layout.uniform(-100, 300), layout.uniform(-60, 200)};
      const bool by_user = layout.finest_at(p, true, 0) != kMaxLevel;
      const Zone& zone = zone_at(terrain, p);
      ASSERT_EQ(zone.level, layout.finest_at(p, by_user, kFeatherCells)) << seed;
      ASSERT_TRUE(!by_user || zone.name.starts_with("user")) << seed;
    }
  }
}

TEST(Zoning, one_dem_is_one_zone_that_ends_at_its_posts) {
  Scene scene = analytic_scene({flat({500000.15, 4400000.15, 500030.15, 4400006.15}, 0.3)}, 0.3);
  scene.lattice.origin = {500000.15, 4400000.15};
  const TerrainDescription terrain = plan(scene);
  ASSERT_EQ(terrain.zones.size(), 1U);
  EXPECT_EQ(terrain.zones[0].name, "source0");
  EXPECT_EQ(terrain.zones[0].rect, (CellRect{0, 0, 100, 20}));
  EXPECT_EQ(terrain.count_posts(), 101U * 21);
}

TEST(Zoning, a_zone_inside_a_dem_makes_five_and_keeps_its_name) {
  Scene scene = analytic_scene({flat({0, 0, 1000, 1000}, 10)}, 10);
  add_zone(scene, "ford", {101, 200, 300, 399}, 3);
  const TerrainDescription terrain = plan(scene);
  EXPECT_EQ(terrain.zones.size(), 5U);
  const Zone& ford = zone_at(terrain, {200, 300});
  EXPECT_EQ(ford.name, "ford");
  EXPECT_EQ(terrain.lattice.spacing(ford.level), 2.5);
  EXPECT_THAT(edges(terrain.bounds(ford)), ElementsAre(90, 190, 310, 410));
}

TEST(Zoning, coarse_and_overhanging_zones_do_not_grow_the_terrain) {
  for (const double spacing : {0.25, 8.0, 1000.0}) {
    Scene scene = analytic_scene({flat({0, 0, 21, 19}, 1)});
    add_zone(scene, "all", {-1e300, -50, 1e300, 50}, spacing);
    const TerrainDescription terrain = plan(scene);
    EXPECT_EQ(terrain.zones.size(), 1U);
    EXPECT_THAT(edges(terrain.bounds()), ElementsAre(0, 0, 21, 19));
  }
}

TEST(Zoning, gaps_between_sources_cost_few_pages) {
  const Scene scene =
      analytic_scene({flat({0, 0, 60, 60}, 1), flat({64000, 64000, 64060, 64060}, 1)});
  const TerrainDescription terrain = plan(scene);
  EXPECT_EQ(zone_at(terrain, {30000, 30000}).name, kGapZoneName);
  EXPECT_LT(terrain.page_keys().size(), 100U);
}

TEST(Zoning, warns_of_a_zone_that_misses_the_data) {
  struct : Reporter {
    std::vector<std::string> warnings;
    void warn(const std::string& message) override { warnings.push_back(message); }
  } reporter;
  Scene scene = analytic_scene({flat({0, 0, 100, 100}, 1)});
  add_zone(scene, "near", {90, 90, 120, 120}, 0.5);
  add_zone(scene, "far", {200, 0, 300, 100}, 1e-9);
  warn_of_idle_zones(scene, reporter);
  EXPECT_THAT(reporter.warnings, ElementsAre(HasSubstr("site.toml:2: zone 'far' lies over no")));
  EXPECT_EQ(plan(scene).zones.size(), 3U);
}

TEST(Zoning, a_long_winding_road_needs_a_few_zones_for_each_box_of_its_corridor) {
  const Scene scene = analytic_scene({flat({0, -2000, 16000, 2000}, 10)}, 10);
  std::vector<ZoneRequest> requests{{"dem", scene.surfaces->bounds(), 0}};
  for (Point p{10, 0}; requests.size() <= 5000;) {
    const double heading = std::sin(static_cast<double>(requests.size()) / 60);
    const Point next{p.x + 4 * std::cos(heading), p.y + 4 * std::sin(heading)};
    requests.push_back({"road", Box{p.x, p.y, p.x, p.y}.grown(4.5), -10});
    p = next;
  }
  const TerrainDescription terrain = plan_terrain(scene, requests);
  EXPECT_LT(terrain.zones.size(), 5 * requests.size());
  EXPECT_LT(build_zone_index(terrain.zones).size(), 6 * terrain.zones.size());
}

TEST(Zoning, counts_the_posts_of_a_grid_past_thirty_two_bits) {
  const TerrainDescription terrain = plan(analytic_scene({flat({0, 0, 69999, 69999}, 1)}));
  EXPECT_EQ(terrain.count_posts(), 4'900'000'000U);
  EXPECT_EQ(terrain.page_keys().back(), (PageKey{0, 1093, 1093}));
}

std::string refusal(Box zone, double spacing) {
  Scene scene = analytic_scene({flat({0, 0, 10000, 10000}, 1)});
  add_zone(scene, "typo", zone, spacing);
  return error_of([&] { plan(scene); });
}

TEST(Zoning, refuses_absurd_spacings_and_names_the_key) {
  const auto blames_zone = AllOf(HasSubstr("site.toml:1: zone 'typo'"), HasSubstr("`spacing`"));
  EXPECT_THAT(refusal({0, 0, 10000, 10000}, 0.01),
              AllOf(blames_zone, HasSubstr("400000000 pages")));
  EXPECT_THAT(refusal({0, 0, 1, 1}, 1e-5), AllOf(blames_zone, HasSubstr("cells from")));
  EXPECT_THAT(refusal({0, 0, 1, 1}, 1e-320), blames_zone);
  EXPECT_THAT(refusal({0, 0, 1, 1}, 1e8), AllOf(blames_zone, HasSubstr("2^24")));
  EXPECT_THAT(refusal({0, 0, 1, 1}, 1e308), blames_zone);
  EXPECT_THAT(error_of([] {
                plan(analytic_scene({flat({0, 0, 1e6, 1e6}, 1)}));
              }),
              AllOf(HasSubstr("site.toml: 'source0'"), HasSubstr("pages")));
}

TEST(Zoning, refuses_more_zones_than_a_file_holds) {
  const Scene scene = analytic_scene({flat({0, 0, 40000, 40000}, 1)});
  std::vector<ZoneRequest> stripes;
  for (int k = 0; k < 1100; ++k) {
    stripes.push_back({"across", {0, 30.0 * k, 40000, 30.0 * k + 1}, 0});
    stripes.push_back({"along", {30.0 * k, 0, 30.0 * k + 1, 40000}, 0});
  }
  EXPECT_THAT(error_of([&] { plan_terrain(scene, stripes); }),
              HasSubstr("more than 1048576 zones"));
}

TEST(Zoning, refuses_sources_with_no_area) {
  EXPECT_THAT(error_of([] {
                plan(analytic_scene({flat({0, 5, 100, 5}, 1)}));
              }),
              HasSubstr("cover no area"));
}

}  // namespace
}  // namespace underfoot::testing::zoning_test
