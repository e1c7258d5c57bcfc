// A batch of rays gives the bytes of single casts, and passing over empty space changes no answer.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <atomic>
#include <bit>
#include <cfenv>
#include <cstring>
#include <thread>

#include "runtime/api/handles.hpp"
#include "runtime/query/ray_packet.hpp"
#include "runtime/query/ray_search.hpp"
#include "tests/runtime/mixed_terrain.hpp"
#include "tests/runtime/tyre_site.hpp"

namespace underfoot::testing::ray_batch_test {
namespace {

using Rays = std::vector<uf_ray>;
using Hits = std::vector<uf_ray_hit>;

bool same_bytes(const uf_ray_hit& a, const uf_ray_hit& b) {
  using Bytes = std::array<char, sizeof a>;
  return std::bit_cast<Bytes>(a) == std::bit_cast<Bytes>(b);
}

/// Fans of 40 rays from places in `box`. Some start on the lattice's lines, and run along them or
/// through their corners.
Rays fans(uf::Cursor& cursor, const Box& box, int count) {
  Dice dice;
  Rays rays;
  for (int fan = 0; fan < count; ++fan) {
    Point from{dice(box.xmin, box.xmax), dice(box.ymin, box.ymax)};
    if (fan % 3 == 0)
      from = {box.xmin + 4 * std::floor((from.x - box.xmin) / 4),
              box.ymin + 4 * std::floor((from.y - box.ymin) / 4)};
    const double z =
        cursor.query(from.x, from.y, fan % 2 == 0 ? INFINITY : -INFINITY).z + dice(-0.3, 4);
    const double yaw = fan % 6 == 0 ? std::floor(dice(0, 8)) * M_PI / 4 : dice(0, 7);
    const double climb = fan % 17 == 0 ? 0 : dice(-0.4, 0.1),
                 length = fan % 7 == 0 ? INFINITY : dice(5, 150);
    for (int k = -20; k < 20; ++k) {
      const double turn = yaw + (fan % 4 == 0 ? 0 : 0.004 * k), shift = fan % 5 == 0 ? 0.03 * k : 0;
      rays.push_back({sizeof(uf_ray),
                      {from.x + shift, from.y, z},
                      {std::cos(turn), std::sin(turn), climb + (fan % 4 < 2 ? 0.003 * k : 0)},
                      length,
                      fan % 11 == 0 ? 2.5 : 0,
                      fan % 13 == 0 ? 20U : 0U});
    }
  }
  return rays;
}

Hits one_by_one(uf::Cursor& cursor, const Rays& rays) {
  Hits hits(rays.size(), uf::sized<uf_ray_hit>());
  for (size_t at = 0; at < rays.size(); ++at) uf_ray_cast(cursor.get(), &rays[at], &hits[at]);
  return hits;
}

void expect_batch_gives(uf::Cursor& cursor, const Rays& rays, const Hits& singles, size_t batch) {
  Hits hits(rays.size());
  std::memset(hits.data(), 0xAB, hits.size() * sizeof(uf_ray_hit));
  for (size_t first = 0; first < rays.size(); first += batch) {
    const size_t count = std::min(batch, rays.size() - first);
    const uint32_t status = cursor.ray_cast_batch(count, &rays[first], &hits[first]);
    uint32_t each = 0;
    for (size_t at = first; at < first + count; ++at) {
      ASSERT_TRUE(same_bytes(hits[at], singles[at]))
          << at << ": " << hits[at].distance << " and " << singles[at].distance;
      each |= hits[at].status;
    }
    ASSERT_EQ(status, each);
  }
}

const Box kMixedBox{kMixedCorner.x, kMixedCorner.y, kMixedCorner.x + 400, kMixedCorner.y + 200};

class RayBatch : public ::testing::TestWithParam<SurfaceKind> {};

TEST_P(RayBatch, has_the_bytes_of_single_casts_on_every_vector_target) {
  TyreSite site(mixed_terrain(GetParam()));
  const Rays rays = fans(site.cursor, kMixedBox, 500);
  const Hits singles = one_by_one(site.cursor, rays);
  const uf::Terrain terrain = uf::Terrain::open(site.path);
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    uf::Cursor cursor = terrain.cursor();
    expect_batch_gives(cursor, rays, singles, target == HWY_STATIC_TARGET ? 1000 : 37);
    EXPECT_EQ(cursor.counters().queries, rays.size());
  }
  hwy::SetSupportedTargetsForTest(0);

