// The other hosts that a server may talk to.
#pragma once

#include <netinet/in.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace underfoot {

inline constexpr int kDefaultLeaderPort = 7640;
inline constexpr size_t kMaxPeers = 200;

/// Nothing is sent or opened unless one of the first two is given.
struct PeerOptions {
  std::vector<std::string> followers;  ///< The hosts that may follow this server.
  std::string leader;                  ///< The host that this server follows.
  int port = kDefaultLeaderPort;       ///< The leader's, on UDP.
  std::filesystem::path dds_config;    ///< More Cyclone DDS settings, as for its security.
};

/// IPv4 addresses.
class Peers {
 public:
  /// Looks the names up. Throws Error unless one interface of this host reaches them all.
  explicit Peers(const std::vector<std::string>& hosts);

  std::string first_address() const;
  /// Of that interface.
  const std::string& own_address() const { return own_address_; }
  /// Has the kernel drop what any other host sends to a UDP socket. Throws Error.
  void admit_only_these(int socket) const;

 private:
  std::vector<in_addr> addresses_;
  std::string own_address_;
};

/// The descriptors of this process's UDP sockets.
std::vector<int> udp_sockets();

}  // namespace underfoot
