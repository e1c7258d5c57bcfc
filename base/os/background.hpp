// Work that shares the time of a call with another processor.
#pragma once

#include <future>
#include <type_traits>

#include "base/os/thread.hpp"

namespace underfoot::os {

/// Starts `work` on a thread that takes none of the process's signals, and has no real-time
/// priority. Where the system allows no more threads, it is done when its result is asked for.
template <class Work>
auto in_background(Work work) {
  std::future<std::invoke_result_t<Work>> result;
  with_signals_blocked([&] {
    const OrdinaryPriority ordinary;
    result = std::async(std::launch::async | std::launch::deferred, work);
  });
  return result;
}

}  // namespace underfoot::os
