// `underfoot serve` and `underfoot status`, as an operator runs them.

#include <gmock/gmock.h>
#include <grp.h>
#include <sched.h>
#include <sys/stat.h>

#include <csignal>
#include <fstream>
#include <nlohmann/json.hpp>

#include "format/database.hpp"
#include "tests/support/analytic_database.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::testing::serve_test {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class Serve : public ::testing::Test {
 protected:
  Serve() {
    write_database(file_, {{{{0, 0, 1024, 1024}, 0}}, {{[](double x, double) { return x / 8; }}}});
  }

  /// Also checks that no segment is left.
  std::string refusal(Words options) const {
    const std::string name = unique_server_name();
    options.insert(options.begin(), {"serve", file_, "--name", name});
    std::string message = refusal_of(options);
    EXPECT_EQ(segments_of(name), Words{});
    return message;
  }

  ScratchDir folder_;
  std::string file_ = folder_ / "a.ufdb";
};

json status_of(const Served& server) {
  return json::parse(run_underfoot({"status", server.name(), "--json"}).out);
}

bool catches(pid_t process, int signal) {
  const std::string status = read_file("/proc/" + std::to_string(process) + "/status");
  const uint64_t caught = std::stoull(status.substr(status.find("SigCgt:") + 7), nullptr, 16);
  return (caught >> (signal - 1) & 1) != 0;
}

TEST_F(Serve, serves_once_ready_and_leaves_nothing_after_a_signal) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    Served server(file_);
    EXPECT_THAT(server.ready_line(), HasSubstr(server.name()));
    EXPECT_EQ(csv_rows(run_underfoot({"query", "--attach", server.name(), "80", "3"}).out)[1][2],
              "10.000000");
    EXPECT_NE(segments_of(server.name()), Words{});
    const Finished end = server.process().stop(signal);
    EXPECT_EQ(end.status, 0);
    EXPECT_EQ(segments_of(server.name()), Words{});
  }
}

TEST_F(Serve, stops_cleanly_on_a_signal_during_start_up) {
  for (const int microseconds : {0, 300, 1000, 3000}) {
    const std::string name = unique_server_name();
    Process server(underfoot_command({"serve", file_, "--name", name}));
    while (!catches(server.pid(), SIGTERM)) ::usleep(50);
    ::usleep(microseconds);
    EXPECT_EQ(server.stop(SIGTERM).status, 0);
    EXPECT_EQ(segments_of(name), Words{});
  }
}

TEST_F(Serve, a_signal_that_waited_while_it_loaded_stops_it_before_it_makes_anything) {
  const std::string name = unique_server_name(), journal = folder_ / "run.ufj";
  Words command = underfoot_command({"serve", file_, "--name", name, "--journal", journal});
  command.insert(command.begin(),
                 {"env", "--block-signal=TERM", "bash", "-c", R"(kill -TERM $$; exec "$0" "$@")"});
  const Finished end = run_process(command);
  EXPECT_EQ(end.status, 0) << end.err;
  EXPECT_EQ(end.out, "");
  EXPECT_EQ(segments_of(name), Words{});
  EXPECT_FALSE(std::filesystem::exists(journal));
}

TEST_F(Serve, a_second_server_of_the_name_is_refused_and_the_first_goes_on) {
  const Served first(file_);
  EXPECT_THAT(refusal_of({"serve", file_, "--name", first.name()}), HasSubstr(first.name()));
  EXPECT_EQ(status_of(first)["loader"], "running");
}

TEST_F(Serve, too_little_memory_is_refused_with_the_least_that_works) {
  EXPECT_THAT(refusal({"--memory", "64K"}), AllOf(HasSubstr("64 KiB"), HasSubstr("at least")));
}

TEST_F(Serve, bad_options_are_refused_before_anything_is_served) {
  EXPECT_THAT(refusal({"--memory", "lots"}), StartsWith("--memory: 'lots' is not a size"));
  EXPECT_THAT(refusal({"--cursors", "0"}), StartsWith("--cursors: 0 must be from 1"));
  EXPECT_THAT(refusal({"--horizon", "0"}), StartsWith("--horizon"));
  EXPECT_THAT(refusal({"--priority", "100"}), StartsWith("--priority: 100 must be from 1 to 99"));
  EXPECT_THAT(refusal({"--cpus", "one"}), HasSubstr("one"));
  EXPECT_THAT(refusal({"--cpus", "1023"}), HasSubstr("1023"));
  EXPECT_THAT(refusal({"--group", "no-such-group"}), HasSubstr("no-such-group"));
  EXPECT_THAT(refusal_of({"serve", file_, "--name", "a/b"}), HasSubstr("a/b"));
}

TEST_F(Serve, a_ready_line_that_cannot_be_written_is_an_error) {
  const std::string name = unique_server_name();
  EXPECT_THAT(refusal_of({"serve", file_, "--name", name}, {.output = "/dev/full"}),
              StartsWith("standard output"));
  EXPECT_EQ(segments_of(name), Words{});
}

