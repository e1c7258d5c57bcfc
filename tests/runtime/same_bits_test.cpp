// Every path to an answer gives the same bits, and a coarse answer keeps its promises.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <atomic>
#include <cstring>
#include <thread>

#include "runtime/loader/service.hpp"
#include "runtime/query/general_query.hpp"
#include "runtime/query/sample_arrays.hpp"
#include "tests/runtime/mixed_terrain.hpp"
#include "tests/runtime/stepped_terrain.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::testing::same_bits_test {
namespace {

using Samples = std::vector<uf_sample>;

constexpr uint64_t kLittleMemory = 3 << 20;

Samples one_by_one(uf_cursor* cursor, const Points& points) {
  Samples samples(points.size());
  for (size_t at = 0; at < points.size(); ++at) {
    const uint32_t status =
        uf_query(cursor, points.x[at], points.y[at], points.z_ref[at], &samples[at]);
    EXPECT_EQ(status, samples[at].status);
  }
  return samples;
}

/// Asks for the arrays whose bit is set in `wanted`, and takes the other members from `rest`.
Samples in_batches(uf_cursor* cursor, const Points& points, size_t batch, unsigned wanted = ~0U,
                   Samples rest = {}) {
  rest.resize(points.size());
  std::vector<std::vector<double>> storage;
  auto out = uf::sized<uf_samples>();
  for_each_array(out, [&](auto*& array, auto /*member*/) {
    if ((wanted & 1) != 0) {
      array = reinterpret_cast<std::remove_reference_t<decltype(array)>>(
          storage.emplace_back(points.size(), 1.1).data());
    }
    wanted >>= 1;
  });
  for (size_t first = 0; first < points.size(); first += batch) {
    const size_t count = std::min(batch, points.size() - first);
    const uf_samples part = arrays_from(out, first);
    const uint32_t status = uf_query_batch(cursor, count, &points.x[first], &points.y[first],
                                           &points.z_ref[first], &part);
    uint32_t each = 0;
    for (size_t at = first; at < first + count; ++at) {
      for_each_array(out, [&](auto* array, auto member) {
        if (array != nullptr) rest[at].*member = array[at];
      });
      each |= rest[at].status;
    }
    EXPECT_EQ(status, each);
  }
  return rest;
}

bool same_bits(const uf_sample& a, const uf_sample& b) {
  using Bytes = std::array<char, sizeof(uf_sample)>;
  return std::bit_cast<Bytes>(a) == std::bit_cast<Bytes>(b);
}

::testing::AssertionResult same_bits(const Samples& a, const Samples& b) {
  for (size_t at = 0; at < a.size(); ++at) {
    if (!same_bits(a[at], b[at])) {
      return ::testing::AssertionFailure()
             << "point " << at << ": z " << a[at].z << " and " << b[at].z << ", status "
             << a[at].status << " and " << b[at].status;
    }
  }
  return ::testing::AssertionSuccess();
}

bool is_exact_or_bounded(const uf_sample& answer, const uf_sample& exact) {
  if ((answer.status & UF_COARSE) == 0) return same_bits(answer, exact);
  return std::abs(answer.z - exact.z) <= answer.error;
}

uf_options options_for(int mode, uint64_t memory = 0) {
  auto options = uf::sized<uf_options>();
  options.mode = mode;
  options.memory = memory;
  return options;
}

class SameBits : public ::testing::TestWithParam<SurfaceKind> {
 protected:
  void SetUp() override {
    write_database(path, mixed_terrain(GetParam()));
    exact = one_by_one(uf::Terrain::open(path).cursor().get(), points);
  }

