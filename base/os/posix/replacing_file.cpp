#include "base/os/replacing_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <string>

namespace underfoot {

namespace fs = std::filesystem;

namespace {

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : fs::path(".");
}

}  // namespace

ReplacingFile::ReplacingFile(const fs::path& path) : path_(path), target_(path) {
  struct stat existing {};
  const bool exists = ::stat(path.c_str(), &existing) == 0;
  if (!path.has_filename() || (exists && !S_ISREG(existing.st_mode))) refuse_path();
  // Writing through a link replaces the file that it names, and leaves the link.
  if (exists) target_ = fs::canonical(path);

  const fs::path folder = folder_of(target_);
  temporary_ = folder / temporary_name();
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

}  // namespace underfoot
