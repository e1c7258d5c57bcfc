// Events that a server keeps in a journal or takes from a scenario, and the replay of a drive.
#include <sys/resource.h>

#include <csignal>
#include <fstream>

#include "tests/server/served_events.hpp"

namespace underfoot::testing::journal_test {
namespace {

namespace fs = std::filesystem;
using namespace served_events;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST_F(Events, a_journal_carries_clients_over_a_kill_and_without_one_they_are_reset) {
  Served first(file_, {"--journal", journal_});
  const uf::Terrain terrain = attach(first);
  for (int level = 1; level <= 50; ++level) terrain.apply(flood_to(level / 10.0));
  const uf_hazards before = terrain.hazards();
  EXPECT_THAT(refusal({"--journal", journal_}), HasSubstr("another server has this journal"));
  {
    const Watcher watcher(terrain);
    first.process().stop(SIGKILL);
    std::ofstream(journal_, std::ios::app) << "torn";
    Served second(file_, {"--journal", journal_}, first.name());
    EXPECT_THAT(second.process().errors(), HasSubstr("dropped 4 bytes"));
    EXPECT_STREQ(terrain.hazards().state_hash, before.state_hash);
    EXPECT_EQ(terrain.apply(flood_to(6)).generation, 51);
    EXPECT_EQ(watcher.lowest_depth(), 5);
  }
  EXPECT_EQ(csv_rows(run_underfoot({"query", file_, "--events", journal_, "100", "0"}).out)[1][9],
            "6.000000");
  Served third(file_, {}, first.name());
  EXPECT_THAT(third.process().errors(), HasSubstr("go back from generation 51 to 0"));
  EXPECT_EQ(depth_in(terrain), 0);
}

TEST_F(Events, a_journal_that_is_damaged_or_anothers_is_refused_and_kept) {
  {
    const Served server(file_, {"--journal", journal_});
    for (const double level : {1, 2}) attach(server).apply(flood_to(level));
  }
  std::string bytes = read_file(journal_);
  const std::string other = write_valley(folder_ / "b.ufdb", 256);
  EXPECT_THAT(refusal_of({"serve", other, "--name", unique_server_name(), "--journal", journal_}),
              HasSubstr("another database"));
  EXPECT_THAT(refusal_of({"query", other, "--events", journal_, "1", "1"}),
              HasSubstr("another database"));
  EXPECT_EQ(read_file(journal_), bytes);

  bytes[bytes.size() - 12] ^= 1;
  folder_.write("run.ufj", bytes);
  EXPECT_THAT(refusal({"--journal", journal_}), HasSubstr("the events before it (1)"));
  EXPECT_EQ(read_file(journal_), bytes);
  EXPECT_THAT(refusal({"--journal", folder_.write("notes", "mine")}), HasSubstr("not a journal"));
  EXPECT_EQ(read_file(folder_ / "notes"), "mine");
  EXPECT_THAT(refusal({"--journal", folder_ / "new.ufj", "--memory", "1K"}), HasSubstr("memory"));
  EXPECT_FALSE(fs::exists(folder_ / "new.ufj"));
}

TEST_F(Events, a_failed_write_of_the_journal_changes_nothing) {
  Served server(file_, {"--journal", journal_});
  const uf::Terrain terrain = attach(server);
  terrain.apply(flood_to(1));
  const std::string bytes = read_file(journal_);
  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{bytes.size() + 10, usual.rlim_max};
  ASSERT_EQ(::prlimit(server.process().pid(), RLIMIT_FSIZE, &tight, nullptr), 0);
  const uf_event event = flood_to(2);
  EXPECT_EQ(uf_event_apply(terrain.get(), &event, nullptr), UF_ERR_IO);
  EXPECT_EQ(depth_in(terrain), 1);
  EXPECT_EQ(read_file(journal_), bytes);
  ::prlimit(server.process().pid(), RLIMIT_FSIZE, &usual, nullptr);
  EXPECT_EQ(terrain.apply(event).generation, 2);
}

TEST_F(Events, a_server_whose_journal_cannot_grow_serves_and_refuses_them_until_it_can) {
  Served first(file_, {"--journal", journal_});
  const uf::Terrain terrain = attach(first);
  for (const double level : {1, 2}) terrain.apply(flood_to(level));
  first.process().stop(SIGKILL);
  const std::string bytes = read_file(journal_);

  Words command =
      underfoot_command({"serve", file_, "--name", first.name(), "--journal", journal_});
  command.insert(command.begin(),
                 {"prlimit", "--fsize=" + std::to_string(bytes.size() + 10) + ":"});
  Process second(command);
  second.await_line("ready");
  EXPECT_THAT(second.errors(), HasSubstr("new events are refused"));
  const uf_event event = flood_to(3);
  EXPECT_EQ(uf_event_apply(terrain.get(), &event, nullptr), UF_ERR_IO);
  EXPECT_EQ(terrain.hazards().generation, 2);
  EXPECT_EQ(depth_in(terrain), 2);
  EXPECT_EQ(read_file(journal_), bytes);

  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  ASSERT_EQ(::prlimit(second.pid(), RLIMIT_FSIZE, &usual, nullptr), 0);
  EXPECT_EQ(terrain.apply(event).generation, 3);
  second.stop(SIGKILL);
  const Served third(file_, {"--journal", journal_}, first.name());
  EXPECT_EQ(depth_in(terrain), 3);
  for (const int level : {2, 1, 0}) {
    EXPECT_EQ(run_underfoot({"event", third.name(), "undo"}).status, 0);
    EXPECT_EQ(depth_in(terrain), level);
  }
}

TEST_F(Events, a_scenario_resumes_with_no_repeat_and_no_gap) {
  const std::string rise = "[[event]]\nkind='flood'\nstage=5\nfrom=1\nduration=1\nstep=0.025\n";
  const Words options{"--journal", journal_, "--events", folder_.write("s.toml", rise)};
  Served first(file_, options);
  const uf::Terrain terrain = attach(first);
  EXPECT_GE(depth_in(terrain), 1);
  ASSERT_TRUE(eventually([&] { return terrain.generation() >= 5; }));
  first.process().stop(SIGKILL);
  {
    const Served second(file_, options, first.name());
    ASSERT_TRUE(eventually([&] { return depth_in(terrain) == 5; }));
    ASSERT_EQ(terrain.generation(), 41);
    for (uint32_t step = 0; step <= 40; ++step) {
      auto event = uf::sized<uf_event>();
      double time = -1;
      uf_event_get(terrain.get(), step + 1, &event, &time);
      EXPECT_NEAR(event.stage, 1 + step / 10.0, 1e-12);
      EXPECT_EQ(time, step / 40.0);
    }
  }
  EXPECT_EQ(
      csv_rows(run_underfoot({"query", file_, "--events", journal_, "--time", "0.5", "100", "0"})
                   .out)[1][9],
      "3.000000");
  folder_.write("s.toml", "[[event]]\nkind='reset'\n");
  EXPECT_THAT(refusal(options), HasSubstr("another scenario"));
  folder_.write("s.toml", rise + "[[event]]\nkind='fire'\nat=[-900,0]\ntime=3600\n");
  EXPECT_THAT(refusal({"--events", folder_ / "s.toml"}), HasSubstr("s.toml:7: fire"));
}

TEST_F(Events, a_live_trace_replays_bit_for_bit) {
  const std::string trace = folder_ / "trace.csv";
  {
    const Served server(file_, {"--journal", journal_});
    const uf::Terrain terrain = attach(server);
    Process drive(underfoot_command({"drive", "--attach", server.name(), "--path",
                                     folder_.write("p.csv", "5,-20\n45,21\n"), "--speed", "90",
                                     "--duration", "200", "--trace", trace}));
    for (const double level : {0.1, 0.7, 1.3, 2.9}) {
      terrain.apply(flood_to(level));
      const uint64_t asked = terrain.cursor_status(0).queries;
      ASSERT_TRUE(eventually([&] { return terrain.cursor_status(0).queries > asked + 200; }));
    }
    ASSERT_EQ(drive.stop(SIGINT).status, 0);
  }
  const Words replay{"replay", file_, "--trace", trace, "--journal", journal_};
  const Finished agreed = run_underfoot(replay);
  EXPECT_EQ(agreed.status, 0) << agreed.err;
  EXPECT_THAT(agreed.out, AllOf(StartsWith("agrees"), HasSubstr("up to generation 4")));
  EXPECT_THAT(refusal_of({"replay", file_, "--trace", trace}), HasSubstr("ends at generation 0"));

  std::string rows = read_file(trace);
  rows.insert(rows.size() - 1, "1");
  folder_.write("trace.csv", rows);
  const Finished differed = run_underfoot(replay);
  EXPECT_EQ(differed.status, 1);
  EXPECT_THAT(differed.out, AllOf(StartsWith("DIFFERS in 1 "), HasSubstr("exact_water_depth")));
}

TEST_F(Events, one_that_a_server_skips_is_skipped_in_its_replay_and_refused_elsewhere) {
  const std::string trace = folder_ / "trace.csv";
  const std::string skipping =
      "[[event]]\nkind='flood'\nlevel=1\nid='a'\n"
      "[[event]]\nkind='retreat'\nid='b'\n";
  const std::string scenario =
      folder_.write("s.toml", skipping + "[[event]]\nkind='weather'\nwetness=1\n");
  {
    Served server(file_, {"--events", scenario, "--journal", journal_});
    ASSERT_TRUE(eventually([&] { return attach(server).generation() == 2; }));
    EXPECT_THAT(server.process().errors(), AllOf(HasSubstr("warning"), HasSubstr("s.toml:5")));
    const Finished drive =
        run_underfoot({"drive", "--attach", server.name(), "--speed", "90", "--duration", "0.02",
                       "--path", folder_.write("p.csv", "5,-2\n45,2\n"), "--trace", trace});
    ASSERT_EQ(drive.status, 0) << drive.err;
  }
  for (const std::string& events : {scenario, journal_}) {
    EXPECT_THAT(run_underfoot({"replay", file_, "--trace", trace, "--events", events}).out,
                AllOf(StartsWith("agrees"), HasSubstr("up to generation 2")));
  }
  EXPECT_EQ(run_underfoot({"query", file_, "--events", journal_, "5", "0"}).status, 0);
  EXPECT_THAT(refusal_of({"query", file_, "--events", scenario, "5", "0"}), HasSubstr("s.toml:5"));
  folder_.write("s.toml", skipping);
  EXPECT_THAT(refusal_of({"replay", file_, "--trace", trace, "--events", scenario}),
              AllOf(HasSubstr("ends at generation 1"), HasSubstr("s.toml:5")));
}

TEST_F(Events, a_drive_on_a_file_meets_each_at_its_time) {
  const std::string floods =
      "[[event]]\nkind='flood'\nlevel=1\n[[event]]\nkind='flood'\nlevel=2\ntime=2\n"
      "[[event]]\nkind='flood'\nlevel=3\ntime=60\n";
  const std::string scenario = folder_.write("s.toml", floods), trace = folder_ / "trace.csv";
  Words drive{"drive", file_, "--events", scenario, "--trace", trace, "--unpaced"};
  drive.insert(drive.end(), {"--path", folder_.write("p.csv", "5,0\n45,0\n")});
  drive.insert(drive.end(), {"--speed", "10", "--rate", "1"});
  const auto depths = [&] {
    const auto rows = csv_rows(read_file(trace));
    std::vector<double> each_tick;
    for (size_t row = 1; row < rows.size(); row += 4) each_tick.push_back(std::stod(rows[row][12]));
    return each_tick;
  };
  // The wheels stand 0.1 m above the river's bed.
  using ::testing::DoubleNear, ::testing::Pointwise;
  EXPECT_THAT(run_underfoot(drive).err, HasSubstr("ended before 1 of the 3 events"));
  EXPECT_THAT(depths(), Pointwise(DoubleNear(1e-3), {0.9, 0.9, 1.9, 1.9}));
  EXPECT_EQ(run_underfoot({"replay", file_, "--trace", trace, "--events", scenario}).status, 0);

  folder_.write("s.toml", floods + "[[event]]\nkind='fire'\nat=[-900,0]\ntime=3600\n");
  EXPECT_THAT(refusal_of(drive), HasSubstr("s.toml:12: fire"));
  drive.insert(drive.end(), {"--time", "60"});
  EXPECT_EQ(run_underfoot(drive).err, "");
  EXPECT_THAT(depths(), Pointwise(DoubleNear(1e-3), {2.9, 2.9, 2.9, 2.9}));
}

}  // namespace
}  // namespace underfoot::testing::journal_test
