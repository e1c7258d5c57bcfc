#include "runtime/soil/rut_store.hpp"

#include <chrono>

#include "base/error.hpp"
#include "base/os/process.hpp"
#include "base/os/thread.hpp"

namespace underfoot {

namespace {

/// A smaller waste is not worth a rewrite.
constexpr uint64_t kLeastWasteBytes = 16 << 20;
/// Attempts are 2 ms apart. Together they are long enough for a killed server to lose its lock.
constexpr int kRutLockAttempts = 250;

Descriptor open_and_lock_ruts(const std::filesystem::path& path) {
  for (int attempt = 0; attempt < kRutLockAttempts; ++attempt) {
    Descriptor file = os::open(path, os::Access::update);
    if (!file || !os::status_of(file).is_regular) {
      throw Error(Fault::io, path.string() + ": cannot keep ruts: " +
                                 (file ? "it is not an ordinary file" : errno_text(errno)) +
                                 "; name a file in a folder that can be written");
    }
    if (os::try_lock(file)) {
      if (os::status_of(file).has_name) return file;
    } else if (errno != EWOULDBLOCK) {
      throw Error(Fault::io, path.string() + ": cannot be locked: " + errno_text(errno) +
                                 "; keep the ruts on a local disk");
    }
    os::sleep_for(std::chrono::milliseconds(2));
  }
  throw Error(Fault::busy, path.string() +
                               ": another server keeps its ruts in it; stop that one, or name "
                               "another file");
}

}  // namespace

RutStore::RutStore(const RutGround& ground)
    : ground_(ground), log_(RutLog::scratch(ground)), process_(os::process_id()) {}

RutStore::RutStore(const RutGround& ground, const std::filesystem::path& path)
    : ground_(ground),
      log_(open_and_lock_ruts(path), path.string(), ground),
      process_(os::process_id()) {
  path_ = os::real_path(path);
}

RutLog& RutStore::log() {
  if (path_.empty() && process_ != os::process_id()) {
    successor_.reset();
    log_ = log_.scratch_copy();
    process_ = os::process_id();
  }
  return log_;
}

RutDepths RutStore::depths_of(RutKey key) {
  const std::vector<uint8_t> record = log().record_of(key);
  std::span<const uint8_t> bytes = record;
  return record.empty() ? RutDepths{} : take_rut_record(bytes).depths();
}

void RutStore::put(RutKey key, const RutDepths& depths) {
  std::vector<uint8_t> record;
  append_rut_record(key, depths, record);
  log().append({key, record});
  if (!successor_ || RutLog::group_of(key).bits > successor_->copied.bits) return;
  try {
    successor_->log.append({key, record});
  } catch (const Error&) {
    successor_.reset();  // The next attempt to compact reports the cause.
  }
}

void RutStore::clear() {
  successor_.reset();
  hand_over(new_successor());
}

bool RutStore::compact_a_little() {
  if (!successor_ && log_.bytes() < 2 * log_.live_bytes() + kLeastWasteBytes) return false;
  const RutLog& old = log();
  // Should this fail, the successor goes, and frees its space.
  Successor successor = successor_ ? *std::exchange(successor_, {}) : new_successor();
  const std::optional<RutKey> group = old.group_after(successor.copied);
  if (!group) {
    hand_over(std::move(successor));
    return false;
  }
  for (const RutKey key : old.tiles_of(*group)) successor.log.append({key, old.record_of(key)});
  successor.copied = *group;
  successor_ = std::move(successor);
  return true;
}

RutStore::Successor RutStore::new_successor() const {
  if (path_.empty()) return {nullptr, RutLog::scratch(ground_), {}};
  auto replacing = std::make_unique<ReplacingFile>(path_);
  Descriptor file = os::open(replacing->path_while_open(), os::Access::update);
  if (!file || !os::try_lock(file)) replacing->fail(errno);
  return {std::move(replacing), RutLog(std::move(file), path_.string(), ground_), {}};
}

void RutStore::hand_over(Successor successor) {
  if (successor.replacing) {
    successor.log.flush();
    successor.replacing->commit();
  }
  log_ = std::move(successor.log);
}

}  // namespace underfoot
