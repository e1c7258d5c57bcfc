// Events on a real server: the command, the control socket, and clients that query meanwhile.
#include <sched.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <atomic>
#include <csignal>
#include <list>
#include <thread>
#include <tuple>
#include <utility>

#include "runtime/control/requests.hpp"
#include "runtime/control/socket.hpp"
#include "tests/server/served_events.hpp"

namespace underfoot::testing::events_test {
namespace {

namespace fs = std::filesystem;
using namespace served_events;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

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

}  // namespace
}  // namespace underfoot::testing::events_test
