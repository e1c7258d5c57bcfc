// Servers that lead and follow, so that several hosts have the same events.
#include <sys/socket.h>

#include <cmath>
#include <csignal>

#include "base/os/peers.hpp"
#include "tests/server/served_events.hpp"

namespace underfoot::testing::hosts_test {
namespace {

using namespace served_events;
using ::testing::HasSubstr;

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
  EXPECT_TRUE(eventually([&] { return std::isfinite(watcher.lowest_depth()); }));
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
}  // namespace underfoot::testing::hosts_test
