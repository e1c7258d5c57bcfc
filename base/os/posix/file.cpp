#include "base/os/file.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <system_error>

#include "base/error.hpp"

namespace underfoot {

std::string errno_text(int code) {
  return std::generic_category().message(code);
}

Descriptor::~Descriptor() {
  if (fd_ >= 0) ::close(fd_);
}

namespace os {

Descriptor open(const std::filesystem::path& path, Access access) {
  const int flags = (access == Access::update ? O_RDWR | O_CREAT : O_RDONLY) |
                    (access == Access::stream ? 0 : O_NONBLOCK);
  return Descriptor(::open(path.c_str(), flags | O_CLOEXEC, 0666));
}

std::filesystem::path path_of(const Descriptor& file) {
  return "/proc/self/fd/" + std::to_string(file.get());
}

std::filesystem::path real_path(const std::filesystem::path& path) {
  return std::filesystem::canonical(path);
}

bool means_no_room(int code) {
  return code == ENOSPC || code == EDQUOT || code == EFBIG;
}

bool can_read(const std::filesystem::path& path) {
  return ::access(path.c_str(), R_OK) == 0;
}

FileStatus status_of(const Descriptor& file) {
  struct stat status {};
  ::fstat(file.get(), &status);
  return {S_ISREG(status.st_mode), status.st_nlink > 0, static_cast<uint64_t>(status.st_size)};
}

int64_t read_some(const Descriptor& file, void* data, size_t most) {
  return TEMP_FAILURE_RETRY(::read(file.get(), data, most));
}

int64_t read_at(const Descriptor& file, uint64_t offset, void* data, size_t bytes) {
  size_t done = 0;
  for (ssize_t got = 1; got > 0 && done < bytes; done += got) {
    got = TEMP_FAILURE_RETRY(::pread(file.get(), static_cast<char*>(data) + done, bytes - done,
                                     static_cast<off_t>(offset + done)));
    if (got < 0) return -1;
  }
  return static_cast<int64_t>(done);
}

bool write_at(const Descriptor& file, uint64_t offset, const void* data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t written =
        TEMP_FAILURE_RETRY(::pwrite(file.get(), static_cast<const char*>(data) + done, bytes - done,
                                    static_cast<off_t>(offset + done)));
    if (written == 0) errno = ENOSPC;
    if (written <= 0) return false;
    done += written;
  }
  return true;
}

bool resize(const Descriptor& file, uint64_t bytes) {
  return ::ftruncate(file.get(), static_cast<off_t>(bytes)) == 0;
}

bool flush(const Descriptor& file) {
  return ::fdatasync(file.get()) == 0;
}

bool flush_folder(const std::filesystem::path& folder) {
  const Descriptor opened = open(folder, Access::read);
  // EINVAL means that this file system has no way to flush a folder.
  return opened && (::fsync(opened.get()) == 0 || errno == EINVAL);
}

bool try_lock(const Descriptor& file) {
  return ::flock(file.get(), LOCK_EX | LOCK_NB) == 0;
}

std::string scratch_folder() {
  const char* named = std::getenv("TMPDIR");
  if (named != nullptr && *named != '\0') return named;
  // /tmp is often kept in memory.
  return ::access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

Descriptor open_scratch_file() {
  std::string path = scratch_folder() + "/underfoot-XXXXXX";
  Descriptor file(::mkostemp(path.data(), O_CLOEXEC));
  if (file) ::unlink(path.c_str());
  return file;
}

std::shared_ptr<void> map_scratch_file(size_t bytes) {
  const Descriptor file = open_scratch_file();
  if (!file) return nullptr;
  // With the space reserved, a full disk is an error now and not a SIGBUS later.
  errno = ::posix_fallocate(file.get(), 0, static_cast<off_t>(bytes));
  if (errno != 0) return nullptr;
  void* start = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (start == MAP_FAILED) return nullptr;
  return {start, [bytes](void* memory) { ::munmap(memory, bytes); }};
}

bool make_unique_folder(std::string& path) {
  return ::mkdtemp(path.data()) != nullptr;
}

bool matches(const std::string& pattern, const std::string& text, Match how) {
  const int flags = how == Match::path ? FNM_PATHNAME : how == Match::any_case ? FNM_CASEFOLD : 0;
  return ::fnmatch(pattern.c_str(), text.c_str(), flags) == 0;
}

std::vector<std::filesystem::path> glob(const std::string& pattern) {
  glob_t found{};
  ::glob(pattern.c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<std::filesystem::path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  return paths;
}

}  // namespace os
}  // namespace underfoot
