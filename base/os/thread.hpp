// The calling thread's name, priority, processors, floating-point environment and sleep.
#pragma once

#include <atomic>
#include <cfenv>
#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace underfoot {

struct Scheduling {
  int priority = 0;  ///< 1 to 99, for SCHED_FIFO on Linux; 0 leaves the thread as it is.
  std::string cpus;  ///< Such as "2,4-5"; empty leaves the thread as it is.
};

namespace os {

/// Throws Error, with the way out, where the system forbids it.
void apply_scheduling(const Scheduling& scheduling);
/// Its two halves, which each platform defines. `list` is the processors as the user wrote them.
void pin_thread(const std::vector<unsigned>& processors, const std::string& list);
void raise_priority(int priority);
/// Gives up the policy and the processors that a new thread took over from the one that made it.
void reset_scheduling();
/// The name that `top` and debuggers show. At most 15 characters.
void name_thread(const char* name);

/// A thread that is started within `work` never receives one of the process's signals.
void with_signals_blocked(const std::function<void()>& work);

/// Gives up any real-time priority while it lives, so that new threads do not inherit it.
class OrdinaryPriority {
 public:
  OrdinaryPriority();
  ~OrdinaryPriority();

 private:
  int policy_ = 0, priority_ = 0;
};

/// For work on a thread of the program that hosts the library. While it lives, the thread cannot be
/// cancelled and has the default floating-point environment, which traps nothing. Afterwards the
/// environment is as it was, with no new flag. It makes no system call.
class Undisturbed {
 public:
  Undisturbed() noexcept;
  Undisturbed(const Undisturbed&) = delete;
  Undisturbed& operator=(const Undisturbed&) = delete;
  ~Undisturbed();

 private:
  int cancel_state_ = 0;
  std::fenv_t environment_{};
};

/// Use it in place of std::this_thread::sleep_for(), which on Windows takes 16 ms at the least.
void sleep_for(std::chrono::duration<double> time);

// The rest is for the tools, and so is not there on Windows.

/// Stops the kernel from waking this thread up to 50 microseconds late to group timers.
void wake_punctually();
/// Returns early if a signal arrives and sets `stop`.
void sleep_until(std::chrono::steady_clock::time_point deadline, const std::atomic<bool>& stop);

}  // namespace os
}  // namespace underfoot
