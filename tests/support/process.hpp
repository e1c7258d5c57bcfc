// Child processes for tests.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/os/child_process.hpp"

namespace underfoot::testing {

struct ProcessOptions {
  std::string input{};                     ///< All of its standard input.
  std::filesystem::path folder{};          ///< Its working folder; this process's if empty.
  std::vector<std::string> environment{};  ///< "KEY=value", over this process's.
  std::filesystem::path output{};          ///< A file to take its standard output; else it is read.
};

/// What a process left behind.
struct Finished {
  int status = 0;   ///< Its exit status, or 128 + the signal that ended it.
  std::string out;  ///< The standard output that read_line() had not taken.
  std::string err;
};

/// A running program. It leads its own process group, and is killed when this object goes.
/// A call that waits throws std::runtime_error after kPatienceSeconds, so that a
/// hang fails one test.
class Process {
 public:
  static constexpr int kPatienceSeconds = 240;

  /// `command` is the program, by path or from PATH, and its arguments.
  explicit Process(const std::vector<std::string>& command, const ProcessOptions& options = {});
  ~Process() { child_.kill(); }

  int pid() const { return child_.pid(); }
  /// Waits for the next line of standard output, without its newline. Empty at the end.
  std::optional<std::string> read_line();
  /// Skips to the first line that begins with `prefix`. Throws, quoting standard error, if the
  /// output ends first.
  std::string await_line(const std::string& prefix);
  /// All of its standard error so far.
  std::string errors() const;
  /// Does nothing once it has been reaped.
  void signal(int number) const;
  /// Waits for it to end, and reaps it.
  Finished finish();
  /// signal(), then finish().
  Finished stop(int number);

 private:
  /// Adds its new output to `unread_` until `enough` is true or it has ended.
  void read_until(const std::function<bool()>& enough);

  ChildProcess child_;
  bool reaped_ = false;
  uint64_t bytes_read_ = 0;
  std::string unread_;
};

/// Runs a program to its end.
Finished run_process(const std::vector<std::string>& command, const ProcessOptions& options = {});

}  // namespace underfoot::testing
