// Ruts in one process: paging them out and back, files of them, and the protocol's rare turns.
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <map>
#include <random>
#include <thread>

#include "runtime/soil/rut_keeper.hpp"
#include "shm/mapping.hpp"
#include "shm/rut_writer.hpp"
#include "shm/soil_segment.hpp"
#include "tests/support/files.hpp"
#include "tests/support/soil_site.hpp"

namespace underfoot::testing::ruts_test {
namespace {

using ::testing::HasSubstr;

/// Holds about 140 tiles, which is 50 m of one rut.
constexpr uint64_t kSmallPool = 1 << 20;

class Ruts : public ::testing::Test {
 protected:
  Ruts() { write_soil_database(file, soil_plane(kSand, 256)); }

  uf::Terrain open(uint64_t memory = kSmallPool, int mode = UF_MODE_BLOCKING) const {
    return uf::Terrain::open(file, soil_options(memory, mode));
  }
  /// The bytes of a saved file, which are equal for equal ruts.
  std::string saved(const uf::Terrain& terrain) const {
    terrain.save_ruts(folder / "saved.ruts");
    return read_file(folder / "saved.ruts");
  }
  static uint32_t plough_far(uf::Cursor& cursor) {
    return plough(cursor, {5, 5}, {250, 31}, 0.04, 0.2) |
           plough(cursor, {250, 5}, {5, 250}, 0.06, 0.2);
  }
  static std::string refusal(const std::function<void()>& call) {
    try {
      call();
    } catch (const uf::Error& error) {
      return error.what();
    }
    return "no error";
  }

