// Writes a .ufdb file. docs/internals/format.md gives the bytes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "format/encoded_page.hpp"
#include "format/file_layout.hpp"
#include "format/terrain.hpp"

namespace underfoot {

struct WrittenDatabase {
  std::string content_hash;
  uint64_t bytes = 0, pages = 0;
};

/// Streams pages to a temporary file, which takes the place of `path` in commit(). Until then an
/// existing file is untouched, and a writer that is destroyed or killed leaves nothing.
/// Every call throws Error if the disk fails.
class DatabaseWriter {
 public:
  DatabaseWriter(const std::filesystem::path& path, TerrainDescription terrain);
  ~DatabaseWriter();

  /// Pages must be exactly those of TerrainDescription::page_keys(), in that order.
  void add(const EncodedPage& page);
  /// Reads a page back. Call it after the last page, from any number of threads.
  void read_page(PageKey key, Page& out) const;
  /// A part that a reader may skip. Call it after the last page.
  void add_optional_part(PartTag tag, std::span<const uint8_t> bytes);
  WrittenDatabase commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace underfoot
