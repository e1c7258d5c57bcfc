#include "runtime/soil/rut_log.hpp"

#include "base/error.hpp"

namespace underfoot {

namespace {

/// An entry of the index is a record's offset above this many bits of its size, or 0.
constexpr int kRecordSizeBits = 16;
constexpr uint64_t kRecordSizeMask = (1 << kRecordSizeBits) - 1;
using RutTable = std::array<uint64_t, size_t{RutLog::kGroupSide} * RutLog::kGroupSide>;

uint64_t place_in_table(RutKey key) {
  constexpr uint64_t kSide = RutLog::kGroupSide;
  return (key.row() % kSide * kSide + key.column() % kSide) * sizeof(uint64_t);
}

[[noreturn]] void refuse_rut_scratch() {
  throw Error(Fault::io, os::scratch_folder() + ": cannot keep a scratch file of ruts: " +
                             errno_text(errno) + "; free some space there, or set TMPDIR");
}

[[noreturn]] void refuse_rut_file(const std::string& name, const char* done) {
  throw Error(Fault::io, name + ": the ruts cannot be " + done + ": " + errno_text(errno) +
                             "; check its disk, and free some space there");
}

Descriptor new_rut_scratch() {
  Descriptor file = os::open_scratch_file();
  if (!file) refuse_rut_scratch();
  return file;
}

}  // namespace

RutLog::RutLog(Descriptor file, std::string name, RutGround ground)
    : file_(std::move(file)),
      index_(new_rut_scratch()),
      name_(std::move(name)),
      ground_(std::move(ground)) {
  const uint64_t bytes = os::status_of(file_).bytes;
  if (bytes == 0) {
    write_header(end_);
    return;
  }
  end_ = read_rut_file(file_, name_, ground_, bytes, std::bind_front(&RutLog::enter, this));
  dropped_bytes_ = bytes - end_;
  if (dropped_bytes_ > 0 && !os::resize(file_, end_)) refuse_rut_file(name_, "written");
}

RutLog RutLog::scratch(const RutGround& ground) {
  return {new_rut_scratch(), os::scratch_folder(), ground};
}

RutLog RutLog::scratch_copy() const {
  RutLog copy = scratch(ground_);
  read_rut_file(file_, name_, ground_, end_,
                [&copy](const RutRecordView& record, uint64_t) { copy.append(record); });
  return copy;
}

uint64_t RutLog::entry_at(uint64_t place) const {
  uint64_t entry = 0;
  if (os::read_at(index_, place, &entry, sizeof entry) < 0) refuse_rut_scratch();
  return entry;
}

std::vector<uint8_t> RutLog::record_of(RutKey key) const {
  const auto table = tables_.find(group_of(key).bits);
  if (table == tables_.end()) return {};
  const uint64_t entry = entry_at(table->second + place_in_table(key));
  std::vector<uint8_t> record(entry & kRecordSizeMask);
  if (os::read_at(file_, entry >> kRecordSizeBits, record.data(), record.size()) < 0) {
    refuse_rut_file(name_, "read");
  }
  return record;
}

void RutLog::append(const RutRecordView& record) {
  if (!os::write_at(file_, end_, record.bytes.data(), record.bytes.size())) {
    refuse_rut_file(name_, "written");
  }
  enter(record, end_);
  end_ += record.bytes.size();
}

void RutLog::enter(const RutRecordView& record, uint64_t offset) {
  const auto table =
      tables_.try_emplace(group_of(record.key).bits, tables_.size() * sizeof(RutTable)).first;
  const uint64_t place = table->second + place_in_table(record.key);
  const uint64_t old = entry_at(place), entry = offset << kRecordSizeBits | record.bytes.size();
  if (!os::write_at(index_, place, &entry, sizeof entry)) refuse_rut_scratch();
  tiles_ += old == 0 ? 1 : 0;
  live_bytes_ += record.bytes.size() - (old & kRecordSizeMask);
}

void RutLog::flush() {
  // The header may vouch for the records only once they are on the disk.
  if (!os::resize(file_, end_) || !os::flush(file_)) refuse_rut_file(name_, "written");
  write_header(end_);
  if (!os::flush(file_)) refuse_rut_file(name_, "written");
}

void RutLog::write_header(uint64_t flushed) const {
  const std::vector<uint8_t> header = rut_header(ground_, flushed);
  if (!os::write_at(file_, 0, header.data(), header.size())) refuse_rut_file(name_, "written");
}

std::optional<RutKey> RutLog::group_after(RutKey key) const {
  const auto next = tables_.upper_bound(key.bits);
  return next == tables_.end() ? std::nullopt : std::optional(RutKey{next->first});
}

std::vector<RutKey> RutLog::tiles_of(RutKey group) const {
  RutTable table{};
  if (os::read_at(index_, tables_.at(group.bits), table.data(), sizeof table) < 0) {
    refuse_rut_scratch();
  }
  std::vector<RutKey> keys;
  for (uint32_t at = 0; at < table.size(); ++at) {
    if (table[at] == 0) continue;
    keys.push_back(RutKey::of(group.column() + at % kGroupSide, group.row() + at / kGroupSide));
  }
  return keys;
}

}  // namespace underfoot
