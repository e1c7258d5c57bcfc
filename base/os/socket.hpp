// Waiting for sockets, and for other threads.
#pragma once

#include <vector>

#include "base/os/file.hpp"

namespace underfoot::os {

/// Lets a socket bind a port that was closed a moment ago, but not one that is still in use. It
/// is not there on Windows, where nothing opens a port.
void allow_rebinding(int socket);

struct Awaited {
  const Descriptor* descriptor;  ///< On Windows, an event that is set while it is ready.
  bool to_send = false;          ///< Otherwise it is awaited until there is something to receive.
};
/// Returns when one of them is ready, the time is up or a signal arrives. It may return sooner.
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
