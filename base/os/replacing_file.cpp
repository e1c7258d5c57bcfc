#include "base/os/replacing_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <string>

#include "base/error.hpp"

namespace underfoot {

namespace fs = std::filesystem;

namespace {

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : fs::path(".");
}

const char* way_out(int code) {
  switch (code) {
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
      return "free some space, or write to another disk";
    case ENOENT:
      return "create its folder first";
    default:
      return "choose another output path";
  }
}

}  // namespace

ReplacingFile::ReplacingFile(const fs::path& path) : path_(path), target_(path) {
  struct stat existing {};
  const bool exists = ::stat(path.c_str(), &existing) == 0;
  if (!path.has_filename() || (exists && !S_ISREG(existing.st_mode))) {
    throw Error(Fault::io, path.string() + ": is not an ordinary file; name a file to write");
  }
  // Writing through a link replaces the file that it names, and leaves the link.
  if (exists) target_ = fs::canonical(path);

  static std::atomic<unsigned> files_made{0};
  const fs::path folder = folder_of(target_);
  temporary_ = folder / (".underfoot-" + std::to_string(::getpid()) + "-" +
                         std::to_string(files_made++) + ".part");
  file_ = Descriptor(::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666));
  if (!file_ || ::access(os::path_of(file_).c_str(), F_OK) != 0) {
    file_ = Descriptor(::open(temporary_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666));
    if (!file_) fail(errno);
    named_ = true;
  }
  if (exists) ::fchmod(file_.get(), existing.st_mode & 0777);
}

ReplacingFile::~ReplacingFile() {
  if (named_) ::unlink(temporary_.c_str());
}

void ReplacingFile::append(const void* data, size_t bytes) {
  write_at(size_, data, bytes);
}

void ReplacingFile::write_at(uint64_t offset, const void* data, size_t bytes) {
  if (!os::write_at(file_, offset, data, bytes)) fail(errno);
  size_ = std::max(size_, offset + bytes);
}

fs::path ReplacingFile::path_while_open() const {
  return named_ ? temporary_ : os::path_of(file_);
}

void ReplacingFile::commit() {
  if (!os::flush(file_)) fail(errno);
  if (!named_) {
    const std::string unnamed = os::path_of(file_);
    if (::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      fail(errno);
    }
    named_ = true;
  }
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail(errno);
  named_ = false;
  os::flush_folder(folder_of(target_));
}

void ReplacingFile::fail(int code) const {
  throw Error(Fault::io,
              path_.string() + ": cannot be written: " + errno_text(code) + "; " + way_out(code));
}

void replace_file(const std::filesystem::path& path, std::string_view text) {
  ReplacingFile file(path);
  file.append(text);
  file.commit();
}

}  // namespace underfoot
