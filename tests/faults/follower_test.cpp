// A follower whose leader is slow, or has computed another state, as one of a faulty release might.

#include <thread>

#include "runtime/server/dds_link.hpp"
#include "tests/faults/fault_test.hpp"
#include "tests/server/valley.hpp"

namespace underfoot::testing::follower_test {
namespace {

using FollowerFault = FaultTest;

/// A leader that sends only what the test tells it to.
class ScriptedLeader {
 public:
  explicit ScriptedLeader(std::string content_hash) : content_hash_(std::move(content_hash)) {}

  std::string port() const { return std::to_string(peers_.port); }
  bool has_follower() const { return link_.followers() > 0; }
  void send_state(uint32_t generation, const std::string& state_hash) {
    ByteWriter state = message(generation);
    state.put_text(content_hash_);
    state.put_text(state_hash);
    EXPECT_TRUE(link_.write(DdsTopic::state, state.take()));
  }
  void send_flood(uint32_t generation, double level) {
    ByteWriter event = message(generation);
    put_timed_event(event, {{.kind = EventKind::flood, .level = level}});
    EXPECT_TRUE(link_.write(DdsTopic::events, event.take()));
  }

 private:
  static ByteWriter message(uint32_t generation) {
    ByteWriter out;
    out.put(uint32_t{1});
    out.put(uint64_t{77});
    out.put(generation);
    return out;
  }

  std::string content_hash_;
  const PeerOptions peers_{{"127.0.0.1"}, "", free_udp_port(), {}};
  const os::Wakeup never_woken_;
  DdsLink link_{peers_, never_woken_};
};

TEST_F(FollowerFault, a_state_with_another_hash_never_reaches_its_vehicles) {
  const uf::Terrain honest = uf::Terrain::open(write_valley(file));
  ScriptedLeader leader(honest.info().content_hash);
  const std::string first_hash = honest.apply(flood_to(1)).state_hash;
  leader.send_flood(1, 1);
  leader.send_state(1, first_hash);
  Served follower = serve({"--follow", "127.0.0.1", "--port", leader.port()});
  const uf::Terrain terrain = attach();
  await("the first flood", [&] { return terrain.generation() == 1; });
  leader.send_flood(2, 3);
  leader.send_state(2, first_hash);
  await("a warning",
        [&] { return follower.process().errors().find("its state differs") != std::string::npos; });
  EXPECT_EQ(depth_in(terrain), 1);
  EXPECT_THAT(refusal_from([&] { terrain.hazards(); }).message, HasSubstr("not in step"));
}

TEST_F(FollowerFault,
       it_pages_for_its_vehicles_and_is_not_ready_until_a_live_leaders_run_is_there) {
  const uf::Terrain honest = uf::Terrain::open(write_valley(file, 32768));
  Served first(file, {"--memory", "8M"}, name);
  const uf::Terrain terrain = attach();
  first.process().stop(SIGKILL);

  ScriptedLeader leader(honest.info().content_hash);
  leader.send_state(1, honest.apply(flood_to(1)).state_hash);
  Process follower(underfoot_command({"serve", file, "--name", name, "--memory", "8M", "--follow",
                                      "127.0.0.1", "--port", leader.port()}));
  await("the follower", [&] { return leader.has_follower() && terrain.health().loader_alive; });
  ASSERT_FALSE(terrain.health().all_resident);
  terrain.cursor().wait(30000, 0, 10, kLongEnough);

  // This is longer than a follower waits for a leader that it does not hear.
  std::this_thread::sleep_for(std::chrono::milliseconds(2500));
  leader.send_flood(1, 1);
  follower.await_line("ready");
  EXPECT_EQ(terrain.generation(), 1);
  EXPECT_EQ(follower.stop(SIGTERM).err, "");
}

}  // namespace
}  // namespace underfoot::testing::follower_test
