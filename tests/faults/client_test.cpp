// Clients that die, scribble, fork, multiply or come from another release.

#include <fcntl.h>
#include <sys/resource.h>

#include <cstring>
#include <thread>

#include "shm/segment_file.hpp"
#include "tests/faults/fault_test.hpp"

namespace underfoot::testing::client_test {
namespace {

class ClientFault : public FaultTest {
 protected:
  uf::Terrain open(int mode) const {
    auto options = uf::sized<uf_options>();
    options.mode = mode;
    options.memory = Site::kLittleMemory;
    return uf::Terrain::open(file, options);
  }
};

/// Runs `work` over and over on a thread, for as long as it lives.
class BusyThread {
 public:
  explicit BusyThread(std::function<void()> work)
      : thread_([this, work = std::move(work)] {
          for (; !stop_; ++rounds_) work();
        }) {}
  ~BusyThread() {
    stop_ = true;
    thread_.join();
  }

  void await_round() const {
    await("a busy thread", [this, before = rounds_.load()] { return rounds_ > before; });
  }

 private:
  std::atomic<bool> stop_{false};
  std::atomic<uint64_t> rounds_{0};
  std::thread thread_;
};

TEST_F(ClientFault, one_killed_in_mid_query_gives_its_cursors_back_and_delays_nobody) {
  const Served server = serve({"--cursors", std::to_string(2 * Driver::kCursors)});
  Driver survivor(site, name);
  const uf::Terrain terrain = attach();
  for (int round = 0; round < 10; ++round) {
    Driver victim(site, name);
    victim.await_loading();
    EXPECT_EQ(terrain.health().cursors, 2 * Driver::kCursors);
    EXPECT_EQ(victim.process().stop(SIGKILL), 128 + SIGKILL);
    EXPECT_EQ(terrain.health().cursors, Driver::kCursors);
    survivor.await_loading();
  }
  EXPECT_EQ(survivor.finish(), 0);
}

TEST_F(ClientFault, the_pages_that_a_killed_one_held_go_to_the_living) {
  const Served server = serve();
  auto& holding = shared_with_children<std::atomic<bool>>();
  // Each disc takes over half of the slots.
  const auto sheets_within = [&](double radius) {
    size_t sheets = 0;
    for (const Point at : site.page_centres()) {
      const Box page = Box{at.x, at.y, at.x, at.y}.grown(Site::kPageMetres / 2);
      if (distance_to(page, {256, 200}) <= radius) sheets += site.surfaces(at).size();
    }
    return sheets;
  };
  const uint64_t slots = attach().health().slots;
  double radius = 100;
  while (sheets_within(radius) <= slots / 2 + 2) radius += 5;
  Child hoarder([&] {
    uf::Cursor cursor = attach().cursor();
    cursor.wait(256, 200, radius, kLongEnough);
    holding = true;
    ::pause();
  });
  await("the first disc", [&] { return holding.load(); });
  uf::Cursor cursor = attach().cursor();
  const auto wait = [&] { cursor.wait(768, 200, radius + 20, kLongEnough); };
  EXPECT_EQ(refusal_from(wait).code, UF_ERR_MEMORY);

  hoarder.stop(SIGKILL);
  await("the second disc", [&] { return refusal_from(wait).code == UF_OK; });
  EXPECT_TRUE(site.check(cursor, {768.5, 192.5}));
}

TEST_F(ClientFault, a_stalled_one_keeps_its_cursors_and_is_right_when_it_wakes) {
  const Served server = serve();
  Driver sleeper(site, name), other(site, name);
  const uf::Terrain terrain = attach();
  for (int round = 0; round < 10; ++round) {
    sleeper.await_answers();
    sleeper.process().signal(SIGSTOP);
    const uf_health before = terrain.health();
    await("every slot to be recycled",
          [&] { return terrain.health().pages_evicted > before.pages_evicted + 2 * before.slots; });
    EXPECT_EQ(terrain.health().cursors, 2 * Driver::kCursors);
    sleeper.process().signal(SIGCONT);
  }
  EXPECT_EQ(sleeper.finish(), 0);
  EXPECT_EQ(other.finish(), 0);
}

TEST_F(ClientFault, running_out_of_cursors_is_an_error_that_passes) {
  const Served server = serve({"--cursors", std::to_string(Driver::kCursors + 1)});
  Driver driver(site, name);
  const uf::Terrain terrain = attach();
  std::optional<uf::Cursor> last = terrain.cursor();
  const Refusal refusal = refusal_from([&] { terrain.cursor(); });
  EXPECT_EQ(refusal.code, UF_ERR_NO_CURSOR);
  EXPECT_THAT(refusal.message, AllOf(HasSubstr("all 4 cursors"), HasSubstr("--cursors")));
  EXPECT_THAT(refusal_of({"query", "--attach", name, "1", "1"}), HasSubstr("all 4 cursors"));

  last.reset();
  uf::Cursor cursor = attach().cursor();
  site.await_exact(cursor, Site::centre_of_page(3, 9));
  EXPECT_EQ(driver.finish(), 0);
}

TEST_F(ClientFault, garbage_in_the_cursor_segment_harms_neither_answers_nor_the_loader) {
  Served server = serve();
  Driver driver(site, name);
  const uf::Terrain terrain = attach();
  uf::Cursor cursor = terrain.cursor();
  const Mapping segment =
      SegmentFile::open(SegmentNames(name).cursors, SegmentFile::kReadWrite).value().map();
  const std::span words(static_cast<std::atomic<uint64_t>*>(segment.data()), segment.size() / 8);

  // Random bits are rarely a believable number, so some words are chosen to be.
  const std::vector<double> numbers{0,    -0.0,  1e-320, 5,   300,      1000,      -1e6,
                                    9e12, -9e12, 1e300,  NAN, INFINITY, -INFINITY, 40};
  std::mt19937_64 random(3);
  const auto garbage = [&](int kind) -> uint64_t {
    switch (kind) {
      case 0:
        return random();
      case 1:
        return std::bit_cast<uint64_t>(numbers[random() % numbers.size()]);
      case 2:
        return PageKey{int(random() % 3) - 1, int(random() % 20), int(random() % 20)}.packed();
      case 3:
        return position_of_cell(static_cast<int64_t>(random() % 2000) - 500);
      default:
        return kind == 4 ? 0 : UINT64_MAX;
    }
  };
  for (int round = 0; round < 210; ++round) {
    const int kind = round % 7;
    for (auto& word : words) word = garbage(kind < 6 ? kind : int(random() % 6));
    const uint64_t loaded = terrain.health().pages_loaded;
    await("the loader to go on", [&] { return terrain.health().pages_loaded > loaded; });
  }
  EXPECT_EQ(terrain.health().cursors, Driver::kCursors + 1);
  EXPECT_EQ(run_underfoot({"status", name, "--json"}).status, 0);
  driver.await_loading();
  cursor.wait(100, 100, 1, kLongEnough);
  EXPECT_TRUE(site.check(cursor, {100.5, 100.5}));
  EXPECT_EQ(driver.finish(), 0);
  EXPECT_EQ(server.process().stop(SIGTERM).status, 0);
}

TEST_F(ClientFault, one_that_writes_to_the_terrain_crashes_alone) {
  const Served server = serve();
  Driver driver(site, name);
  Child stray([&] {
    const uf::Terrain terrain = attach();
    const rlimit no_core{0, 0};
    ::setrlimit(RLIMIT_CORE, &no_core);
    ::signal(SIGSEGV, SIG_DFL);
    // The string lies in the terrain segment.
    *const_cast<volatile char*>(terrain.info().content_hash) = 0;
  });
  EXPECT_EQ(stray.finish(), 128 + SIGSEGV);
  EXPECT_EQ(std::strlen(attach().info().content_hash), 32);
  driver.await_loading();
  EXPECT_EQ(driver.finish(), 0);
}

TEST_F(ClientFault, one_of_another_segment_version_is_refused_naming_both) {
  Served server = serve();
  const Descriptor terrain(::open(segment("terrain").c_str(), O_WRONLY));
  const uint32_t other = kSegmentVersion + 41;
  ASSERT_EQ(::pwrite(terrain.get(), &other, sizeof other, offsetof(SegmentIdentity, version)), 4);

  const auto names_both = AllOf(HasSubstr("segment version " + std::to_string(other)),
                                HasSubstr("has version " + std::to_string(kSegmentVersion)));
  const Refusal refusal = refusal_from([&] { attach(); });
  EXPECT_EQ(refusal.code, UF_ERR_VERSION);
  EXPECT_THAT(refusal.message, names_both);
  EXPECT_THAT(refusal_of({"status", name}), names_both);
  EXPECT_EQ(segments_of(name).size(), 3);
}

TEST_F(ClientFault, a_loader_does_not_adopt_the_segments_of_another_version) {
  Served old_server = serve();
  const uf::Terrain old_terrain = attach();
  old_server.process().stop(SIGKILL);
  const Descriptor terrain(::open(segment("terrain").c_str(), O_WRONLY));
  const uint32_t other = kSegmentVersion + 1;
  ASSERT_EQ(::pwrite(terrain.get(), &other, sizeof other, offsetof(SegmentIdentity, version)), 4);

  const Served server = serve();
  EXPECT_TRUE(old_terrain.health().content_changed);
  EXPECT_EQ(attach().health().loader_starts, 1);
}

TEST_F(ClientFault, a_forked_child_is_served_through_its_own_cursor_and_leaves_its_parents_alone) {
  const Served server = serve();
  std::optional<uf::Terrain> terrain = attach();
  std::optional<uf::Cursor> cursor = terrain->cursor();
  site.await_exact(*cursor, Site::centre_of_page(1, 1));

  Child child([&] {
    EXPECT_TRUE(site.check(*cursor, Site::centre_of_page(1, 1)));
    EXPECT_FALSE(terrain->health().memory_locked);
    {
      uf::Cursor own = terrain->cursor();
      EXPECT_EQ(terrain->health().cursors, 2);
      site.await_exact(own, Site::centre_of_page(12, 9));
    }
    cursor.reset();
    terrain.reset();
  });
  EXPECT_EQ(child.finish(), 0);
  EXPECT_EQ(terrain->health().cursors, 1);
  EXPECT_EQ(terrain->cursor_status(0).pid, ::getpid());
  site.await_exact(*cursor, Site::centre_of_page(5, 14));

  Child killed([&] {
    const uf::Cursor own = terrain->cursor();
    ::raise(SIGKILL);
  });
  EXPECT_EQ(killed.finish(), 128 + SIGKILL);
  EXPECT_EQ(terrain->health().cursors, 1);
}

TEST_F(ClientFault, a_forked_child_keeps_the_segments_after_its_parent_and_the_loader_have_left) {
  Served first = serve();
  std::optional<uf::Terrain> terrain = attach();
  auto& restarted = shared_with_children<std::atomic<bool>>();
  Child child([&] {
    await("the restart", [&] { return restarted.load(); });
    uf::Cursor cursor = terrain->cursor();
    site.await_exact(cursor, Site::centre_of_page(12, 9));
  });
  terrain.reset();
  first.process().stop(SIGTERM);
  const Served second = serve();
  restarted = true;
  EXPECT_EQ(child.finish(), 0);
}

TEST_F(ClientFault, a_fork_while_another_thread_loads_in_blocking_mode_gives_a_working_child) {
  const uf::Terrain terrain = open(UF_MODE_BLOCKING);
  uf::Cursor busy = terrain.cursor();
  std::mt19937 random(4);
  const BusyThread loading([&] {
    const Point at = site.random_point(random);
    busy.query(at.x, at.y);
  });
  for (int round = 0; round < 10; ++round) {
    loading.await_round();
    Child child([&] { EXPECT_EQ(site.exact_pages(terrain).size(), site.page_centres().size()); });
    ASSERT_EQ(child.finish(), 0);
  }
}

TEST_F(ClientFault, a_fork_in_real_time_mode_has_no_loader_but_answers_and_closes) {
#ifdef UNDERFOOT_SANITIZED
  GTEST_SKIP() << "a sanitizer's allocator may be locked by the loader thread at the fork";
#endif
  std::optional<uf::Terrain> terrain = open(UF_MODE_REALTIME);
  std::optional<uf::Cursor> cursor = terrain->cursor();
  std::mt19937 random(5);
  for (int round = 0; round < 30; ++round) {
    const Point at = site.random_point(random);
    site.await_exact(*cursor, at);
    Child child([&] {
      EXPECT_FALSE(terrain->health().loader_alive);
      EXPECT_TRUE(site.check(*cursor, at));
      site.exact_pages(*terrain);
      EXPECT_EQ(refusal_from([&] { cursor->wait(9, 9, 1, kLongEnough); }).code, UF_ERR_LOADER_DEAD);
      cursor.reset();
      terrain.reset();
    });
    ASSERT_EQ(child.finish(), 0);
  }
}

}  // namespace
}  // namespace underfoot::testing::client_test
