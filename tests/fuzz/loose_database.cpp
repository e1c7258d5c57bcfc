#include "tests/fuzz/loose_database.hpp"

#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "format/database.hpp"
#include "format/file_layout.hpp"
#include "format/hazard_parts.hpp"
#include "format/page_codec.hpp"

namespace underfoot::testing {

namespace {

constexpr std::array kPlainParts{kSpacePart, kZonesPart, kMaterialsPart, kSummariesPart,
                                 kRecipePart};
enum Kind : uint8_t {
  kPage = kPlainParts.size(),
  kIndexDamage,
  kDirectoryDamage,
  kHeaderDamage,
  kHazardHead,
  kLeafTile,
  kRiverTile,
  kCuts,  ///< Of the page before it.
  kKinds
};

template <class Value>
std::string bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string_view take_bytes(std::string_view& rest, size_t count) {
  const std::string_view bytes = rest.substr(0, count);
  rest.remove_prefix(bytes.size());
  return bytes;
}

/// Missing bytes read as 0.
template <class Value>
Value take(std::string_view& rest) {
  Value value{};
  take_bytes(rest, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

std::string chunk(size_t kind, std::string_view bytes) {
  return (bytes_of(uint8_t(kind)) + bytes_of(uint16_t(bytes.size()))).append(bytes);
}

std::string unpacked(std::string_view frame) {
  std::string plain(kMaxPageBytes, 0);
  plain.resize(ZSTD_decompress(plain.data(), plain.size(), frame.data(), frame.size()));
  return plain;
}

std::string frame_of(std::string_view plain) {
  std::string frame(ZSTD_compressBound(plain.size()), 0);
  frame.resize(ZSTD_compress(frame.data(), frame.size(), plain.data(), plain.size(), -5));
  return frame;
}

/// A small terrain's tile is mostly zeros. Here each 0 is followed by how many more there are.
std::string with_zeros_counted(std::string_view plain) {
  std::string counted;
  while (!plain.empty()) {
    counted += take<char>(plain);
    if (counted.back() != 0) continue;
    const size_t more = std::min({plain.find_first_not_of('\0'), plain.size(), size_t{255}});
    counted += static_cast<char>(take_bytes(plain, more).size());
  }
  return counted;
}

std::string with_zeros_spelled(std::string_view counted) {
  std::string plain;
  while (!counted.empty()) {
    plain += take<char>(counted);
    if (plain.back() == 0) plain.append(take<uint8_t>(counted), 0);
  }
  return plain;
}

std::string loose_page(std::string_view file, const PageEntry& page, CutEntry cuts) {
  const std::string_view bytes = file.substr(page.offset, page.bytes);
  const size_t sheet_bytes = page.bytes - cuts.stored_bytes;
  return chunk(kPage, bytes_of(page.key) + bytes_of(uint8_t(page.sheets)) +
                          unpacked(bytes.substr(0, sheet_bytes))) +
         (cuts.bytes == 0 ? ""
                          : chunk(kCuts, with_zeros_counted(unpacked(bytes.substr(sheet_bytes)))));
}

/// Appends the page to the file, and returns its row of the index.
PageEntry append_page(std::string_view loose, std::string& file) {
  const auto key = take<uint64_t>(loose);
  const auto sheets = take<uint8_t>(loose);
  const std::string packed = frame_of(loose);
  file += packed;
  return {key, file.size() - packed.size(), checksum_of(packed.data(), packed.size(), key),
          uint32_t(packed.size()), sheets};
}

/// Appends cuts to the page that ends the file, and returns their row of the index.
CutEntry append_cuts(std::string_view loose, PageEntry& page, std::string& file) {
  const std::string plain = with_zeros_spelled(loose), packed = frame_of(plain);
  file += packed;
  page.bytes += packed.size();
  page.checksum = checksum_of(&file[page.offset], page.bytes, page.key);
  return {uint32_t(packed.size()), uint32_t(plain.size() - Cuts::kArrays * sizeof(uint32_t))};
}

std::string damaged(std::string bytes, std::string_view damage) {
  for (size_t at = 0; at < std::min(bytes.size(), damage.size()); ++at) bytes[at] ^= damage[at];
  return bytes;
}

}  // namespace

std::string loosened(std::string_view file) {
  std::string_view start = file;
  std::string_view directory = file.substr(take<FileHeader>(start).directory_offset);
  std::string loose;
  std::string_view cut_index;
  for (std::string_view rest = directory; !rest.empty();) {
    const auto part = take<PartEntry>(rest);
    if (part.tag == kCutIndexPart) cut_index = file.substr(part.offset, part.bytes);
  }
  while (!directory.empty()) {
    const auto part = take<PartEntry>(directory);
    std::string_view bytes = file.substr(part.offset, part.bytes);
    const auto* plain = std::find(kPlainParts.begin(), kPlainParts.end(), part.tag);
    if (plain != kPlainParts.end()) loose += chunk(plain - kPlainParts.begin(), bytes);
    if (part.tag == kHazardHeadPart) loose += chunk(kHazardHead, bytes);
    while ((part.tag == kLeavesPart || part.tag == kRiversPart) && !bytes.empty()) {
      const auto length = take<uint32_t>(bytes);
      loose += chunk(part.tag == kLeavesPart ? kLeafTile : kRiverTile,
                     with_zeros_counted(unpacked(take_bytes(bytes, length))));
    }
    while (part.tag == kIndexPart && !bytes.empty()) {
      loose += loose_page(file, take<PageEntry>(bytes), take<CutEntry>(cut_index));
    }
  }
  for (const Kind kind : {kIndexDamage, kDirectoryDamage, kHeaderDamage}) {
    loose += chunk(kind, std::string(sizeof(FileHeader), 0));
  }
  return loose;
}

std::string framed(std::string_view loose) {
  std::string file(sizeof(FileHeader), 0), index, directory, leaves, river_heights;
  std::array<std::string_view, kKinds> chunks;
  std::vector<std::pair<PageEntry, CutEntry>> pages;
  while (!loose.empty()) {
    const int kind = take<uint8_t>(loose) % kKinds;
    const auto length = take<uint16_t>(loose);
    chunks[kind] = take_bytes(loose, length);
    if (kind == kPage) pages.emplace_back(append_page(chunks[kind], file), CutEntry{});
    if (kind == kCuts && !pages.empty())
      pages.back().second = append_cuts(chunks[kind], pages.back().first, file);
    if (kind == kLeafTile || kind == kRiverTile) {
      const std::string frame = frame_of(with_zeros_spelled(chunks[kind]));
      (kind == kLeafTile ? leaves : river_heights) += bytes_of(uint32_t(frame.size())) + frame;
    }
  }
  directory += bytes_of(PartEntry{kPagesPart, PartEntry::kRequired, sizeof(FileHeader),
                                  file.size() - sizeof(FileHeader), 0});
  const auto add_part = [&](PartTag tag, std::string_view bytes,
                            uint32_t flags = PartEntry::kRequired) {
    directory += bytes_of(
        PartEntry{tag, flags, file.size(), bytes.size(), checksum_of(bytes.data(), bytes.size())});
    file += bytes;
  };
  std::string cut_index;
  for (const auto& [page, cuts] : pages) index += bytes_of(page), cut_index += bytes_of(cuts);
  if (!chunks[kCuts].empty()) add_part(kCutIndexPart, cut_index);
  add_part(kIndexPart, damaged(index, chunks[kIndexDamage]));
  for (size_t kind = 0; kind < kPlainParts.size(); ++kind) {
    if (chunks[kind].data() != nullptr) add_part(kPlainParts[kind], chunks[kind]);
  }
  // A byte after the tree's header makes it one of release 0.1.0.
  constexpr size_t kHeadBytes = 40;
  const std::string_view head = chunks[kHazardHead];
  const bool is_released = head.size() == kHeadBytes + 1;
  if (!head.empty()) {
    add_part(is_released ? kFullHeadPart : kHazardHeadPart,
             head.substr(0, is_released ? kHeadBytes : head.size()), 0);
  }
  if (!leaves.empty()) add_part(is_released ? kFullLeavesPart : kLeavesPart, leaves, 0);
  if (!river_heights.empty()) add_part(kRiversPart, river_heights, 0);
  directory = damaged(directory, chunks[kDirectoryDamage]);

  const FileHeader sound{kMagic,
                         kFormatVersion,
                         uint32_t(directory.size() / sizeof(PartEntry)),
                         file.size(),
                         file.size() + directory.size(),
                         content_hash_of(directory.data(), directory.size()),
                         0,
                         0};
  std::string header =
      damaged(bytes_of(sound), chunks[kHeaderDamage]).substr(0, offsetof(FileHeader, checksum));
  header += bytes_of(checksum_of(header.data(), header.size()));
  return file.replace(0, header.size(), header) + directory;
}

}  // namespace underfoot::testing
