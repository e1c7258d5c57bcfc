#include "cli/parser.hpp"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text/suggestion.hpp"

namespace underfoot::cli {
namespace {

constexpr size_t kHelpColumn = 28;

bool starts_as_number(const std::string& word) {
  const char first = word[word.starts_with('-') ? 1 : 0];
  return first == '.' || std::isdigit(first & 0xFF) != 0;
}

bool is_numbers(const std::string& word) {
  return starts_as_number(word) && word.find_first_not_of("0123456789.,+-eE") == std::string::npos;
}

bool is_option(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && !starts_as_number(word);
}

/// The command line sorted into options, each followed by its value, and positionals. CLI11 would
/// take "-.5" for an option, and report a misspelt one only after what follows from it.
class Words {
 public:
  Words(const Syntax& syntax, const std::vector<std::string>& arguments) {
    for (const Parameter& parameter : syntax.parameters()) {
      if (parameter.is_positional()) continue;
      for (const auto& name : CLI::detail::split(parameter.names, ',')) known_[name] = &parameter;
    }
    for (size_t i = 0; i < arguments.size();) {
      if (arguments[i] == "--") {
        positionals_.insert(positionals_.end(), arguments.begin() + i + 1, arguments.end());
        break;
      }
      if (is_option(arguments[i])) {
        i = take_option(arguments, i);
      } else {
        positionals_.push_back(arguments[i++]);
      }
    }
  }

  bool has(const std::string& option) const { return given_.contains(option); }

  /// As CLI::App::parse() wants them.
  std::vector<std::string> last_first() const {
    std::vector<std::string> words(positionals_.rbegin(), positionals_.rend());
    if (!words.empty()) words.emplace_back("--");
    words.insert(words.end(), options_.rbegin(), options_.rend());
    return words;
  }

 private:
  /// Returns the index of the next argument.
  size_t take_option(const std::vector<std::string>& arguments, size_t at) {
    const std::string& word = arguments[at++];
    const std::string name = word.substr(0, word.find('='));
    const Parameter& parameter = find(name);
    if (!given_.insert(parameter.names).second && !parameter.is_repeatable) {
      throw Error(name + " is given twice");
    }
    options_.push_back(name);
    if (name != word) {
      if (!parameter.takes_value()) throw Error(name + " takes no value");
      options_.push_back(word.substr(name.size() + 1));
    } else if (parameter.takes_value()) {
      if (at == arguments.size() || arguments[at].starts_with("--")) {
        throw Error(fmt::format("{0} needs a value: {0} {1}", name, parameter.value_name));
      }
      options_.push_back(arguments[at++]);
      at = join_spaced_numbers(parameter, arguments, at);
    }
    return at;
  }

  /// Lets a value such as X,Y be typed with spaces too, as GDAL's programs take it.
  size_t join_spaced_numbers(const Parameter& parameter, const std::vector<std::string>& arguments,
                             size_t at) {
    const auto commas = [](const std::string& text) {
      return std::count(text.begin(), text.end(), ',');
    };
    std::string& value = options_.back();
    while (commas(value) - (value.ends_with(',') ? 1 : 0) < commas(parameter.value_name) &&
           at < arguments.size() && is_numbers(value) && is_numbers(arguments[at])) {
      value += (value.ends_with(',') ? "" : ",") + arguments[at++];
    }
    return at;
  }

  const Parameter& find(const std::string& name) const {
    if (const auto found = known_.find(name); found != known_.end()) return *found->second;
    std::vector<std::string> names;
    names.reserve(known_.size());
    for (const auto& entry : known_) names.push_back(entry.first);
    throw Error(fmt::format("unknown option '{}'; {}", name, suggestion(name, names)));
  }

  std::map<std::string, const Parameter*> known_;
  std::set<std::string> given_;
  std::vector<std::string> options_, positionals_;
};

void apply(const Parameter& parameter, const std::string& text) {
  try {
    for (const Parameter::Action& action : parameter.actions) action(text);
  } catch (const Error& error) {
    const std::string long_name = parameter.names.substr(parameter.names.rfind(',') + 1);
    throw Error(long_name + ": " + error.what());
  }
}

CLI::Option* add(CLI::App& app, const Parameter& parameter) {
  if (!parameter.is_positional() && !parameter.takes_value()) {
    return app.add_flag_callback(
        parameter.names, [&parameter] { apply(parameter, ""); }, parameter.help);
  }
  const CLI::callback_t take = [&parameter](const CLI::results_t& values) {
    for (const std::string& text : values) apply(parameter, text);
    return true;
  };
  CLI::Option* option = app.add_option(parameter.names, take, parameter.help);
  option->type_name(parameter.value_name);
  if (!parameter.heading.empty()) option->group(parameter.heading);
  if (parameter.is_repeatable) option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  return option->required(parameter.is_required);
}

}  // namespace

void parse_arguments(const std::string& program, const Syntax& syntax,
                     const std::vector<std::string>& arguments) {
  const auto refusal = [&program](const std::string& cause) {
    return Error(fmt::format("{} (see `{} --help`)", cause, program));
  };
  try {
    const Words words(syntax, arguments);
    CLI::App app;
    app.allow_extras();
    for (const Parameter& parameter : syntax.parameters()) {
      if (!words.has(parameter.replacement)) add(app, parameter);
    }
    app.parse(words.last_first());
    for (const std::string& extra : app.remaining()) {
      if (extra != "--") throw Error(fmt::format("unexpected argument '{}'", extra));
    }
  } catch (const CLI::ParseError& error) {
    throw refusal(error.what());
  } catch (const Error& error) {
    throw refusal(error.what());
  }
}

std::string help_text(const std::string& program, const std::string& summary,
                      const Syntax& syntax) {
  const std::string details =
      syntax.description().empty() ? "" : "\n" + syntax.description() + "\n";
  CLI::App app(summary + ".\n" + details, program);
  app.set_help_flag("-h,--help", "Print this help");
  app.get_formatter()->column_width(kHelpColumn);
  app.get_formatter()->label("REQUIRED", "(required)");
  app.get_formatter()->label("Positionals", "Arguments");
  for (const Parameter& parameter : syntax.parameters()) add(app, parameter);

  std::string text = app.help();
  text.erase(text.find_last_not_of('\n') + 1);
  text += syntax.examples().size() == 1 ? "\n\nExample:\n" : "\n\nExamples:\n";
  for (const std::string& example : syntax.examples()) text += "  " + example + "\n";
  return text;
}

}  // namespace underfoot::cli
