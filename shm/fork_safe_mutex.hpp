// A mutex that a forked child never finds locked.
#pragma once

#include <mutex>

namespace underfoot {

/// fork() waits until it is free, so the child gets what it guards in one piece. A thread holds at
/// most one of these at a time, and makes or destroys none meanwhile.
class ForkSafeMutex {
 public:
  ForkSafeMutex();
  ~ForkSafeMutex();

  void lock() { mutex_.lock(); }
  void unlock() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

}  // namespace underfoot