  // The comparison means something only if packets answer many of these rays.
  size_t in_packets = 0;
  std::array<uf_ray_hit, kPacketRays> hits;
  for (size_t first = 0; first + kPacketRays <= rays.size(); first += kPacketRays) {
    Cursor& cursor = *site.cursor.get();
    in_packets += std::popcount(
        cursor.packet_kernel(cursor, kPacketRays, 1, &rays[first], hits.data()).answered);
  }
  EXPECT_GT(in_packets, rays.size() / 4);
}

TEST_P(RayBatch, has_the_bytes_of_the_general_search_in_a_frame_and_in_the_rain) {
  TyreSite site(mixed_terrain(GetParam()));
  const uf::Terrain terrain = uf::Terrain::open(site.path);
  auto rain = uf::sized<uf_event>();
  rain.kind = UF_EVENT_WEATHER, rain.given = UF_GIVEN_WETNESS, rain.wetness = 0.5;
  ASSERT_EQ(uf_event_apply(terrain.get(), &rain, nullptr), UF_OK) << uf_last_error();
  uf::Cursor cursor = terrain.cursor();
  cursor.set_frame(kMixedCorner.x + 200, kMixedCorner.y + 100, 890, 0.3);
  const Rays rays = fans(cursor, {-170, -60, 170, 60}, 200);
  Hits general(rays.size());
  for (size_t at = 0; at < rays.size(); ++at) {
    AimedRay aimed;
    ASSERT_TRUE(aim_ray(*cursor.get(), rays[at], aimed));
    search_ray(*cursor.get(), rays[at], aimed, general[at]);
  }
  std::feclearexcept(FE_ALL_EXCEPT);
  expect_batch_gives(cursor, rays, general, 1);
  expect_batch_gives(cursor, rays, general, 1000);
  EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO), 0);
}

TEST_P(RayBatch, finds_what_a_walk_through_every_cell_finds) {
  TyreSite site(mixed_terrain(GetParam()));
  Rays rays = fans(site.cursor, kMixedBox, 200);
  for (uf_ray& ray : rays) ray.max_cells = 0;
  const Hits skipping = one_by_one(site.cursor, rays);
  // All pages are resident in this mode, and no ray can pass over a pyramid that has no bound.
  auto options = uf::sized<uf_options>();
  options.mode = UF_MODE_REALTIME;
  uf::Cursor walker = uf::Terrain::open(site.path, options).cursor();
  const SlotTable& slots = walker.get()->slots;
  for (uint32_t slot = 0; slot < slots.slots; ++slot) {
    if (slots.heads[slot].key.get() == kNoKey) continue;
    HeightPyramid& pyramid = slots.sheets[slot].pyramid;
    pyramid.page = HeightPyramid::kUnbounded;
    pyramid.of_16.fill(pyramid.page), pyramid.of_4.fill(pyramid.page);
  }
  const Hits walking = one_by_one(walker, rays);
  for (size_t at = 0; at < rays.size(); ++at) {
    ASSERT_EQ(
        std::tuple(skipping[at].hit, skipping[at].wall, skipping[at].from_below,
                   skipping[at].status),
        std::tuple(walking[at].hit, walking[at].wall, walking[at].from_below, walking[at].status))
        << at;
    ASSERT_EQ(skipping[at].distance, walking[at].distance) << at;
  }
}

INSTANTIATE_TEST_SUITE_P(, RayBatch, ::testing::Values(SurfaceKind::linear, SurfaceKind::smooth),
                         [](const auto& test) { return test.index == 0 ? "linear" : "smooth"; });

