#include "adapters/gateway/program.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "base/error.hpp"
#include "base/os/process.hpp"
#include "base/text/strings.hpp"
#include "base/text/suggestion.hpp"
#include "underfoot/underfoot.h"

namespace underfoot::gateway {
namespace {

std::string program_name;

void print_line(std::FILE* stream, std::string line) {
  std::ranges::replace_if(
      line, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, ' ');
  std::fprintf(stream, "%s\n", line.c_str());
  std::fflush(stream);
}

void print_help(const Usage& usage) {
  std::printf("%s\n\nUsage: %s %s\n\nOptions:\n", usage.summary.c_str(), usage.program.c_str(),
              usage.synopsis.c_str());
  for (const auto& [name, placeholder, help] : usage.options) {
    std::printf("  %-24s%s\n", (name + ' ').append(placeholder).c_str(), help.c_str());
  }
  std::printf("\nExample:\n  %s\n", usage.example.c_str());
}

void check_known(const Usage& usage, const std::string& option) {
  std::vector<std::string> names(usage.options.size());
  std::ranges::transform(usage.options, names.begin(), &Option::name);
  if (std::ranges::count(names, option) > 0) return;
  throw Error("unknown option '" + option + "'; " + suggestion(option, names));
}

}  // namespace

CommandLine::CommandLine(const Usage& usage, const std::vector<std::string>& words) {
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (!word.starts_with('-')) {
      if (operand_) throw Error("'" + word + "' is one word too many (see --help)");
      operand_ = word;
      continue;
    }
    const size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    check_known(usage, name);
    const bool is_joined = equals != std::string::npos;
    if (!is_joined && (++i == words.size() || words[i].starts_with("--"))) {
      throw Error(name + " needs a value (see --help)");
    }
    if (!values_.emplace(name, is_joined ? word.substr(equals + 1) : words[i]).second) {
      throw Error(name + " is given twice; give it once");
    }
  }
}

std::optional<std::string> CommandLine::text(const std::string& option) const {
  const auto found = values_.find(option);
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> CommandLine::number(const std::string& option, double least,
                                          double most) const {
  const std::optional<std::string> given = text(option);
  if (!given) return std::nullopt;
  const std::optional<double> value = parse_number(*given);
  if (value && *value >= least && *value <= most) return value;
  throw Error(option + " cannot be '" + *given + "'; give a number from " + exact_text(least) +
              " to " + exact_text(most));
}

int run_program(const Usage& usage, int argc, char** argv,
                const std::function<int(const CommandLine&)>& run) {
  program_name = usage.program;
  const std::vector<std::string> words = os::begin_program(argc, argv);
  const auto has = [&](const char* word) { return std::ranges::count(words, word) > 0; };
  if (has("--help") || has("-h")) {
    print_help(usage);
    return 0;
  }
  if (has("--version")) {
    say(usage.program + " " + uf_version());
    return 0;
  }
  try {
    return run(CommandLine(usage, words));
  } catch (const std::exception& error) {
    report_error(error.what());
    return 2;
  }
}

void say(const std::string& line) {
  print_line(stdout, line);
}

void warn(const std::string& message) {
  print_line(stderr, program_name + ": warning: " + message);
}

void report_error(const std::string& message) {
  print_line(stderr, program_name + ": error: " + message);
}

void FaultCounter::count(const std::string& message) {
  if (++total_ < next_warning_) return;
  next_warning_ *= 10;
  warn(message + " (" + std::to_string(total_) + " so far)");
}

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace underfoot::gateway
