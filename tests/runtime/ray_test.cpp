#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "runtime/query/ray_roots.hpp"
#include "tests/runtime/tyre_site.hpp"

namespace underfoot::testing::ray_test {
namespace {

constexpr std::array kSurfaces{SurfaceKind::linear, SurfaceKind::smooth};
constexpr Vec3 kDown{0, 0, -1};

uf_ray ray_from(Vec3 origin, Vec3 direction, double length = INFINITY) {
  auto ray = uf::sized<uf_ray>();
  origin.store(ray.origin), direction.store(ray.direction);
  ray.length = length;
  return ray;
}

AnalyticSheet slab(double z, Box box, uint16_t code) {
  return {[z](double, double) { return z; },
          [=](double x, double y) {
            return box.contains({x, y}) ? code : cell::kAbsent;
          }};
}

/// Four pages of rough ground, with a twisted deck over the middle.
AnalyticTerrain rough_with_deck(SurfaceKind surface) {
  const auto ground = [](double x, double y) {
    return std::sin(1.3 * x + 0.4 * y * y) + 0.5 * std::cos(2.1 * y - x);
  };
  const auto deck = [](double x, double y) { return 5 + 0.02 * x * y + 0.2 * std::sin(x); };
  return {
      {{{-12, -12, 12, 12}, 0}}, {{ground}, {deck, slab(0, {-6, -4, 7, 5}, 2).cell}}, {}, surface};
}

/// Solves every cell of every sheet on its own, in long double.
long double first_hit_by_brute_force(const AnalyticTerrain& terrain, Vec3 o, Vec3 d) {
  using Real = long double;
  Real first = INFINITY;
  for (const AnalyticSheet& sheet : terrain.sheets) {
    for (int j = -12; j < 12; ++j) {
      for (int i = -12; i < 12; ++i) {
        if (sheet.cell && sheet.cell(i + 0.5, j + 0.5) == cell::kAbsent) continue;
        const auto post = [&](int di, int dj) -> Real {
          return to_height_units(sheet.height(i + di, j + dj)) * kHeightUnit;
        };
        const Real x = o.x - Real(i), y = o.y - Real(j), base = post(0, 0);
        const Real east = post(1, 0) - base, north = post(0, 1) - base;
        const Real twist = post(1, 1) - base - east - north;
        const Real a = twist * d.x * d.y, c = base + east * x + north * y + twist * x * y - o.z;
        const Real b = east * d.x + north * d.y + twist * (x * d.y + y * d.x) - d.z;
        const Real q = -(b + std::copysign(std::sqrt(b * b - 4 * a * c), b)) / 2;
        for (const Real t : {q / a, c / q}) {
          const Real u = x + t * d.x, v = y + t * d.y;
          if (t >= 0 && u >= 0 && u <= 1 && v >= 0 && v <= 1) first = std::min(first, t);
        }
      }
    }
  }
  return first;
}

/// Marches on point queries until the ray changes sides of a surface, then bisects.
double first_hit_by_marching(uf::Cursor& cursor, Vec3 o, Vec3 d, double length, double step) {
  const auto side = [&](double t) {
    const Vec3 p = o + d * t;
    std::array<uf_sample, UF_MAX_SURFACES> all;
    const size_t count = cursor.query_all(p.x, p.y, all.data(), all.size());
    if ((all[0].status & UF_OUTSIDE) != 0) return std::pair<size_t, long>{0, 0};
    return std::pair{count, std::count_if(all.begin(), all.begin() + count,
                                          [&](const uf_sample& s) { return s.z < p.z; })};
  };
  auto before = side(0);
  for (double low = 0; low < length;) {
    double high = low + step;
    if (side(high) != before) {
      while (high - low > 1e-9) (side((low + high) / 2) == before ? low : high) = (low + high) / 2;
      if (side(high).first == before.first) return high <= length ? high : INFINITY;
      before = side(high);
    }
    low = high;
  }
  return INFINITY;
}

TEST(RayCast, equals_brute_force_over_all_bilinear_cells) {
  const AnalyticTerrain terrain = rough_with_deck(SurfaceKind::linear);
  TyreSite site(terrain);
  Dice dice;
  int hits = 0, undersides = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const Vec3 origin{dice(-16, 16), dice(-16, 16), dice(-2, 8)};
    const Vec3 direction =
        Vec3{trial % 5 == 0 ? 0 : dice(-1, 1), trial % 7 == 0 ? 0 : dice(-1, 1), dice(-0.6, 0.3)}
            .unit();
    const double length = dice(1, 40);
    const auto expected = static_cast<double>(first_hit_by_brute_force(terrain, origin, direction));
    const uf_ray_hit hit = site.cursor.ray_cast(ray_from(origin, direction * 7, length));
    ASSERT_EQ(hit.hit, expected <= length) << trial;
    ASSERT_NEAR(hit.distance, std::min(expected, length), 1e-9) << trial;
    if (hit.hit == 0) continue;
    const uf_sample there = site.cursor.query(hit.point[0], hit.point[1], hit.point[2]);
    ASSERT_NEAR(hit.point[2], there.z, 1e-6);
    ASSERT_LT(distance_between(hit.normal, {there.nx, there.ny, there.nz}), 1e-4);
    ASSERT_EQ(std::tuple(hit.material, hit.layer, hit.friction, hit.status, hit.wall),
              std::tuple(there.material, there.layer, there.friction, 0U, 0));
    ASSERT_EQ(hit.from_below,
              there.nx * direction.x + there.ny * direction.y + there.nz * direction.z > 0);
    ++hits, undersides += hit.layer == 1 && hit.from_below != 0 ? 1 : 0;
  }
  EXPECT_GT(hits, 500);
  EXPECT_GT(undersides, 5);
}

TEST(RayCast, equals_marching_on_a_smooth_surface) {
  TyreSite site(rough_with_deck(SurfaceKind::smooth));
  Dice dice;
  int hits = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const Vec3 origin{dice(-14, 14), dice(-14, 14), dice(-1, trial % 2 == 0 ? 1.5 : 7)};
    const Vec3 direction = Vec3{dice(-1, 1), dice(-1, 1), dice(-0.4, 0.2)}.unit();
    const double expected = first_hit_by_marching(site.cursor, origin, direction, 15, 0.004);
    const uf_ray_hit hit = site.cursor.ray_cast(ray_from(origin, direction, 15));
    ASSERT_NEAR(hit.distance, std::min(expected, 15.0), 1e-4) << trial;
    hits += hit.hit;
  }
  EXPECT_GT(hits, 300);
}

