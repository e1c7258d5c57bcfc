#include "tools/demo/server_process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "format/error.hpp"

namespace underfoot {
namespace {

[[noreturn]] void fail_to_start(const std::string& cause) {
  throw Error(Fault::io, "the demo's server did not start: " + cause);
}

/// Runs between fork and exec, where only system calls are safe.
[[noreturn]] void become_server(char* const* arguments, int output, pid_t parent) {
  // In a group of its own it is spared Ctrl-C, so the parent can stop things in order.
  ::setpgid(0, 0);
  ::signal(SIGTERM, SIG_DFL);
  // That makes it a background job, which a terminal could stop for writing a warning.
  ::signal(SIGTTOU, SIG_IGN);
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (::getppid() == parent && ::dup2(output, STDOUT_FILENO) >= 0) ::execv(arguments[0], arguments);
  ::_exit(127);
}

}  // namespace

ServerProcess::ServerProcess(const std::vector<std::string>& command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail_to_start(errno_text(errno));
  output_ = Descriptor(ends[0]);
  {
    const Descriptor childs_end(ends[1]);
    const pid_t parent = ::getpid();
    pid_ = ::fork();
    if (pid_ < 0) fail_to_start(errno_text(errno));
    if (pid_ == 0) become_server(arguments.data(), childs_end.get(), parent);
  }
  if (!await_ready()) {
    end(SIGTERM);
    fail_to_start(command.front() + " ended before it was ready");
  }
}

ServerProcess::~ServerProcess() {
  end(SIGTERM);
}

void ServerProcess::end(int signal) {
  if (pid_ < 0) return;
  ::kill(pid_, signal);
  while (::waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
  pid_ = -1;
}

bool ServerProcess::await_ready() {
  std::string line;
  while (!line.ends_with('\n')) {
    char letter = 0;
    const ssize_t count = ::read(output_.get(), &letter, 1);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    line += letter;
  }
  return line.starts_with("ready");
}

}  // namespace underfoot
