// Ruts that several processes share, while some of them die or go wild.
#include <fcntl.h>
#include <sys/mman.h>

#include <thread>

#include "tests/faults/fault_test.hpp"
#include "tests/support/soil_site.hpp"

namespace underfoot::testing::soil_test {
namespace {

class SharedSoil : public FaultTest {
 protected:
  static constexpr double kSinkage = 0.05, kRut = 0.0497, kDepth = 0.3;

  SharedSoil() : FaultTest({.pages_across = 1}) {
    write_soil_database(file, soil_plane(kSand, 256));
  }
  /// A server without soil takes away whatever soil a killed one has left.
  ~SharedSoil() override {
    if (std::filesystem::exists(segment("soil"))) serve();
  }

  /// The pool holds about 50 m of one rut.
  Served serve_soil(Words more = {}) const {
    more.insert(more.end(), {"--soil", "1M", "--cursors", "8"});
    return serve(more);
  }
  /// From x = 5, waiting for the pager as a vehicle in real time would not have to.
  static void plough_row(const uf::Terrain& terrain, double y, double length) {
    uf::Cursor cursor = terrain.cursor();
    for (double x = 5; x < 5 + length; x += 5) {
      cursor.wait(x, y, 0, kLongEnough);
      await("room", [&] { return plough(cursor, {x, y}, {x + 5, y}, kSinkage, 0.2) == 0; });
    }
  }
  static bool has_row(const uf::Terrain& terrain, double y, double length) {
    uf::Cursor cursor = terrain.cursor();
    for (double x = 5; x < 5 + length; x += 0.31) {
      uf_sample ground = cursor.query(x, y);
      if (ground.status == UF_COARSE) cursor.wait(x, y, 1, kLongEnough);
      ground = cursor.query(x, y);
      if (std::abs(ground.z + kRut) > 1e-4 || ground.overlay != UF_DEFORMED) return false;
    }
    return true;
  }
  std::span<uint8_t> map_soil() const {
    const size_t bytes = std::filesystem::file_size(segment("soil"));
    const Descriptor soil(::open(segment("soil").c_str(), O_RDWR));
    void* memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, soil.get(), 0);
    return {static_cast<uint8_t*>(memory), bytes};
  }