TEST(RayCast, finds_the_first_of_six_roots_however_close_they_lie) {
  Dice dice;
  for (int trial = 0; trial < 3000; ++trial) {
    std::array<double, 6> roots;
    for (size_t at = 0; at < roots.size(); ++at) roots[at] = 0.3 * at + dice(0.01, 0.2);
    roots[1] = roots[0] + std::pow(10, dice(-5, -1));
    Polynomial<6> product{1};
    for (const double root : roots) {
      for (size_t term = 6; term > 0; --term)
        product[term] = product[term] * root - product[term - 1];
      product[0] *= root;
    }
    ASSERT_NEAR(first_root(product).value_or(NAN), roots[0], 1e-8);
  }
  EXPECT_FALSE(first_root(Polynomial<6>{0.09 + 1e-9, -0.6, 1}));
  EXPECT_FALSE(first_root(Polynomial<2>{0.09 + 1e-9, -0.6, 1}));
}

/// Cells of 4 m around a strip of 4 mm cells that cuts through them, with ripples in the strip.
AnalyticTerrain strip_through_coarse_ground(SurfaceKind surface) {
  const auto height = [](double x, double y) {
    const double inward = std::max(0.0, 0.2 - std::abs(x - 1.25));
    return 0.125 * x + 0.0625 * y + 0.2 * inward * std::sin(40 * y);
  };
  return {{{{-8, -4, 1, 4}, 2}, {{1, -4, 1.5, 4}, -8}, {{1.5, -4, 8, 0}, 2}, {{1.5, 0, 8, 4}, -1}},
          {{height}},
          {},
          surface};
}

