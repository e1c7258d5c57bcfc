#include <sys/mman.h>

#include "tests/fuzz/fuzzer.hpp"

namespace underfoot::testing {

MemoryFile::MemoryFile(std::string_view bytes) : file_(::memfd_create("input", MFD_CLOEXEC)) {
  insist(::write(file_.get(), bytes.data(), bytes.size()) == std::ssize(bytes),
         "the input can be stored");
}

std::string MemoryFile::path() const {
  return "/proc/self/fd/" + std::to_string(file_.get());
}

}  // namespace underfoot::testing
