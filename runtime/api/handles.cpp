#include "runtime/api/handles.hpp"

#include <random>

#include "base/error.hpp"
#include "base/os/process.hpp"
#include "base/os/thread.hpp"
#include "shm/mapping.hpp"

using namespace underfoot;

namespace {

/// A random id that is never 0. Tickets count up from it, so its top bits are left clear: they must
/// never reach the state bits of the loader's answer.
uint64_t new_owner() {
  std::random_device entropy;
  return (uint64_t{entropy()} << 32 | entropy()) >> (CursorReport::kStateBits + 1) | 1;
}

}  // namespace

uf_terrain::uf_terrain(std::unique_ptr<Host> opened)
    : host(std::move(opened)), cursors_(host->records().size()) {}

uf_terrain::~uf_terrain() {
  for (const auto& cursor : cursors_) {
    if (cursor) destroy_cursor(*cursor);
  }
}

/// Trying another process's record costs a system call, so those that show no owner come first. The
/// owner of any other may have died.
std::optional<uint32_t> uf_terrain::take_record() {
  const std::span<CursorRecord> records = host->records();
  for (const bool only_unowned : {true, false}) {
    for (size_t step = 0; step < records.size(); ++step) {
      const auto index = static_cast<uint32_t>((next_record_ + step) % records.size());
      if (cursors_[index] || (only_unowned && records[index].owner.get() != 0)) continue;
      if (!host->try_take(index)) continue;
      next_record_ = index + 1;
      return index;
    }
  }
  return std::nullopt;
}

uf_cursor& uf_terrain::create_cursor() {
  const std::lock_guard lock(mutex_);
  const uint64_t owner = new_owner();
  const std::optional<uint32_t> index = take_record();
  if (!index) {
    throw Error(
        Fault::no_cursor,
        host->subject() + "all " + std::to_string(cursors_.size()) +
            " cursors are in use; destroy one, or allow more with " +
            (host->mode() == UF_MODE_ATTACHED ? "`serve --cursors`" : "uf_options.max_cursors"));
  }
  CursorRecord& record = host->records()[*index];
  const SoilView soil = host->soil();
  const RutReader ruts =
      soil.is_on() ? RutReader{soil, &soil.records[*index], host->rut_demand()} : RutReader{};
  // The record's last owner may have died with a tile pinned.
  if (ruts.is_on()) ruts.record->pinned.store(0);
  cursors_[*index] = std::make_unique<uf_cursor>(host->view(), record, host->demand_loader(), ruts);
  uf_cursor& cursor = *cursors_[*index];
  cursor.terrain = this;
  cursor.index = *index;
  cursor.process = os::process_id();
  cursor.owner = owner;
  record.clear();
  record.pid.set(cursor.process);
  record.owner.release(owner);
  if (host->mode() != UF_MODE_BLOCKING) prefault_code_and_stack();
  return cursor;
}

void uf_terrain::destroy_cursor(uf_cursor& cursor) {
  cursor.is_ending = true;
  while (cursor.waiting_process == os::process_id()) {
    os::sleep_for(uf_cursor::kPollInterval);
  }
  const std::lock_guard lock(mutex_);
  const uint32_t index = cursor.index;
  if (cursor.process == os::process_id() || host->mode() != UF_MODE_ATTACHED) {
    cursor.record->clear();
    host->drop(index);
  }
  cursors_[index].reset();
  next_record_ = std::min(next_record_, index);
}
