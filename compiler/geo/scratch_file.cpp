#include "compiler/geo/scratch_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "base/error.hpp"

namespace underfoot {
namespace {

/// /tmp is often memory itself.
std::string scratch_folder() {
  const char* named = std::getenv("TMPDIR");
  if (named != nullptr && *named != '\0') return named;
  return ::access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

}  // namespace

Descriptor open_scratch_file() {
  std::string path = scratch_folder() + "/underfoot-XXXXXX";
  Descriptor file(::mkostemp(path.data(), O_CLOEXEC));
  if (file) ::unlink(path.c_str());
  return file;
}

void refuse_scratch_file(const std::string& name, int code, uint64_t bytes) {
  throw Error(
      Fault::io,
      fmt::format("{}: its scratch file in {} failed: {}; set TMPDIR to a folder with {} free",
                  name, scratch_folder(), errno_text(code), size_text(bytes)));
}

}  // namespace underfoot
