// Shows the compiler's notes, warnings and progress on standard error.
#pragma once

#include <chrono>
#include <mutex>
#include <string>

#include "base/reporter.hpp"

namespace underfoot::cli {

/// Draws a progress bar only if standard error is a terminal, and wipes it when destroyed.
class TerminalReporter : public Reporter {
 public:
  TerminalReporter();
  ~TerminalReporter() override;

  void note(const std::string& message) override;
  void warn(const std::string& message) override;
  void progress(std::string_view stage, uint64_t done, uint64_t total) override;
  /// Call before printing results, if the reporter still lives.
  void wipe();

 private:
  void wipe_locked();

  const bool on_terminal_;
  std::mutex mutex_;
  bool bar_shown_ = false;
  std::chrono::steady_clock::time_point next_draw_;
};

}  // namespace underfoot::cli
