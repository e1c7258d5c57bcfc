#include "tests/support/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <stdexcept>
#include <system_error>
#include <thread>

namespace underfoot::testing {
namespace {

int checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

/// Unlike a pipe, a file never makes its writer wait.
Descriptor memory_file(const std::string& content) {
  Descriptor file(checked(::memfd_create("process", MFD_CLOEXEC), "memfd_create"));
  if (::pwrite(file.get(), content.data(), content.size(), 0) != std::ssize(content)) {
    throw std::runtime_error("cannot store a process's input");
  }
  return file;
}

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(std::vector<std::string> settings) {
  const size_t given = settings.size();
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string setting = *inherited;
    const std::string key = setting.substr(0, setting.find('=') + 1);
    bool replaced = false;
    for (size_t i = 0; i < given; ++i) replaced = replaced || settings[i].starts_with(key);
    if (!replaced) settings.push_back(setting);
  }
  return settings;
}

/// A shell starts background jobs with SIGINT ignored, and a child would inherit that.
void restore_signals() {
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  for (int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) ::signal(number, SIG_DFL);
}

}  // namespace

Process::Process(const std::vector<std::string>& command, const ProcessOptions& options)
    : err_(memory_file("")) {
  std::array<int, 2> ends{};
  checked(::pipe2(ends.data(), O_CLOEXEC), "pipe2");
  out_ = Descriptor(ends[0]);
  Descriptor output(ends[1]);
  if (!options.output.empty()) {
    output = Descriptor(checked(
        ::open(options.output.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), "open"));
  }
  const Descriptor input = memory_file(options.input);
  const std::vector<std::string> environment = environment_with(options.environment);
  const std::vector<char*> arguments = c_strings(command), settings = c_strings(environment);

  const pid_t parent = ::getpid();
  pid_ = checked(::fork(), "fork");
  if (pid_ > 0) return;

  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (options.own_group) ::setpgid(0, 0);
  restore_signals();
  const bool ready = ::getppid() == parent && ::dup2(input.get(), 0) == 0 &&
                     ::dup2(output.get(), 1) == 1 && ::dup2(err_.get(), 2) == 2 &&
                     (options.folder.empty() || ::chdir(options.folder.c_str()) == 0);
  if (ready) ::execvpe(arguments[0], arguments.data(), settings.data());
  ::_exit(127);
}

Process::~Process() {
  if (status_) return;
  signal(SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

bool Process::read_more() {
  pollfd wanted{out_.get(), POLLIN, 0};
  int events = 0;
  do {
    events = ::poll(&wanted, 1, kPatienceSeconds * 1000);
  } while (events < 0 && errno == EINTR);
  if (checked(events, "poll") == 0) throw std::runtime_error("a process hangs: " + errors());

  std::array<char, 65536> buffer;
  const int count =
      checked(static_cast<int>(::read(out_.get(), buffer.data(), buffer.size())), "read");
  unread_.append(buffer.data(), count);
  return count > 0;
}

std::optional<std::string> Process::read_line() {
  size_t end = unread_.find('\n');
  while (end == std::string::npos && read_more()) end = unread_.find('\n');
  if (unread_.empty()) return std::nullopt;
  std::string line = unread_.substr(0, end);
  unread_.erase(0, line.size() + 1);
  return line;
}

std::string Process::await_line(const std::string& prefix) {
  while (const auto line = read_line()) {
    if (line->starts_with(prefix)) return *line;
  }
  throw std::runtime_error("a process ended without printing '" + prefix + "': " + errors());
}

std::string Process::errors() const {
  std::string text;
  std::array<char, 4096> buffer;
  for (;;) {
    const ssize_t count = ::pread(err_.get(), buffer.data(), buffer.size(), std::ssize(text));
    if (count <= 0) return text;
    text.append(buffer.data(), count);
  }
}

void Process::signal(int number) const {
  if (!status_) ::kill(pid_, number);
}

Finished Process::finish() {
  while (read_more()) {
  }
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(kPatienceSeconds);
  while (!status_) {
    int raw = 0;
    if (checked(::waitpid(pid_, &raw, WNOHANG), "waitpid") == pid_) {
      status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
    } else if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error("a process does not end: " + errors());
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(500));
    }
  }
  return {*status_, std::exchange(unread_, {}), errors()};
}

Finished Process::stop(int number) {
  signal(number);
  return finish();
}

Finished run_process(const std::vector<std::string>& command, const ProcessOptions& options) {
  return Process(command, options).finish();
}

}  // namespace underfoot::testing
