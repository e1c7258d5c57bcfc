// What the fuzz targets share.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "base/os/file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace underfoot::testing {

inline std::string_view text_of(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

/// Ends the process, which makes libFuzzer keep the input, unless a promise holds.
inline void insist(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

/// Bytes that have a path, and never reach a disk.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes);

  std::string path() const;

 private:
  Descriptor file_;
};

}  // namespace underfoot::testing