TEST(RayCast, crosses_zones_of_any_ratio) {
  for (const SurfaceKind surface : kSurfaces) {
    TyreSite site(strip_through_coarse_ground(surface));
    Dice dice;
    for (int trial = 0; trial < 150; ++trial) {
      const Vec3 aim{dice(0.5, 2), dice(-2, 2), 0}, away{dice(-1, 1), dice(-0.5, 0.5), 0.25};
      const Vec3 origin = aim + away.unit() * 2 + Vec3{0, 0, site.cursor.query(aim.x, aim.y).z};
      const Vec3 direction = away.unit() * -1;
      const uf_ray_hit hit = site.cursor.ray_cast(ray_from(origin, direction, 3));
      ASSERT_EQ(hit.hit, 1);
      ASSERT_NEAR(hit.distance, first_hit_by_marching(site.cursor, origin, direction, 3, 2e-4),
                  1e-4);
    }
  }
}

TEST(RayCast, never_slips_through_the_border_of_a_cell_a_page_or_a_zone) {
  for (const SurfaceKind surface : kSurfaces) {
    AnalyticTerrain terrain = strip_through_coarse_ground(surface);
    // Rounded posts leave steps of some micrometres at these seams.
    terrain.sheets = {{[](double x, double y) { return 0.1 * x + 0.07 * y; }}};
    TyreSite site(terrain);
    Dice dice;
    for (int trial = 0; trial < 20000; ++trial) {
      const double x = std::array{-4.0, 0.0, 1.0, 1.25, 1.5, 4.0}[trial % 6];
      const double y = trial % 5 < 2 ? std::round(dice(-3, 3)) : dice(-3, 3);
      const Vec3 aim{x, y, site.cursor.query(x, y).z + (trial % 7 < 3 ? 0 : dice(-2e-5, 2e-5))};
      const auto part = [&] { return trial % 11 < 4 ? std::round(dice(-1.4, 1.4)) : dice(-1, 1); };
      const Vec3 away = Vec3{part(), part(), trial % 13 < 3 ? -0.3 : 0.3}.unit();
      const uf_ray_hit hit = site.cursor.ray_cast(ray_from(aim + away * 0.5, away * -1, 1));
      ASSERT_EQ(std::tuple(hit.hit, hit.wall, hit.from_below), std::tuple(1, 0, away.z < 0))
          << trial;
      ASSERT_NEAR(hit.distance, 0.5, 1e-3);
    }
  }
}

TEST(RayCast, straight_down_agrees_with_a_query_even_on_the_rim_and_a_decks_edge) {
  for (const SurfaceKind surface : kSurfaces) {
    TyreSite site(rough_with_deck(surface));
    for (int j = -24; j <= 24; ++j) {
      for (int i = -24; i <= 24; ++i) {
        const uf_ray_hit hit = site.cursor.ray_cast(ray_from({i / 2.0, j / 2.0, 1e4}, kDown));
        const uf_sample top = site.cursor.query(i / 2.0, j / 2.0);
        ASSERT_NEAR(hit.point[2], top.z, 1e-6);
        ASSERT_EQ(std::tuple(hit.layer, hit.status), std::tuple(top.layer, 0U));
      }
    }
  }
}

TEST(RayCast, grazes_a_ridge_by_a_micrometre) {
  for (const SurfaceKind surface : kSurfaces) {
    TyreSite site(
        {{{{-8, -8, 8, 8}, 0}}, {{[](double x, double) { return -x * x / 16; }}}, {}, surface});
    const double crest = surface == SurfaceKind::linear ? 0 : -1.0 / 48;
    EXPECT_EQ(site.cursor.ray_cast(ray_from({-7, 0, crest + 1e-6}, {1, 0.3, 0})).hit, 0);
    const uf_ray_hit hit = site.cursor.ray_cast(ray_from({-7, 0, crest - 1e-6}, {1, 0.3, 0}));
    EXPECT_NEAR(hit.point[0], surface == SurfaceKind::linear ? -1.6e-5 : -4e-3, 1e-8);
  }
}

