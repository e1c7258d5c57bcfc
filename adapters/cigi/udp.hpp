// One UDP socket, over IPv4.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "base/os/file.hpp"

namespace underfoot::cigi {

struct Endpoint {
  uint32_t address = 0;  ///< In network byte order.
  uint16_t port = 0;

  /// Throws Error if the host is no IPv4 address and has none.
  static Endpoint of(const std::string& host, uint16_t port);
  std::string text() const;
  bool operator<(const Endpoint& b) const {
    return std::tie(address, port) < std::tie(b.address, b.port);
  }
};

class UdpSocket {
 public:
  struct Received {
    Endpoint sender;
    std::span<const uint8_t> bytes;  ///< Good until the next receive().
  };

  /// With port 0 the system chooses one. Throws Error.
  explicit UdpSocket(Endpoint own);

  Endpoint own() const;
  /// None if the time is up or a signal has arrived.
  std::optional<Received> receive(double seconds);
  /// False on failure, with the cause in errno.
  bool send(Endpoint to, std::span<const uint8_t> bytes) const;

 private:
  Descriptor socket_;
  std::vector<uint8_t> buffer_ = std::vector<uint8_t>(65536);
};

}  // namespace underfoot::cigi
