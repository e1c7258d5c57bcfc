// The container of a shard's file and of a plan: records with keys, all under checksums.
// docs/internals/format.md gives the bytes.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "base/os/replacing_file.hpp"

namespace underfoot {

using FileMagic = std::array<char, 8>;
inline constexpr FileMagic kShardMagic{'U', 'F', 'S', 'H', '\r', '\n', '\x1a', '\n'};
inline constexpr FileMagic kPlanMagic{'U', 'F', 'P', 'L', '\r', '\n', '\x1a', '\n'};

/// False too if the file cannot be read.
bool has_magic(const std::filesystem::path& path, const FileMagic& magic);

/// One row of the table, as stored.
struct RecordEntry {
  uint64_t key, offset, bytes;
  uint64_t checksum;  ///< Seeded with the key.
};

/// The file takes the place of `path` in commit(), and not before. Every call throws Error.
class RecordWriter {
 public:
  RecordWriter(const std::filesystem::path& path, const FileMagic& magic);

  /// Each key once, in any order.
  void add(uint64_t key, std::span<const uint8_t> bytes);
  /// The record that was added after `earlier` others. Thread-safe while none is being added.
  std::vector<uint8_t> read_back(size_t earlier) const;
  /// Returns the size of the file.
  uint64_t commit();

 private:
  ReplacingFile file_;
  FileMagic magic_;
  std::vector<RecordEntry> table_;
};

/// Const calls are thread-safe. An Error has what is wrong with the file, as in "is empty", and the
/// caller adds the name and the way out.
class RecordFile {
 public:
  /// Checks the header and the table.
  RecordFile(const std::filesystem::path& path, const FileMagic& magic);

  const std::filesystem::path& path() const { return path_; }
  /// By increasing key.
  const std::vector<RecordEntry>& table() const { return table_; }
  bool has(uint64_t key) const;
  std::vector<uint8_t> read(uint64_t key) const;
  /// From now on each read() opens the file anew, so that a process can hold thousands of them.
  void close() { file_ = {}; }

 private:
  std::filesystem::path path_;
  Descriptor file_;
  std::vector<RecordEntry> table_;
};

}  // namespace underfoot
