// Room on the disk for what would otherwise make memory grow with the input.
#pragma once

#include <cstdint>
#include <string>

#include "base/os/descriptor.hpp"

namespace underfoot {

/// A new file with no name, in TMPDIR. If that fails, it is not valid and errno says why.
Descriptor open_scratch_file();
/// Throws Error for the raster `name`, whose scratch file of `bytes` failed with the errno `code`.
[[noreturn]] void refuse_scratch_file(const std::string& name, int code, uint64_t bytes);

}  // namespace underfoot
