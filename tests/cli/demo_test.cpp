// `underfoot demo`: its story, and that it leaves nothing however it ends.

#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace underfoot::testing::demo_test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class Demo : public ::testing::Test {
 protected:
  ProcessOptions as_a_job() const {
    return {.environment = {"TMPDIR=" + temporary_.path().string()}};
  }

  static pid_t await_loader(Process& demo) {
    const std::string prefix = "   the loader is process ";
    return std::stoi(demo.await_line(prefix).substr(prefix.size()));
  }

  void expect_nothing_left(const Process& demo, pid_t loader) const {
    EXPECT_TRUE(std::filesystem::is_empty(temporary_.path()));
    EXPECT_EQ(segments_of("demo-" + std::to_string(demo.pid())), Words{});
    EXPECT_FALSE(std::filesystem::exists("/proc/" + std::to_string(loader)));
  }

  ScratchDir temporary_;
};

TEST_F(Demo, tells_the_whole_story_and_keeps_files_that_the_other_commands_take) {
  const ScratchDir kept;
  Process demo(underfoot_command({"demo", "--keep", kept.path()}), as_a_job());
  const pid_t loader = await_loader(demo);
  EXPECT_NE(segments_of("demo-" + std::to_string(demo.pid())), Words{});
  const Finished run = demo.finish();
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, "");
  EXPECT_THAT(
      run.out,
      AllOf(ContainsRegex("a tick took [1-9][0-9]* ns"),
            ContainsRegex("through the ford\n.*under 3.0. m of water, and the bridge is dry\n"
                          ".* m long, over the bridge\n.* [1-9][0-9.]* ha burned"),
            ContainsRegex("ruts [56][0-9] mm deep; the second sinks only [23][0-9] mm further"),
            ContainsRegex("the ruts on its bank are still [89][0-9] mm deep"),
            ContainsRegex("SIGKILL.*[1-9][0-9]* flagged as coarse"),
            HasSubstr("attached\n   2000 answers, all exact\n"),
            HasSubstr("3 events, so the ford is still under 3.0"),
            EndsWith(" layout " + (kept / "valley.toml").string() + "\n")));
  expect_nothing_left(demo, loader);
  EXPECT_THAT(read_file(kept / "valley.png"), StartsWith("\x89PNG"));
  EXPECT_THAT(read_file(kept / "ford.png"), StartsWith("\x89PNG"));

  const Words drive{"drive", "valley.ufdb", "--events", "storm.toml", "--from",    "80,330",
                    "--to",  "860,330",     "--speed",  "99",         "--unpaced", "--strict"};
  EXPECT_EQ(run_underfoot(drive, {.folder = kept.path()}).status, 0);
  EXPECT_THAT(refusal_of({"demo", "--keep", kept.path()}), HasSubstr("is not empty"));
}

TEST_F(Demo, ctrl_c_leaves_nothing_whether_its_loader_lives_or_not) {
  for (const char* moment : {"5. ", "9. "}) {
    Process demo(underfoot_command({"demo"}), as_a_job());
    const pid_t loader = await_loader(demo);
    demo.await_line(moment);
    ::kill(-demo.pid(), SIGINT);
    const Finished run = demo.finish();
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(run.out, EndsWith("Stopped.\n"));
    expect_nothing_left(demo, loader);
  }
}

}  // namespace
}  // namespace underfoot::testing::demo_test
