#include "base/os/child_process.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>
#include <tuple>

#include "base/error.hpp"

namespace underfoot {
namespace {

using Streams = std::array<int, 3>;

[[noreturn]] void fail_to_start() {
  throw Error(Fault::io, "a process cannot be started: " + errno_text(errno));
}

Descriptor memory_file(std::string_view content = {}) {
  Descriptor file(::memfd_create("underfoot", MFD_CLOEXEC));
  if (!file || !os::write_at(file, 0, content.data(), content.size())) fail_to_start();
  return file;
}

std::string tail_of(const Descriptor& file) {
  const uint64_t size = os::status_of(file).bytes;
  std::string text(std::min<uint64_t>(size, 16384), '\0');
  os::read_at(file, size - text.size(), text.data(), text.size());
  return text;
}

/// Runs between fork and exec, where only system calls are safe.
[[noreturn]] void become(char* const* arguments, const Streams& streams, pid_t parent) {
  ::setpgid(0, 0);
  ::signal(SIGTERM, SIG_DFL);
  // Its own group is a background job, which a terminal could stop for writing a warning.
  ::signal(SIGTTOU, SIG_IGN);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  bool sound = ::getppid() == parent;
  for (int stream = 0; stream < 3; ++stream) sound = sound && ::dup2(streams[stream], stream) >= 0;
  // Libraries open sockets that would otherwise be inherited.
  ::close_range(3, ~0U, 0);
  if (sound) ::execvp(arguments[0], arguments);
  const char* cause = ::strerrordesc_np(errno);
  if (sound) std::ignore = ::write(STDERR_FILENO, cause, std::strlen(cause));
  ::_exit(ChildProcess::kCannotRun);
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
  if (int status = 0; !status_ && ::waitpid(pid_, &status, WNOHANG) != 0) status_ = status;
  return !status_;
}

bool ChildProcess::await_ready() {
  while (running()) {
    if (("\n" + tail_of(output_)).find("\nready") != std::string::npos) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return false;
}

int ChildProcess::wait() {
  int status = status_.value_or(0);
  if (!status_) TEMP_FAILURE_RETRY(::waitpid(pid_, &status, 0));
  status_ = status;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void ChildProcess::kill() {
  end(SIGKILL);
}

void ChildProcess::end(int signal) {
  if (status_) return;
  ::kill(pid_, signal);
  // A stopped child would never take the signal.
  ::kill(pid_, SIGCONT);
  wait();
}

std::string ChildProcess::last_words() const {
  const int status = status_.value_or(0);
  if (WIFSIGNALED(status)) return "it was ended by signal " + std::to_string(WTERMSIG(status));
  if (WEXITSTATUS(status) == 0) return "it was stopped";
  std::string text = tail_of(errors_);
  while (text.ends_with('\n')) text.pop_back();
  if (text.empty()) return "it exited with status " + std::to_string(WEXITSTATUS(status));
  text.erase(0, text.rfind('\n') + 1);
  constexpr std::string_view kOwnPrefix = "underfoot: error: ";
  return text.starts_with(kOwnPrefix) ? text.substr(kOwnPrefix.size()) : text;
}

}  // namespace underfoot
