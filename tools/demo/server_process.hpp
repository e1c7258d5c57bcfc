// `underfoot serve` as a child of this process.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "format/descriptor.hpp"

namespace underfoot {

/// The server is stopped cleanly when this object goes, and also if this process is killed.
class ServerProcess {
 public:
  /// Runs `command` and returns once it is ready. Throws Error if it ends first.
  explicit ServerProcess(const std::vector<std::string>& command);
  ServerProcess(const ServerProcess&) = delete;
  ServerProcess& operator=(const ServerProcess&) = delete;
  ~ServerProcess();

  pid_t pid() const { return pid_; }
  /// Sends the signal, and waits for the server to end.
  void end(int signal);

 private:
  bool await_ready();

  pid_t pid_ = -1;
  Descriptor output_;
};

}  // namespace underfoot
