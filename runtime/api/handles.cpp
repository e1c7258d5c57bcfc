#include "runtime/api/handles.hpp"

#include <random>

#include "base/error.hpp"
#include "base/os/process.hpp"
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

uf_cursor& uf_terrain::create_cursor() {
  const std::lock_guard lock(mutex_);
  const uint64_t owner = new_owner();
  for (uint32_t index = 0; index < cursors_.size(); ++index) {
    if (cursors_[index]) continue;
    CursorRecord& record = host->records()[index];
    if (!host->try_take(index)) continue;
    cursors_[index] = std::make_unique<uf_cursor>(host->view(), record, host->demand_loader());
    uf_cursor& cursor = *cursors_[index];
    cursor.terrain = this;
    cursor.index = index;
    cursor.process = os::process_id();
    cursor.owner = owner;
    record.clear();
    record.pid.set(cursor.process);
    record.owner.release(owner);
    if (host->mode() != UF_MODE_BLOCKING) prefault_code_and_stack();
    return cursor;
  }
  throw Error(Fault::no_cursor, host->subject() + "all " + std::to_string(cursors_.size()) +
                                    " cursors are in use; destroy one, or allow more with " +
                                    (host->mode() == UF_MODE_ATTACHED ? "`serve --cursors`"
                                                                      : "uf_options.max_cursors"));
}

void uf_terrain::destroy_cursor(uf_cursor& cursor) {
  const std::lock_guard lock(mutex_);
  const uint32_t index = cursor.index;
  if (cursor.process == os::process_id() || host->mode() != UF_MODE_ATTACHED) {
    cursor.record->clear();
    host->drop(index);
  }
  cursors_[index].reset();
}
