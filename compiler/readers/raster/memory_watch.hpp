// GDAL reports a lack of memory as a file that cannot be read. This tells the two apart.
#pragma once

#include <cpl_error.h>

#include <cerrno>
#include <string>

#include "base/error.hpp"

namespace underfoot {

/// Returns what `read` does. If that throws Error after an allocation has failed on this thread,
/// throws one that blames the memory, and begins with `name`.
template <class Read>
auto watching_memory(const std::string& name, const Read& read) {
  bool ran_out = false;
  // GDAL's last message is seldom its first, and libraries under it leave only errno.
  const CPLErrorHandlerPusher watch(
      [](CPLErr, CPLErrorNum number, const char*) {
        if (number == CPLE_OutOfMemory || errno == ENOMEM)
          *static_cast<bool*>(CPLGetErrorHandlerUserData()) = true;
      },
      &ran_out);
  errno = 0;
  try {
    return read();
  } catch (const Error&) {
    if (!ran_out) throw;
    throw Error(Fault::memory,
                name +
                    ": out of memory while reading it; give the process more memory, or use "
                    "fewer threads");
  }
}

}  // namespace underfoot