TEST_F(Serve, says_what_to_change_when_the_system_forbids_priority_or_locking) {
  // Root needs no limit's leave until it gives up the capability.
  Words limited{"prlimit", "--rtprio=0", "--memlock=0"};
  if (::geteuid() == 0)
    limited.insert(limited.end(), {"setpriv", "--bounding-set=-sys_nice,-ipc_lock"});
  const auto refusal_when_limited = [&](const Words& options) {
    const std::string name = unique_server_name();
    Words command = underfoot_command({"serve", file_, "--name", name});
    command.insert(command.begin(), limited.begin(), limited.end());
    command.insert(command.end(), options.begin(), options.end());
    Process server(command);
    EXPECT_EQ(server.read_line(), std::nullopt);
    const Finished end = server.stop(SIGTERM);
    EXPECT_EQ(end.status, 2);
    EXPECT_EQ(segments_of(name), Words{});
    return end.err;
  };
  EXPECT_THAT(refusal_when_limited({"--priority", "10"}), HasSubstr("CAP_SYS_NICE"));
#ifndef UNDERFOOT_SANITIZED  // Sanitizers turn mlock into nothing.
  EXPECT_THAT(refusal_when_limited({"--lock-memory"}), HasSubstr("ulimit -l"));
#endif
}

TEST_F(Serve, runs_on_the_processors_that_it_is_given) {
  const int processor = ::sched_getcpu();
  Served server(file_, {"--cpus", std::to_string(processor)});
  cpu_set_t allowed;
  ASSERT_EQ(::sched_getaffinity(server.process().pid(), sizeof allowed, &allowed), 0);
  EXPECT_EQ(CPU_COUNT(&allowed), 1);
  EXPECT_TRUE(CPU_ISSET(processor, &allowed));
}

TEST_F(Serve, segments_are_private_unless_a_group_is_let_in) {
  const auto others_access = [](const Served& server) {
    mode_t access = 0;
    for (const std::string& segment : segments_of(server.name())) {
      struct stat file {};
      EXPECT_EQ(::stat(("/dev/shm/" + segment).c_str(), &file), 0);
      access |= file.st_mode & 077;
    }
    return access;
  };
  EXPECT_EQ(others_access(Served(file_)), 0);
  EXPECT_EQ(others_access(Served(file_, {"--group", std::to_string(::getegid())})), 060);
}

using Status = Serve;

TEST_F(Status, shows_each_cursor_and_takes_none_itself) {
  Served server(file_, {"--cursors", "2", "--memory", "2M"});
  const uf::Terrain terrain = uf::Terrain::attach(server.name());
  uf::Cursor driving = terrain.cursor();
  const uf::Cursor unused = terrain.cursor();
  driving.wait(500, 300, 5, 60);
  driving.query(5000, 300);
  driving.query(NAN, 300);
  driving.query(500, 300);

  const json status = status_of(server);
  EXPECT_EQ(status["content_hash"], Database(file_).content_hash());
  EXPECT_EQ(status["loader_pid"], server.process().pid());
  EXPECT_EQ(status["pages"], 256);
  EXPECT_EQ(status["all_resident"], false);
  EXPECT_LE(status["memory"], 2 << 20);
  ASSERT_EQ(status["cursors"].size(), 2);
  const json& cursor = status["cursors"][0];
  EXPECT_EQ(cursor["pid"], ::getpid());
  EXPECT_EQ(cursor["queries"], 3);
  EXPECT_EQ(cursor["outside"], 1);
  EXPECT_EQ(cursor["bad_input"], 1);
  EXPECT_NEAR(cursor["x"].get<double>(), 500, 1);
  EXPECT_EQ(status["cursors"][1]["x"], nullptr);

  const Finished text = run_underfoot({"status", server.name(), "--strict"});
  EXPECT_EQ(text.status, 0);
  EXPECT_THAT(text.out, AllOf(HasSubstr("running as process"), HasSubstr("cursors    2 of 2")));
}

TEST_F(Status, tells_a_stalled_loader_from_a_dead_one_while_clients_live) {
  Served server(file_);
  {
    const uf::Terrain terrain = uf::Terrain::attach(server.name());
    const uf::Cursor cursor = terrain.cursor();
    server.process().signal(SIGSTOP);
    while (terrain.health().loader_silence_s < 1.05) ::usleep(10000);
    EXPECT_EQ(status_of(server)["loader"], "stalled");
    EXPECT_THAT(run_underfoot({"status", server.name()}).out, HasSubstr("STALLED"));

    server.process().stop(SIGKILL);
    const Finished dead = run_underfoot({"status", server.name(), "--strict"});
    EXPECT_EQ(dead.status, 1);
    EXPECT_THAT(dead.out, HasSubstr("DEAD"));
    EXPECT_EQ(status_of(server)["cursors"].size(), 1);

    const Served again(file_, {}, server.name());
    EXPECT_EQ(status_of(again)["loader"], "running");
    EXPECT_EQ(status_of(again)["loader_starts"], 2);
  }
  EXPECT_EQ(segments_of(server.name()), Words{});
}

TEST_F(Status, a_damaged_page_is_reported_by_the_server_and_counted) {
  const uint64_t offset = Database(file_).find_page({0, 2, 3})->offset;
  std::fstream(file_, std::ios::in | std::ios::out).seekp(static_cast<int64_t>(offset) + 4)
      << "oops";
  Served server(file_);
  run_underfoot({"query", "--attach", server.name(), "130", "200"});
  EXPECT_EQ(status_of(server)["pages_bad"], 1);
  EXPECT_EQ(run_underfoot({"status", server.name(), "--strict"}).status, 1);
  EXPECT_THAT(server.process().stop(SIGTERM).err,
              AllOf(HasSubstr("underfoot: warning: "), HasSubstr("page (2, 3)")));
}

TEST_F(Status, names_a_server_that_does_not_exist) {
  const std::string name = unique_server_name();
  EXPECT_THAT(refusal_of({"status", name}), AllOf(HasSubstr(name), HasSubstr("underfoot serve")));
  EXPECT_EQ(segments_of(name), Words{});
}

}  // namespace
}  // namespace underfoot::testing::serve_test
