#include "base/os/replacing_file.hpp"

#include <algorithm>
#include <atomic>

#include "base/error.hpp"
#include "base/os/process.hpp"

namespace underfoot {

void ReplacingFile::append(const void* data, size_t bytes) {
  write_at(size_, data, bytes);
}

void ReplacingFile::write_at(uint64_t offset, const void* data, size_t bytes) {
  if (!os::write_at(file_, offset, data, bytes)) fail(errno);
  size_ = std::max(size_, offset + bytes);
}

void ReplacingFile::fail(int code) const {
  const char* way_out = os::means_no_room(code) ? "free some space, or write to another disk"
                        : code == ENOENT        ? "create its folder first"
                                                : "choose another output path";
  throw Error(Fault::io,
              path_.string() + ": cannot be written: " + errno_text(code) + "; " + way_out);
}

std::string ReplacingFile::temporary_name() {
  static std::atomic<unsigned> files_made{0};
  return ".underfoot-" + std::to_string(os::process_id()) + "-" + std::to_string(files_made++) +
         ".part";
}

void ReplacingFile::refuse_path() const {
  throw Error(Fault::io, path_.string() + ": is not an ordinary file; name a file to write");
}

void replace_file(const std::filesystem::path& path, std::string_view text) {
  ReplacingFile file(path);
  file.append(text);
  file.commit();
}

}  // namespace underfoot
