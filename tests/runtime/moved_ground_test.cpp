// Queries, batches, wheels and rays on ground that earthworks and ruts have moved, against
// formulas.
#include <gtest/gtest.h>

#include <atomic>
#include <cfenv>
#include <thread>

#include "format/database.hpp"
#include "runtime/api/handles.hpp"
#include "runtime/hazards/hazards.hpp"
#include "runtime/query/unrutted_query.hpp"
#include "shm/overlay_writer.hpp"
#include "shm/rut_writer.hpp"
#include "tests/runtime/earthwork_site.hpp"
#include "tests/runtime/mixed_terrain.hpp"
#include "tests/runtime/tyre_site.hpp"
#include "tests/support/analytic_islands.hpp"
#include "tests/support/soil_site.hpp"

namespace underfoot::testing::moved_ground_test {
namespace {

constexpr Point kCorner{500000, 4400000};
constexpr uint16_t kSoft = 8, kHard = 1;
constexpr float kSoilDepth = 0.3F;
constexpr double kRutSpacing = 0.02;

Point at(double x, double y) {
  return kCorner + Point{x, y};
}

/// 64 m square, with cells of 0.5 m and of 8 m. The north has a deck and a tunnel, the south-west
/// has cut cells, and a hard strip lies beyond x = 60.
AnalyticTerrain hills(SurfaceKind surface) {
  const auto local = [](auto formula) {
    return [formula](double x, double y) { return formula(x - kCorner.x, y - kCorner.y); };
  };
  const auto ground = [](double x, double y) { return 100 + std::sin(x / 9) * std::cos(y / 7); };
  const auto strip = [](double south, int code) {
    return [=](double, double y) {
      return uint16_t(y > south && y < south + 8 ? code : cell::kAbsent);
    };
  };
  const auto zone = [](double west, double east, int level) {
    return AnalyticZone{{kCorner.x + west, kCorner.y, kCorner.x + east, kCorner.y + 64}, level};
  };
  return {{zone(0, 16, -1), zone(16, 56, 3), zone(56, 64, -1)},
          {{[](double, double) { return 106.0; }, local(strip(48, kHard | cell::kDeck))},
           {local(ground), local([](double x, double) { return x > 60 ? kHard : kSoft; })},
           {[](double, double) { return 94.0; }, local(strip(56, kSoft | cell::kUnderground))}},
          {kCorner, 1},
          surface,
          false,
          local([](double x, double y) { return x < 4 && y < 4; })};
}

/// They overlap each other, the cut cells, the rim, the deck and the tunnel.
std::vector<Event> earthworks() {
  return {crater_at(at(3, 3), 2.5, 0.8),
          crater_at(at(12, 20), 6, 2),
          crater_at(at(15, 22), 4, 1),
          crater_at(at(35.3, 12.1), 0.4, 0.2),
          crater_at(at(30, 56), 7, 8),
          berm_along(
              {at(-9, 30), at(14, 24), at(30, 33), at(22, 36), at(22, 36), at(27, 20), at(62, 20)},
              1.5, 5),
          berm_along({at(48, 8), at(48, 70)}, 7, 6)};
}

/// Two crossing ruts with steep sides, by node. The second is deeper than the soil.
double rut_at_node(int64_t i, int64_t j) {
  const double x = kRutSpacing * double(i), y = kRutSpacing * double(j);
  const auto trough = [](double aside) { return std::clamp(3 - std::abs(aside) * 15, 0.0, 1.0); };
  const double depth = std::max(0.1 * trough(y - 2 - 0.3 * x) * (1.2 + std::sin(3 * x)),
                                0.4 * trough(x - 0.2 * y - 9));
  return std::round(depth / kRutUnit) * kRutUnit;
}

double rut_formula(double x, double y, double deepest) {
  const double u = (x - kCorner.x) / kRutSpacing, v = (y - kCorner.y) / kRutSpacing;
  const auto i = int64_t(std::floor(u)), j = int64_t(std::floor(v));
  const auto row = [&](int64_t north) {
    return std::lerp(std::min(rut_at_node(i, north), deepest),
                     std::min(rut_at_node(i + 1, north), deepest), u - double(i));
  };
  return std::lerp(row(j), row(j + 1), v - double(j));
}

/// A soil segment of the test's own, so that its ruts can follow a formula.
class FormulaSoil {
 public:
  FormulaSoil() : memory_(kPlan.slots * 2), view_(memory_.data(), kPlan, kCorner) {}

