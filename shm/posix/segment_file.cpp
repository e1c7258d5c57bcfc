#include "shm/segment_file.hpp"

#include <fcntl.h>
#include <grp.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <boost/interprocess/mapped_region.hpp>
#include <boost/interprocess/shared_memory_object.hpp>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <vector>

#include "base/error.hpp"
#include "base/os/file.hpp"

namespace underfoot {

namespace ipc = boost::interprocess;

namespace {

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

struct stat stat_of(int fd) {
  struct stat status {};
  ::fstat(fd, &status);
  return status;
}

}  // namespace

const SegmentWords kSegmentWords{"/dev/shm", "enlarge /dev/shm (--shm-size in Docker)",
                                 "share /dev/shm with it if it is in another container"};

std::optional<GroupId> find_group(const std::string& name) {
  if (name.empty()) return std::nullopt;
  group entry{}, *found = nullptr;
  std::vector<char> text(1 << 20);
  ::getgrnam_r(name.c_str(), &entry, text.data(), text.size(), &found);
  if (found != nullptr) return found->gr_gid;
  GroupId number = 0;
  const auto [end, failed] = std::from_chars(name.data(), name.data() + name.size(), number);
  if (failed == std::errc() && end == name.data() + name.size()) return number;
  throw Error("there is no group \"" + name + "\"; `id` lists yours");
}

/// An open file description, whose locks the kernel keeps.
struct SegmentFile::Opening {
  std::string name;
  ipc::shared_memory_object object;
  Descriptor reopened;  ///< In place of `object`.

