// The frame of a .ufdb file: its header and its directory of parts. docs/internals/format.md gives
// the bytes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

namespace underfoot {

/// The line endings and the end-of-file mark show a transfer in text mode.
inline constexpr std::array<char, 8> kMagic{'U', 'F', 'D', 'B', '\r', '\n', '\x1a', '\n'};
inline constexpr uint32_t kFormatVersion = 1;
inline constexpr uint32_t kMaxParts = 256;

using ContentHash = std::array<uint8_t, 16>;

struct FileHeader {
  std::array<char, 8> magic;
  uint32_t version;
  uint32_t part_count;
  uint64_t directory_offset;
  uint64_t file_bytes;
  ContentHash content_hash;  ///< Of the directory, which holds the checksums of all the rest.
  uint64_t reserved;
  uint64_t checksum;  ///< Of the bytes before it.
};
static_assert(sizeof(FileHeader) == 64 && offsetof(FileHeader, content_hash) == 32);

using PartTag = std::array<char, 4>;
inline constexpr PartTag kPagesPart{'P', 'A', 'G', 'E'};
inline constexpr PartTag kSpacePart{'S', 'P', 'A', 'C'};
inline constexpr PartTag kZonesPart{'Z', 'O', 'N', 'E'};
inline constexpr PartTag kMaterialsPart{'M', 'A', 'T', 'L'};
inline constexpr PartTag kSoilPart{'S', 'O', 'I', 'L'};
inline constexpr PartTag kIndexPart{'I', 'N', 'D', 'X'};
inline constexpr PartTag kSummariesPart{'S', 'U', 'M', 'M'};
inline constexpr PartTag kCutIndexPart{'C', 'U', 'T', 'S'};
inline constexpr PartTag kRecipePart{'R', 'C', 'P', 'E'};

struct PartEntry {
  /// A reader that does not know the tag must refuse the file, and may otherwise skip the part.
  static constexpr uint32_t kRequired = 1;

  PartTag tag;
  uint32_t flags;
  uint64_t offset;
  uint64_t bytes;
  uint64_t checksum;  ///< 0 for the pages, which the index covers one by one.
};
static_assert(sizeof(PartEntry) == 32);

/// XXH3-64.
uint64_t checksum_of(const void* data, size_t bytes, uint64_t seed = 0);
/// XXH3-128, high byte first.
ContentHash content_hash_of(const void* data, size_t bytes);
std::string hex_text(const ContentHash& hash);

}  // namespace underfoot
