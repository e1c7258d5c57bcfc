// What the statically linked C++ runtime needs to live in another program, on an older glibc.
//
// The linker's --wrap sends the calls of three functions here. They are of glibc 2.35 and 2.36, and
// all else is in 2.34, which Red Hat Enterprise Linux 9 has.

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>
#include <unwind.h>

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <span>

namespace {

/// glibc cancels a thread with the system's unwinder, which then calls ours for our frames. Ours
/// aborts there unless it has set up its tables, which it does on its first use.
[[gnu::constructor]] void prepare_unwinder() {
  _Unwind_Backtrace([](_Unwind_Context* /*frame*/, void* /*data*/) { return _URC_END_OF_STACK; },
                    nullptr);
}

}  // namespace

/// For std::random_device. Like the original, it has no way to report a failure.
extern "C" uint32_t __wrap_arc4random() {
  uint32_t bits = 0;
  if (::getentropy(&bits, sizeof bits) != 0) std::abort();
  return bits;
}

extern "C" double __wrap_hypot(double x, double y) {
  return static_cast<double>(std::hypot(static_cast<long double>(x), static_cast<long double>(y)));
}

#if __GLIBC_PREREQ(2, 35)
/// Finds the unwinding tables of the library that holds an address. The unwinder reads no more.
extern "C" int __wrap__dl_find_object(void* address, dl_find_object* found) {
  struct Search {
    ElfW(Addr) address, tables = 0;
  } search{reinterpret_cast<ElfW(Addr)>(address)};
  const auto look_in = [](dl_phdr_info* library, size_t /*size*/, void* data) {
    Search& own = *static_cast<Search*>(data);
    bool holds_address = false;
    own.tables = 0;
    for (const ElfW(Phdr) & segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      const ElfW(Addr) start = library->dlpi_addr + segment.p_vaddr;
      if (segment.p_type == PT_GNU_EH_FRAME) own.tables = start;
      if (segment.p_type == PT_LOAD && own.address - start < segment.p_memsz) holds_address = true;
    }
    return holds_address ? 1 : 0;
  };
  if (dl_iterate_phdr(look_in, &search) == 0) return -1;
  *found = {};
  found->dlfo_eh_frame = reinterpret_cast<void*>(search.tables);
  return 0;
}
#endif
