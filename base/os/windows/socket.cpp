#include "base/os/socket.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/os/windows/win32.hpp"

namespace underfoot::os {

void wait_for_any(const std::vector<Awaited>& awaited, double seconds) {
  // One wait takes 64 handles, with the timer. Any more are served by returning soon.
  const size_t count = std::min<size_t>(awaited.size(), MAXIMUM_WAIT_OBJECTS - 1);
  if (count < awaited.size()) seconds = std::min(seconds, 0.001);
  std::vector<HANDLE> handles(count);
  for (size_t i = 0; i < count; ++i) handles[i] = win32::handle_of(*awaited[i].descriptor);
  const Descriptor timer = win32::precise_timer(seconds);
  if (timer) handles.push_back(win32::handle_of(timer));
  ::WaitForMultipleObjects(handles.size(), handles.data(), FALSE,
                           timer ? INFINITE : win32::milliseconds_of(seconds));
}

Wakeup::Wakeup() : counter_(win32::owned(::CreateEventW(nullptr, TRUE, FALSE, nullptr))) {
  if (!counter_) throw Error(Fault::io, "cannot make an event: " + errno_text(errno));
}

void Wakeup::raise() const {
  ::SetEvent(win32::handle_of(counter_));
}

bool Wakeup::take() const {
  if (::WaitForSingleObject(win32::handle_of(counter_), 0) != WAIT_OBJECT_0) return false;
  ::ResetEvent(win32::handle_of(counter_));
  return true;
}

}  // namespace underfoot::os
