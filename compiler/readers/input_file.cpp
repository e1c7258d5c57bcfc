#include "compiler/readers/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "base/error.hpp"
#include "compiler/readers/read_guard.hpp"

namespace underfoot {

// Without O_NONBLOCK, opening a pipe would wait for its writer.
InputFile::InputFile(const std::filesystem::path& path)
    : name_(path.string()),
      file_(::open(ReadGuard::checked(path).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status {};
  if (!file_ || ::fstat(file_.get(), &status) != 0) fail(errno_text(errno) + "; check the path");
  if (!S_ISREG(status.st_mode)) fail("it is not a regular file; check the path");
  size_ = static_cast<uint64_t>(status.st_size);
}

void InputFile::fail(const std::string& cause) const {
  throw Error(Fault::io, name_ + ": cannot read it: " + cause);
}

void InputFile::read(uint64_t offset, char* out, size_t bytes) const {
  for (size_t done = 0; done < bytes;) {
    const ssize_t got =
        ::pread(file_.get(), out + done, bytes - done, static_cast<off_t>(offset + done));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) fail(errno_text(errno));
    if (got == 0) fail("it became shorter while in use; try again once it is written");
    done += static_cast<size_t>(got);
  }
}

std::string InputFile::read_from(uint64_t offset, size_t most) const {
  std::string bytes(std::min<uint64_t>(most, size_ - std::min(offset, size_)), '\0');
  read(offset, bytes.data(), bytes.size());
  return bytes;
}

}  // namespace underfoot
