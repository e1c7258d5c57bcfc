// A loader thread's priority and processors.
#pragma once

#include <string>

namespace underfoot {

struct Scheduling {
  int priority = 0;  ///< SCHED_FIFO, 1 to 99; 0 leaves the thread as it is.
  std::string cpus;  ///< Such as "2,4-5"; empty leaves the thread as it is.
};

/// Applies to the calling thread. Throws Error, with the way out, where the system forbids it.
void apply_scheduling(const Scheduling& scheduling);

}  // namespace underfoot
