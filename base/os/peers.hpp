// The other hosts that a server may talk to, by their IPv4 addresses.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace underfoot::os {

inline constexpr size_t kMaxPeers = 200;

class Peers {
 public:
  /// Looks the names up. Throws Error unless one interface of this host reaches them all.
  Peers(const std::vector<std::string>& hosts, uint16_t port);

  std::string first_address() const;
  /// The address of that interface.
  const std::string& own_address() const { return own_address_; }
  /// Has the kernel drop what any other host sends to a UDP socket. Throws Error.
  void admit_only_these(int socket) const;

 private:
  std::vector<uint32_t> addresses_;  ///< In network byte order.
  std::string own_address_;
};

/// The descriptors of this process's UDP sockets.
std::vector<int> udp_sockets();

}  // namespace underfoot::os