TEST(RayBatches, take_a_sweep_column_by_column_with_any_number_left_over) {
  TyreSite site(wide_hills());
  Rays rays;
  for (int at = 0; at < 3001; ++at) {
    const double yaw = 0.004 * std::floor(at / 14.0), climb = -0.3 + 0.03 * (at * 5 % 14);
    rays.push_back(
        {sizeof(uf_ray), {512, 512, 6}, {std::cos(yaw), std::sin(yaw), climb}, 200, 0, 0});
  }
  const Hits singles = one_by_one(site.cursor, rays);
  for (const size_t batch : {100, 449, 3001}) expect_batch_gives(site.cursor, rays, singles, batch);
}

TEST(RayBatches, are_exact_or_flagged_while_pages_come_and_go) {
  TyreSite site(wide_hills());
  Rays rays = fans(site.cursor, {200, 200, 800, 800}, 60);
  for (uf_ray& ray : rays) ray.length = 40, ray.max_cells = 0;
  const Hits exact = one_by_one(site.cursor, rays);
  Service service(site.starved_service());
  uf::Cursor starved = uf::Terrain::attach(site.starved_service().name).cursor();
  std::atomic<bool> done = false;
  std::thread loader([&] {
    while (!done) service.step();
  });
  std::array<uf_ray_hit, 40> hits;
  for (size_t first = 0; first < rays.size() && !HasFailure(); first += hits.size()) {
    starved.prefetch(rays[first].origin[0], rays[first].origin[1], 45);
    for (uint32_t status = UF_COARSE; (status & UF_COARSE) != 0 && !HasFailure();
         std::this_thread::yield()) {
      status = starved.ray_cast_batch(hits.size(), &rays[first], hits.data());
      for (size_t k = 0; k < hits.size(); ++k)
        EXPECT_TRUE((hits[k].status & UF_COARSE) != 0 || same_bytes(hits[k], exact[first + k]))
            << first + k;
    }
  }
  done = true;
  loader.join();
}

TEST(RayBatches, refuse_each_bad_ray_alone_and_take_structs_of_other_sizes) {
  TyreSite site(wide_hills());
  Rays rays = fans(site.cursor, {200, 200, 800, 800}, 3);
  rays[45].origin[2] = NAN, rays[46].length = 0, rays[50].struct_size = 0, rays[53].start = -1;
  rays[60].direction[0] = INFINITY, rays[61] = uf::sized<uf_ray>();
  const Hits singles = one_by_one(site.cursor, rays);
  EXPECT_EQ(std::ranges::count(singles, uint32_t{UF_BAD_INPUT}, &uf_ray_hit::status), 6);
  expect_batch_gives(site.cursor, rays, singles, rays.size());

  struct LaterRay {
    uf_ray ray;
    double more;
  };
  struct EarlierHit {
    size_t struct_size = sizeof(EarlierHit);
    int hit = 7, from_below = 7, wall = 7;
    double distance = 7;
  };
  std::vector<LaterRay> later(40);
  std::vector<EarlierHit> earlier(later.size() + 1);
  for (size_t at = 0; at < later.size(); ++at)
    (later[at].ray = rays[80 + at]).struct_size = sizeof(LaterRay);
  uf_ray_cast_batch(site.cursor.get(), later.size(), &later[0].ray,
                    reinterpret_cast<uf_ray_hit*>(earlier.data()));
  for (size_t at = 0; at < later.size(); ++at)
    EXPECT_EQ(earlier[at].distance, singles[80 + at].distance);
  EXPECT_EQ(earlier.back().hit, 7);

  uf_ray_hit hit{};
  EXPECT_EQ(uf_ray_cast_batch(site.cursor.get(), 0, nullptr, nullptr), 0U);
  EXPECT_EQ(uf_ray_cast_batch(site.cursor.get(), 1, rays.data(), nullptr), UF_BAD_INPUT);
  EXPECT_EQ(uf_ray_cast_batch(site.cursor.get(), 1, rays.data(), &hit), UF_BAD_INPUT);
  EXPECT_EQ(hit.status, 0U);
  EXPECT_EQ(site.cursor.ray_cast_batch(1, nullptr, &hit), UF_BAD_INPUT);
  EXPECT_EQ(hit.status, UF_BAD_INPUT);
}

}  // namespace
}  // namespace underfoot::testing::ray_batch_test
