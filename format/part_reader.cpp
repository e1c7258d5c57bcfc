#include "format/part_reader.hpp"

#include <algorithm>

namespace underfoot {

namespace {

constexpr std::array kKnownParts{kPagesPart,     kSpacePart,    kZonesPart,
                                 kMaterialsPart, kIndexPart,    kSummariesPart,
                                 kRecipePart,    kCutIndexPart, kSoilPart};

[[noreturn]] void refuse_damage(const std::string& cause) {
  throw Error(Fault::format, cause + kRestoreAdvice);
}

}  // namespace

void read_exactly(const Descriptor& file, uint64_t offset, void* data, size_t bytes) {
  const int64_t got = os::read_at(file, offset, data, bytes);
  if (got < 0) throw Error(Fault::io, "it cannot be read: " + errno_text(errno));
  if (std::cmp_less(got, bytes)) throw Error(Fault::io, "the file was cut short while it was open");
}

PartReader::PartReader(const Descriptor& file, uint64_t file_bytes) : file_(file) {
  read_header(file_bytes);
  read_directory();
}

void PartReader::read_header(uint64_t file_bytes) {
  if (file_bytes == 0) refuse_damage("the file is empty");
  const size_t have = std::min<uint64_t>(file_bytes, sizeof header_);
  read_exactly(file_, 0, &header_, have);
  if (!std::equal(kMagic.begin(), kMagic.begin() + std::min<size_t>(have, 4),
                  header_.magic.begin())) {
    throw Error(Fault::format, "not an Underfoot database; make one with `underfoot compile`");
  }
  if (have < sizeof header_) refuse_damage("the file is truncated inside its header");
  if (header_.magic != kMagic ||
      header_.checksum != checksum_of(&header_, offsetof(FileHeader, checksum))) {
    refuse_damage("the header is damaged: it fails its checksum");
  }
  if (header_.version != kFormatVersion) {
    throw Error(Fault::version, "the file has format version " + std::to_string(header_.version) +
                                    ", and this Underfoot reads version " +
                                    std::to_string(kFormatVersion) + "; use a newer Underfoot");
  }
  if (header_.file_bytes != file_bytes) {
    refuse_damage(std::string("the file is ") +
                  (file_bytes < header_.file_bytes ? "truncated" : "too long") + ": it has " +
                  std::to_string(file_bytes) + " bytes and should have " +
                  std::to_string(header_.file_bytes));
  }
}

void PartReader::read_directory() {
  const uint64_t bytes = uint64_t{header_.part_count} * sizeof(PartEntry);
  if (header_.part_count > kMaxParts || bytes > header_.file_bytes ||
      header_.directory_offset != header_.file_bytes - bytes) {
    refuse_damage("the header is damaged: it misplaces the directory");
  }
  directory_.resize(header_.part_count);
  read_exactly(file_, header_.directory_offset, directory_.data(), bytes);
  if (content_hash_of(directory_.data(), bytes) != header_.content_hash) {
    refuse_damage("the directory is damaged: it fails its checksum");
  }
  for (const PartEntry& part : directory_) {
    if (part.offset > header_.directory_offset ||
        part.bytes > header_.directory_offset - part.offset || find(part.tag) != &part) {
      refuse_damage("the directory is damaged: a part is misplaced or repeated");
    }
    const bool known = std::count(kKnownParts.begin(), kKnownParts.end(), part.tag) != 0;
    if (!known && (part.flags & PartEntry::kRequired) != 0) {
      throw Error(Fault::version,
                  "the file needs a part that this Underfoot does not know; use a newer Underfoot");
    }
  }
}

const PartEntry* PartReader::find(PartTag tag) const {
  const auto found = std::find_if(directory_.begin(), directory_.end(),
                                  [&](const PartEntry& part) { return part.tag == tag; });
  return found == directory_.end() ? nullptr : &*found;
}

const PartEntry& PartReader::entry(PartTag tag) const {
  const PartEntry* part = find(tag);
  require(part != nullptr, "it is missing");
  return *part;
}

}  // namespace underfoot
