// Runs a loader on a thread of its own.
#pragma once

#include <atomic>
#include <memory>
#include <thread>

#include "base/os/thread.hpp"
#include "runtime/loader/loader.hpp"

namespace underfoot {

class LoaderThread {
 public:
  /// The thread takes none of the process's signals, and not its caller's priority, processors or
  /// floating-point traps. Throws Error if the scheduling is refused.
  LoaderThread(Loader& loader, const Scheduling& scheduling);
  ~LoaderThread();

  /// False after a failure, and in a forked child, which has no such thread.
  bool is_running() const;

 private:
  void run(Loader& loader) noexcept;

  int process_;
  std::atomic<bool> stopped_{false};
  std::unique_ptr<std::thread> thread_;
};

}  // namespace underfoot
