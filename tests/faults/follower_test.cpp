// A follower whose leader has computed another state, as one of a faulty release might.

#include "runtime/server/dds_link.hpp"
#include "tests/faults/fault_test.hpp"
#include "tests/server/valley.hpp"

namespace underfoot::testing::follower_test {
namespace {

using FollowerFault = FaultTest;

TEST_F(FollowerFault, a_state_with_another_hash_never_reaches_its_vehicles) {
  const uf::Terrain honest = uf::Terrain::open(write_valley(file));
  const PeerOptions peers{{"127.0.0.1"}, "", free_udp_port(), {}};
  const os::Wakeup never_woken;
  DdsLink leader(peers, never_woken);
  const auto send = [&](uint32_t generation, double level, const std::string& state_hash) {
    ByteWriter event, state;
    for (ByteWriter* message : {&event, &state}) {
      message->put(uint32_t{1});
      message->put(uint64_t{77});
      message->put(generation);
    }
    put_timed_event(event, {{.kind = EventKind::flood, .level = level}});
    state.put_text(honest.info().content_hash);
    state.put_text(state_hash);
    EXPECT_TRUE(leader.write(DdsTopic::events, event.take()));
    EXPECT_TRUE(leader.write(DdsTopic::state, state.take()));
  };

  const std::string first_hash = honest.apply(flood_to(1)).state_hash;
  send(1, 1, first_hash);
  Served follower = serve({"--follow", "127.0.0.1", "--port", std::to_string(peers.port)});
  const uf::Terrain terrain = attach();
  await("the first flood", [&] { return terrain.generation() == 1; });
  send(2, 3, first_hash);
  await("a warning",
        [&] { return follower.process().errors().find("its state differs") != std::string::npos; });
  EXPECT_EQ(depth_in(terrain), 1);
  EXPECT_THAT(refusal_from([&] { terrain.hazards(); }).message, HasSubstr("not in step"));
}

}  // namespace
}  // namespace underfoot::testing::follower_test
