#include "shm/system_memory.hpp"

#include <link.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <cmath>
#include <cstring>

#include "base/error.hpp"
#include "shm/mapping.hpp"

namespace underfoot {

namespace {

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
      touch_pages(object->dlpi_addr + part->p_vaddr, part->p_filesz);
    }
  }
  return holds ? 1 : 0;
}

}  // namespace

std::shared_ptr<void> map_private_memory(size_t bytes) {
  void* memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  ::madvise(memory, bytes, MADV_HUGEPAGE);
  return {memory, [bytes](void* start) { ::munmap(start, bytes); }};
}

bool Mapping::lock() const {
  return ::mlock(data(), bytes_) == 0;
}

std::string how_to_lock_more() {
  rlimit limit{};
  ::getrlimit(RLIMIT_MEMLOCK, &limit);
  return "the limit is " + size_text(limit.rlim_cur) +
         ", so raise it (ulimit -l, or LimitMEMLOCK= in a systemd unit)";
}

void touch_code() {
  // Queries also call the C library and the maths library.
  double (*const scaling)(double, int) = ::ldexp;
  for (void* code : {reinterpret_cast<void*>(&touch_code), reinterpret_cast<void*>(&::memcpy),
                     reinterpret_cast<void*>(scaling)}) {
    ::dl_iterate_phdr(touch_if_it_holds, code);
  }
}

}  // namespace underfoot
