// The error for a scratch file, which holds on the disk what would make memory grow with the input.
#pragma once

#include <cstdint>
#include <string>

#include "base/error.hpp"
#include "base/os/file.hpp"

namespace underfoot {

/// Throws Error for the raster `name`, whose scratch file of `bytes` failed with the errno `code`.
[[noreturn]] inline void refuse_scratch_file(const std::string& name, int code, uint64_t bytes) {
  throw Error(Fault::io, name + ": its scratch file in " + os::scratch_folder() +
                             " failed: " + errno_text(code) + "; set TMPDIR to a folder with " +
                             size_text(bytes) + " free");
}

}  // namespace underfoot
