#include "format/database.hpp"

#include <algorithm>
#include <cmath>

#include "base/os/per_thread.hpp"
#include "format/cut_codec.hpp"
#include "format/page_codec.hpp"
#include "format/part_reader.hpp"
#include "format/summary.hpp"
#include "format/terrain_codec.hpp"

namespace underfoot {

namespace {

/// Runs a decoder, and puts the part's name and the way out around its complaint.
template <class Decode>
void in_part(const std::string& name, Decode&& decode) {
  try {
    decode();
  } catch (const Error& error) {
    throw Error(error.fault(), "the " + name + " is damaged: " + error.what() + kRestoreAdvice);
  }
}

}  // namespace

void decode_page(std::span<const uint8_t> bytes, uint32_t sheets, CutEntry cuts,
                 const TerrainDescription& terrain, Page& out) {
  const size_t materials = terrain.materials.size();
  out.sheets.resize(sheets);
  decompress_sheets(bytes.first(bytes.size() - cuts.stored_bytes), terrain.surface, materials,
                    out.sheets);
  if (cuts.bytes == 0) {
    out.cuts = {};
  } else {
    decompress_cuts(bytes.last(cuts.stored_bytes), cuts.bytes, materials, out);
  }
}

Database::Database(const std::filesystem::path& path) : path_(path) {
  try {
    file_ = os::open(path, os::Access::read);
    if (!file_) {
      const int code = errno;
      throw Error(code == EACCES ? Fault::permission : Fault::io,
                  "cannot be opened: " + errno_text(code) + "; check the path and its permissions");
    }
    const os::FileStatus status = os::status_of(file_);
    if (!status.is_regular) throw Error(Fault::io, "is not an ordinary file; name a .ufdb file");
    file_bytes_ = status.bytes;
    read_parts();
  } catch (const Error& error) {
    throw Error(error.fault(), path.string() + ": " + error.what());
  }
}

uint64_t Database::part_bytes(PartTag tag) const {
  const auto part = std::ranges::find(parts_, tag, &PartEntry::tag);
  return part == parts_.end() ? 0 : part->bytes;
}

std::vector<uint8_t> Database::read_part(PartTag tag, const std::string& name) const {
  const auto part = std::ranges::find(parts_, tag, &PartEntry::tag);
  std::vector<uint8_t> bytes;
  if (part != parts_.end()) decoding(name, [&] { bytes = read_checked(file_, *part); });
  return bytes;
}

void Database::decoding(const std::string& name, const std::function<void()>& decode) const {
  try {
    in_part(name, decode);
  } catch (const Error& error) {
    throw Error(error.fault(), path_.string() + ": " + error.what());
  }
}

std::optional<Provenance> Database::provenance() const {
  const std::string name = "record of the compile";
  const std::vector<uint8_t> bytes = read_part(kProvenancePart, name);
  std::optional<Provenance> found;
  if (!bytes.empty()) decoding(name, [&] { found = decode_provenance(bytes); });
  return found;
}

void Database::read_parts() {
  const PartReader parts(file_, file_bytes_);
  parts_ = parts.directory();
  content_hash_ = hex_text(parts.header().content_hash);
  in_part("lattice", [&] {
    const StoredHeights heights = decode_space(parts.read(kSpacePart), terrain_);
    const bool known = heights.lowest <= heights.highest;
    lowest_ = known ? heights.lowest * kHeightUnit : NAN;
    highest_ = known ? heights.highest * kHeightUnit : NAN;
  });
  in_part("zone table", [&] {
    terrain_.zones = decode_zones(parts.read(kZonesPart), terrain_.finest_level);
    zone_index_ = build_zone_index(terrain_.zones);
  });
  in_part("material table",
          [&] { terrain_.materials = decode_materials(parts.read(kMaterialsPart)); });
  if (parts.find(kSoilPart) != nullptr) {
    in_part("soil table", [&] { decode_soil_layers(parts.read(kSoilPart), terrain_.materials); });
  }
  if (parts.find(kRecipePart) != nullptr) {
    in_part("recipe", [&] {
      terrain_.recipe = parts.read(kRecipePart);
      require(terrain_.endless() && terrain_.recipe.size() <= kMaxRecipeBytes &&
                  terrain_.zones.size() == 1 && terrain_.zones[0].level == terrain_.finest_level,
              "it does not describe one endless zone");
    });
  }
  in_part("page index", [&] {
    pages_ = parts.read<PageEntry>(kIndexPart);
    if (parts.find(kCutIndexPart) != nullptr) {
      cuts_ = parts.read<CutEntry>(kCutIndexPart);
      require(cuts_.size() == pages_.size(), "its cuts are not those of its pages");
    }
    const PartEntry& stored = parts.entry(kPagesPart);
    check_index(stored.offset, stored.bytes);
  });
  in_part("summary table", [&] {
    summaries_ = parts.read<uint32_t>(kSummariesPart);
    check_summaries();
  });
}

void Database::check_index(uint64_t first_byte, uint64_t bytes) const {
  uint64_t next_byte = first_byte, last_key = 0;
  for (const PageEntry& page : pages_) {
    require(page.key > last_key, "its pages are out of order");
    const CutEntry cuts = cuts_of(page);
    require(cuts.bytes <= kMaxCutBytes && cuts.stored_bytes <= 2 * cuts.bytes,
            "a page's cuts are out of range");
    require(page.offset == next_byte && page.bytes >= cuts.stored_bytes &&
                page.bytes - cuts.stored_bytes <= kMaxPageBytes,
            "a page is misplaced");
    require(page.sheets >= 1 && page.sheets <= kMaxSheets, "a page's sheets are out of range");
    last_key = page.key;
    next_byte += page.bytes;
  }
  require(next_byte == first_byte + bytes, "a page is misplaced");
  if (terrain_.endless()) return require(pages_.empty(), "an endless world has stored pages");

  // Keys are ordered and distinct, so a row of pages is complete if its ends are the right distance
  // apart.
  for (const Zone& zone : terrain_.zones) {
    const CellRect span = terrain_.own_cells(zone).coarsened(kPageShift);
    for (int32_t j = span.y0; j < span.y1; ++j) {
      const PageEntry* west = find_page({zone.level, span.x0, j});
      const PageEntry* east = find_page({zone.level, span.x1 - 1, j});
      require(west != nullptr && east != nullptr && east - west == span.x1 - 1 - span.x0,
              "a zone lacks a page");
    }
  }
}

void Database::check_summaries() const {
  std::span<const uint32_t> rest = summaries_;
  for (size_t page = 0; page < pages_.size(); ++page)
    take_page_summary(rest, terrain_.materials.size());
  require(rest.empty(), "it has bytes left over");
}

const PageEntry* Database::find_page(PageKey key) const {
  const uint64_t packed = key.packed();
  const auto found = std::partition_point(pages_.begin(), pages_.end(),
                                          [&](const PageEntry& page) { return page.key < packed; });
  return found != pages_.end() && found->key == packed ? &*found : nullptr;
}

void Database::read_page(const PageEntry& entry, Page& out) const {
  out.key = PageKey::unpack(entry.key);
  try {
    auto& bytes = os::per_thread<std::vector<uint8_t>, Database>();
    bytes.resize(entry.bytes);
    read_exactly(file_, entry.offset, bytes.data(), bytes.size());
    require(checksum_of(bytes.data(), bytes.size(), entry.key) == entry.checksum,
            "it fails its checksum");
    decode_page(bytes, entry.sheets, cuts_of(entry), terrain_, out);
  } catch (const Error& error) {
    throw Error(Fault::bad_page, path_.string() + ": " + describe(out.key) + ", at byte " +
                                     std::to_string(entry.offset) +
                                     ", is damaged: " + error.what() + kRestoreAdvice);
  }
}

}  // namespace underfoot
