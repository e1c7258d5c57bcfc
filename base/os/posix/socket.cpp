#include "base/os/socket.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"

namespace underfoot::os {

void allow_rebinding(int socket) {
  const int yes = 1;
  ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
}

void wait_for_any(const std::vector<Awaited>& awaited, double seconds) {
  std::vector<pollfd> entries;
  entries.reserve(awaited.size());
  for (const auto& [descriptor, to_send] : awaited) {
    entries.push_back({descriptor->get(), static_cast<short>(to_send ? POLLOUT : POLLIN), 0});
  }
  const auto nanoseconds = static_cast<int64_t>(std::clamp(seconds, 0.0, 1e9) * 1e9);
  const timespec wait{nanoseconds / std::nano::den, nanoseconds % std::nano::den};
  ::ppoll(entries.data(), entries.size(), &wait, nullptr);
}

Wakeup::Wakeup() : counter_(::eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {
  if (!counter_) throw Error(Fault::io, "cannot make an eventfd: " + errno_text(errno));
}

void Wakeup::raise() const {
  ::eventfd_write(counter_.get(), 1);
}

bool Wakeup::take() const {
  eventfd_t count = 0;
  return ::eventfd_read(counter_.get(), &count) == 0;
}

}  // namespace underfoot::os
