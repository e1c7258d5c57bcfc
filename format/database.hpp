// Reads a .ufdb file. docs/internals/format.md gives the bytes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/os/file.hpp"
#include "format/file_layout.hpp"
#include "format/provenance.hpp"
#include "format/terrain.hpp"
#include "format/zone_index.hpp"

namespace underfoot {

/// One row of the page index, as stored.
struct PageEntry {
  uint64_t key;       ///< PageKey::packed().
  uint64_t offset;    ///< From the start of the file.
  uint64_t checksum;  ///< XXH3-64 of the page's bytes, seeded with `key`.
  uint32_t bytes;
  uint32_t sheets;
};
static_assert(sizeof(PageEntry) == 32);

/// One row of the index of cuts, as stored. Both are 0 for a page with no cut cell.
struct CutEntry {
  uint32_t stored_bytes = 0;  ///< They end the page's bytes.
  uint32_t bytes = 0;         ///< Cuts::bytes().
};

/// Fills `out`, which has its key, from a page's stored bytes. Throws Error with the cause alone.
void decode_page(std::span<const uint8_t> bytes, uint32_t sheets, CutEntry cuts,
                 const TerrainDescription& terrain, Page& out);

/// An open database. It keeps its descriptor, so replacing the file does not disturb it. Const
/// calls are thread-safe.
class Database {
 public:
  /// Checks everything but the pages' own bytes. Throws Error, naming the file and the part.
  explicit Database(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  const TerrainDescription& terrain() const { return terrain_; }
  /// 32 hexadecimal digits.
  const std::string& content_hash() const { return content_hash_; }
  uint64_t file_bytes() const { return file_bytes_; }
  /// The lowest and highest point of the terrain, in metres; NaN in an endless world.
  double lowest() const { return lowest_; }
  double highest() const { return highest_; }
  const std::vector<ZoneNode>& zone_index() const { return zone_index_; }

  /// In the order of their keys.
  const std::vector<PageEntry>& pages() const { return pages_; }
  /// Null if there is no such page.
  const PageEntry* find_page(PageKey key) const;
  /// `entry` is one of pages().
  CutEntry cuts_of(const PageEntry& entry) const {
    return cuts_.empty() ? CutEntry{} : cuts_[&entry - pages_.data()];
  }
  bool has_cuts() const { return !cuts_.empty(); }

  /// None in an endless world, and in a file of release 0.1.0. Throws Error if it is damaged.
  std::optional<Provenance> provenance() const;

  /// Throws Error if the page cannot be read, fails its checksum or is malformed.
  void read_page(const PageEntry& entry, Page& out) const;

  /// The summaries of all pages, in the order of pages(); see format/summary.hpp.
  std::span<const uint32_t> summaries() const { return summaries_; }

  /// 0 if the file has no such part.
  uint64_t part_bytes(PartTag tag) const;
  /// An optional part, which is read only when it is needed; empty if the file has none. Throws
  /// Error if it fails its checksum, calling it `name`.
  std::vector<uint8_t> read_part(PartTag tag, const std::string& name) const;
  /// Runs a decoder of such a part. Puts the file, `name` and the way out around its Error.
  void decoding(const std::string& name, const std::function<void()>& decode) const;

 private:
  void read_parts();
  void check_index(uint64_t first_byte, uint64_t bytes) const;
  void check_summaries() const;

  std::filesystem::path path_;
  Descriptor file_;
  uint64_t file_bytes_ = 0;
  std::string content_hash_;
  TerrainDescription terrain_;
  double lowest_ = 0, highest_ = 0;
  std::vector<ZoneNode> zone_index_;
  std::vector<PageEntry> pages_;
  std::vector<CutEntry> cuts_;  ///< Empty, or one for each page.
  std::vector<uint32_t> summaries_;
  std::vector<PartEntry> parts_;
};

}  // namespace underfoot
