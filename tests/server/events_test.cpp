// Events on real servers: the command, the socket, journals, scenarios, replay and several hosts.

#include <gmock/gmock.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <fstream>
#include <list>
#include <thread>
#include <tuple>
#include <utility>

#include "base/os/peers.hpp"
#include "runtime/control/requests.hpp"
#include "runtime/control/socket.hpp"
#include "tests/server/valley.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace underfoot::testing::events_test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

bool eventually(const std::function<bool()>& holds) {
  for (int attempt = 0; attempt < 12000; ++attempt) {
    if (holds()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return false;
}

uf::Terrain attach(const Served& server) {
  return uf::Terrain::attach(server.name());
}

std::string status_of(const Served& server) {
  return run_underfoot({"status", server.name()}).out;
}

/// Returns once every thread of it has stopped.
void suspend(Served& server) {
  server.process().signal(SIGSTOP);
  siginfo_t info{};
  ::waitid(P_PID, server.process().pid(), &info, WSTOPPED);
}

class Events : public ::testing::Test {
 protected:
  std::string refusal(Words options) const {
    options.insert(options.begin(), {"serve", file_, "--name", unique_server_name()});
    return refusal_of(options);
  }

  ScratchDir folder_;
  std::string file_ = write_valley(folder_ / "a.ufdb");
  std::string journal_ = folder_ / "run.ufj";
};

TEST_F(Events, a_budget_with_no_room_for_floods_serves_the_ground_and_names_what_they_need) {
  file_ = write_valley(folder_ / "long.ufdb", 32768);
  std::string enough;
  {
    const Served tight(file_, {"--memory", "3M"});
    const std::string refused = refusal_of({"event", tight.name(), "flood", "--level", "2"});
    ASSERT_THAT(refused, HasSubstr("no room for floods and fires; give it at least "));
    enough = std::to_string(std::stoi(refused.substr(refused.find("at least ") + 9))) + "M";
    EXPECT_EQ(run_underfoot({"event", tight.name(), "weather", "--wetness", "1"}).status, 0);
    uf::Cursor cursor = attach(tight).cursor();
    cursor.wait(30000, 16, 1, 60);
    EXPECT_EQ(cursor.query(30000, 16).z, 2);
    EXPECT_EQ(cursor.query(30000, 16).friction, 0.1F);
  }
  {
    const Served roomy(file_, {"--memory", enough, "--journal", journal_});
    attach(roomy).apply(flood_to(2));
    EXPECT_NEAR(depth_in(attach(roomy)), 2, 0.01);
  }
  EXPECT_THAT(refusal({"--memory", "3M", "--journal", journal_}), HasSubstr("at least " + enough));
}

TEST_F(Events, every_kind_is_typed_listed_and_taken_back) {
  const Served server(file_);
  const std::vector<Words> typed{
      {"flood", "--id", "a", "--at", "100,-1", "--level", "2"},
      {"flood", "--stage", "1.25"},
      {"fire", "--at", "100,100", "--min-density", "0.5", "--radius", "30"},
      {"patch", "--bounds", "10,-50,20,-40", "--friction", "0.2", "--z-range", "-1,9"},
      {"patch", "--at", "50,-60", "--radius", "3", "--material", "m11"},
      {"weather", "--wetness", "0.5"},
      {"barrier", "--line", "300,-100,300,100", "--crest", "9"},
      {"crater", "--at", "400,1", "--radius", "0.5", "--depth", "3"},
      {"berm", "--line", "40,-90,40,-70", "--height", "1.5", "--width", "4"},
      {"retreat", "--id", "a"},
      {"undo"}};
  for (Words words : typed) {
    words.insert(words.begin(), {"event", server.name()});
    const Finished run = run_underfoot(words);
    ASSERT_THAT(run.out, StartsWith("generation ")) << run.err;
  }
  uf::Cursor cursor = attach(server).cursor();
  EXPECT_EQ(cursor.query(100, 0).water_depth, 2);
  EXPECT_EQ(cursor.query(400, 0).water_depth, 1.25);
  EXPECT_EQ(cursor.query(100, 110).overlay, UF_BURNED);
  EXPECT_EQ(cursor.query(15, -45).friction, 0.2F);
  EXPECT_EQ(cursor.query(50, -60).material, 11);
  EXPECT_THAT(run_underfoot({"query", "--attach", server.name(), "400", "1"}).out,
              HasSubstr(",flooded|deformed,ok"));

  const std::string list = run_underfoot({"event", server.name(), "list"}).out;
  for (const Words& words : typed) {
    std::string line;
    for (const std::string& word : words) line += " " + word;
    EXPECT_THAT(list, HasSubstr(line + "\n"));
  }
  EXPECT_THAT(status_of(server), AllOf(HasSubstr("generation 11: 2 floods"), HasSubstr("2 patches"),
                                       HasSubstr("1 crater, 1 berm")));
  EXPECT_THAT(refusal_of({"event", server.name(), "fire", "--wind", "3"}), HasSubstr("use one of"));
  EXPECT_THAT(refusal_of({"event", server.name(), "flod"}), HasSubstr("did you mean \"flood\""));
  EXPECT_THAT(refusal_of({"event", server.name(), "fire", "--at", "-9,0"}), HasSubstr("outside"));
  EXPECT_THAT(run_underfoot({"event", server.name(), "reset", "--json"}).out,
              StartsWith("{\"generation\":12,\"floods\":0,"));
  EXPECT_THAT(refusal_of({"event", unique_server_name(), "undo"}), HasSubstr("is not running"));
  EXPECT_THAT(refusal_of({"event", file_, "undo"}), HasSubstr("is a file"));
}

TEST_F(Events, a_height_under_the_whole_terrain_gets_a_warning) {
  const Served server(file_);
  for (Words words : {Words{"flood", "--level"},
                      {"barrier", "--line", "9,-9,9,9", "--crest"},
                      {"patch", "--bounds", "0,0,9,9", "--friction", "1", "--z-range", "-9"}}) {
    words.insert(words.begin(), {"event", server.name()});
    words.emplace_back("-1");
    EXPECT_THAT(run_underfoot(words).err, HasSubstr("-1 is under the whole terrain"));
    words.back() = "0";
    EXPECT_EQ(run_underfoot(words).err, "");
  }
}

TEST_F(Events, a_server_with_the_longest_name_takes_them) {
  const std::string name = unique_server_name();
  const Served server(file_, {}, name + std::string(200 - name.size(), 'n'));
  EXPECT_EQ(attach(server).apply(flood_to(1)).generation, 1);
}

TEST_F(Events, their_thread_lacks_the_paging_threads_priority) {
  Process server(
      underfoot_command({"serve", file_, "--name", unique_server_name(), "--priority", "1"}));
  if (!server.read_line()) GTEST_SKIP() << "this system allows no real-time priority";
  int ordinary = 0;
  for (const auto& task :
       fs::directory_iterator("/proc/" + std::to_string(server.pid()) + "/task")) {
    const pid_t thread = std::stoi(task.path().filename());
    EXPECT_EQ(::sched_getscheduler(thread), thread == server.pid() ? SCHED_FIFO : SCHED_OTHER);
    ordinary += thread != server.pid() ? 1 : 0;
  }
  EXPECT_GE(ordinary, 1);
  EXPECT_EQ(server.stop(SIGTERM).status, 0);
}

/// A client that has sent these bytes, and reads nothing.
Descriptor raw_client(const Served& server, std::string_view bytes) {
  sockaddr_un address{AF_UNIX, {}};
  ("/dev/shm/underfoot." + server.name() + ".control").copy(address.sun_path, 107);
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  EXPECT_EQ(::connect(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  ::send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  return socket;
}

TEST_F(Events, silent_and_confused_clients_hold_nobody_up) {
  using namespace std::string_view_literals;
  const Served server(file_);
  std::list<Descriptor> silent;
  for (int i = 0; i < 20; ++i) silent.push_back(raw_client(server, i % 2 == 0 ? "" : "UFCT"));
  raw_client(server, "UFCT\2\0\2\0\4\0\0\0\0\0\0\0"sv);
  for (const auto& [request, reason] : {std::pair{"UFCT\1\0\2\0\0\0\0\0"sv, "version"},
                                        {"UFCT\2\0\1\0\0\0\0\x7F"sv, "too large"},
                                        {"UFCT\2\0\1\0\4\0\0\0\0\0\0\0"sv, "ends early"},
                                        {"UFCT\2\0\2\0\5\0\0\0\1\0\0\0x"sv, "another terrain"}}) {
    std::string reply(200, '\0');
    ::recv(raw_client(server, request).get(), reply.data(), reply.size(), MSG_WAITALL);
    EXPECT_THAT(reply, HasSubstr(reason));
  }
  EXPECT_EQ(attach(server).apply(flood_to(1)).generation, 1);
}

/// The whole frame of a request.
std::string request_of(RequestKind kind, const Bytes& question) {
  ByteWriter out;
  out.put(FrameHead{.code = static_cast<uint16_t>(kind),
                    .bytes = static_cast<uint32_t>(sizeof(uint32_t) + question.size())});
  out.put_text("");
  out.put_bytes(question.data(), question.size());
  const Bytes bytes = out.take();
  return {bytes.begin(), bytes.end()};
}

TEST_F(Events, one_goes_before_the_routes_that_wait) {
  Served server(file_);
  ByteWriter route;
  route.put(RouteRequest{{20, 40}, {400, 40}});
  const std::string asked = request_of(RequestKind::route, route.take());
  // Its kind, no numbers, and an empty id, material and line.
  Bytes reset(20);
  reset[0] = UF_EVENT_RESET;

  suspend(server);
  std::list<Descriptor> planners;
  for (int i = 0; i < 3; ++i) planners.push_back(raw_client(server, asked));
  const Descriptor instructor = raw_client(server, request_of(RequestKind::apply, reset));
  server.process().signal(SIGCONT);
  for (const Descriptor& planner : planners) {
    Bytes reply(2 * sizeof(FrameHead) + 2 * sizeof(double) + sizeof(uint32_t));
    ::recv(planner.get(), reply.data(), reply.size(), MSG_WAITALL);
    ByteReader in(reply);
    EXPECT_EQ(in.get<FrameHead>().code, FrameHead::kBegun);
    EXPECT_EQ(in.get<FrameHead>().code, FrameHead::kDone);
    EXPECT_NEAR(in.get<double>(), 380, 1);
    EXPECT_TRUE(std::isnan(in.get<double>())) << "it has no vehicle, and so no time";
    EXPECT_EQ(in.get<uint32_t>(), 1) << "the route's generation";
  }
}

TEST_F(Events, one_that_times_out_on_a_stalled_server_is_never_applied) {
  Served server(file_);
  const uf::Terrain terrain = attach(server);
  const uf_event event = flood_to(3);
  suspend(server);
  EXPECT_EQ(uf_event_apply(terrain.get(), &event, nullptr), UF_ERR_TIMEOUT);
  EXPECT_THAT(uf_last_error(), HasSubstr("is not applied"));
  server.process().signal(SIGCONT);
  EXPECT_EQ(terrain.hazards().generation, 0);
}

TEST_F(Events, a_client_of_a_dead_server_or_of_replaced_content_is_refused) {
  Served first(file_);
  const uf::Terrain terrain = attach(first);
  const uf_event event = flood_to(3);
  EXPECT_EQ(uf_events_load(terrain.get(), "s.toml"), UF_ERR_ARGUMENT);
  first.process().stop(SIGKILL);
  EXPECT_EQ(uf_event_apply(terrain.get(), &event, nullptr), UF_ERR_LOADER_DEAD);
  const Served second(write_valley(folder_ / "b.ufdb", 256), {}, first.name());
  EXPECT_EQ(uf_event_apply(terrain.get(), &event, nullptr), UF_ERR_LOADER_DEAD);
  EXPECT_THAT(uf_last_error(), HasSubstr("attach again"));
  EXPECT_EQ(attach(second).generation(), 0);
}

/// Queries without a pause, and keeps the lowest depth that it was given.
class Watcher {
 public:
  explicit Watcher(const uf::Terrain& terrain)
      : thread_([this, cursor = terrain.cursor()](const std::stop_token& stop) mutable {
          while (!stop.stop_requested()) {
            const uf_sample sample = cursor.query(100, 0);
            if (sample.status == 0)
              lowest_depth_ = std::min(lowest_depth_.load(), sample.water_depth);
            std::this_thread::yield();
          }
        }) {}
  float lowest_depth() const { return lowest_depth_; }

 private:
  std::atomic<float> lowest_depth_{INFINITY};
  std::jthread thread_;
};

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

TEST_F(Events, a_client_querying_during_ten_thousand_never_sees_a_mixed_one) {
  constexpr uint32_t kEvents = 10'000;
  const auto event = [](int kind, uint32_t given = 0) {
    auto made = uf::sized<uf_event>();
    made.kind = kind, made.given = given;
    return made;
  };
  uf_event fire = event(UF_EVENT_FIRE, UF_GIVEN_AT),
           rain = event(UF_EVENT_WEATHER, UF_GIVEN_WETNESS),
           oil = event(UF_EVENT_PATCH, UF_GIVEN_BOUNDS | UF_GIVEN_FRICTION);
  fire.at[0] = fire.at[1] = 100;
  rain.wetness = 0.5;
  oil.bounds[2] = oil.bounds[3] = 128, oil.friction = 0.125;
  // It ends with nothing standing, so a generation's state follows from its place in the cycle.
  const std::vector<uf_event> cycle{fire,
                                    flood_to(12),
                                    oil,
                                    flood_to(9),
                                    event(UF_EVENT_UNDO),
                                    rain,
                                    flood_to(3),
                                    event(UF_EVENT_RETREAT),
                                    event(UF_EVENT_RESET)};
  const std::array<double, 3> ys{-70, 10, 70};
  const auto overlaid = [](const uf_sample& sample) {
    return std::tuple(sample.water_depth, sample.friction, sample.overlay);
  };
  const uf::Terrain at_rest = uf::Terrain::open(file_);
  std::vector<std::array<uf_sample, 3>> expected(cycle.size());
  for (size_t place = 0; place < cycle.size(); ++place) {
    for (size_t i = 0; i < ys.size(); ++i) expected[place][i] = at_rest.cursor().query(100, ys[i]);
    at_rest.apply(cycle[place]);
  }
  ASSERT_EQ(overlaid(expected[3][2]),
            std::tuple(12 - 70 / 8.0F, 0.125F, UF_FLOODED | UF_BURNED | UF_PATCHED));

  const Served server(file_);
  const uf::Terrain terrain = attach(server);
  uf::Cursor cursor = terrain.cursor();
  std::atomic<bool> done = false;
  const std::jthread sender([&](const std::stop_token& stop) {
    for (uint32_t sent = 0; sent < kEvents && !stop.stop_requested(); ++sent) {
      EXPECT_EQ(uf_event_apply(terrain.get(), &cycle[sent % cycle.size()], nullptr), UF_OK);
    }
    done = true;
  });
  uint32_t last = 0, seen = 0;
  for (size_t asked = 0; !done; ++asked) {
    if (asked % 256 == 0) std::this_thread::yield();
    const uf_sample sample = cursor.query(100, ys[asked % ys.size()]);
    if (sample.status == UF_OVERLAY_UNKNOWN) continue;
    ASSERT_GE(sample.generation, last);
    ASSERT_EQ(overlaid(sample), overlaid(expected[sample.generation % cycle.size()][asked % 3]))
        << "generation " << sample.generation;
    seen += std::exchange(last, sample.generation) != sample.generation ? 1 : 0;
  }
  EXPECT_EQ(terrain.generation(), kEvents);
  EXPECT_GT(seen, cycle.size());
}

class Hosts : public Events {
 protected:
  static void expect_catches_up(const uf::Terrain& follower, const uf::Terrain& leader) {
    const uf_hazards wanted = leader.hazards();
    EXPECT_TRUE(eventually([&] {
      return follower.generation() == wanted.generation && depth_in(follower) == depth_in(leader);
    }));
    EXPECT_STREQ(follower.hazards().state_hash, wanted.state_hash);
  }

  std::string port_ = std::to_string(free_udp_port());
  Words leads_{"--lead", "127.0.0.1", "--port", port_};
  Words follows_{"--follow", "127.0.0.1", "--port", port_};
};

TEST_F(Hosts, followers_that_join_late_restart_or_are_cut_off_catch_up) {
  const Served leader(file_, leads_);
  Served early(file_, follows_);
  const uf::Terrain led = attach(leader), first = attach(early);
  for (int i = 1; i <= 300; ++i) led.apply(flood_to(i / 100.0));
  Served late(file_, follows_);
  const uf::Terrain second = attach(late);
  expect_catches_up(first, led);
  expect_catches_up(second, led);
  EXPECT_THAT(refusal_of({"event", late.name(), "undo"}),
              HasSubstr("follows the leader at host 127.0.0.1"));

  suspend(early);
  for (int i = 1; i <= 2000; ++i) led.apply(flood_to(3 + i / 1000.0));
  const Watcher watcher(second);
  late.process().stop(SIGKILL);
  const Served again(file_, follows_, late.name());
  expect_catches_up(second, led);
  EXPECT_GE(watcher.lowest_depth(), 3);

  ASSERT_TRUE(
      eventually([&] { return status_of(leader).find("1 follower\n") != std::string::npos; }));
  led.apply(flood_to(8));
  early.process().signal(SIGCONT);
  expect_catches_up(first, led);
}

TEST_F(Hosts, followers_go_with_a_leader_that_restarts_with_or_without_its_journal) {
  Words journaled = leads_;
  journaled.insert(journaled.end(), {"--journal", journal_});
  Served first(file_, journaled), follower(file_, follows_);
  const uf::Terrain led = attach(first), following = attach(follower);
  for (const double level : {1, 2, 3}) led.apply(flood_to(level));
  expect_catches_up(following, led);
  EXPECT_THAT(refusal(leads_), HasSubstr("no other leader"));
  {
    const Watcher watcher(following);
    first.process().stop(SIGKILL);
    Served second(file_, journaled, first.name());
    led.apply(flood_to(4));
    expect_catches_up(following, led);
    EXPECT_EQ(watcher.lowest_depth(), 3);
    second.process().stop(SIGKILL);
  }
  {
    suspend(follower);
    const Served third(file_, leads_, first.name());
    for (const double level : {9, 8, 7, 6}) led.apply(flood_to(level));
    follower.process().signal(SIGCONT);
    expect_catches_up(following, led);
  }
  const Served stranger(write_valley(folder_ / "b.ufdb", 256), leads_);
  ASSERT_TRUE(eventually([&] { return status_of(follower).find("REFUSED") != std::string::npos; }));
  EXPECT_EQ(run_underfoot({"status", follower.name(), "--strict"}).status, 1);
  EXPECT_EQ(depth_in(following), 6);
  const Finished refused = run_underfoot(
      {"serve", file_, "--name", unique_server_name(), "--follow", "127.0.0.1", "--port", port_});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("it has another database"));
}

TEST_F(Hosts, every_loopback_address_names_this_host) {
  const Served leader(file_, {"--lead", "127.0.1.1", "--port", port_});
  attach(leader).apply(flood_to(1));
  for (const std::string address : {"127.0.1.1", "127.0.0.1"}) {
    const Served follower(file_, {"--follow", address, "--port", port_});
    EXPECT_EQ(attach(follower).generation(), 1) << address;
  }
}

TEST_F(Hosts, a_follower_that_hears_no_leader_starts_without_one) {
  Served follower(file_, follows_);
  EXPECT_THAT(follower.process().errors(), HasSubstr("has not answered"));
  EXPECT_EQ(attach(follower).generation(), 0);
  EXPECT_THAT(status_of(follower), HasSubstr("CUT OFF"));
}

/// A UDP socket at 127.0.0.`host`.
Descriptor loopback_socket(uint32_t host, sockaddr_in& address) {
  Descriptor socket(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  address = {AF_INET, 0, {htonl(INADDR_LOOPBACK - 1 + host)}, {}};
  socklen_t length = sizeof address;
  EXPECT_EQ(::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), length), 0);
  ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &length);
  return socket;
}

TEST_F(Hosts, a_host_that_is_not_named_is_not_heard) {
  sockaddr_in listening{}, sending{};
  const Descriptor listener = loopback_socket(1, listening);
  os::Peers({"127.0.0.1"}, ntohs(listening.sin_port)).admit_only_these(listener.get());
  for (const uint32_t host : {2, 1}) {
    ASSERT_EQ(::sendto(loopback_socket(host, sending).get(), &host, sizeof host, 0,
                       reinterpret_cast<sockaddr*>(&listening), sizeof listening),
              sizeof host);
  }
  uint32_t first_heard = 0;
  ::recv(listener.get(), &first_heard, sizeof first_heard, 0);
  EXPECT_EQ(first_heard, 1);
}

TEST_F(Hosts, options_that_cannot_work_are_refused) {
  EXPECT_THAT(refusal({"--port", port_}), HasSubstr("add --lead or --follow"));
  EXPECT_THAT(refusal({"--follow", "127.0.0.1:" + port_}), HasSubstr("with --port"));
  EXPECT_THAT(refusal({"--follow", "127.0.0.1", "--port", port_, "--journal", journal_}),
              HasSubstr("to the leader"));
  EXPECT_THAT(refusal({"--follow", "127.0.0.1", "--lead", "127.0.0.1", "--port", port_}),
              HasSubstr("cannot both"));
}

}  // namespace
}  // namespace underfoot::testing::events_test
