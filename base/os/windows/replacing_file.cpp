#include "base/os/replacing_file.hpp"

#include "base/os/windows/win32.hpp"

namespace underfoot {

ReplacingFile::ReplacingFile(const std::filesystem::path& path) : path_(path) {
  const Descriptor existing = win32::open_file(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  if (!path.has_filename() || (existing && !os::status_of(existing).is_regular)) refuse_path();
  // Writing through a link replaces the file that it names, and leaves the link.
  target_ = win32::long_path(existing ? os::real_path(path) : path);
  temporary_ = target_;
  temporary_.replace_filename(temporary_name());
  file_ = win32::open_file(temporary_, GENERIC_READ | GENERIC_WRITE, CREATE_ALWAYS);
  if (!file_) fail(errno);
  named_ = true;
}

ReplacingFile::~ReplacingFile() {
  if (named_) ::DeleteFileW(temporary_.c_str());
}

std::filesystem::path ReplacingFile::path_while_open() const {
  return named_ ? temporary_ : target_;
}

void ReplacingFile::commit() {
  if (!os::flush(file_) || !win32::move_file(temporary_, target_)) fail(errno);
  named_ = false;
  os::flush(file_);  // For its new name.
}

}  // namespace underfoot
