// A file of bytes that any thread may read at any place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>

#include "base/os/file.hpp"

namespace underfoot {

/// Every call throws Error on failure.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  uint64_t size() const { return size_; }
  void read(uint64_t offset, char* out, size_t bytes) const;
  /// From `offset` to the end, but at most `most` bytes.
  std::string read_from(uint64_t offset, size_t most = SIZE_MAX) const;

 private:
  [[noreturn]] void fail(const std::string& cause) const;

  std::string name_;
  Descriptor file_;
  uint64_t size_ = 0;
};

}  // namespace underfoot
