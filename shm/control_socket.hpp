// The channel beside a server's segments, which has their owner and permissions. It is a Unix
// socket on Linux, and a named pipe on Windows. Neither end blocks.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "base/os/socket.hpp"
#include "shm/segment_file.hpp"

namespace underfoot {

enum class Transfer { done, would_block, closed };

/// One end of a stream of bytes. Used by one thread at a time.
class ControlConnection {
 public:
  /// A closed one.
  ControlConnection() = default;
  /// Closed while too many others are waiting. Throws Error if nobody listens, or access is denied.
  static ControlConnection to_server(const SegmentNames& names);

  explicit operator bool() const { return end_ != nullptr; }

  /// Each goes on from `at` to the end, as far as it can without blocking. After would_block, the
  /// next send must be of the same bytes. There is no SIGPIPE.
  Transfer send_some(std::span<const uint8_t> bytes, size_t& at);
  Transfer receive_some(std::span<uint8_t> bytes, size_t& at);
  /// Call it when receive_some() would block. The other end can send no more. If it has sent
  /// anything since, the first of that can still be received.
  void shut_down();
  os::Awaited awaited(bool to_send) const;

 private:
  friend class ControlSocket;
  struct End;
  explicit ControlConnection(std::shared_ptr<End> end) : end_(std::move(end)) {}

  std::shared_ptr<End> end_;
};

/// Where a server takes connections.
class ControlSocket {
 public:
  /// For the process that holds the name. Lets in whoever may write the cursor segment. Throws
  /// Error.
  explicit ControlSocket(const SegmentNames& names);

  /// Closed on failure, and errno is then EAGAIN if nobody was waiting.
  ControlConnection accept();
  os::Awaited awaited() const;

 private:
  struct Listener;
  std::shared_ptr<Listener> listener_;
};

}  // namespace underfoot
