#include "shm/segment_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <boost/interprocess/mapped_region.hpp>
#include <boost/interprocess/shared_memory_object.hpp>
#include <cerrno>
#include <cstdio>

#include "base/error.hpp"
#include "format/file_layout.hpp"
#include "shm/soil_segment.hpp"

namespace underfoot {

namespace ipc = boost::interprocess;

namespace {

constexpr size_t kLongestName = 200;

/// The whole path of a socket must fit 107 bytes.
std::string short_form(const std::string& name) {
  return name.size() <= 80 ? name : hex_text(content_hash_of(name.data(), name.size()));
}

constexpr size_t kHugePage = 2 << 20;
/// The processor's TLB reaches over a smaller segment as it is.
constexpr size_t kLeastForHugePages = 8 << 20;
/// MADV_COLLAPSE, of Linux 6.1. An older kernel refuses it, and the pages stay small.
constexpr int kCollapseAdvice = 25;

int reserve(int fd, uint64_t offset, uint64_t bytes) {
  int code = EINTR;
  while (code == EINTR) {
    code = ::posix_fallocate(fd, static_cast<off_t>(offset), static_cast<off_t>(bytes));
  }
  return code;
}

/// Address space to map over, which begins where a huge page may. Null if there is none.
void* aligned_place(size_t bytes) {
  const size_t page = ipc::mapped_region::get_page_size();
  bytes = (bytes + page - 1) / page * page;
  void* room = ::mmap(nullptr, bytes + kHugePage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) return nullptr;
  const size_t before = -reinterpret_cast<uintptr_t>(room) % kHugePage;
  char* place = static_cast<char*>(room) + before;
  if (before > 0) ::munmap(room, before);
  ::munmap(place + bytes, kHugePage - before);
  return place;
}

struct flock byte_lock(int type, uint32_t byte) {
  struct flock lock {};
  lock.l_type = static_cast<short>(type);
  lock.l_whence = SEEK_SET;
  lock.l_start = byte;
  lock.l_len = 1;
  return lock;
}

}  // namespace

SegmentNames::SegmentNames(const std::string& name)
    : server(name),
      terrain("underfoot." + name + ".terrain"),
      cursors("underfoot." + name + ".cursors"),
      soil("underfoot." + name + ".soil"),
      control("underfoot." + short_form(name) + ".control"),
      next_terrain(terrain + ".next"),
      next_cursors(cursors + ".next") {
  if (name.empty() || name.size() > kLongestName || name.find('/') != std::string::npos) {
    throw Error(subject() + "not a valid name; use 1 to " + std::to_string(kLongestName) +
                " bytes with no '/'");
  }
}

bool try_lock_byte(int fd, uint32_t byte, LockKind kind) {
  struct flock lock = byte_lock(kind == LockKind::shared ? F_RDLCK : F_WRLCK, byte);
  if (::fcntl(fd, F_OFD_SETLK, &lock) == 0) return true;
  if (errno == EAGAIN || errno == EACCES) return false;
  throw Error(Fault::io, "cannot lock shared memory: " + errno_text(errno) +
                             "; /dev/shm must support open file description locks");
}

void unlock_byte(int fd, uint32_t byte) {
  struct flock lock = byte_lock(F_UNLCK, byte);
  ::fcntl(fd, F_OFD_SETLK, &lock);
}

bool is_locked_elsewhere(int fd, uint32_t byte) {
  struct flock lock = byte_lock(F_WRLCK, byte);
  return ::fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

std::optional<SegmentFile> SegmentFile::open(const std::string& name, Access access) {
  using Object = ipc::shared_memory_object;
  SegmentFile file;
  try {
    file.object_ =
        access == kCreate
            ? std::make_shared<Object>(ipc::open_or_create, name.c_str(), ipc::read_write,
                                       ipc::permissions(0600))
            : std::make_shared<Object>(ipc::open_only, name.c_str(),
                                       access == kReadOnly ? ipc::read_only : ipc::read_write);
  } catch (const ipc::interprocess_exception& error) {
    const int code = error.get_native_error();
    if (code == ENOENT && access != kCreate) return std::nullopt;
    const bool denied = code == EACCES || code == EPERM;
    throw Error(denied ? Fault::permission : Fault::io,
                "/dev/shm/" + name + ": cannot be opened: " + errno_text(code) +
                    (!denied             ? "; check that /dev/shm is mounted and has room"
                     : access == kCreate ? "; another user has this name, so choose another"
                                         : "; run as the server's user, or serve with --group"));
  }
  return file;
}

void SegmentFile::remove(const std::string& name) {
  ipc::shared_memory_object::remove(name.c_str());
}

void SegmentFile::rename(const std::string& from, const std::string& to) {
  if (::rename(("/dev/shm/" + from).c_str(), ("/dev/shm/" + to).c_str()) == 0) return;
  throw Error(Fault::io, "/dev/shm/" + to + ": cannot be replaced: " + errno_text(errno) +
                             "; remove what is there, or choose another name");
}

int SegmentFile::fd() const {
  return object_->get_mapping_handle().handle;
}

struct stat SegmentFile::status() const {
  struct stat status {};
  ::fstat(fd(), &status);
  return status;
}

int SegmentFile::allocate(uint64_t bytes) const {
  if (bytes >= kLeastForHugePages && reserve(fd(), bytes - 1, 1) == 0) {
    // The kernel makes a huge page only around a small one, and copies what it finds there.
    for (uint64_t at = 0; at < bytes; at += kHugePage) reserve(fd(), at, 1);
    if (void* place = aligned_place(bytes)) {
      if (::mmap(place, bytes, PROT_READ, MAP_SHARED | MAP_FIXED, fd(), 0) == place) {
        ::madvise(place, bytes / kHugePage * kHugePage, kCollapseAdvice);
      }
      ::munmap(place, bytes);
    }
  }
  return reserve(fd(), 0, bytes);
}

Mapping SegmentFile::map() const {
  const auto bytes = static_cast<size_t>(status().st_size);
  void* place = bytes >= kLeastForHugePages ? aligned_place(bytes) : nullptr;
  try {
    const auto region =
        std::make_shared<ipc::mapped_region>(*object_, object_->get_mode(), 0, bytes, place,
                                             MAP_POPULATE | (place != nullptr ? MAP_FIXED : 0));
    return {std::shared_ptr<void>(region, region->get_address()), region->get_size()};
  } catch (const ipc::interprocess_exception& error) {
    if (place != nullptr) ::munmap(place, bytes);
    throw Error(Fault::memory,
                std::string("/dev/shm/") + object_->get_name() +
                    ": cannot be mapped: " + error.what() +
                    "; raise this process's address-space limit, or serve with less");
  }
}

void remove_if_unused(const SegmentNames& names) noexcept {
  try {
    const auto terrain = SegmentFile::open(names.terrain, SegmentFile::kReadWrite);
    // The clients' byte comes first, so that no client mistakes this for a living loader.
    if (terrain && !is_locked_elsewhere(terrain->fd(), kLoaderByte) &&
        try_lock_byte(terrain->fd(), kClientByte, LockKind::exclusive) &&
        try_lock_byte(terrain->fd(), kLoaderByte, LockKind::exclusive) && terrain->is_named()) {
      remove_soil_if_spent(names);
      remove_segments(names);
    }
  } catch (const std::exception&) {
    // A client from the group may not remove them. The owner's next server will.
  }
}

void remove_segments(const SegmentNames& names) {
  SegmentFile::remove(names.next_cursors);
  SegmentFile::remove(names.next_terrain);
  SegmentFile::remove(names.control);
  SegmentFile::remove(names.cursors);
  SegmentFile::remove(names.terrain);
}

}  // namespace underfoot