TEST(RayCast, stops_at_cliffs_and_kerbs_but_passes_under_a_decks_edge) {
  TyreSite site({{{{0, 0, 40, 8}, 0}},
                 {slab(0, {0, 0, 30, 8}, 1), slab(3, {30, 0, 40, 8}, 12),
                  slab(5, {10, 0, 15, 8}, 2), slab(5.25, {15, 0, 20, 8}, 3)}});
  const auto cast = [&](Vec3 origin, double along) {
    const uf_ray_hit hit = site.cursor.ray_cast(ray_from(origin, {along, 0, 0}));
    return std::tuple(hit.point[0], hit.wall, hit.from_below, hit.normal[0], int{hit.material});
  };
  EXPECT_EQ(cast({1, 4, 2}, 1), std::tuple(30.0, 1, 0, -1.0, 12));
  EXPECT_EQ(cast({35, 4, 2}, -1), std::tuple(30.0, 1, 1, -1.0, 1));
  EXPECT_EQ(cast({1, 4, 5.125}, 1), std::tuple(15.0, 1, 0, -1.0, 3));
  EXPECT_EQ(site.cursor.ray_cast(ray_from({1, 4, 4.9}, {1, 0, 0}, 35)).hit, 0);
}

TEST(RayCast, hits_nothing_where_there_is_no_terrain_and_says_so) {
  TyreSite site({{{{0, 0, 20, 8}, 0}},
                 {slab(0, {0, 0, 10, 8}, cell::kOutside), slab(0, {10, 0, 20, 8}, cell::kFilled)}});
  const auto cast = [&](Vec3 origin, Vec3 direction, double length) {
    const uf_ray_hit hit = site.cursor.ray_cast(ray_from(origin, direction, length));
    return std::tuple(hit.hit, int(hit.status));
  };
  EXPECT_EQ(cast({5, 4, 1}, kDown, 9), std::tuple(0, UF_OUTSIDE));
  EXPECT_EQ(cast({25, 4, 1}, kDown, 9), std::tuple(0, UF_OUTSIDE));
  EXPECT_EQ(cast({0, 4, 1}, {5, 0, -1}, 19), std::tuple(0, UF_OUTSIDE));
  EXPECT_EQ(cast({-1e6, 4, 0.5}, {1e6 + 15, 0, -0.5}, INFINITY), std::tuple(1, UF_FILLED));
  EXPECT_EQ(cast({15, 4, 1}, kDown, 0.9), std::tuple(0, 0));
  EXPECT_EQ(cast({15, 4, 1}, {0, 0, 1}, INFINITY), std::tuple(0, 0));
}

TEST(RayCast, says_how_far_it_got_and_goes_on_to_the_same_hit) {
  // Under the roof, a ray has to read every cell.
  TyreSite site({{{{0, 0, 200, 200}, 0}},
                 {slab(0, {0, 0, 150, 200}, 1), slab(3, {150, 0, 200, 200}, 12),
                  slab(9, {0, 0, 200, 200}, 2)}});
  for (uint32_t cells = 1; cells < 60; ++cells) {
    for (const Vec3 direction : {Vec3{1, 0, 0}, Vec3{1, 1, 0}, Vec3{1, 0.3, -0.02}}) {
      uf_ray ray = ray_from({0, 0, 2}, direction);
      const uf_ray_hit whole = site.cursor.ray_cast(ray);
      ray.max_cells = cells;
      uf_ray_hit part = site.cursor.ray_cast(ray);
      ASSERT_EQ(std::tuple(part.hit, part.status), std::tuple(0, uint32_t{UF_UNFINISHED}));
      while (part.status == UF_UNFINISHED) {
        ASSERT_GT(part.distance, ray.start);
        ASSERT_LT(part.distance, ray.start + 1.5 * std::max<int>(cells, UF_RAY_LEAST_CELLS));
        ray.start = part.distance;
        part = site.cursor.ray_cast(ray);
      }
      ASSERT_EQ(part.hit, 1);
      ASSERT_NEAR(part.distance, whole.distance, 1e-9);
    }
  }
}

TEST(RayCast, passes_over_empty_space_in_few_steps_and_still_meets_a_wall_on_a_pages_border) {
  TyreSite site(
      {{{{0, 0, 1100, 8}, 0}}, {slab(0, {0, 0, 1024, 8}, 1), slab(3, {1024, 0, 1100, 8}, 12)}});
  for (uint32_t cells = 8; cells < 24; ++cells) {
    uf_ray ray = ray_from({0.5, 4.5, 2}, {1, 0, 0});
    ray.max_cells = cells;
    uf_ray_hit hit = site.cursor.ray_cast(ray);
    for (int casts = 1; hit.status == UF_UNFINISHED && casts < 3; ++casts) {
      ray.start = hit.distance;
      hit = site.cursor.ray_cast(ray);
    }
    EXPECT_EQ(std::tuple(hit.hit, hit.wall, hit.distance), std::tuple(1, 1, 1023.5)) << cells;
  }
}

