#include "base/os/child_process.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <thread>

#include "base/error.hpp"

namespace underfoot {
namespace {

using Streams = std::array<int, 3>;

[[noreturn]] void fail_to_start() {
  throw Error(Fault::io, "a process cannot be started: " + errno_text(errno));
}

/// Unlike a pipe, it never blocks a writer whom nobody reads.
Descriptor memory_file(std::string_view content = {}) {
  Descriptor file(::memfd_create("underfoot", MFD_CLOEXEC));
  if (!file || ::pwrite(file.get(), content.data(), content.size(), 0) != std::ssize(content)) {
    fail_to_start();
  }
  return file;
}

std::string tail_of(const Descriptor& file) {
  constexpr off_t kMost = 16384;
  std::string text(kMost, '\0');
  const off_t start = std::max<off_t>(0, ::lseek(file.get(), 0, SEEK_END) - kMost);
  text.resize(std::max<ssize_t>(0, ::pread(file.get(), text.data(), text.size(), start)));
  return text;
}

/// Runs between fork and exec, where only system calls are safe.
[[noreturn]] void become(char* const* arguments, const Streams& streams, pid_t parent) {
  // In a group of its own it is spared Ctrl-C, so the parent can stop things in order.
  ::setpgid(0, 0);
  ::signal(SIGTERM, SIG_DFL);
  // That makes it a background job, which a terminal could stop for writing a warning.
  ::signal(SIGTTOU, SIG_IGN);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  bool sound = ::getppid() == parent;
  for (int stream = 0; stream < 3; ++stream) sound = sound && ::dup2(streams[stream], stream) >= 0;
  // Libraries open sockets that would otherwise be inherited.
  ::close_range(3, ~0U, 0);
  if (sound) ::execv(arguments[0], arguments);
  ::_exit(127);
}

}  // namespace

ChildProcess::ChildProcess(const std::vector<std::string>& command, Errors errors,
                           std::string_view input)
    : output_(memory_file()), errors_(memory_file()) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  const Descriptor input_file = memory_file(input);
  const Streams streams{input_file.get(), output_.get(),
                        errors == Errors::kept ? errors_.get() : STDERR_FILENO};
  const pid_t parent = ::getpid();
  pid_ = ::fork();
  if (pid_ < 0) fail_to_start();
  if (pid_ == 0) become(arguments.data(), streams, parent);
}

ChildProcess::~ChildProcess() {
  end(SIGTERM);
}

bool ChildProcess::running() {
  if (pid_ > 0 && ::waitpid(pid_, &status_, WNOHANG) != 0) pid_ = -1;
  return pid_ > 0;
}

bool ChildProcess::await_ready() {
  while (running()) {
    if (("\n" + tail_of(output_)).find("\nready") != std::string::npos) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return false;
}

void ChildProcess::end(int signal) {
  if (pid_ < 0) return;
  ::kill(pid_, signal);
  // A stopped child would never take the signal.
  ::kill(pid_, SIGCONT);
  while (::waitpid(pid_, &status_, 0) < 0 && errno == EINTR) {
  }
  pid_ = -1;
}

std::string ChildProcess::last_words() const {
  if (WIFSIGNALED(status_)) return fmt::format("it was ended by signal {}", WTERMSIG(status_));
  if (WEXITSTATUS(status_) == 0) return "it was stopped";
  std::string text = tail_of(errors_);
  while (text.ends_with('\n')) text.pop_back();
  if (text.empty()) return fmt::format("it exited with status {}", WEXITSTATUS(status_));
  text.erase(0, text.rfind('\n') + 1);
  constexpr std::string_view kOwnPrefix = "underfoot: error: ";
  return text.starts_with(kOwnPrefix) ? text.substr(kOwnPrefix.size()) : text;
}

}  // namespace underfoot
