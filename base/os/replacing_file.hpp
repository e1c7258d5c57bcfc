// Output that appears whole or not at all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "base/os/file.hpp"

namespace underfoot {

/// A file that takes the place of `path` in commit(). It has no name until then where the file
/// system allows, so that even a killed process leaves nothing. Every call throws Error on failure.
class ReplacingFile {
 public:
  explicit ReplacingFile(const std::filesystem::path& path);
  ReplacingFile(const ReplacingFile&) = delete;
  ReplacingFile& operator=(const ReplacingFile&) = delete;
  ~ReplacingFile();

  void append(const void* data, size_t bytes);
  void append(std::string_view text) { append(text.data(), text.size()); }
  void write_at(uint64_t offset, const void* data, size_t bytes);
  /// For reading back what was written.
  const Descriptor& descriptor() const { return file_; }
  uint64_t size() const { return size_; }
  /// A path that opens the unfinished file, for a library that writes by name.
  std::filesystem::path path_while_open() const;
  /// Flushes to the disk, then renames.
  void commit();
  /// Throws the Error for a write that failed with the errno `code`.
  [[noreturn]] void fail(int code) const;

 private:
  static std::string temporary_name();
  [[noreturn]] void refuse_path() const;

  std::filesystem::path path_, target_, temporary_;
  Descriptor file_;
  bool named_ = false;
  uint64_t size_ = 0;
};

/// The same, for a text that is at hand.
void replace_file(const std::filesystem::path& path, std::string_view text);

}  // namespace underfoot
