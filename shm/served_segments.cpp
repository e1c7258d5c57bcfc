#include "shm/served_segments.hpp"

#include <grp.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <chrono>
#include <thread>
#include <vector>

#include "base/error.hpp"
#include "shm/terrain_image.hpp"

namespace underfoot {

namespace {

/// Long enough for a killed loader to be torn down, or for a client that is leaving to tidy up.
constexpr double kPatienceSeconds = 0.5;

std::optional<gid_t> find_group(const std::string& name) {
  if (name.empty()) return std::nullopt;
  group entry{}, *found = nullptr;
  std::vector<char> text(1 << 20);
  ::getgrnam_r(name.c_str(), &entry, text.data(), text.size(), &found);
  if (found != nullptr) return found->gr_gid;
  gid_t number = 0;
  const auto [end, failed] = std::from_chars(name.data(), name.data() + name.size(), number);
  if (failed == std::errc() && end == name.data() + name.size()) return number;
  throw Error("there is no group \"" + name + "\"; `id` lists yours");
}

[[noreturn]] void refuse_memory(const SegmentNames& names, const SegmentPlan& plan,
                                const std::string& cause) {
  throw Error(Fault::memory,
              names.subject() + "cannot have " +
                  size_text(plan.terrain_bytes + plan.cursor_bytes + plan.soil.bytes) +
                  " of shared memory: " + cause +
                  (plan.soil.bytes != 0 ? "; lower --memory or --soil" : "; lower --memory") +
                  ", or enlarge /dev/shm (--shm-size in Docker)");
}

void check_room(const SegmentNames& names, const SegmentFile& beside, const SegmentPlan& plan) {
  struct statvfs room {};
  if (::fstatvfs(beside.fd(), &room) != 0 || room.f_blocks == 0) return;
  const uint64_t free_bytes = uint64_t{room.f_bavail} * room.f_frsize;
  // A soil segment that was left behind goes before the new one is made.
  const auto left = SegmentFile::open(names.soil, SegmentFile::kReadOnly);
  const uint64_t freed = std::min<uint64_t>(left ? left->status().st_size : 0, plan.soil.bytes);
  if (plan.terrain_bytes + plan.cursor_bytes + plan.soil.bytes > free_bytes + freed) {
    refuse_memory(names, plan, "/dev/shm has " + size_text(free_bytes) + " free");
  }
}

void give_to_group(const SegmentNames& names, int fd, gid_t group) {
  if (::fchown(fd, static_cast<uid_t>(-1), group) == 0) return;
  throw Error(Fault::permission, names.subject() + "cannot let group " + std::to_string(group) +
                                     " in: " + errno_text(errno) +
                                     "; the server's user must be a member of it");
}

SegmentFile open_own(const SegmentNames& names, const std::string& segment) {
  SegmentFile file = SegmentFile::open(segment, SegmentFile::kCreate).value();
  if (file.status().st_uid != ::geteuid()) {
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
    return file && is_locked_elsewhere(file->fd(), kClientByte) &&
           ::pread(file->fd(), &header, sizeof header, 0) == sizeof header &&
           is_image_of(database, header);
  } catch (const Error&) {
    return false;  // ServedSegments will say why the name cannot be had.
  }
}

ServedSegments::ServedSegments(const std::string& name, const Database& database,
                               const SegmentPlan& plan, const std::string& group, bool must_lock)
    : names_(name) {
  const std::optional<gid_t> guests = find_group(group);
  take_name();
  try {
    // A loader that was killed in displace() has left these.
    SegmentFile::remove(names_.next_cursors);
    SegmentFile::remove(names_.next_terrain);
    while (terrain_file_->status().st_size > 0) {
      // Holding the clients' byte keeps a new one out until the old segments are gone.
      const bool has_clients =
          !try_lock_byte(terrain_file_->fd(), kClientByte, LockKind::exclusive);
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
    if (try_lock_byte(terrain_file_->fd(), kLoaderByte, LockKind::exclusive)) {
      if (terrain_file_->is_named()) return;
    } else if (monotonic_seconds() > deadline) {
      throw Error(
          Fault::busy,
          names_.subject() + "is already being served; stop that server, or choose another name");
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }
}

bool ServedSegments::adopt(const Database& database) {
  const auto cursor_file = SegmentFile::open(names_.cursors, SegmentFile::kReadWrite);
  const Mapping terrain = SegmentFile::open(names_.terrain, SegmentFile::kReadWrite).value().map();
  const auto* header = static_cast<const TerrainHeader*>(terrain.data());
  if (!cursor_file || terrain.size() < sizeof(TerrainHeader) || !is_image_of(database, *header) ||
      header->plan.terrain_bytes != terrain.size() ||
      header->plan.cursor_bytes != static_cast<uint64_t>(cursor_file->status().st_size)) {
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
                              std::optional<gid_t> group, bool must_lock) {
  const std::optional<SegmentFile> holds_the_name = std::move(terrain_file_);
  try {
    terrain_file_ = open_own(names_, names_.next_terrain);
    try_lock_byte(terrain_file_->fd(), kLoaderByte, LockKind::exclusive);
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

void ServedSegments::lock_and_admit(std::optional<gid_t> group, bool must_lock) const {
  if (must_lock) lock_memory(true);
  if (group) {
    give_to_group(names_, terrain_file_->fd(), *group);
    give_to_group(names_, cursor_file_->fd(), *group);
  }
  ::fchmod(terrain_file_->fd(), group ? 0640 : 0600);
  ::fchmod(cursor_file_->fd(), group ? 0660 : 0600);
}

void ServedSegments::leave() noexcept {
  terrain_file_.reset();
  remove_if_unused(names_);
}

}  // namespace underfoot
