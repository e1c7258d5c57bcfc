#include "cli/parser.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cctype>
#include <utility>

#include "base/error.hpp"
#include "base/text/suggestion.hpp"

namespace underfoot::cli {
namespace {

constexpr size_t kHelpColumn = 28;

/// Runs the parameter's actions on one value.
void apply(const Parameter& parameter, const std::string& text) {
  try {
    for (const Parameter::Action& action : parameter.actions) action(text);
  } catch (const Error& error) {
    throw Error(parameter.long_name() + ": " + error.what());
  }
}

CLI::Option* add(CLI::App& app, const Parameter& parameter) {
  if (!parameter.is_positional() && !parameter.takes_value()) {
    CLI::Option* flag = app.add_flag_callback(
        parameter.names, [&parameter] { apply(parameter, ""); }, parameter.help);
    if (!parameter.heading.empty()) flag->group(parameter.heading);
    return flag->disable_flag_override();
  }
  if (parameter.is_positional() && parameter.is_repeatable) {
    const auto take_each = [&parameter](const CLI::results_t& words) {
      for (const std::string& word : words) apply(parameter, word);
      return true;
    };
    return app.add_option(parameter.names, take_each, parameter.help)
        ->type_name("")
        ->required(parameter.is_required)
        ->expected(1, -1)
        ->allow_extra_args();
  }
  const auto take = [&parameter, given = false](const CLI::results_t& parts) mutable {
    const std::string text = fmt::to_string(fmt::join(parts, ","));
    if (std::exchange(given, true) && !parameter.is_repeatable) {
      throw Error(parameter.long_name() + " is given twice");
    }
    // CLI11 takes whatever follows an option for its value, even another option.
    if (parameter.takes_value() && text.starts_with("--")) {
      throw Error(
          fmt::format("{0} needs a value: {0} {1}", parameter.long_name(), parameter.value_name));
    }
    apply(parameter, text);
    return true;
  };
  CLI::Option* option = app.add_option(parameter.names, take, parameter.help);
  if (!parameter.heading.empty()) option->group(parameter.heading);
  return option->type_name(parameter.value_name)
      ->required(parameter.is_required)
      ->take_all()
      ->trigger_on_parse(parameter.takes_value());
}

/// How many numbers a value needs: 2 for "X,Y" and for "X,Y[,Z]", and 4 for "X,Y,X,Y,...".
int numbers_in(const std::string& value_name) {
  const std::string needed =
      value_name.substr(0, std::min(value_name.find('['), value_name.find(",...")));
  return 1 + static_cast<int>(std::ranges::count(needed, ','));
}

/// Throws Error for the first word that CLI11 could not place, if there is one.
void refuse_leftovers(const CLI::App& app, const Syntax& syntax) {
  std::vector<std::string> names;
  for (const Parameter& parameter : syntax.parameters()) {
    if (!parameter.is_positional()) names.push_back(parameter.long_name());
  }
  for (const std::string& word : app.remaining()) {
    if (word == "--") continue;
    if (word.size() < 2 || word[0] != '-' || std::isdigit(word[1] & 0xFF) != 0) {
      throw Error(fmt::format("unexpected argument '{}'", word));
    }
    const std::string name = word.substr(0, word.find('='));
    throw Error(fmt::format("unknown option '{}'; {}", name, suggestion(name, names)));
  }
}

}  // namespace

void parse_arguments(const std::string& program, const Syntax& syntax,
                     std::vector<std::string> words) {
  CLI::App app;
  for (const Parameter& parameter : syntax.parameters()) {
    if (parameter.is_replaced_in(words)) continue;
    CLI::Option* option = add(app, parameter);
    // A pair or a box may also be typed with spaces, as GDAL's programs take it.
    if (const int count = numbers_in(parameter.value_name); count > 1)
      option->delimiter(',')->expected(count);
  }
  // CLI11 knows that -0.5 is a number, but takes -.5 for an option.
  for (std::string& word : words) {
    if (word.starts_with("-.") && std::isdigit(word[2] & 0xFF) != 0) word.insert(1, "0");
  }
  try {
    try {
      app.parse(std::vector(words.rbegin(), words.rend()));
    } catch (const std::runtime_error&) {
      // A misspelt option leads to other errors, so it is the one to report.
      refuse_leftovers(app, syntax);
      throw;
    }
  } catch (const std::runtime_error& error) {
    throw Error(fmt::format("{} (see `{} --help`)", error.what(), program));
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
