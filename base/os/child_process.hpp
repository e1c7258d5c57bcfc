// Another program, run as a child that does not outlive this process.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "base/os/descriptor.hpp"

namespace underfoot {

/// The child gets SIGTERM when this object goes, and also when the thread that made it ends or this
/// process is killed. Used by one thread at a time.
class ChildProcess {
 public:
  enum class Errors { shown, kept };

  /// `input` is all of its standard input. Throws Error.
  explicit ChildProcess(const std::vector<std::string>& command, Errors errors = Errors::shown,
                        std::string_view input = {});
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  pid_t pid() const { return pid_; }
  bool running();
  /// Waits for a line of output that begins `ready`. False if the child ends first.
  bool await_ready();
  /// Sends the signal, and waits for the child to end.
  void end(int signal);
  /// Of a child that has ended: its last line of kept errors, or else its exit status or signal.
  std::string last_words() const;

 private:
  pid_t pid_ = -1;
  int status_ = 0;
  Descriptor output_, errors_;
};

}  // namespace underfoot
