// Loaders that are killed, stalled, stopped, replaced and doubled under their clients.

#include <climits>
#include <deque>

#include "base/error.hpp"
#include "format/database.hpp"
#include "shm/slot_writer.hpp"
#include "tests/faults/fault_test.hpp"

namespace underfoot::testing::loader_test {
namespace {

constexpr int kKilled = 128 + SIGKILL;

class LoaderFault : public FaultTest {
 protected:
  /// With no loader at work: the pages that answer exactly are those that the counts claim.
  void expect_no_slot_lost(const uf::Terrain& terrain) const {
    const std::vector<Point> resident = site.exact_pages(terrain);
    const Database database(file);
    size_t slots = 0;
    for (const Point centre : resident) {
      const PageEntry& page =
          *database.find_page({0, static_cast<int32_t>(centre.x / Site::kPageMetres),
                               static_cast<int32_t>(centre.y / Site::kPageMetres)});
      slots += slots_for(site.surfaces(centre).size(), database.cuts_of(page).bytes);
    }
    EXPECT_EQ(terrain.health().pages_resident, resident.size());
    EXPECT_EQ(terrain.health().slots_used, slots);
  }

  /// Loads the page of each cursor and no more, so that a run is always the same.
  ServiceOptions short_sighted() const {
    ServiceOptions options = service();
    options.horizon = 0.1;
    return options;
  }

  /// Runs a loader until it has nothing to do, or has made that many stores. Returns whether it
  /// lived.
  bool outlives_stores(int stores) const {
    Child loader([&] {
      ServiceOptions options = short_sighted();
      options.after_store = [&stores] {
        if (--stores == 0) ::raise(SIGKILL);
      };
      Service service(options);
      while (service.step() == 0) {
      }
    });
    EXPECT_THAT(loader.finish(), ::testing::AnyOf(0, kKilled));
    return loader.finish() == 0;
  }

