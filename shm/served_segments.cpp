#include "shm/served_segments.hpp"

#include <algorithm>
#include <chrono>

#include "base/error.hpp"
#include "base/os/thread.hpp"
#include "shm/terrain_image.hpp"

namespace underfoot {

namespace {

/// Long enough for a killed loader to be torn down, or for a client that is leaving to tidy up.
constexpr double kPatienceSeconds = 0.5;

[[noreturn]] void refuse_memory(const SegmentNames& names, const SegmentPlan& plan,
                                const std::string& cause) {
  throw Error(Fault::memory,
              names.subject() + "cannot have " +
                  size_text(plan.terrain_bytes + plan.cursor_bytes + plan.soil.bytes) +
                  " of shared memory: " + cause +
                  (plan.soil.bytes != 0 ? "; lower --memory or --soil" : "; lower --memory") +
                  ", or " + kSegmentWords.more_room);
}

void check_room(const SegmentNames& names, const SegmentFile& beside, const SegmentPlan& plan) {
  const std::optional<uint64_t> room = beside.room();
  if (!room) return;
  // A soil segment that was left behind goes before the new one is made.
  const auto left = SegmentFile::open(names.soil, SegmentFile::kReadOnly);
  const uint64_t freed = std::min<uint64_t>(left ? left->size() : 0, plan.soil.bytes);
  if (plan.terrain_bytes + plan.cursor_bytes + plan.soil.bytes > *room + freed) {
    refuse_memory(names, plan, kSegmentWords.home + (" has " + size_text(*room)) + " free");
  }
}

SegmentFile open_own(const SegmentNames& names, const std::string& segment) {
  SegmentFile file = SegmentFile::open(segment, SegmentFile::kCreate).value();
  if (!file.is_ours()) {
    throw Error(Fault::permission, names.subject() + "another user has this name; choose another");
  }
  return file;
}

bool is_image_of(const Database& database, const TerrainHeader& header) {
  return header.identity.magic.acquire() == kSegmentMagic &&
         header.identity.version == kSegmentVersion &&
         header.content_hash.data() == database.content_hash();
}

}  // namespace

bool has_clients_to_adopt(const std::string& name, const Database& database) {
  const SegmentNames names(name);
  try {
    const auto file = SegmentFile::open(names.terrain, SegmentFile::kReadOnly);
    TerrainHeader header{};
    return file && file->is_locked_elsewhere(kClientByte, LockKind::shared) &&
           file->read_start(&header, sizeof header) && is_image_of(database, header);
  } catch (const Error&) {
    return false;  // ServedSegments will say why the name cannot be had.
  }
}

ServedSegments::ServedSegments(const std::string& name, const Database& database,
                               const SegmentPlan& plan, const std::string& group, bool must_lock)
    : names_(name) {
  const std::optional<GroupId> guests = find_group(group);
  take_name();
  try {
    // A loader that was killed in displace() has left these.
    SegmentFile::remove(names_.next_cursors);
    SegmentFile::remove(names_.next_terrain);
    while (terrain_file_->size() > 0 || terrain_file_->is_lost()) {
      // Holding the clients' byte keeps a new one out until the old segments are gone.
      const bool has_clients = !terrain_file_->try_lock(kClientByte, LockKind::exclusive);
      if (has_clients && adopt(database)) {
        start_ = Start::adopted;
        break;
      }
      if (has_clients) {
        displace(database, plan, guests, must_lock);
        start_ = Start::displaced_clients;
        return;
      }
      remove_segments(names_);
      take_name();
    }
    if (start_ != Start::adopted) create(database, plan, names_.terrain, names_.cursors);
    lock_and_admit(guests, must_lock);
  } catch (...) {
    leave();
    throw;
  }
}

ServedSegments::~ServedSegments() {
  leave();
}

void ServedSegments::take_name() {
  const double deadline = monotonic_seconds() + kPatienceSeconds;
  for (;;) {
    terrain_file_ = open_own(names_, names_.terrain);
    if (terrain_file_->try_lock(kLoaderByte, LockKind::exclusive)) {
      if (terrain_file_->is_named()) return;
    } else if (monotonic_seconds() > deadline) {
      throw Error(
          Fault::busy,
          names_.subject() + "is already being served; stop that server, or choose another name");
    } else {
      os::sleep_for(std::chrono::milliseconds(2));
    }
  }
}

bool ServedSegments::adopt(const Database& database) {
  if (terrain_file_->is_lost()) return false;
  const auto cursor_file = SegmentFile::open(names_.cursors, SegmentFile::kReadWrite);
  const Mapping terrain = SegmentFile::open(names_.terrain, SegmentFile::kReadWrite).value().map();
  const auto* header = static_cast<const TerrainHeader*>(terrain.data());
  if (!cursor_file || terrain.size() < sizeof(TerrainHeader) || !is_image_of(database, *header) ||
      header->plan.terrain_bytes != terrain.size() ||
      header->plan.cursor_bytes != cursor_file->size()) {
    return false;
  }
  terrain_ = terrain;
  cursor_file_ = cursor_file;
  cursors_ = cursor_file_->map();
  view_ = TerrainView(terrain_.data());
  return true;
}

void ServedSegments::create(const Database& database, const SegmentPlan& plan,
                            const std::string& terrain_name, const std::string& cursors_name) {
  SegmentFile::remove(cursors_name);
  cursor_file_ = open_own(names_, cursors_name);
  // Asking first spares the machine from filling /dev/shm only to empty it again.
  check_room(names_, *terrain_file_, plan);
  int code = terrain_file_->allocate(plan.terrain_bytes);
  if (code == 0) code = cursor_file_->allocate(plan.cursor_bytes);
  if (code != 0) refuse_memory(names_, plan, errno_text(code));
  terrain_ = SegmentFile::open(terrain_name, SegmentFile::kReadWrite).value().map();
  cursors_ = cursor_file_->map();
  view_ = write_terrain_image(database, plan, terrain_.data());
}

/// Once the old segments have lost their names, no loader can return to their clients. So they keep
/// them until the new ones lack nothing else.
void ServedSegments::displace(const Database& database, const SegmentPlan& plan,
                              std::optional<GroupId> group, bool must_lock) {
  const std::optional<SegmentFile> holds_the_name = std::move(terrain_file_);
  try {
    terrain_file_ = open_own(names_, names_.next_terrain);
    terrain_file_->try_lock(kLoaderByte, LockKind::exclusive);
    create(database, plan, names_.next_terrain, names_.next_cursors);
    lock_and_admit(group, must_lock);
    // In this order no client finds the old terrain with the new cursors, or the reverse.
    SegmentFile::remove(names_.control);
    SegmentFile::remove(names_.cursors);
    SegmentFile::rename(names_.next_terrain, names_.terrain);
    SegmentFile::rename(names_.next_cursors, names_.cursors);
  } catch (...) {
    SegmentFile::remove(names_.next_cursors);
    SegmentFile::remove(names_.next_terrain);
    throw;
  }
}

void ServedSegments::lock_and_admit(std::optional<GroupId> group, bool must_lock) const {
  if (must_lock) lock_memory(true);
  int code = terrain_file_->admit(group, SegmentFile::kReadOnly);
  if (code == 0) code = cursor_file_->admit(group, SegmentFile::kReadWrite);
  if (code == 0) return;
  throw Error(Fault::permission, names_.subject() + "cannot let group " + std::to_string(*group) +
                                     " in: " + errno_text(code) +
                                     "; the server's user must be a member of it");
}

void ServedSegments::leave() noexcept {
  terrain_file_.reset();
  remove_if_unused(names_);
}

}  // namespace underfoot