  RutReader reader() { return {view_, view_.records}; }
  void press() {
    const RutReader ruts = reader();
    constexpr int64_t kSide = kRutTileCells, kTiles = 64 / kRutSpacing / kSide + 1;
    constexpr int64_t kFirst = int64_t{1} << (RutKey::kAxisBits - 1);
    for (int64_t tile = 0; tile < kTiles * kTiles; ++tile) {
      const int64_t i = tile % kTiles * kSide, j = tile / kTiles * kSide;
      const auto depth = [&](int64_t node) { return rut_at_node(i + node % 32, j + node / 32); };
      bool has_rut = false;
      for (int64_t k = 0; k < 32; ++k)
        has_rut |= depth(k) + depth(32 * k) + depth(992 + k) + depth(32 * k + 31) > 0;
      if (!has_rut) continue;
      const RutKey key = RutKey::of(kFirst + tile % kTiles, kFirst + tile / kTiles);
      PinnedTile pinned(ruts, key);
      for (uint32_t node = 0; node < kRutTileNodes; ++node) {
        const std::array<uint32_t, 4> seen{},
            words{pinned.code().word_of(uint32_t(depth(node) / kRutUnit))};
        pinned.deepen(node, 1, seen.data(), words.data());
      }
    }
  }
  /// As if the pager had put every tile into its file.
  void page_out() {
    for (uint32_t slot = 0; slot < kPlan.slots; ++slot) {
      const RutKey key{view_.slots[slot].state.exchange(rut_state::kFree) & RutKey::kMask};
      RutHome& home = view_.homes[view_.home_of(key)];
      home.paged_out.set(home.paged_out.get() | RutHome::filter_bits(key.hash()));
    }
  }

 private:
  static constexpr SoilPlan kPlan{1, kRutSpacing, 1024, 8192, 1};

  struct alignas(128) Block {
    RutTile tile;
  };
  std::vector<Block> memory_;
  SoilView view_;
};

struct Setting {
  SurfaceKind surface;
  bool has_earthworks, has_ruts;
};

class MovedGround : public ::testing::TestWithParam<Setting> {
 protected:
  MovedGround() : fixed_(hills(GetParam().surface)), terrain_(uf::Terrain::open(fixed_.path)) {
    Host& host = *terrain_.get()->host;
    host.view().materials[kSoft].soil.kphi = 1e6;
    cursor_ = std::make_unique<uf_cursor>(host.view(), record_, host.demand_loader(),
                                          GetParam().has_ruts ? soil_.reader() : RutReader{});
  }

  void move() {
    if (GetParam().has_ruts) soil_.press();
    has_ruts_ = GetParam().has_ruts;
    if (GetParam().has_earthworks) events_ = earthworks();
    for (const Event& event : events_) apply_event(terrain_, event);
  }

  /// A hard patch, which hides the ruts under it.
  void lay_patch() {
    apply_event(terrain_,
                {.kind = EventKind::patch, .at = kPatch, .radius = 1.0, .material = "m1"});
    has_patch_ = true;
  }

  double rise(double x, double y) const {
    const bool is_hard = x >= kCorner.x + 60 ||
                         (x < kCorner.x + 4 && y < kCorner.y + 4 &&
                          is_on_island({std::fmod(2 * x, 1), std::fmod(2 * y, 1)})) ||
                         (has_patch_ && std::hypot(x - kPatch.x, y - kPatch.y) <= 1);
    return rise_by(events_, x, y) - (has_ruts_ && !is_hard ? rut_formula(x, y, kSoilDepth) : 0);
  }
  uf_sample fixed_ground(double x, double y) { return fixed_.cursor.query(x, y, 103); }
  double ground(double x, double y) { return fixed_ground(x, y).z + rise(x, y); }

