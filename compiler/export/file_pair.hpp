// An export that is two files.
#pragma once

#include <cerrno>

#include "base/os/replacing_file.hpp"

namespace underfoot {

/// Both are on the disk before either takes its place, so a full disk leaves an earlier pair whole.
inline void commit_pair(ReplacingFile& file, ReplacingFile& companion) {
  if (!os::flush(file.descriptor())) file.fail(errno);
  companion.commit();
  file.commit();
}

}  // namespace underfoot