  ScratchDir folder;
  std::string file = folder / "sand.ufdb";
};

TEST_F(Ruts, that_cross_are_the_same_in_either_order_and_from_two_threads_at_once) {
  const auto drive = [](const uf::Terrain& terrain, bool is_first) {
    uf::Cursor cursor = terrain.cursor();
    plough(cursor, {10, is_first ? 10 : 10.2}, {30, is_first ? 10.4 : 10}, is_first ? 0.05 : 0.07);
  };
  const uf::Terrain one = open(), other = open(), both = open(kSmallPool, UF_MODE_REALTIME);
  drive(one, true), drive(one, false);
  drive(other, false), drive(other, true);
  std::thread beside(drive, both, true);
  drive(both, false);
  beside.join();
  EXPECT_GT(saved(one).size(), 2000U);
  EXPECT_EQ(saved(one), saved(other));
  EXPECT_EQ(saved(one), saved(both));
}

TEST_F(Ruts, and_forces_have_the_same_bits_in_a_pool_that_is_far_too_small) {
  const auto run = [this](const uf::Terrain& terrain) {
    uf::Cursor cursor = terrain.cursor();
    EXPECT_EQ(plough_far(cursor), 0U);
    const uf_soil_force again = Carriage{rolling_wheel({5, 5}, kSoilRadius, 0.1, 5)}.run(cursor, 1);
    EXPECT_EQ(again.status, 0U);
    return std::tuple{again.force[0], again.sinkage, cursor.query(127.5, 18).z, saved(terrain)};
  };
  const uf::Terrain small = open(), large = open(16 << 20);
  EXPECT_EQ(run(small), run(large));
  EXPECT_EQ(large.soil_info().tiles_paged_out, 0U);
  EXPECT_GT(small.soil_info().tiles_paged_out, 1000U);
  EXPECT_GT(small.soil_info().tiles_paged_in, 5U);
  EXPECT_LE(small.soil_info().memory, kSmallPool);
}

TEST_F(Ruts, that_are_paged_out_are_flagged_in_real_time_until_they_are_back) {
  const uf::Terrain source = open(), terrain = open(kSmallPool, UF_MODE_REALTIME);
  uf::Cursor exact = source.cursor(), cursor = terrain.cursor();
  plough_far(exact);
  source.save_ruts(folder / "far.ruts");
  terrain.load_ruts(folder / "far.ruts");
  int coarse = 0;
  for (double along = 10; along < 240; along += 23) {
    const double x = 250 - along, y = 5 + along, z = exact.query(x, y).z;
    ASSERT_LT(z, -0.05);
    const uf_sample early = cursor.query(x, y);
    EXPECT_NEAR(early.z, z, early.error);
    coarse += early.status == UF_COARSE ? 1 : 0;
    cursor.wait(x, y, 3, 100);
    EXPECT_EQ(cursor.query(x, y).z, z);
    EXPECT_EQ(cursor.query(x, y).status, 0U);
  }
  EXPECT_GT(coarse, 4);
  EXPECT_THAT(refusal([&] { cursor.wait(100, 100, 500, 100); }), HasSubstr("give the soil more"));
}

TEST_F(Ruts, along_the_nodes_are_as_wide_as_the_wheel_at_every_tile) {
  uf::Cursor cursor = open().cursor();
  // The tread ends exactly half way between two rows of nodes.
  for (const Point drift : {Point{0, 0}, Point{0, 1e-9}, Point{1e-9, 0}}) {
    const double y = 30 + 1e9 * (drift.x + 2 * drift.y);
    plough(cursor, {5, y + drift.x}, {15, y + drift.y}, 0.05);
    for (double x = 6; x < 14; x += 0.02) {
      for (const double side : {-1, 1}) {
        ASSERT_NEAR(cursor.query(x, y + side * 0.14).z, -0.05, 1e-3) << x;
        ASSERT_NEAR(cursor.query(x, y + side * 0.16).z, 0, 1e-5) << x;
      }
    }
  }
}

TEST_F(Ruts, are_saved_reset_and_loaded) {
  const uf::Terrain terrain = open();
  uf::Cursor cursor = terrain.cursor();
  const std::string none = saved(terrain);
  plough_far(cursor);
  const double z = cursor.query(5, 5).z;
  const std::string all = saved(terrain);
  const std::string copy = folder.write("copy.ruts", all);

  terrain.reset_ruts();
  for (const Point at : {Point{5, 5}, {250, 5}, {5, 250}}) {
    const uf_sample flat = cursor.query(at.x, at.y);
    EXPECT_TRUE(flat.z == 0 && flat.overlay == 0 && flat.status == 0);
  }
  EXPECT_EQ(saved(terrain), none);

  plough(cursor, {5, 5}, {6, 5}, 0.01);
  plough(cursor, {100, 200}, {101, 200}, 0.01);
  terrain.load_ruts(copy);
  EXPECT_EQ(cursor.query(5, 5).z, z);
  EXPECT_LT(cursor.query(100.5, 200).z, -0.009);
}

TEST_F(Ruts, refuse_a_damaged_or_foreign_file_whole) {
  const uf::Terrain source = open(), terrain = open();
  uf::Cursor cursor = source.cursor();
  plough(cursor, {5, 5}, {6, 5}, 0.04);
  const std::string good = saved(source), none = saved(terrain);
  const auto load = [&](const uf::Terrain& into, const std::string& bytes) {
    return refusal([&] { into.load_ruts(folder.write("bad.ruts", bytes)); });
  };
  for (size_t at = 0; at < good.size(); at += at < 120 ? 1 : 17) {
    std::string flipped = good;
    flipped[at] ^= 4;
    ASSERT_THAT(load(terrain, flipped), HasSubstr("bad.ruts: ")) << at;
    ASSERT_THAT(load(terrain, good.substr(0, at)), HasSubstr("bad.ruts: ")) << at;
  }
  EXPECT_EQ(saved(terrain), none);

  uf_options wider = soil_options();
  wider.soil_spacing = 0.05;
  EXPECT_THAT(load(uf::Terrain::open(file, wider), good), HasSubstr("spacing of 0.02 m"));
  EXPECT_THAT(load(open(0), good), HasSubstr("soil is off"));
  write_soil_database(file, soil_plane(kMud));
  EXPECT_THAT(load(open(), good), HasSubstr("another database"));
  EXPECT_THAT(refusal([&] { open(1000); }), HasSubstr("1M to 64G"));
  wider.soil_spacing = NAN;
  EXPECT_THAT(refusal([&] { uf::Terrain::open(file, wider); }), HasSubstr("0.002 to 0.5"));
}

TEST_F(Ruts, of_a_forked_child_and_its_parent_go_separate_ways) {
  const uf::Terrain terrain = open();
  uf::Cursor cursor = terrain.cursor();
  plough_far(cursor);
  const auto plough_and_check = [&](double own, double others) {
    plough(cursor, {5, own}, {200, own}, 0.03, 0.2);
    return cursor.query(5, 5).z < -0.03 && cursor.query(6, own).z < -0.02 &&
           cursor.query(6, others).z == 0;
  };
  const pid_t child = ::fork();
  if (child == 0) ::_exit(plough_and_check(100, 120) ? 0 : 1);
  EXPECT_TRUE(plough_and_check(120, 100));
  int status = 0;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

RutDepths random_depths(std::mt19937& random) {
  RutDepths depths{};
  const uint32_t one_in = 1 + random() % 40;
  for (uint32_t& depth : depths) depth = random() % one_in == 0 ? random() & kMostRutUnits : 0;
  return depths;
}

TEST(RutStore, keeps_every_tile_through_compaction_a_torn_end_and_a_new_start) {
  const ScratchDir folder;
  const RutGround ground{std::string(32, 'a'), 0.02};
  std::mt19937 random(1);
  std::map<uint64_t, RutDepths> truth;
  uint64_t most_bytes = 0;
  {
    RutStore store(ground, folder / "a.ruts");
    for (bool has_shrunk = false; !has_shrunk;) {
      const RutKey key = RutKey::of(random() % 10 * 20, 100 + random() % 10 * 20);
      RutDepths& depths = truth[key.bits];
      if (is_flat(depths))
        std::generate(depths.begin(), depths.end(), [&] { return random() >> 12; });
      depths[random() % depths.size()] = 0;
      if (random() % 100 == 0) depths = random_depths(random);
      store.put(key, depths);
      store.compact_a_little();
      has_shrunk = store.log().bytes() < most_bytes;
      most_bytes = std::max(most_bytes, store.log().bytes());
    }
    store.put(RutKey::of(999, 999), random_depths(random));
  }
  const uint64_t bytes = std::filesystem::file_size(folder / "a.ruts");
  EXPECT_LT(bytes, 1U << 20);
  std::filesystem::resize_file(folder / "a.ruts", bytes - 3);
  RutStore store(ground, folder / "a.ruts");
  EXPECT_GT(store.log().dropped_bytes(), 0U);
  EXPECT_EQ(store.log().tiles(), truth.size());
  for (const auto& [key, depths] : truth) ASSERT_EQ(store.depths_of({key}), depths);
}

/// A pool whose pager the test plays by hand.
class RutProtocol : public ::testing::Test {
 protected:
  void write(uint32_t node, uint32_t depth) {
    const std::array<uint32_t, 4> seen{}, words{RutCode(key).word_of(depth)};
    PinnedTile(client, key).deepen(node, 1, seen.data(), words.data());
  }
  uint32_t read(uint32_t node) const {
    const uint64_t i = uint64_t{key.column()} * kRutTileCells + node;
    return static_cast<uint32_t>(client.cell(i, uint64_t{key.row()} * kRutTileCells, 1).depths[0] /
                                 kRutUnit);
  }

  const SoilPlan plan = plan_soil(kSmallPool, 0, 2);
  const Mapping memory = Mapping::anonymous(plan.bytes, false);
  const SoilView soil{memory.data(), plan, {}};
  const RutReader client{soil, soil.records};
  const RutKey key = RutKey::of(7, 99);
  SoilReport report{};
  RutStore store{{std::string(32, 'a'), 0.02}};
  RutPool pool{soil, report, store, [](const std::string&) {}};
};

TEST_F(RutProtocol, a_pinned_or_reopened_tile_is_not_evicted) {
  write(0, 100);
  const uint32_t slot = soil.find(key).slot;
  {
    const PinnedTile pinned(client, key);
    EXPECT_FALSE(pool.evict(slot));
  }
  ASSERT_TRUE(close_tile(soil, slot, key));
  write(1, 200);
  EXPECT_FALSE(retire_tile(soil, slot, key));
  EXPECT_TRUE(pool.evict(slot));
  EXPECT_FALSE(client.cell(7 * uint64_t{kRutTileCells}, 99 * uint64_t{kRutTileCells}, 1).is_known);

  write(1, 150), write(2, 300);
  EXPECT_FALSE(PinnedTile(client, key).is_known());
  pool.notice(soil.find(key).slot);
  EXPECT_TRUE(PinnedTile(client, key).is_known());
  EXPECT_THAT((std::array{read(0), read(1), read(2)}), ::testing::ElementsAre(100, 200, 300));
}

TEST_F(RutProtocol, two_slots_for_one_tile_become_one) {
  // The first probe is taken when one client claims the tile, and free when the other does.
  RutSlot& first = soil.slots[soil.slot_at(soil.home_of(key), 0)];
  first.state = rut_state::kWiping;
  write(0, 100);
  first.state = rut_state::kFree;
  ASSERT_TRUE(claim_tile(soil, key));
  write(1, 200);
  EXPECT_EQ(read(0), 0U);
  for (uint32_t slot = 0; slot < plan.slots; ++slot) pool.notice(slot);
  pool.merge_twins();
  EXPECT_EQ(pool.resident(), 1U);
  EXPECT_THAT((std::array{read(0), read(1)}), ::testing::ElementsAre(100, 200));
}

}  // namespace
}  // namespace underfoot::testing::ruts_test
