// What the gateways share as programs: their command line, their messages and their clock.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace underfoot::gateway {

struct Option {
  std::string name, placeholder, help;
};

/// A gateway takes options that each have a value, and at most one other word.
struct Usage {
  std::string program, synopsis, summary;
  std::vector<Option> options;
  std::string example;
};

class CommandLine {
 public:
  /// Throws Error for an option that is unknown, repeated or without its value.
  CommandLine(const Usage& usage, const std::vector<std::string>& words);

  const std::optional<std::string>& operand() const { return operand_; }
  std::optional<std::string> text(const std::string& option) const;
  /// Throws Error unless the value is a number from `least` to `most`.
  std::optional<double> number(const std::string& option, double least, double most) const;

 private:
  std::optional<std::string> operand_;
  std::map<std::string, std::string> values_;
};

/// The whole of main(). It answers --help and --version, and turns an exception into one message
/// and the exit status 2.
int run_program(const Usage& usage, int argc, char** argv,
                const std::function<int(const CommandLine&)>& run);

/// Each prints one line at once: the first on standard output, the others on standard error.
/// Control characters, which may have come from the network, become spaces.
void say(const std::string& line);
void warn(const std::string& message);
void report_error(const std::string& message);

/// For a fault that may repeat without end. It warns the 1st, 10th, 100th time and so on.
class FaultCounter {
 public:
  void count(const std::string& message);
  unsigned long long total() const { return total_; }

 private:
  unsigned long long total_ = 0, next_warning_ = 1;
};

/// From a steady clock.
double seconds_now();

}  // namespace underfoot::gateway
