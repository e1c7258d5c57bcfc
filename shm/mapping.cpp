#include "shm/mapping.hpp"

#include <link.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <cerrno>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "base/error.hpp"

namespace underfoot {

namespace {

/// No system has smaller pages.
constexpr size_t kPageStep = 4096;
constexpr size_t kStackBytes = 40 << 10;

__attribute__((no_sanitize("address", "thread"))) void touch(uintptr_t start, size_t bytes) {
  for (uintptr_t at = start / kPageStep * kPageStep; at < start + bytes; at += kPageStep) {
    static_cast<void>(*reinterpret_cast<const volatile char*>(at));
  }
}

/// For dl_iterate_phdr(): touches every page of the program or library that holds `code`.
int touch_if_it_holds(dl_phdr_info* object, size_t /*size*/, void* code) {
  const auto* first = object->dlpi_phdr;
  const auto* end = first + object->dlpi_phnum;
  const uintptr_t address = reinterpret_cast<uintptr_t>(code) - object->dlpi_addr;
  bool holds = false;
  for (const auto* part = first; part != end; ++part) {
    holds |= part->p_type == PT_LOAD && address - part->p_vaddr < part->p_memsz;
  }
  for (const auto* part = first; holds && part != end; ++part) {
    if (part->p_type == PT_LOAD && (part->p_flags & PF_R) != 0) {
      touch(object->dlpi_addr + part->p_vaddr, part->p_filesz);
    }
  }
  return holds ? 1 : 0;
}

}  // namespace

Mapping Mapping::anonymous(size_t bytes, bool prefaulted) {
  void* memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    throw Error(Fault::memory, "cannot have " + size_text(bytes) +
                                   " of memory: " + errno_text(errno) + "; ask for less");
  }
  ::madvise(memory, bytes, MADV_HUGEPAGE);
  for (size_t at = 0; prefaulted && at < bytes; at += kPageStep) {
    static_cast<volatile char*>(memory)[at] = 0;
  }
  return {std::shared_ptr<void>(memory, [bytes](void* start) { ::munmap(start, bytes); }), bytes};
}

void Mapping::prefault() const {
  touch(reinterpret_cast<uintptr_t>(data()), bytes_);
}

bool Mapping::lock() const {
  return ::mlock(data(), bytes_) == 0;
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
  rlimit limit{};
  ::getrlimit(RLIMIT_MEMLOCK, &limit);
  throw Error(Fault::permission,
              "cannot lock " + size_text(bytes) + " of memory: " + cause + "; the limit is " +
                  size_text(limit.rlim_cur) +
                  ", so raise it (ulimit -l, or LimitMEMLOCK= in a systemd unit)");
}

__attribute__((noinline)) void prefault_code_and_stack() {
  // Queries also call the C library and the maths library.
  double (*const scaling)(double, int) = ::ldexp;
  for (void* code : {reinterpret_cast<void*>(&prefault_code_and_stack),
                     reinterpret_cast<void*>(&::memcpy), reinterpret_cast<void*>(scaling)}) {
    ::dl_iterate_phdr(touch_if_it_holds, code);
  }
  [[maybe_unused]] volatile char stack[kStackBytes];
  for (size_t at = 0; at < kStackBytes; at += kPageStep / 2) stack[at] = 0;
}

double monotonic_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace underfoot
