#include "shm/attached_segments.hpp"

#include <cerrno>
#include <chrono>

#include "base/error.hpp"
#include "base/os/process.hpp"
#include "base/os/thread.hpp"
#include "shm/soil_segment.hpp"

namespace underfoot {

namespace {

/// Covers the moment in which a loader replaces the segments, or someone removes them.
constexpr double kAttachPatienceSeconds = 0.5;

[[noreturn]] void refuse_absent(const SegmentNames& names) {
  throw Error(Fault::no_server, names.subject() + "is not running: there is no " +
                                    SegmentFile::path_of(names.terrain) +
                                    "; start `underfoot serve FILE --name " + names.server +
                                    "`, and " + kSegmentWords.to_see);
}

}  // namespace

AttachedSegments::AttachedSegments(const std::string& name) : names_(name) {
  try {
    enter();
    open_taker();
  } catch (...) {
    leave();
    throw;
  }
}

AttachedSegments::~AttachedSegments() {
  leave();
}

void AttachedSegments::enter() {
  const double deadline = monotonic_seconds() + kAttachPatienceSeconds;
  while (!try_enter()) {
    presence_.reset();
    if (monotonic_seconds() > deadline) {
      throw Error(Fault::no_server,
                  names_.subject() + "is still starting; attach after it prints `ready`");
    }
    os::sleep_for(std::chrono::milliseconds(2));
  }
}

bool AttachedSegments::try_enter() {
  presence_ = SegmentFile::open(names_.terrain, SegmentFile::kReadOnly);
  if (!presence_) refuse_absent(names_);
  if (!is_loader_alive() && !presence_->is_locked_elsewhere(kClientByte, LockKind::shared)) {
    refuse_absent(names_);
  }
  if (!presence_->try_lock(kClientByte, LockKind::shared)) return false;
  uint64_t magic = 0;
  if (!presence_->read_start(&magic, sizeof magic) || magic == 0) return false;

  const auto terrain_file = SegmentFile::open(names_.terrain, SegmentFile::kReadOnly);
  cursor_file_ = SegmentFile::open(names_.cursors, SegmentFile::kReadWrite);
  if (!terrain_file || !cursor_file_ || !presence_->is_named()) return false;
  terrain_ = terrain_file->map();
  check_header();
  cursors_ = cursor_file_->map();
  view_ = TerrainView(terrain_.data());
  const SoilPlan& soil = view_.header->plan.soil;
  if (soil.bytes == 0) return true;
  soil_ = SoilSegment::open(names_, soil).mapping();
  // A server replaces the soil segment only after the terrain's.
  return presence_->is_named();
}

void AttachedSegments::check_header() const {
  const auto* header = static_cast<const TerrainHeader*>(terrain_.data());
  const bool ours = header->identity.magic.acquire() == kSegmentMagic;
  if (ours && header->identity.version != kSegmentVersion) {
    throw Error(Fault::version, names_.subject() + "has segment version " +
                                    std::to_string(header->identity.version) +
                                    ", and this library has version " +
                                    std::to_string(kSegmentVersion) +
                                    "; use the libunderfoot of the server's release");
  }
  if (!ours || terrain_.size() < sizeof(TerrainHeader) ||
      header->plan.terrain_bytes != terrain_.size() ||
      header->plan.cursor_bytes != cursor_file_->size()) {
    throw Error(Fault::format, names_.subject() + "its segments in " + kSegmentWords.home +
                                   " are damaged; restart it");
  }
}

void AttachedSegments::open_taker() {
  std::optional<SegmentFile> taker = cursor_file_->reopen();
  if (!taker) {
    throw Error(Fault::io, names_.subject() + "cannot open its cursor segment again: " +
                               errno_text(errno) + "; attach again");
  }
  takers_.push_back(std::move(*taker));
  taker_process_ = os::process_id();
}

bool AttachedSegments::try_take(uint32_t record) {
  if (taker_process_ != os::process_id()) {
    open_taker();
    terrain_.prefault();
    cursors_.prefault();
    soil_.prefault();
  }
  return takers_.back().try_lock(record, LockKind::exclusive);
}

void AttachedSegments::leave() noexcept {
  // Closing, unlike unlocking, leaves the lock with a parent or child that shares it.
  presence_.reset();
  remove_if_unused(names_);
}

}  // namespace underfoot
