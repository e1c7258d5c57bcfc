// Stream sockets that never block, and waiting for them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/os/file.hpp"

namespace underfoot::os {

enum class Transfer { done, would_block, closed };

/// Each goes on from `at` to the end, as far as it can without blocking. There is no SIGPIPE.
Transfer send_some(const Descriptor& socket, std::span<const uint8_t> bytes, size_t& at);
Transfer receive_some(const Descriptor& socket, std::span<uint8_t> bytes, size_t& at);
/// Closed on failure, and errno is then EAGAIN if nobody was waiting.
Descriptor accept_connection(const Descriptor& listener);
/// The other end can send no more. What it has sent can still be received.
void shut_down(const Descriptor& socket);
/// Lets a socket bind a port that was closed a moment ago, but not one that is still in use.
void allow_rebinding(int socket);

struct Awaited {
  const Descriptor* descriptor;
  bool to_send = false;  ///< Otherwise it is awaited until there is something to receive.
};
/// Returns when one of them is ready, the time is up or a signal arrives.
void wait_for_any(const std::vector<Awaited>& awaited, double seconds);

/// A flag that any thread may raise to end another's wait_for_any().
class Wakeup {
 public:
  /// Throws Error.
  Wakeup();
  void raise() const;
  /// Lowers it, and returns whether it was raised.
  bool take() const;
  Awaited awaited() const { return {&counter_}; }

 private:
  Descriptor counter_;
};

}  // namespace underfoot::os
