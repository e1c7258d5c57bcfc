#include "tests/support/process.hpp"

#include <chrono>
#include <csignal>
#include <stdexcept>
#include <thread>

namespace underfoot::testing {
namespace {

/// `env` and `sh` arrange what the options ask for, and then become the program.
std::vector<std::string> with_options(const std::vector<std::string>& command,
                                      const ProcessOptions& options) {
  // A shell starts background jobs with SIGINT ignored, and a child would inherit that.
  std::vector<std::string> words{"env", "--default-signal=INT,HUP,PIPE"};
  if (!options.folder.empty()) words.insert(words.end(), {"--chdir", options.folder});
  words.insert(words.end(), options.environment.begin(), options.environment.end());
  if (!options.output.empty())
    words.insert(words.end(), {"sh", "-c", R"(exec "$@" >"$0")", options.output});
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

std::string text_from(const Descriptor& file, uint64_t offset) {
  std::string text(os::status_of(file).bytes - offset, '\0');
  os::read_at(file, offset, text.data(), text.size());
  return text;
}

}  // namespace

Process::Process(const std::vector<std::string>& command, const ProcessOptions& options)
    : child_(with_options(command, options), ChildProcess::Errors::kept, options.input) {}

void Process::read_until(const std::function<bool()>& enough) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(kPatienceSeconds);
  while (!reaped_ && !enough()) {
    if (std::chrono::steady_clock::now() > deadline)
      throw std::runtime_error("a process hangs: " + errors());
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    reaped_ = !child_.running();
    const std::string more = text_from(child_.output(), bytes_read_);
    bytes_read_ += more.size();
    unread_ += more;
  }
}

std::optional<std::string> Process::read_line() {
  read_until([this] { return unread_.find('\n') != std::string::npos; });
  if (unread_.empty()) return std::nullopt;
  std::string line = unread_.substr(0, unread_.find('\n'));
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
  return text_from(child_.errors(), 0);
}

void Process::signal(int number) const {
  if (!reaped_) ::kill(pid(), number);
}

Finished Process::finish() {
  read_until([] { return false; });
  return {child_.wait(), std::exchange(unread_, {}), errors()};
}

Finished Process::stop(int number) {
  signal(number);
  return finish();
}

Finished run_process(const std::vector<std::string>& command, const ProcessOptions& options) {
  return Process(command, options).finish();
}

}  // namespace underfoot::testing