  /// Half of them are in or beside a rut.
  Point some_point() {
    const double along = dice_(0.1, 63.9), aside = dice_(-0.3, 0.3), which = dice_(0, 4);
    if (which < 2) return at(along, dice_(0.1, 63.9));
    return which < 3 ? at(along, 2 + 0.3 * along + aside) : at(9 + 0.2 * along + aside, along);
  }

  uf_sample query(Point p, double z_ref = uf::kTop) {
    uf_sample sample;
    uf_query(cursor_.get(), p.x, p.y, z_ref, &sample);
    return sample;
  }
  uf_ray_hit cast(const uf_ray& ray) {
    auto hit = uf::sized<uf_ray_hit>();
    uf_ray_cast(cursor_.get(), &ray, &hit);
    return hit;
  }

  static constexpr Point kPatch{kCorner.x + 30, kCorner.y + 11};
  TyreSite fixed_;
  uf::Terrain terrain_;
  FormulaSoil soil_;
  CursorRecord record_{};
  std::unique_ptr<uf_cursor> cursor_;
  std::vector<Event> events_;
  bool has_ruts_ = false, has_patch_ = false;
  Dice dice_;
};

TEST_P(MovedGround, has_the_height_and_normal_of_the_formula_and_nothing_else_moves) {
  // Asking first fills the caches with the ground as it was.
  const auto cached_point = [](int k) { return at(12.01 + (k >> 3), 15.01 + k % 8); };
  for (int k = 0; k < 64; ++k) query(cached_point(k));
  move();
  lay_patch();
  int moved = 0;
  for (int trial = 0; trial < 6000; ++trial) {
    const Point p = trial < 64 ? cached_point(trial) : some_point();
    std::array<uf_sample, UF_MAX_SURFACES> before, after;
    const size_t count = fixed_.cursor.query_all(p.x, p.y, before.data(), before.size());
    ASSERT_EQ(uf_query_all(cursor_.get(), p.x, p.y, after.data(), after.size()), count);
    const double by = rise(p.x, p.y);
    const uf_sample was = fixed_ground(p.x, p.y);
    before[was.layer].z += by;
    std::sort(before.begin(), before.begin() + count, [](auto& a, auto& b) { return a.z < b.z; });
    for (size_t layer = 0; layer < count; ++layer) {
      const uf_sample &wanted = before[layer], &found = after[layer];
      const bool has_moved = wanted.layer == was.layer && by != 0;
      ASSERT_NEAR(found.z, wanted.z, has_moved ? 1e-6 : 0) << p.x << " " << p.y;
      ASSERT_EQ(std::tuple(found.layer, found.overlay & UF_DEFORMED, found.status),
                std::tuple(layer, has_moved ? UF_DEFORMED : 0, 0U));
      const uf_sample chosen = query(p, found.z - 0.499999);
      // A query takes a short path where it can, and query_all() never does.
      using Bits = std::array<uint64_t, 8>;
      ASSERT_EQ(std::bit_cast<Bits>(chosen), std::bit_cast<Bits>(found)) << p.x << " " << p.y;

      const auto slope = [&](Point way) {
        constexpr double kStep = 0x1p-20;
        const Point ahead = p + way * kStep, behind = p - way * kStep;
        return has_moved ? (rise(ahead.x, ahead.y) - rise(behind.x, behind.y)) / (2 * kStep) : 0;
      };
      ASSERT_NEAR(found.nx / found.nz, wanted.nx / wanted.nz - slope({1, 0}), 2e-3);
      ASSERT_NEAR(found.ny / found.nz, wanted.ny / wanted.nz - slope({0, 1}), 2e-3);
      moved += has_moved ? 1 : 0;
    }
  }
  EXPECT_GT(moved, 1000);
}

TEST_P(MovedGround, gives_a_batch_the_bits_of_single_queries) {
  move();
  for (const double yaw : {0.0, 1e-3}) {
    uf_cursor_set_frame(cursor_.get(), kCorner.x, kCorner.y, 0, yaw);
    for (int trial = 0; trial < 60; ++trial) {
      constexpr size_t kCount = 150;
      std::array<double, kCount> x, y, z_ref, z, z_alone;
      std::array<float, kCount> nx;
      std::array<uint8_t, kCount> overlay;
      const Point start = (trial > 50 ? kPatch : some_point()) - kCorner,
                  step{dice_(-0.03, 0.03), dice_(-0.03, 0.03)};
      for (size_t k = 0; k < kCount; ++k) {
        const Point p = trial % 3 == 0 ? some_point() - kCorner : start + step * double(k);
        x[k] = p.x, y[k] = p.y, z_ref[k] = trial % 2 == 0 ? 103 : dice_(92, 108);
      }
      auto out = uf::sized<uf_samples>();
      std::array<uint16_t, kCount> material;
      if (trial == 50) lay_patch();
      out.z = z_alone.data(), out.material = material.data();
      uf_query_batch(cursor_.get(), kCount, x.data(), y.data(), z_ref.data(), &out);
      out.z = z.data(), out.nx = nx.data(), out.overlay = overlay.data(), out.material = nullptr;
      const uint32_t status =
          uf_query_batch(cursor_.get(), kCount, x.data(), y.data(), z_ref.data(), &out);
      uint32_t each = 0;
      for (size_t k = 0; k < kCount; ++k) {
        const uf_sample one = query({x[k], y[k]}, z_ref[k]);
        ASSERT_EQ(std::tuple(z_alone[k], z[k], nx[k], overlay[k], material[k]),
                  std::tuple(one.z, one.z, one.nx, one.overlay, one.material));
        each |= one.status;
      }
      ASSERT_EQ(status, each);
    }
  }
}

TEST_P(MovedGround, is_given_to_a_soil_step_without_its_ruts) {
  move();
  std::array<double, 100> x, y, z_ref, z;
  for (size_t k = 0; k < x.size(); ++k) x[k] = at(k * 0.3, 0).x, y[k] = at(0, 2 + k * 0.09).y;
  z_ref.fill(uf::kTop);
  uf_samples out{};
  out.z = z.data();
  query_batch_unrutted(*cursor_, x.size(), x.data(), y.data(), z_ref.data(), out);
  for (size_t k = 0; k < x.size(); ++k) {
    EXPECT_NEAR(z[k], fixed_ground(x[k], y[k]).z + rise_by(events_, x[k], y[k]), 1e-6);
  }
}

TEST_P(MovedGround, carries_a_wheel_of_each_model) {
  move();
  // Along the bottom of the deep rut, which passes through a crater.
  for (double y = 15; y < 20; y += 0.25) {
    const Point p = at(9 + 0.2 * y, y), way = Point{0.2, 1} * (1 / std::hypot(0.2, 1));
    const double hub = ground(p.x, p.y) + 0.45;
    double nearest = INFINITY;
    for (double ahead = -0.5; ahead <= 0.5; ahead += 1e-3) {
      const Point under = p + way * ahead;
      nearest = std::min(nearest, std::hypot(ahead, hub - ground(under.x, under.y)));
    }
    for (const int model :
         {UF_CONTACT_SINGLE_POINT, UF_CONTACT_FOUR_POINT, UF_CONTACT_ENVELOPING}) {
      const uf_wheel wheel{sizeof wheel, {p.x, p.y, hub}, {-way.y, way.x, 0}, 0.5, 0.1, model};
      auto contact = uf::sized<uf_contact>();
      ASSERT_EQ(uf_wheel_contact(cursor_.get(), &wheel, &contact), 0U);
      EXPECT_NEAR(contact.penetration, 0.5 - nearest, model == UF_CONTACT_FOUR_POINT ? 4e-3 : 2e-4)
          << y << " " << model;
      EXPECT_EQ(contact.overlay, UF_DEFORMED);
    }
  }
}

TEST_P(MovedGround, stops_a_ray_where_a_march_does) {
  move();
  lay_patch();
  int on_moved_ground = 0, unfinished = 0;
  for (int trial = 0; trial < 400; ++trial) {
    // The march knows neither the signs in the cut cells, nor the deck and the tunnel.
    Point aim = trial % 10 == 0 ? kPatch + Point{dice_(-1.1, 1.1), dice_(-0.4, 0.4)} : some_point();
    aim = {std::clamp(aim.x, kCorner.x + 9, kCorner.x + 59),
           std::clamp(aim.y, kCorner.y + 4.5, kCorner.y + 43)};
    const double turn = dice_(0, 7), dip = trial % 4 == 0 ? dice_(-0.1, 0.1) : dice_(-0.3, 1.6);
    const Vec3 way = trial % 50 == 1   ? Vec3{0, 0, -1}
                     : trial % 50 == 2 ? Vec3{1, 0, -0.125}.unit()
                                       : Vec3{std::cos(turn) * std::cos(dip),
                                              std::sin(turn) * std::cos(dip), -std::sin(dip)};
    const Vec3 origin =
        Vec3{aim.x, aim.y, ground(aim.x, aim.y) + dice_(0, 0.05)} + way * -dice_(0, 2);
    auto ray = uf::sized<uf_ray>();
    origin.store(ray.origin), way.store(ray.direction), ray.length = 4;
    if (std::min(origin.y, (origin + way * 4).y) < kCorner.y + 0.1) continue;
    const uf_ray_hit hit = cast(ray);
    ASSERT_EQ(hit.status, 0U) << trial;
    const auto gap = [&](double distance) {
      const Vec3 p = origin + way * distance;
      return p.z - ground(p.x, p.y);
    };
    const double side = gap(0) > 0 ? 1 : -1;
    for (double distance = 0; distance < hit.distance - 1e-5; distance += 0.004) {
      ASSERT_GT(side * gap(distance), -1e-5) << trial << " " << distance << " " << hit.distance;
    }
    if (hit.hit == 0) continue;
    ASSERT_LT(side * gap(hit.distance + 1e-5), 1e-5) << trial;
    ASSERT_EQ(hit.from_below, side < 0 ? 1 : 0) << trial;
    if (hit.wall == 0) {
      const uf_sample there = query({hit.point[0], hit.point[1]});
      ASSERT_NEAR(hit.normal[0], there.nx, 1e-3) << trial;
      ASSERT_EQ(hit.overlay, there.overlay) << trial;
    }
    on_moved_ground += (hit.overlay & UF_DEFORMED) != 0 ? 1 : 0;

    ray.max_cells = UF_RAY_LEAST_CELLS;
    uf_ray_hit stepped = cast(ray);
    for (; (stepped.status & UF_UNFINISHED) != 0; stepped = cast(ray), ++unfinished) {
      ASSERT_GT(stepped.distance, std::exchange(ray.start, stepped.distance));
    }
    ASSERT_NEAR(stepped.distance, hit.distance, 1e-5) << trial;
  }
  EXPECT_GT(on_moved_ground, 60);
  EXPECT_GT(unfinished, GetParam().has_ruts ? 20 : -1);
}

TEST_P(MovedGround, raises_no_floating_point_exception_for_any_ray) {
  move();
  std::feclearexcept(FE_ALL_EXCEPT);
  const std::array steps{0.0, 1e-300, -1e-160, 1e-60, 1e-9, -1.0, 1.0};
  for (int trial = 0; trial < 3000; ++trial) {
    const auto any = [&] { return steps[size_t(dice_(0, steps.size()))]; };
    const Point p = trial % 3 == 0 ? at(4.0 * (trial % 17), 4.0 * (trial % 16)) : some_point();
    const Vec3 way{any(), any(), trial % 2 == 0 ? any() : -1.0};
    if (way.x == 0 && way.y == 0 && way.z == 0) continue;
    const uf_ray_hit hit =
        cast({sizeof(uf_ray), {p.x, p.y, dice_(98, 102)}, {way.x, way.y, way.z}, INFINITY, 0, 64});
    ASSERT_TRUE(hit.hit == 0 ||
                std::abs(std::hypot(hit.normal[0], hit.normal[1], hit.normal[2]) - 1) < 1e-6)
        << trial;
    ASSERT_EQ(std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO), 0) << trial;
  }
}

INSTANTIATE_TEST_SUITE_P(By, MovedGround,
                         ::testing::Values(Setting{SurfaceKind::linear, true, false},
                                           Setting{SurfaceKind::smooth, true, true},
                                           Setting{SurfaceKind::linear, false, true}),
                         [](const auto& info) {
                           return !info.param.has_ruts         ? "earthworks"
                                  : !info.param.has_earthworks ? "ruts"
                                                               : "both";
                         });

using RuttedGround = MovedGround;

TEST_P(RuttedGround, is_coarse_within_its_error_while_the_ruts_are_paged_out) {
  move();
  soil_.page_out();
  const Point p = at(13, 20);
  const uf_sample sample = query(p);
  EXPECT_EQ(sample.status, UF_COARSE);
  EXPECT_NEAR(sample.z, ground(p.x, p.y), sample.error);
  const uf_ray_hit hit = cast({sizeof(uf_ray), {p.x, p.y, 110}, {0, 0, -1}, 20, 0, 0});
  EXPECT_EQ(hit.status, UF_COARSE);
  EXPECT_NEAR(hit.point[2], ground(p.x, p.y), hit.error);
  EXPECT_EQ(query(at(40, 40)).status, 0U);
}

INSTANTIATE_TEST_SUITE_P(By, RuttedGround,
                         ::testing::Values(Setting{SurfaceKind::linear, false, true}),
                         [](const auto&) { return "ruts"; });

TEST(NewRuts, are_felt_at_once_by_cursors_that_have_their_cell_cached) {
  const ScratchDir folder;
  write_soil_database(folder / "sand.ufdb", soil_plane(kSand));
  const uf::Terrain terrain = uf::Terrain::open(folder / "sand.ufdb", soil_options());
  std::array cursors{terrain.cursor(), terrain.cursor()};
  apply_event(terrain, crater_at({40, 20.5}, 50, 1));
  apply_event(terrain, {.kind = EventKind::weather, .wetness = 0.5});
  for (const Point p : {Point{40, 20.5}, Point{1.5, 62.5}}) {
    const double unrutted = cursors[0].query(p.x, p.y).z;
    for (const double sinkage : {0.05, 0.1}) {
      for (int tick = 0; tick < 16; ++tick) cursors[tick % 2].query(p.x, p.y);
      cursors[0].soil_step(rolling_wheel(p, unrutted + kSoilRadius - sinkage, 0, 0), 1e-3);
      for (uf::Cursor& cursor : cursors) {
        const uf_sample sample = cursor.query(p.x, p.y);
        EXPECT_NEAR(sample.z, unrutted - sinkage, 2e-3);
        EXPECT_EQ(sample.overlay, UF_DEFORMED);
        EXPECT_NEAR(cursor.ray_cast({sizeof(uf_ray), {p.x, p.y, 1}, {0, 0, -1}, 9, 0, 0}).point[2],
                    sample.z, 1e-6);
      }
    }
  }
}

TEST(Earthworks, beyond_the_terrains_heights_stop_rays_and_leave_far_ones_their_bits) {
  TyreSite fixed(wide_hills());
  const uf::Terrain terrain = uf::Terrain::open(fixed.path);
  uf::Cursor cursor = terrain.cursor();
  apply_event(terrain, crater_at({100, 100}, 30, 40));
  apply_event(terrain, berm_along({{200, 50}, {200, 150}}, 60, 40));
  EXPECT_NEAR(
      cursor.ray_cast({sizeof(uf_ray), {100, 100, 99}, {0, 0, -1}, INFINITY, 0, 0}).point[2],
      fixed.cursor.query(100, 100).z - 40, 1e-6);
  const uf_ray_hit level =
      cursor.ray_cast({sizeof(uf_ray), {900, 100, 50}, {-1, 0, 0}, INFINITY, 0, 0});
  EXPECT_NEAR(level.point[0], 206, 2);
  EXPECT_NEAR(cursor.query(level.point[0], 100).z, 50, 1e-5);
  Dice dice;
  for (int trial = 0; trial < 200; ++trial) {
    const uf_ray ray{
        sizeof ray, {dice(400, 900), dice(400, 900), 9}, {dice(-9, 9), dice(-9, 9), -1}, 150, 0, 0};
    EXPECT_EQ(cursor.ray_cast(ray).distance, fixed.cursor.ray_cast(ray).distance);
  }
}

TEST(Earthworks, are_in_coarse_answers_too) {
  const AnalyticTerrain description = mixed_terrain(SurfaceKind::linear);
  TyreSite site(description);
  const uf::Terrain exact = uf::Terrain::open(site.path);
  uf::Cursor cursor = exact.cursor();
  Service service(site.starved_service());
  uf::Cursor starved = uf::Terrain::attach(site.starved_service().name).cursor();
  const Database database(site.path);
  Hazards hazards(database);
  for (const Event& event : {crater_at(kMixedCorner + Point{60, 90}, 50, 30),
                             berm_along({kMixedCorner, kMixedCorner + Point{400, 200}}, 9, 60)}) {
    apply_event(exact, event);
    hazards.apply(event);
  }
  publish_overlay(service.view(), hazards.overlay(), 2);
  Dice dice;
  int deformed = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const Point p = kMixedCorner + Point{dice(0, 250), dice(0, 200)};
    const double z_ref = dice(860, 930);
    const uf_sample coarse = starved.query(p.x, p.y, z_ref);
    ASSERT_NE(coarse.status & UF_COARSE, 0U);
    ASSERT_NEAR(coarse.z, cursor.query(p.x, p.y, z_ref).z, coarse.error);
    deformed += (coarse.overlay & UF_DEFORMED) != 0 ? 1 : 0;
  }
  EXPECT_GT(deformed, 500);
  const Point centre = kMixedCorner + Point{40, 110};
  EXPECT_NEAR(starved.query(centre.x, centre.y, 0).nx, cursor.query(centre.x, centre.y, 0).nx, 0.1);
}

