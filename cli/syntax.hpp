// What a command accepts on its command line, and where each value goes. Commands declare this and
// not a CLI::App, so that only parser.cpp has to compile CLI11.
#pragma once

#include <deque>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cli/values.hpp"

namespace underfoot::cli {

/// The option that stands for a file's key, such as "--min-density" for "min_density".
std::string flag_for(std::string key);

/// One positional, option or flag.
struct Parameter {
  /// Takes the text of a value. Throws Error with the cause; the parser adds the parameter's name.
  using Action = std::function<void(const std::string&)>;

  std::string names;       ///< "INPUT", "--json" or "-o,--output".
  std::string value_name;  ///< Such as "FILE"; empty for a flag or a positional.
  std::string help;
  std::vector<Action> actions;  ///< Run in order.
  bool is_required = false, is_repeatable = false;
  std::string replacement, heading;
  std::vector<std::string> choices;  ///< From one_of(), for the shell's completion.

  Parameter& required();
  /// An option that may be given many times. Its target is a std::vector.
  Parameter& repeatable();
  Parameter& positive();
  /// Both ends are allowed.
  Parameter& between(double low, double high);
  Parameter& one_of(std::vector<std::string> words);
  /// This positional is left out when `option` is given, and later ones move up.
  Parameter& replaced_by(std::string option);
  /// Lists it apart in --help.
  Parameter& under(std::string title);

  std::string long_name() const { return names.substr(names.rfind(',') + 1); }
  bool is_replaced_in(std::span<const std::string> words) const;
  bool is_positional() const { return !names.starts_with('-'); }
  bool takes_value() const { return !value_name.empty(); }
};

/// A target is anything that cli/values.hpp can parse. It keeps its value unless one is given.
class Syntax {
 public:
  template <class Target>
  Parameter& positional(const std::string& name, Target& target, const std::string& help) {
    return option(name, "", target, help);
  }
  template <class Target>
  Parameter& option(const std::string& names, const std::string& value_name, Target& target,
                    const std::string& help) {
    return action(names, value_name, help,
                  [&target](const std::string& text) { parse_value(text, target); });
  }
  /// Sets `target` to true.
  Parameter& flag(std::string names, bool& target, std::string help);
  /// An option whose text goes to a function.
  Parameter& action(std::string names, std::string value_name, std::string help,
                    Parameter::Action take);
  /// A paragraph for --help, under the summary. Break its lines yourself.
  void describe(std::string text) { description_ = std::move(text); }
  /// A whole command line for --help. Every command has at least one.
  void example(std::string command_line) { examples_.push_back(std::move(command_line)); }

  const std::deque<Parameter>& parameters() const { return parameters_; }
  const std::string& description() const { return description_; }
  const std::vector<std::string>& examples() const { return examples_; }

 private:
  std::deque<Parameter> parameters_;
  std::string description_;
  std::vector<std::string> examples_;
};

}  // namespace underfoot::cli
