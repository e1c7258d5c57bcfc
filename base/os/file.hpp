// Files, for what the standard library cannot do with them. A call that fails returns false, -1 or
// a closed Descriptor, and leaves the cause in errno.
#pragma once

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace underfoot {

/// Owns an open file or socket. On Windows it owns any kind of handle, which fits an int too.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

namespace os {

enum class Access {
  stream,  ///< For read_some(). A named pipe waits for its writer.
  read,    ///< For read_at(). A named pipe opens at once, so that the caller can refuse it.
  update,  ///< The same, and for writing too. A missing file is made.
};
Descriptor open(const std::filesystem::path& path, Access access);
/// The absolute path of a file that exists, with no link in it. Throws if there is none.
std::filesystem::path real_path(const std::filesystem::path& path);
/// Whether this errno value says that a disk or a quota is full.
bool means_no_room(int code);

struct FileStatus {
  bool is_regular = false;
  bool has_name = false;  ///< False once it has been removed or replaced.
  uint64_t bytes = 0;
};
FileStatus status_of(const Descriptor& file);

/// Both return how many bytes they read. read_some() gives 0 at the end of the file, and read_at()
/// gives fewer than `bytes` only there.
int64_t read_some(const Descriptor& file, void* data, size_t most);
int64_t read_at(const Descriptor& file, uint64_t offset, void* data, size_t bytes);
bool write_at(const Descriptor& file, uint64_t offset, const void* data, size_t bytes);
bool resize(const Descriptor& file, uint64_t bytes);
/// Returns once the file's content, or the folder's list of names, is on the disk.
bool flush(const Descriptor& file);
bool flush_folder(const std::filesystem::path& folder);
/// Locks the file until it is closed. errno is EWOULDBLOCK if another process has the lock.
bool try_lock(const Descriptor& file);

/// TMPDIR, or else a folder that is on a disk.
std::string scratch_folder();
/// A new file in that folder, with no name.
Descriptor open_scratch_file();

// The rest is for the compiler and the tools, and so is not there on Windows.

/// A path by which this process can open the file again, even if it has no name.
std::filesystem::path path_of(const Descriptor& file);
bool can_read(const std::filesystem::path& path);
/// Memory that is kept in a scratch file. Null on failure.
std::shared_ptr<void> map_scratch_file(size_t bytes);
/// Makes a folder for this user alone. Its name is `path`, whose last six characters are changed.
bool make_unique_folder(std::string& path);

/// How a shell pattern is matched. With `path`, no wildcard matches a slash.
enum class Match { plain, path, any_case };
bool matches(const std::string& pattern, const std::string& text, Match how = Match::plain);
/// The files that match a shell pattern, in no order.
std::vector<std::filesystem::path> glob(const std::string& pattern);

}  // namespace os
}  // namespace underfoot