  /// Fills the slots with pages of several sheets, and leaves no loader.
  uf::Terrain attach_to_full_slots() const {
    LoaderProcess loader(short_sighted());
    uf::Terrain terrain = attach();
    uf::Cursor cursor = terrain.cursor();
    for (int disc = 0; terrain.health().pages_evicted == 0; ++disc) {
      cursor.wait(96 + 192 * (disc % 4), disc < 4 ? 640 : 384, 90, kLongEnough);
    }
    EXPECT_EQ(loader.process().stop(SIGKILL), kKilled);
    return terrain;
  }
};

TEST_F(LoaderFault, killed_200_times_at_random_it_never_causes_a_wrong_answer) {
  std::optional<LoaderProcess> loader(service());
  Driver driver(site, name);
  std::mt19937 random(2);
  for (int kill = 1; kill <= 200; ++kill) {
    if (kill % 5 == 1) driver.await_loading();
    ::usleep(random() % 4000);
    ASSERT_EQ(loader->process().stop(SIGKILL), kKilled);
    if (kill % 10 == 5) driver.await_answers();
    // Half of the loaders linger over each store, so that many kills land inside the protocol.
    ServiceOptions options = service();
    if (kill % 2 == 0) options.after_store = [] { ::usleep(1); };
    loader.emplace(options);
  }
  driver.await_loading();

  const uf::Terrain terrain = attach();
  EXPECT_EQ(driver.finish(), 0);
  EXPECT_EQ(loader->process().stop(SIGTERM), 0);
  EXPECT_EQ(terrain.health().loader_starts, 201);
  EXPECT_GT(terrain.health().pages_evicted, 200);
  expect_no_slot_lost(terrain);
}

TEST_F(LoaderFault, killed_after_each_store_in_turn_it_leaves_nothing_half_written) {
  const Point target = Site::centre_of_page(14, 10);
  ASSERT_EQ(site.surfaces(target).size(), 3);
  int stores = 0;
  for (bool finished = false; !finished && !HasFailure();) {
    SCOPED_TRACE("killed after store " + std::to_string(++stores));
    const uf::Terrain terrain = attach_to_full_slots();
    const uf_health before = terrain.health();
    ASSERT_LT(before.slots - before.slots_used, 3);

    // Each witness remembers the slot of one page, and tells the loader that it is at the target.
    std::vector<std::pair<uf::Cursor, Point>> witnesses;
    for (const Point centre : site.exact_pages(terrain)) {
      uf::Cursor& cursor = witnesses.emplace_back(terrain.cursor(), centre).first;
      ASSERT_TRUE(site.check(cursor, centre));
      cursor.hint(target.x, target.y, 0, 0);
    }
    finished = outlives_stores(stores);
    // One eviction takes at most three pages, and all the others still answer.
    EXPECT_GE(site.exact_pages(terrain).size() + 3, witnesses.size());

    // The repair has two stores, and the next two loaders die after one each.
    for (const int repair_stores : {1, 2}) {
      outlives_stores(repair_stores);
      site.exact_pages(terrain);
    }
    ASSERT_TRUE(outlives_stores(INT_MAX));
    expect_no_slot_lost(terrain);
    size_t evicted = 0;
    for (auto& [cursor, centre] : witnesses) evicted += site.check(cursor, centre) ? 0 : 1;
    EXPECT_GT(evicted, 0);
    EXPECT_TRUE(site.check(witnesses.front().first, target));
  }
  // An eviction has 4 stores, and a page of three sheets 13.
  EXPECT_GT(stores, 4 + 13);
}

TEST_F(LoaderFault, stalled_it_stops_no_client_and_health_shows_its_silence) {
  Served server = serve();
  Driver driver(site, name);
  const uf::Terrain terrain = attach();
  driver.await_loading();

  server.process().signal(SIGSTOP);
  await("silence", [&] { return terrain.health().loader_silence_s > 1.1; });
  driver.await_answers();
  EXPECT_TRUE(terrain.health().loader_alive);
  EXPECT_THAT(run_underfoot({"status", name}).out, HasSubstr("STALLED"));
  uf::Cursor cursor = terrain.cursor();
  EXPECT_EQ(refusal_from([&] { cursor.wait(500, 500, 10, 0.01); }).code, UF_ERR_TIMEOUT);
  EXPECT_THAT(refusal_of(serve_arguments()), HasSubstr("already being served"));

  server.process().signal(SIGCONT);
  driver.await_loading();
  await("a heartbeat", [&] { return terrain.health().loader_silence_s < 1; });
  EXPECT_EQ(driver.finish(), 0);
}

TEST_F(LoaderFault, stopped_or_killed_and_started_again_it_takes_over_a_driving_client) {
  Served first = serve();
  Driver driver(site, name);
  driver.await_loading();
  EXPECT_EQ(first.process().stop(SIGINT).status, 0);
  driver.await_answers();
  {
    const uf::Terrain late = attach();
    EXPECT_FALSE(late.health().loader_alive);
    EXPECT_FALSE(late.health().content_changed);
    EXPECT_EQ(refusal_from([&] { late.cursor().wait(500, 500, 10, kLongEnough); }).code,
              UF_ERR_LOADER_DEAD);
  }

  Served second = serve();
  driver.await_loading();
  EXPECT_EQ(second.process().stop(SIGKILL).status, kKilled);
  driver.await_answers();

  Served third = serve({"--memory", "6M"});
  EXPECT_THAT(third.process().errors(), HasSubstr("restart when no client is attached"));
  driver.await_loading();
  const uf_health health = attach().health();
  EXPECT_TRUE(health.loader_alive);
  EXPECT_EQ(health.loader_starts, 3);
  EXPECT_EQ(health.loader_pid, third.process().pid());
  EXPECT_LE(health.memory, Site::kLittleMemory);

  EXPECT_EQ(third.process().stop(SIGTERM).status, 0);
  EXPECT_EQ(segments_of(name).size(), 3);
  EXPECT_EQ(driver.finish(), 0);
  EXPECT_THAT(segments_of(name), IsEmpty());
}

TEST_F(LoaderFault, started_and_stopped_100_times_under_a_reader_it_leaves_no_segment) {
  for (int round = 0; round < 100 && !HasFailure(); ++round) {
    LoaderProcess loader(service());
    Driver driver(site, name);
    if (round % 2 == 0) {
      EXPECT_EQ(loader.process().stop(SIGTERM), 0);
    } else {
      // The two leave at once, and each may think that the other is the last.
      loader.process().signal(SIGTERM);
    }
    EXPECT_EQ(driver.finish(), 0);
    EXPECT_EQ(loader.process().finish(), 0);
    EXPECT_THAT(segments_of(name), IsEmpty());
  }
}

TEST_F(LoaderFault, killed_with_no_client_its_segments_are_not_served_and_go_at_the_next_use) {
  EXPECT_EQ(LoaderProcess(service()).process().stop(SIGKILL), kKilled);
  EXPECT_EQ(segments_of(name).size(), 2);
  LoaderProcess next(service());
  EXPECT_EQ(attach().health().loader_starts, 1);

  EXPECT_EQ(next.process().stop(SIGKILL), kKilled);
  EXPECT_EQ(refusal_from([&] { attach(); }).code, UF_ERR_NO_SERVER);
  EXPECT_THAT(segments_of(name), IsEmpty());
}

TEST_F(LoaderFault, killed_before_it_is_ready_it_offers_nothing_and_blocks_nobody) {
  ServiceOptions options = service();
  options.memory = kDefaultMemory;
  auto& stores = shared_with_children<std::atomic<int>>();
  options.after_store = [&] {
    if (++stores == 100) ::pause();
  };
  Child loader([&] { const Service service(options); });
  await("the loader to hang", [&] { return stores == 100; });
  EXPECT_THAT(refusal_from([&] { attach(); }).message, HasSubstr("still starting"));
  EXPECT_EQ(loader.stop(SIGKILL), kKilled);

  const Served server = serve({"--memory", "64M"});
  const uf::Terrain terrain = attach();
  EXPECT_TRUE(terrain.health().all_resident);
  EXPECT_EQ(site.exact_pages(terrain).size(), site.page_centres().size());
}

TEST_F(LoaderFault, restarted_with_other_content_it_leaves_old_clients_the_old_terrain) {
  Served old_server = serve();
  Driver old_driver(site, name);
  std::optional<uf::Terrain> old_terrain = attach();
  old_driver.await_loading();
  old_server.process().stop(SIGKILL);

  const Site raised{.lift = 100};
  raised.write(file);
  Served server = serve();
  EXPECT_THAT(server.process().errors(), HasSubstr("attached to another terrain"));
  Driver driver(raised, name);
  driver.await_loading();
  old_driver.await_answers();
  EXPECT_TRUE(old_terrain->health().content_changed);
  EXPECT_FALSE(old_terrain->health().loader_alive);
  EXPECT_FALSE(attach().health().content_changed);
  EXPECT_THAT(refusal_from([&] { old_terrain->cursor().wait(9, 9, 1, kLongEnough); }).message,
              HasSubstr("attach again"));
  EXPECT_THAT(site.exact_pages(*old_terrain), ::testing::Not(IsEmpty()));

  // The old terrain's last client must not take the new one's segments with it.
  EXPECT_EQ(old_driver.finish(), 0);
  old_terrain.reset();
  EXPECT_EQ(segments_of(name).size(), 3);
  EXPECT_EQ(driver.finish(), 0);
}

TEST_F(LoaderFault, one_with_other_content_that_cannot_start_leaves_old_clients_as_they_were) {
  Served old_server = serve();
  const uf::Terrain terrain = attach();
  old_server.process().stop(SIGKILL);
  const std::string other = scratch / "other.ufdb";
  Site{.lift = 100}.write(other);

  const auto refusal = [&](Words command, const Words& options) {
    // Root needs no limit's leave until it gives up the capability.
    if (::geteuid() == 0)
      command.insert(command.end(), {"setpriv", "--bounding-set=-chown,-ipc_lock"});
    for (const Words& words : {underfoot_command({"serve", other, "--name", name}), options}) {
      command.insert(command.end(), words.begin(), words.end());
    }
    Process server(command);
    EXPECT_EQ(server.read_line(), std::nullopt);
    const Finished end = server.stop(SIGTERM);
    EXPECT_FALSE(terrain.health().content_changed) << end.err;
    EXPECT_EQ(segments_of(name).size(), 3) << end.err;
    return end.err;
  };
#ifndef UNDERFOOT_SANITIZED  // Sanitizers turn mlock into nothing.
  EXPECT_THAT(refusal({"prlimit", "--memlock=0"}, {"--lock-memory"}), HasSubstr("cannot lock"));
#endif
  EXPECT_THAT(refusal({}, {"--group", "54321"}), HasSubstr("must be a member"));
  EXPECT_THAT(refusal({"prlimit", "--fsize=4096"}, {}), HasSubstr("of shared memory"));
  EXPECT_THAT(refusal({}, {"--journal", other}), HasSubstr("is not a journal"));

  const Served again = serve();
  EXPECT_THAT(again.ready_line(), HasSubstr("with the last server's clients"));
  EXPECT_TRUE(terrain.health().loader_alive);
}

TEST_F(LoaderFault, a_second_one_is_refused_and_disturbs_nothing) {
  const Served server = serve();
  Driver driver(site, name);
  EXPECT_THAT(refusal_of(serve_arguments()),
              AllOf(HasSubstr(name), HasSubstr("already being served")));
  driver.await_loading();
  EXPECT_EQ(attach().health().loader_starts, 1);
  EXPECT_EQ(driver.finish(), 0);
}

TEST_F(LoaderFault, of_four_that_start_at_once_over_a_dead_one_exactly_one_serves) {
  EXPECT_EQ(LoaderProcess(service()).process().stop(SIGKILL), kKilled);
  struct Race {
    std::atomic<int> at_the_line, serving, refused;
  };
  Race& race = shared_with_children<Race>();
  std::deque<Child> rivals;
  for (int rival = 0; rival < 4; ++rival) {
    rivals.emplace_back([&] {
      ++race.at_the_line;
      await("the others", [&] { return race.at_the_line == 4; });
      try {
        Service winner(service());
        for (++race.serving;; ::usleep(1000)) winner.step();
      } catch (const Error& error) {
        race.refused += error.fault() == Fault::busy ? 1 : 0;
      }
    });
  }
  await("the race to end", [&] { return race.serving + race.refused == 4; });
  EXPECT_EQ(race.serving, 1);
  Driver driver(site, name);
  driver.await_loading();
  EXPECT_EQ(driver.finish(), 0);
}

TEST_F(LoaderFault, whose_segments_are_unlinked_goes_on_serving_the_clients_that_it_has) {
  Served server = serve();
  Driver driver(site, name);
  const uf::Terrain terrain = attach();
  remove_segments(SegmentNames(name));
  driver.await_loading();
  EXPECT_TRUE(terrain.health().loader_alive);
  EXPECT_EQ(refusal_from([&] { attach(); }).code, UF_ERR_NO_SERVER);
  EXPECT_EQ(server.process().stop(SIGTERM).status, 0);
  EXPECT_TRUE(terrain.health().content_changed);
  EXPECT_EQ(driver.finish(), 0);
}

}  // namespace
}  // namespace underfoot::testing::loader_test