TEST(Earthworks, give_each_answer_the_ground_of_its_generation_while_they_come_and_go) {
  TyreSite site({{{{0, 0, 64, 64}, 0}}, {{[](double, double) { return 0.0; }}}});
  const uf::Terrain terrain = uf::Terrain::open(site.path);
  uf::Cursor cursor = terrain.cursor();
  std::atomic<bool> done = false;
  std::thread sender([&] {
    for (int round = 0; round < 1500; ++round) {
      apply_event(terrain, crater_at({20, 20}, 5, 1 + round % 7));
      apply_event(terrain, {EventKind::undo});
    }
    done = true;
  });
  size_t checked = 0;
  const auto check = [&](double z, uint32_t generation, uint32_t status) {
    const double wanted = generation % 2 == 0 ? 0 : -1.0 - generation / 2 % 7;
    if (status != 0) return;
    ++checked;
    EXPECT_NEAR(z, wanted, 1e-9) << generation;
  };
  do {
    const uf_sample sample = cursor.query(20, 20);
    check(sample.z, sample.generation, sample.status);
    const uf_ray_hit hit = cursor.ray_cast({sizeof(uf_ray), {20, 20, 1}, {0, 0, -1}, 99, 0, 0});
    check(hit.point[2], hit.generation, hit.status);
    std::array<double, 16> place, z;
    std::array<uint32_t, 16> generation, status;
    place.fill(20);
    auto out = uf::sized<uf_samples>();
    out.z = z.data(), out.generation = generation.data(), out.status = status.data();
    cursor.query_batch(z.size(), place.data(), place.data(), nullptr, out);
    for (size_t k = 0; k < z.size(); ++k) check(z[k], generation[k], status[k]);
  } while (!done && !HasFailure());
  sender.join();
  EXPECT_GT(checked, 0U);
}

}  // namespace
}  // namespace underfoot::testing::moved_ground_test