  const std::string ruts = scratch / "site.ruts";
};

TEST_F(SharedSoil, a_second_vehicle_in_another_process_sinks_less_in_the_first_ones_rut) {
  const Served server = serve_soil();
  const auto roll = [this] {
    uf::Cursor cursor = attach().cursor();
    return Carriage{rolling_wheel({10, 10}, kSoilRadius, 0, 1)}.run(cursor, 3);
  };
  auto& first = shared_with_children<uf_soil_force>();
  ASSERT_EQ(Child([&] { first = roll(); }).finish(), 0);
  const double rut = -attach().cursor().query(12.5, 10).z;
  EXPECT_NEAR(rut, first.sinkage, 0.001);
  const uf_soil_force second = roll();
  EXPECT_NEAR(first.sinkage, 0.086, 0.002);
  EXPECT_NEAR(second.sinkage - rut, 0.0225, 0.002);
  EXPECT_LT(-second.force[0], -first.force[0] * 0.7);
}

TEST_F(SharedSoil, two_that_cross_give_the_same_ground_in_either_order_or_at_once) {
  const Served server = serve_soil();
  const uf::Terrain terrain = attach();
  const auto drive = [this](int vehicle) {
    return [this, vehicle] {
      uf::Cursor cursor = attach().cursor();
      EXPECT_EQ(
          plough(cursor, {10, 10.0 + vehicle}, {20, 11.0 - vehicle}, 0.04 + 0.02 * vehicle, 0.002),
          0U);
    };
  };
  const auto take_ground = [&] {
    terrain.save_ruts(ruts);
    terrain.reset_ruts();
    return read_file(ruts);
  };
  for (const int vehicle : {0, 1}) ASSERT_EQ(Child(drive(vehicle)).finish(), 0);
  const std::string ground = take_ground();
  EXPECT_GT(ground.size(), 2000U);
  for (const int vehicle : {1, 0}) ASSERT_EQ(Child(drive(vehicle)).finish(), 0);
  EXPECT_EQ(take_ground(), ground);
  Child one(drive(0)), other(drive(1));
  ASSERT_EQ(one.finish() + other.finish(), 0);
  EXPECT_EQ(take_ground(), ground);
}

TEST_F(SharedSoil, clients_that_are_killed_or_stopped_in_a_step_harm_no_other) {
  const Served server = serve_soil();
  const uf::Terrain terrain = attach();
  auto& laps = shared_with_children<std::atomic<int>>();
  const auto churn = [&] {
    uf::Cursor cursor = attach().cursor();
    for (;; ++laps) plough(cursor, {5, 20}, {8, 20}, kSinkage * (laps % 1000) / 1000);
  };
  const auto await_laps = [&] {
    await("laps", [&, before = laps.load()] { return laps > before + 1; });
  };
  for (int death = 0; death < 20; ++death) {
    Child victim(churn);
    await_laps();
    victim.stop(SIGKILL);
  }
  Child stopped(churn);
  await_laps();
  stopped.signal(SIGSTOP);
  plough_row(terrain, 20, 200);
  stopped.signal(SIGCONT);
  await_laps();
  stopped.stop(SIGKILL);
  EXPECT_TRUE(has_row(terrain, 20, 200));
  EXPECT_EQ(terrain.soil_info().tiles_damaged, 0U);
}

TEST_F(SharedSoil, garbage_moves_no_ground_by_more_than_its_depth_and_is_mended) {
  Served server = serve_soil({"--ruts", ruts});
  const uf::Terrain terrain = attach();
  plough_row(terrain, 20, 100);
  terrain.save_ruts(scratch / "before.ruts");
  std::mt19937 random(3);
  uf::Cursor cursor = terrain.cursor();
  const std::span<uint8_t> soil = map_soil();
  for (const int fill : {-1, 0xFF, 0, 0xA1}) {
    SCOPED_TRACE(fill);
    for (uint8_t& byte : soil) byte = fill < 0 ? random() : fill;
    for (double x = 5; x < 105; x += 0.1) {
      const double z = cursor.query(x, 20).z;
      ASSERT_TRUE(z <= 0 && z >= -kDepth - 1e-6) << z;
      const uf_soil_wheel wheel = rolling_wheel({x, 20}, kSoilRadius - 0.01, 0, 0);
      ASSERT_LT(std::abs(cursor.soil_step(wheel, 1e-3).force[2]), 1000);
    }
    await("the ruts to be back", [&] { return has_row(terrain, 20, 100); });
  }
  plough_row(terrain, 40, 20);
  await("the warning",
        [&] { return server.process().errors().find("garbage") != std::string::npos; });
  EXPECT_GT(terrain.soil_info().tiles_damaged, 0U);
  EXPECT_TRUE(has_row(terrain, 40, 20));
  for (double x = 0; x < 110; x += 0.013) {
    ASSERT_EQ(cursor.query(x, 20.2).z + cursor.query(x, 19.8).z, 0) << x;
  }
}

TEST_F(SharedSoil, a_killed_server_loses_no_rut_whoever_stays_attached) {
  for (const Words& options : {Words{}, Words{"--ruts", ruts}}) {
    SCOPED_TRACE(options.size());
    {
      Served first = serve_soil(options);
      const uf::Terrain stays = attach();
      plough_row(stays, 20, 150);
      first.process().stop(SIGKILL);
      uf::Cursor cursor = stays.cursor();
      EXPECT_EQ(plough(cursor, {5, 40}, {15, 40}, kSinkage), 0U);

      Served second = serve_soil(options);
      EXPECT_TRUE(has_row(stays, 20, 150) && has_row(stays, 40, 10));
      second.process().stop(SIGKILL);
      EXPECT_EQ(plough(cursor, {5, 60}, {15, 60}, kSinkage), 0U);
    }
    {
      const Served third = serve_soil(options);
      EXPECT_TRUE(has_row(attach(), 20, 150) && has_row(attach(), 40, 10) &&
                  has_row(attach(), 60, 10));
    }
    EXPECT_THAT(segments_of(name), IsEmpty());
    const Served next_run = serve_soil(options);
    EXPECT_EQ(has_row(attach(), 60, 10), !options.empty());
  }
}

TEST_F(SharedSoil, a_server_that_is_killed_again_and_again_while_it_pages_loses_no_rut) {
  std::optional<Served> server(std::in_place, file, Words{"--soil", "1M", "--cursors", "8"}, name);
  const uf::Terrain terrain = attach();
  Child driver([&] {
    uf::Cursor cursor = terrain.cursor();
    for (int x = 5; x < 245; x += 2) {
      for (const double y : {20, 90, 160}) {
        await("room", [&] {
          return (plough(cursor, {x + 0.0, y}, {x + 2.0, y}, kSinkage, 0.2) & UF_RUT_LOST) == 0;
        });
      }
    }
  });
  for (int round = 0; !driver.has_ended(); ++round) {
    std::this_thread::sleep_for(std::chrono::microseconds(round % 20 * 700));
    server->process().stop(SIGKILL);
    server.emplace(file, Words{"--soil", "1M", "--cursors", "8"}, name);
  }
  ASSERT_EQ(driver.finish(), 0);
  for (const double y : {20, 90, 160}) EXPECT_TRUE(has_row(terrain, y, 240));
}

TEST_F(SharedSoil, a_full_pool_with_no_pager_says_that_ruts_are_lost) {
  Served server = serve_soil();
  const uf::Terrain terrain = attach();
  server.process().signal(SIGSTOP);
  uf::Cursor cursor = terrain.cursor();
  EXPECT_EQ(plough(cursor, {5, 20}, {250, 20}, kSinkage, 0.2),
            uint32_t{UF_RUT_LOST} | UF_OVERLAY_UNKNOWN);
  EXPECT_GT(terrain.soil_info().steps_lost, 100U);
  server.process().signal(SIGCONT);
  const Finished status = run_underfoot({"status", name, "--strict"});
  EXPECT_EQ(status.status, 1);
  EXPECT_THAT(status.out, HasSubstr("LOST: "));
  await("the warning",
        [&] { return server.process().errors().find("no rut") != std::string::npos; });
  EXPECT_TRUE(has_row(terrain, 20, 40));
}

}  // namespace
}  // namespace underfoot::testing::soil_test