TEST(RayCast, honours_the_cursors_frame_at_map_coordinates) {
  TyreSite site({{{{500000, 5400000, 500008, 5400008}, 0}},
                 {{[](double, double y) { return 2000 + 0.5 * (y - 5400004); }}},
                 {{500000, 5400000}, 1}});
  site.cursor.set_frame(500004, 5400004, 2000, M_PI / 2);
  const uf_ray_hit hit = site.cursor.ray_cast(ray_from({-1, 1, 1.1}, {1, 0, 0}));
  EXPECT_LT(distance_between(hit.point, {2.2, 1, 1.1}), 1e-8);
  EXPECT_LT(distance_between(hit.normal, Vec3{-0.5, 0, 1}.unit()), 1e-6);
}

TEST(RayCast, is_exact_or_within_its_error_while_pages_come_and_go) {
  TyreSite site(wide_hills());
  Service service(site.starved_service());
  uf::Cursor starved = uf::Terrain::attach(site.starved_service().name).cursor();
  Dice dice;
  const auto check = [&](double x, double y) {
    const uf_ray ray = ray_from({x, y, 9}, {dice(-2, 2), dice(-2, 2), -1});
    const uf_ray_hit hit = starved.ray_cast(ray);
    EXPECT_EQ(hit.hit, 1);
    EXPECT_NEAR(hit.point[2], site.cursor.query(hit.point[0], hit.point[1]).z, hit.error + 1e-6);
    if (hit.status != 0) return hit.status;
    EXPECT_EQ(std::tuple(hit.distance, hit.error),
              std::tuple(site.cursor.ray_cast(ray).distance, 0));
    return hit.status;
  };
  for (int trial = 0; trial < 500; ++trial)
    ASSERT_EQ(check(dice(40, 980), dice(40, 980)), UF_COARSE);
  EXPECT_EQ(starved.counters().coarse, 500U);

  std::atomic<bool> done = false;
  std::thread loader([&] {
    while (!done) service.step();
  });
  for (int place = 0; place < 60 && !HasFailure(); ++place) {
    const double x = dice(40, 980), y = dice(40, 980);
    starved.prefetch(x, y, 45);
    while (check(x, y) != 0 && !HasFailure()) std::this_thread::yield();
  }
  done = true;
  loader.join();
}

TEST(RayCast, refuses_bad_input) {
  TyreSite site(rough_with_deck(SurfaceKind::linear));
  const uf_ray good = ray_from({0, 0, 9}, kDown, 20);
  std::vector bad{ray_from({NAN, 0, 9}, kDown),     ray_from({0, 0, INFINITY}, kDown),
                  ray_from({0, 0, 9}, {}),          ray_from({0, 0, 9}, {0, NAN, 1}),
                  ray_from({0, 0, 9}, kDown, 0),    ray_from({0, 0, 9}, kDown, NAN),
                  ray_from({1e300, 0, 9}, kDown, 1)};
  bad.emplace_back(good).start = 21;
  bad.emplace_back(good).start = -1;
  bad.emplace_back(good).struct_size = 0;
  for (const uf_ray& ray : bad) {
    const uf_ray_hit hit = site.cursor.ray_cast(ray);
    EXPECT_EQ(hit.status, UF_BAD_INPUT);
    EXPECT_TRUE(hit.hit == 0 && std::isnan(hit.distance));
  }
  EXPECT_EQ(uf_ray_cast(site.cursor.get(), &good, nullptr), UF_BAD_INPUT);
  for (const double size : {1e-320, 1e300}) {
    EXPECT_NEAR(site.cursor.ray_cast(ray_from({0, 0, 9}, kDown * size)).distance, 4, 1e-9);
  }
}

}  // namespace
}  // namespace underfoot::testing::ray_test
