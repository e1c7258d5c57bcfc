// A small terrain for tests of events: a river along y = 0, and forest north of y = 64.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <cmath>

#include "base/error.hpp"
#include "base/os/file.hpp"
#include "tests/runtime/hazard_site.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::testing {

/// x is from 0 to `length`, y from -128 to 128, and z is |y| / 8. Leaves are 4 m.
inline std::filesystem::path write_valley(const std::filesystem::path& path, int length = 512) {
  const AnalyticTerrain terrain{{{{0, -128, static_cast<double>(length), 128}, 0}},
                                {{[](double, double y) { return std::abs(y) / 8; }}}};
  return write_hazard_site(path, terrain, {2, {0, -32, length / 4, 32}}, [](uint32_t, uint32_t y) {
    const auto from_river = static_cast<int32_t>(y < 32 ? 31 - y : y - 32);
    return Leaf{
        .low = from_river * 512,
        .high = (from_river + 1) * 512,
        .vegetation = static_cast<uint8_t>(y >= 48 ? 230 : 0),
        .flags = static_cast<uint8_t>(Leaf::kGround | (from_river == 0 ? Leaf::kRiver : 0))};
  });
}

inline uf_event flood_to(double level) {
  auto event = uf::sized<uf_event>();
  event.kind = UF_EVENT_FLOOD;
  event.given = UF_GIVEN_LEVEL;
  event.level = level;
  return event;
}

/// Of the water in the river.
inline float depth_in(const uf::Terrain& terrain) {
  return terrain.cursor().query(100, 0).water_depth;
}

/// One on loopback that the system has just called free.
inline int free_udp_port() {
  const Descriptor socket(::socket(AF_INET, SOCK_DGRAM, 0));
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t length = sizeof address;
  auto* general = reinterpret_cast<sockaddr*>(&address);
  if (::bind(socket.get(), general, length) != 0 ||
      ::getsockname(socket.get(), general, &length) != 0) {
    throw Error("no UDP port is free");
  }
  return ntohs(address.sin_port);
}

}  // namespace underfoot::testing
