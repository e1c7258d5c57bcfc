#include "compiler/shards/record_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "format/file_layout.hpp"
#include "format/part_reader.hpp"

namespace underfoot {
namespace {

constexpr uint64_t kRecordFileVersion = 1;

struct RecordHeader {
  FileMagic magic;
  uint64_t version, table_offset, file_bytes, table_checksum;
  uint64_t checksum;  ///< Of the bytes before it.

  uint64_t right_checksum() const { return checksum_of(this, offsetof(RecordHeader, checksum)); }
};
static_assert(sizeof(RecordHeader) == 48 && sizeof(RecordEntry) == 32);

Descriptor open_records(const std::filesystem::path& path) {
  Descriptor file = os::open(path, os::Access::read);
  if (!file) throw Error(Fault::io, "cannot be opened: " + errno_text(errno));
  require(os::status_of(file).is_regular, "is not an ordinary file");
  return file;
}

void read_bytes(const Descriptor& file, uint64_t offset, void* data, size_t bytes) {
  try {
    read_exactly(file, offset, data, bytes);
  } catch (const Error& error) {
    throw Error(Fault::io, std::string("is unreadable: ") + error.what());
  }
}

RecordHeader read_record_header(const Descriptor& file, const FileMagic& magic) {
  const uint64_t size = os::status_of(file).bytes;
  require(size > 0, "is empty");
  RecordHeader header{};
  read_bytes(file, 0, &header, std::min<uint64_t>(size, sizeof header));
  require(header.magic != kMagic, "is a whole database, not a shard");
  require(
      std::equal(magic.begin(), magic.begin() + std::min<uint64_t>(size, 4), header.magic.begin()),
      magic == kShardMagic ? "is not a shard" : "is not a plan");
  require(size >= sizeof header, "is truncated inside its header");
  require(header.magic == magic && header.checksum == header.right_checksum(),
          "is damaged: its header fails its checksum");
  require(header.version == kRecordFileVersion, "is stale: another version of Underfoot made it");
  if (header.file_bytes != size) {
    throw Error(Fault::format, fmt::format("is {}: it has {} bytes and should have {}",
                                           size < header.file_bytes ? "truncated" : "damaged", size,
                                           header.file_bytes));
  }
  require(header.table_offset >= sizeof header && header.table_offset <= size &&
              (size - header.table_offset) % sizeof(RecordEntry) == 0,
          "is damaged: its table is misplaced");
  return header;
}

}  // namespace

bool has_magic(const std::filesystem::path& path, const FileMagic& magic) {
  const Descriptor file = os::open(path, os::Access::read);
  FileMagic found{};
  return file && os::read_at(file, 0, found.data(), found.size()) > 0 && found == magic;
}

RecordWriter::RecordWriter(const std::filesystem::path& path, const FileMagic& magic)
    : file_(path), magic_(magic) {
  const RecordHeader unfinished{};
  file_.append(&unfinished, sizeof unfinished);
}

void RecordWriter::add(uint64_t key, std::span<const uint8_t> bytes) {
  table_.push_back({key, file_.size(), bytes.size(), checksum_of(bytes.data(), bytes.size(), key)});
  file_.append(bytes.data(), bytes.size());
}

std::vector<uint8_t> RecordWriter::read_back(size_t earlier) const {
  std::vector<uint8_t> bytes(table_[earlier].bytes);
  read_exactly(file_.descriptor(), table_[earlier].offset, bytes.data(), bytes.size());
  return bytes;
}

uint64_t RecordWriter::commit() {
  std::ranges::sort(table_, {}, &RecordEntry::key);
  const size_t bytes = table_.size() * sizeof(RecordEntry);
  RecordHeader header{magic_,
                      kRecordFileVersion,
                      file_.size(),
                      file_.size() + bytes,
                      checksum_of(table_.data(), bytes),
                      0};
  header.checksum = header.right_checksum();
  file_.append(table_.data(), bytes);
  file_.write_at(0, &header, sizeof header);
  file_.commit();
  return header.file_bytes;
}

RecordFile::RecordFile(const std::filesystem::path& path, const FileMagic& magic)
    : path_(path), file_(open_records(path)) {
  const RecordHeader header = read_record_header(file_, magic);
  const uint64_t bytes = header.file_bytes - header.table_offset;
  table_.resize(bytes / sizeof(RecordEntry));
  read_bytes(file_, header.table_offset, table_.data(), bytes);
  require(checksum_of(table_.data(), bytes) == header.table_checksum,
          "is damaged: its table fails its checksum");
  // Records do not overlap, so reading all of them takes no longer than reading the file.
  uint64_t left = header.table_offset;
  for (size_t k = 0; k < table_.size(); ++k) {
    const RecordEntry& entry = table_[k];
    require(entry.bytes <= left && entry.offset <= header.table_offset - entry.bytes &&
                (k == 0 || table_[k - 1].key < entry.key),
            "is damaged: a record is misplaced");
    left -= entry.bytes;
  }
}

bool RecordFile::has(uint64_t key) const {
  return std::ranges::binary_search(table_, key, {}, &RecordEntry::key);
}

std::vector<uint8_t> RecordFile::read(uint64_t key) const {
  const auto entry = std::ranges::lower_bound(table_, key, {}, &RecordEntry::key);
  require(entry != table_.end() && entry->key == key, "is damaged: it lacks a record");
  std::vector<uint8_t> bytes(entry->bytes);
  const Descriptor again = file_ ? Descriptor() : open_records(path_);
  read_bytes(file_ ? file_ : again, entry->offset, bytes.data(), bytes.size());
  if (checksum_of(bytes.data(), bytes.size(), key) != entry->checksum) {
    throw Error(Fault::format,
                fmt::format("is damaged: its record at byte {} fails its checksum", entry->offset));
  }
  return bytes;
}

}  // namespace underfoot
