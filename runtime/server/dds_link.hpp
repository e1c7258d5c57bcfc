// A leader's or a follower's two topics: the project's one use of Cyclone DDS.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/os/socket.hpp"
#include "runtime/events/timed_event.hpp"
#include "runtime/server/peers.hpp"

namespace underfoot {

/// Both are reliable and durable. A reader that comes late gets all of `events`, and the last of
/// `state`.
enum class DdsTopic { events, state };

/// Throws Error if this build has no Cyclone DDS.
void require_replication();

/// One in a process. A leader only writes, and a follower only takes.
class DdsLink {
 public:
  /// `wake` is raised when there is something to take. Throws Error.
  DdsLink(const PeerOptions& options, const os::Wakeup& wake);

  /// Never waits. False if it should be tried again later.
  bool write(DdsTopic topic, Bytes message);
  std::vector<Bytes> take(DdsTopic topic);
  uint32_t followers() const;
  /// Whether a follower has found a leader, and has heard its process within the last few seconds.
  bool has_leader() const;

 private:
  struct Domain {
    int32_t handle = 0;
    ~Domain();
  };

  Domain domain_;
  [[maybe_unused]] std::array<int32_t, 2> ends_{};  ///< A build without DDS has no use for them.
};

}  // namespace underfoot
