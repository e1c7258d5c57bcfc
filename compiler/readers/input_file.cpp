#include "compiler/readers/input_file.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "compiler/readers/read_guard.hpp"

namespace underfoot {

InputFile::InputFile(const std::filesystem::path& path)
    : name_(path.string()), file_(os::open(ReadGuard::checked(path), os::Access::read)) {
  if (!file_) fail(errno_text(errno) + "; check the path");
  const os::FileStatus status = os::status_of(file_);
  if (!status.is_regular) fail("it is not a regular file; check the path");
  size_ = status.bytes;
}

void InputFile::fail(const std::string& cause) const {
  throw Error(Fault::io, name_ + ": cannot read it: " + cause);
}

void InputFile::read(uint64_t offset, char* out, size_t bytes) const {
  const int64_t got = os::read_at(file_, offset, out, bytes);
  if (got < 0) fail(errno_text(errno));
  if (std::cmp_less(got, bytes))
    fail("it became shorter while in use; try again once it is written");
}

std::string InputFile::read_from(uint64_t offset, size_t most) const {
  std::string bytes(std::min<uint64_t>(most, size_ - std::min(offset, size_)), '\0');
  read(offset, bytes.data(), bytes.size());
  return bytes;
}

}  // namespace underfoot
