#include "shm/mapping.hpp"

#include <cerrno>
#include <chrono>
#include <cstdint>

#include "base/error.hpp"
#include "shm/system_memory.hpp"

namespace underfoot {

namespace {

/// No system has smaller pages.
constexpr size_t kPageStep = 4096;
constexpr size_t kStackBytes = 40 << 10;

}  // namespace

__attribute__((no_sanitize("address", "thread"))) void touch_pages(uintptr_t start, size_t bytes) {
  for (uintptr_t at = start / kPageStep * kPageStep; at < start + bytes; at += kPageStep) {
    static_cast<void>(*reinterpret_cast<const volatile char*>(at));
  }
}

Mapping Mapping::anonymous(size_t bytes, bool prefaulted) {
  const std::shared_ptr<void> memory = map_private_memory(bytes);
  if (!memory) {
    throw Error(Fault::memory, "cannot have " + size_text(bytes) +
                                   " of memory: " + errno_text(errno) + "; ask for less");
  }
  for (size_t at = 0; prefaulted && at < bytes; at += kPageStep) {
    static_cast<volatile char*>(memory.get())[at] = 0;
  }
  return {memory, bytes};
}

void Mapping::prefault() const {
  touch_pages(reinterpret_cast<uintptr_t>(data()), bytes_);
}

bool lock_segments(std::initializer_list<Mapping> segments, bool required) {
  size_t bytes = 0;
  bool locked = true;
  for (const Mapping& segment : segments) {
    bytes += segment.size();
    locked = locked && (segment.size() == 0 || segment.lock());
  }
  if (locked || !required) return locked;
  const std::string cause = errno_text(errno);
  throw Error(Fault::permission, "cannot lock " + size_text(bytes) + " of memory: " + cause + "; " +
                                     how_to_lock_more());
}

__attribute__((noinline)) void prefault_code_and_stack() {
  touch_code();
  [[maybe_unused]] volatile char stack[kStackBytes];
  for (size_t at = 0; at < kStackBytes; at += kPageStep / 2) stack[at] = 0;
}

double monotonic_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace underfoot
