// Another program, run as a child that does not outlive this process.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/file.hpp"

namespace underfoot {

/// The child gets SIGTERM when this object goes, and also when the thread that made it ends or this
/// process is killed. It leads a process group of its own, so Ctrl-C does not reach it. Used by one
/// thread at a time.
class ChildProcess {
 public:
  enum class Errors { shown, kept };
  /// The exit status, as in a shell, when the program is missing or cannot be loaded.
  static constexpr int kCannotRun = 127;

  /// `command` is the program, by path or from PATH, and its arguments. `input` is all of its
  /// standard input. Throws Error.
  explicit ChildProcess(const std::vector<std::string>& command, Errors errors = Errors::shown,
                        std::string_view input = {});
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  int pid() const { return pid_; }
  bool running();
  /// Waits for a line of output that begins `ready`. False if the child ends first.
  bool await_ready();
  /// Waits for the child to end. Returns its exit status, or 128 + the signal that ended it.
  int wait();
  /// Ends the child at once, as a crash would.
  void kill();

  /// Files in memory that hold what it has printed so far. Unlike pipes, they never make it wait.
  const Descriptor& output() const { return output_; }
  const Descriptor& errors() const { return errors_; }
  /// Why a child has ended: its last line of kept errors, or else its exit status or signal.
  std::string last_words() const;

 private:
  void end(int signal);

  int pid_ = -1;
  std::optional<int> status_;  ///< From waitpid().
  Descriptor output_, errors_;
};

}  // namespace underfoot
