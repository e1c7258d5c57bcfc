// The other hosts that a server may talk to.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace underfoot {

inline constexpr int kDefaultLeaderPort = 7640;

/// Nothing is sent or opened unless one of the first two is given.
struct PeerOptions {
  std::vector<std::string> followers;  ///< The hosts that may follow this server.
  std::string leader;                  ///< The host that this server follows.
  int port = kDefaultLeaderPort;       ///< The leader's, on UDP.
  std::filesystem::path dds_config;    ///< More Cyclone DDS settings, as for its security.
};

}  // namespace underfoot
