// Child processes for tests.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/os/descriptor.hpp"

namespace underfoot::testing {

struct ProcessOptions {
  std::string input{};                     ///< All of its standard input.
  std::filesystem::path folder{};          ///< Its working folder; this process's if empty.
  std::vector<std::string> environment{};  ///< "KEY=value", over this process's.
  std::filesystem::path output{};          ///< A file to take its standard output; else it is read.
  bool own_group = false;                  ///< It leads a new process group, as a shell's job does.
};

/// What a process left behind.
struct Finished {
  int status = 0;   ///< Its exit status, or 128 + the signal that ended it.
  std::string out;  ///< The standard output that read_line() had not taken.
  std::string err;
};

/// A running program. It is killed and reaped when this object goes, and killed if the thread that
/// started it dies. A call that waits throws std::runtime_error after kPatienceSeconds, so that a
/// hang fails one test.
class Process {
 public:
  static constexpr int kPatienceSeconds = 240;

  /// `command` is the program, by path or from PATH, and its arguments.
  explicit Process(const std::vector<std::string>& command, const ProcessOptions& options = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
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
  bool read_more();

  pid_t pid_ = -1;
  std::optional<int> status_;
  Descriptor out_, err_;
  std::string unread_;
};

/// Runs a program to its end.
Finished run_process(const std::vector<std::string>& command, const ProcessOptions& options = {});

}  // namespace underfoot::testing