  ScratchDir dir;
  std::string path = dir / "mixed.ufdb";
  Points points = mixed_points(20000, 1);
  Samples exact;
};

TEST_P(SameBits, the_points_reach_every_status_and_layer) {
  std::set<uint32_t> statuses, layers;
  for (const uf_sample& sample : exact) statuses.insert(sample.status), layers.insert(sample.layer);
  EXPECT_EQ(statuses, (std::set<uint32_t>{0, UF_OUTSIDE, UF_FILLED, UF_BELOW, UF_FILLED | UF_BELOW,
                                          UF_BAD_INPUT}));
  EXPECT_EQ(layers.size(), 3U);
}

TEST_P(SameBits, whatever_the_cursor_was_asked_before) {
  const uf::Terrain terrain = uf::Terrain::open(path);
  for (size_t at = 0; at < points.size(); at += 7) {
    const uf_sample fresh = terrain.cursor().query(points.x[at], points.y[at], points.z_ref[at]);
    ASSERT_TRUE(same_bits(fresh, exact[at])) << at;
  }
}

TEST_P(SameBits, for_wheels_that_creep_over_seams_and_cut_cells_and_through_crossing_decks) {
  AnalyticTerrain crossing = mixed_terrain(GetParam());
  const AnalyticSheet ground = crossing.sheets[1];
  crossing.sheets[2].height = [&](double x, double y) {
    return ground.height(x, y) + 0.6 * std::sin((x + y) / 3);
  };
  write_database(dir / "crossing.ufdb", crossing);
  const uf::Terrain terrain = uf::Terrain::open(dir / "crossing.ufdb");

  Points wheels;
  std::mt19937 random(3);
  // Over the zones' edges at 100.25, 250 and 130.5 m, the decks' ends, and the corners of pages.
  for (const Point start :
       {Point{96, 60}, {245, 127}, {170, 126}, {122, 91}, {60, 92}, {174, 96}}) {
    for (int tick = 0; tick < 2000; ++tick) {
      const int step = tick / 4;
      const double x = kMixedCorner.x + start.x + step * 0.021 + (tick % 2) * 2.8;
      const double y = kMixedCorner.y + start.y + step * 0.013 + (tick % 4 > 1 ? 1.6 : 0);
      wheels.x.push_back(x), wheels.y.push_back(y);
      wheels.z_ref.push_back(ground.height(x, y) +
                             std::uniform_real_distribution(-0.7, 0.4)(random));
    }
  }
  uf::Cursor cursor = terrain.cursor();
  Samples general(wheels.size());
  for (size_t at = 0; at < wheels.size(); ++at) {
    query_general(*cursor.get(), wheels.x[at], wheels.y[at], wheels.z_ref[at], general[at]);
  }
  EXPECT_TRUE(same_bits(one_by_one(cursor.get(), wheels), general));
  EXPECT_TRUE(same_bits(in_batches(cursor.get(), wheels, 1024), general));
}

TEST_P(SameBits, for_wheels_in_pages_of_their_own_while_those_are_evicted) {
  const auto cobbles = [](double x, double y) {
    return 0.02 * std::sin(30 * x) * std::cos(20 * y);
  };
  const auto voids = [](double x, double y) -> uint16_t {
    return x < 3 ? 1 : std::sin(9 * x + 7 * y) > 0.9 ? cell::kFilled : 2;
  };
  const auto deck = [](double x, double) -> uint16_t { return x > 9.3 ? 3 : cell::kAbsent; };
  AnalyticTerrain road{{{{0, 0, 5.25, 24}, -6}, {{5.25, 0, 12, 24}, -5}},
                       {{cobbles, voids}, {[](double, double) { return 3.0; }, deck}}};
  road.surface = GetParam();
  write_database(dir / "road.ufdb", road);
  uf::Cursor oracle = uf::Terrain::open(dir / "road.ufdb").cursor();
  const uf::Terrain terrain =
      uf::Terrain::open(dir / "road.ufdb", options_for(UF_MODE_BLOCKING, kLittleMemory));
  uf::Cursor cursor = terrain.cursor(), other = terrain.cursor();

  for (const int wheels : {4, 6}) {
    for (int turn = 0; turn < 500 * wheels; ++turn) {
      const int tick = turn / wheels, axle = turn % wheels / 2;
      const double x = tick * 0.02 + axle * 1.4, y = 1 + tick * 0.005 + turn % 2 * 2.1;
      const double z_ref = turn % 53 == 0 ? -1 : 0.3;
      uf_sample expected;
      query_general(*oracle.get(), x, y, z_ref, expected);
      ASSERT_TRUE(same_bits(cursor.query(x, y, z_ref), expected)) << turn;
      // Now and then another vehicle visits every page, which gives the slots to other pages.
      for (int page = 0; turn % 601 == 0 && page < 288; ++page)
        other.query(page % 12, std::floor(page / 12.0));
    }
  }
  EXPECT_GT(terrain.health().pages_evicted, 100U);
}

TEST_P(SameBits, on_every_vector_target_for_any_batch_size_and_choice_of_arrays) {
  const uf::Terrain terrain = uf::Terrain::open(path);
  std::set<BatchKernel> kernels;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    uf::Cursor cursor = terrain.cursor();
    EXPECT_TRUE(kernels.insert(cursor.get()->batch_kernel).second);
    EXPECT_TRUE(same_bits(one_by_one(cursor.get(), points), exact));
    for (const size_t batch : {4, 16, 103, 1024}) {
      EXPECT_TRUE(same_bits(in_batches(cursor.get(), points, batch), exact)) << batch;
    }
    for (const unsigned wanted : {0U, 1U, 4U, 0xAAAU}) {
      EXPECT_TRUE(same_bits(in_batches(cursor.get(), points, 200, wanted, exact), exact)) << wanted;
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_P(SameBits, in_a_frame_for_points_and_batches) {
  uf::Cursor cursor = uf::Terrain::open(path).cursor();
  cursor.set_frame(kMixedCorner.x, kMixedCorner.y, -3, 0.1);
  for (double& x : points.x) x -= kMixedCorner.x;
  for (double& y : points.y) y -= kMixedCorner.y;
  const Samples framed = one_by_one(cursor.get(), points);
  for (const unsigned wanted : {~0U, 2U, 4U}) {
    EXPECT_TRUE(same_bits(in_batches(cursor.get(), points, 333, wanted, framed), framed));
  }
}

TEST_P(SameBits, attached_and_in_real_time_mode) {
  const std::string name = unique_server_name();
  const Service service({path, name});
  for (const uf::Terrain& terrain :
       {uf::Terrain::attach(name), uf::Terrain::open(path, options_for(UF_MODE_REALTIME))}) {
    EXPECT_TRUE(terrain.health().all_resident);
    EXPECT_TRUE(same_bits(one_by_one(terrain.cursor().get(), points), exact));
    EXPECT_TRUE(same_bits(in_batches(terrain.cursor().get(), points, 500), exact));
  }
}

TEST_P(SameBits, in_blocking_mode_with_little_memory_and_several_threads) {
  const uf::Terrain terrain = uf::Terrain::open(path, options_for(UF_MODE_BLOCKING, kLittleMemory));
  std::thread other(
      [&] { EXPECT_TRUE(same_bits(in_batches(terrain.cursor().get(), points, 48), exact)); });
  EXPECT_TRUE(same_bits(one_by_one(terrain.cursor().get(), points), exact));
  other.join();
  EXPECT_GT(terrain.health().pages_evicted, 100U);
}

TEST_P(SameBits, in_a_large_blocking_batch_which_loads_each_page_about_once) {
  const uf::Terrain terrain = uf::Terrain::open(path, options_for(UF_MODE_BLOCKING, kLittleMemory));
  EXPECT_TRUE(same_bits(in_batches(terrain.cursor().get(), points, points.size()), exact));
  EXPECT_LE(terrain.health().pages_loaded, terrain.info().pages + 4);
}

TEST_P(SameBits, or_within_the_error_while_a_loader_thread_recycles_the_slots) {
  const uf::Terrain terrain = uf::Terrain::open(path, options_for(UF_MODE_REALTIME, kLittleMemory));
  std::atomic<size_t> exact_answers = 0;
  const auto read = [&](size_t batch) {
    uf::Cursor cursor = terrain.cursor();
    while (terrain.health().pages_evicted < 1000) {
      const Samples answers =
          batch == 1 ? one_by_one(cursor.get(), points) : in_batches(cursor.get(), points, batch);
      for (size_t at = 0; at < points.size(); ++at) {
        ASSERT_TRUE(is_exact_or_bounded(answers[at], exact[at])) << at;
        if (answers[at].status == 0) exact_answers.fetch_add(1, std::memory_order_relaxed);
      }
    }
  };
  std::thread other(read, 128);
  read(1);
  other.join();
  EXPECT_GT(exact_answers, 0U);
}

TEST_P(SameBits, or_within_the_error_when_nothing_is_resident) {
  SteppedTerrain cold(path, kLittleMemory);
  uf_cursor* cursor = cold.new_cursor();
  const Samples coarse = one_by_one(cursor, points);
  EXPECT_TRUE(same_bits(in_batches(cursor, points, 100), coarse));
  for (size_t at = 0; at < points.size(); ++at) {
    ASSERT_NE(coarse[at].status & (UF_COARSE | UF_BAD_INPUT), 0U);
    ASSERT_TRUE(is_exact_or_bounded(coarse[at], exact[at])) << at;
  }
}

TEST_P(SameBits, or_on_the_same_deck_when_nothing_is_resident) {
  SteppedTerrain cold(path, kLittleMemory);
  uf_cursor* cursor = cold.new_cursor();
  uf::Cursor oracle = uf::Terrain::open(path).cursor();
  for (const double allowance : {0.5, 0.0}) {
    uf_cursor_set_allowance(cursor, allowance);
    for (int step = 0; step < 4000; ++step) {
      const double x = kMixedCorner.x + step * 0.047, y = kMixedCorner.y + 85 + step % 61 * 0.49;
      std::array<uf_sample, 3> decks{};
      const size_t count = oracle.query_all(x, y, decks.data(), decks.size());
      for (size_t layer = 0; count > 1 && layer < count; ++layer) {
        uf_sample coarse;
        ASSERT_EQ(uf_query(cursor, x, y, decks[layer].z, &coarse), unsigned{UF_COARSE});
        ASSERT_EQ(coarse.layer, layer);
        ASSERT_NEAR(coarse.z, decks[layer].z, layer == 0 ? (decks[1].z - decks[0].z) / 5 : 0.2);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, SameBits, ::testing::Values(SurfaceKind::linear, SurfaceKind::smooth),
                         [](const auto& test) { return test.index == 0 ? "linear" : "smooth"; });

TEST(Summaries, are_thinned_to_fit_the_budget_and_still_bound_the_error) {
  const ScratchDir dir;
  const AnalyticSheet hills{[](double x, double y) { return 9 * std::sin(x / 40) + y; }};
  write_database(dir / "long.ufdb", {{{{0, 0, 64 * 11000, 2}}}, {hills}});
  uf::Cursor oracle = uf::Terrain::open(dir / "long.ufdb").cursor();
  for (const auto& [memory, thinning] : {std::pair{6 << 20, 0U}, {3 << 20, 1U}, {37 << 16, 2U}}) {
    SteppedTerrain cold(dir / "long.ufdb", memory);
    EXPECT_EQ(cold.view().header->plan.summary_thinning, thinning);
    uf_cursor* cursor = cold.new_cursor();
    double worst_share = 0;
    for (int step = 0; step < 5000; ++step) {
      uf_sample coarse;
      uf_query(cursor, step * 0.77, 1.3, INFINITY, &coarse);
      worst_share = std::max(worst_share,
                             std::abs(coarse.z - oracle.query(step * 0.77, 1.3).z) / coarse.error);
    }
    EXPECT_LE(worst_share, 1);
    EXPECT_GT(worst_share, 0.9) << "the bound is true, but says little";
  }
}

}  // namespace
}  // namespace underfoot::testing::same_bits_test