  int fd() const { return reopened ? reopened.get() : object.get_mapping_handle().handle; }
};

std::optional<SegmentFile> SegmentFile::open(const std::string& name, Access access) {
  using Object = ipc::shared_memory_object;
  const auto opening = std::make_shared<Opening>();
  opening->name = name;
  try {
    opening->object =
        access == kCreate
            ? Object(ipc::open_or_create, name.c_str(), ipc::read_write, ipc::permissions(0600))
            : Object(ipc::open_only, name.c_str(),
                     access == kReadOnly ? ipc::read_only : ipc::read_write);
  } catch (const ipc::interprocess_exception& error) {
    const int code = error.get_native_error();
    if (code == ENOENT && access != kCreate) return std::nullopt;
    const bool denied = code == EACCES || code == EPERM;
    throw Error(denied ? Fault::permission : Fault::io,
                path_of(name) + ": cannot be opened: " + errno_text(code) +
                    (!denied             ? "; check that /dev/shm is mounted and has room"
                     : access == kCreate ? "; another user has this name, so choose another"
                                         : "; run as the server's user, or serve with --group"));
  }
  return SegmentFile(opening);
}

void SegmentFile::remove(const std::string& name) {
  ipc::shared_memory_object::remove(name.c_str());
}

void SegmentFile::rename(const std::string& from, const std::string& to) {
  if (::rename(path_of(from).c_str(), path_of(to).c_str()) == 0) return;
  throw Error(Fault::io, path_of(to) + ": cannot be replaced: " + errno_text(errno) +
                             "; remove what is there, or choose another name");
}

std::string SegmentFile::path_of(const std::string& name) {
  return "/dev/shm/" + name;
}

std::optional<SegmentFile> SegmentFile::reopen() const {
  const std::string path = "/proc/self/fd/" + std::to_string(opening_->fd());
  if (Descriptor again{::open(path.c_str(), O_RDWR | O_CLOEXEC)}) {
    return SegmentFile(std::make_shared<Opening>(Opening{opening_->name, {}, std::move(again)}));
  }
  // Without /proc the name serves, for as long as it is this object's.
  const int code = errno;
  std::optional<SegmentFile> named = open(opening_->name, kReadWrite);
  if (!is_named()) named.reset();
  errno = code;
  return named;
}

uint64_t SegmentFile::size() const {
  return stat_of(opening_->fd()).st_size;
}

bool SegmentFile::is_lost() const {
  return false;
}

bool SegmentFile::is_named() const {
  return stat_of(opening_->fd()).st_nlink > 0;
}

bool SegmentFile::is_ours() const {
  return stat_of(opening_->fd()).st_uid == ::geteuid();
}

std::optional<uint64_t> SegmentFile::room() const {
  struct statvfs system {};
  if (::fstatvfs(opening_->fd(), &system) != 0 || system.f_blocks == 0) return std::nullopt;
  return uint64_t{system.f_bavail} * system.f_frsize;
}

int SegmentFile::allocate(uint64_t bytes) const {
  const int fd = opening_->fd();
  if (bytes >= kLeastForHugePages && reserve(fd, bytes - 1, 1) == 0) {
    // The kernel makes a huge page only around a small one, and copies what it finds there.
    for (uint64_t at = 0; at < bytes; at += kHugePage) reserve(fd, at, 1);
    if (void* place = aligned_place(bytes)) {
      if (::mmap(place, bytes, PROT_READ, MAP_SHARED | MAP_FIXED, fd, 0) == place) {
        ::madvise(place, bytes / kHugePage * kHugePage, kCollapseAdvice);
      }
      ::munmap(place, bytes);
    }
  }
  return reserve(fd, 0, bytes);
}

Mapping SegmentFile::map() const {
  const ipc::shared_memory_object& object = opening_->object;
  const size_t bytes = size();
  void* place = bytes >= kLeastForHugePages ? aligned_place(bytes) : nullptr;
  try {
    const auto region =
        std::make_shared<ipc::mapped_region>(object, object.get_mode(), 0, bytes, place,
                                             MAP_POPULATE | (place != nullptr ? MAP_FIXED : 0));
    return {std::shared_ptr<void>(region, region->get_address()), region->get_size()};
  } catch (const ipc::interprocess_exception& error) {
    if (place != nullptr) ::munmap(place, bytes);
    throw Error(Fault::memory,
                path_of(opening_->name) + ": cannot be mapped: " + error.what() +
                    "; raise this process's address-space limit, or serve with less");
  }
}

bool SegmentFile::read_start(void* data, size_t bytes) const {
  return ::pread(opening_->fd(), data, bytes, 0) == static_cast<ssize_t>(bytes);
}

int SegmentFile::admit(std::optional<GroupId> group, Access access) const {
  if (group && ::fchown(opening_->fd(), static_cast<uid_t>(-1), *group) != 0) return errno;
  ::fchmod(opening_->fd(), !group ? 0600 : access == kReadOnly ? 0640 : 0660);
  return 0;
}

void SegmentFile::admit_as(const SegmentFile& model) const {
  const struct stat wanted = stat_of(model.opening_->fd());
  if (::fchown(opening_->fd(), static_cast<uid_t>(-1), wanted.st_gid) == 0) {
    ::fchmod(opening_->fd(), wanted.st_mode & 0660);
  }
}

bool SegmentFile::try_lock(uint32_t byte, LockKind kind) const {
  struct flock lock = byte_lock(kind == LockKind::shared ? F_RDLCK : F_WRLCK, byte);
  if (::fcntl(opening_->fd(), F_OFD_SETLK, &lock) == 0) return true;
  if (errno == EAGAIN || errno == EACCES) return false;
  throw Error(Fault::io, "cannot lock shared memory: " + errno_text(errno) +
                             "; /dev/shm must support open file description locks");
}

void SegmentFile::unlock(uint32_t byte) const {
  struct flock lock = byte_lock(F_UNLCK, byte);
  ::fcntl(opening_->fd(), F_OFD_SETLK, &lock);
}

bool SegmentFile::is_locked_elsewhere(uint32_t byte, LockKind /*kind*/) const {
  struct flock lock = byte_lock(F_WRLCK, byte);
  return ::fcntl(opening_->fd(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

}  // namespace underfoot
