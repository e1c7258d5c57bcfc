// Reads the frame of a .ufdb file, and its parts as checked bytes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/os/file.hpp"
#include "format/bytes.hpp"
#include "format/file_layout.hpp"

namespace underfoot {

/// Reads exactly `bytes`. Throws Error with the cause alone.
void read_exactly(const Descriptor& file, uint64_t offset, void* data, size_t bytes);

/// Reads a whole part, and checks it. Throws Error with the cause alone.
template <class Value = uint8_t>
std::vector<Value> read_checked(const Descriptor& file, const PartEntry& part) {
  require(part.bytes % sizeof(Value) == 0, "it has bytes left over");
  std::vector<Value> values(part.bytes / sizeof(Value));
  read_exactly(file, part.offset, values.data(), part.bytes);
  require(checksum_of(values.data(), part.bytes) == part.checksum, "it fails its checksum");
  return values;
}

class PartReader {
 public:
  /// Checks the header and the directory. Throws Error with the cause and the way out.
  PartReader(const Descriptor& file, uint64_t file_bytes);

  const FileHeader& header() const { return header_; }
  const std::vector<PartEntry>& directory() const { return directory_; }
  /// Null if the file has no such part.
  const PartEntry* find(PartTag tag) const;

  /// The calls below throw Error with the cause alone.
  const PartEntry& entry(PartTag tag) const;

  template <class Value = uint8_t>
  std::vector<Value> read(PartTag tag) const {
    return read_checked<Value>(file_, entry(tag));
  }

 private:
  void read_header(uint64_t file_bytes);
  void read_directory();

  const Descriptor& file_;
  FileHeader header_{};
  std::vector<PartEntry> directory_;
};

/// The way out of every kind of damage.
inline constexpr const char* kRestoreAdvice = "; copy the file again, or compile it again";

}  // namespace underfoot
