// A private folder for files that the tool needs only while it runs.
#pragma once

#include <filesystem>

#include "base/error.hpp"
#include "base/os/file.hpp"

namespace underfoot::tool {

/// The folder goes with this object.
class ScratchFolder {
 public:
  /// Throws Error.
  ScratchFolder() {
    std::string name = os::scratch_folder() + "/underfoot-layout-XXXXXX";
    if (!os::make_unique_folder(name)) {
      throw Error(Fault::io, name + ": cannot be made: " + errno_text(errno) +
                                 "; set TMPDIR to another folder");
    }
    path_ = std::filesystem::absolute(name);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace underfoot::tool
