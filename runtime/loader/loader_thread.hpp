// Runs a loader, or the pager of ruts, on a thread of its own.
#pragma once

#include <atomic>
#include <memory>
#include <thread>

#include "base/os/thread.hpp"

namespace underfoot {

class LoaderThread {
 public:
  /// The thread calls `round` again and again, and sleeps for the seconds that it returns. It takes
  /// none of the process's signals, and not its caller's priority, processors or floating-point
  /// traps. Throws Error if the scheduling is refused.
  LoaderThread(std::function<double()> round, const char* name, const Scheduling& scheduling);
  ~LoaderThread();

  /// False after a failure, and in a forked child, which has no such thread.
  bool is_running() const;

 private:
  void run(const std::function<double()>& round) noexcept;

  int process_;
  std::atomic<bool> stopped_{false};
  std::unique_ptr<std::thread> thread_;
};

}  // namespace underfoot
