#include "cli/completion.hpp"

#include <algorithm>
#include <filesystem>
#include <span>
#include <sstream>

#include "cli/command.hpp"

namespace underfoot::cli {
namespace {

using Candidates = std::vector<std::string>;

Candidates split_at(char separator, const std::string& text) {
  Candidates parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

Candidates served_names() {
  constexpr std::string_view kPrefix = "underfoot.";
  Candidates names;
  std::error_code ignored;
  for (const auto& segment : std::filesystem::directory_iterator("/dev/shm", ignored)) {
    const std::string stem = segment.path().stem();
    if (stem.starts_with(kPrefix) && segment.path().extension() == ".terrain") {
      names.push_back(stem.substr(kPrefix.size()));
    }
  }
  return names;
}

Candidates values_of(const Parameter& parameter) {
  if (parameter.names == "--attach" || parameter.names == "NAME") return served_names();
  if (parameter.value_name.find('|') == std::string::npos) return parameter.choices;
  return split_at('|', parameter.value_name);
}

const Parameter* option_named(const Syntax& syntax, const std::string& word) {
  for (const Parameter& parameter : syntax.parameters()) {
    if (!parameter.is_positional() &&
        std::ranges::count(split_at(',', parameter.names), word) > 0) {
      return &parameter;
    }
  }
  return nullptr;
}

Candidates option_names(const Syntax& syntax, std::span<const std::string> before) {
  Candidates names{"--help"};
  for (const Parameter& parameter : syntax.parameters()) {
    const Candidates own = split_at(',', parameter.names);
    const bool given = std::ranges::find_first_of(before, own) != before.end();
    if (parameter.is_positional() || (given && !parameter.is_repeatable)) continue;
    names.insert(names.end(), own.begin(), own.end());
  }
  return names;
}

Candidates of_command(const Syntax& syntax, std::span<const std::string> before,
                      const std::string& current) {
  const Parameter* awaiting_value = nullptr;
  size_t positionals = 0;
  for (const std::string& word : before) {
    if (word == "=") continue;  // bash makes three words of --surface=smooth.
    if (std::exchange(awaiting_value, nullptr) != nullptr) continue;
    if (const Parameter* option = option_named(syntax, word)) {
      if (option->takes_value()) awaiting_value = option;
    } else if (!word.starts_with("--")) {
      ++positionals;
    }
  }
  if (awaiting_value != nullptr) return values_of(*awaiting_value);
  if (current.starts_with('-')) return option_names(syntax, before);
  for (const Parameter& parameter : syntax.parameters()) {
    if (!parameter.is_positional() || parameter.is_replaced_in(before)) continue;
    if (positionals-- == 0) return values_of(parameter);
  }
  return {};
}

Candidates candidates(std::span<const std::string> before, const std::string& current) {
  Candidates names;
  if (before.empty()) names = {"help", "--help", "--version"};
  for (const CommandEntry& entry : commands()) {
    if (before.empty() || (before.size() == 1 && before[0] == "help")) {
      names.emplace_back(entry.name);
    } else if (entry.name == before[0]) {
      const std::unique_ptr<Command> command = entry.make();
      Syntax syntax;
      command->declare(syntax);
      return of_command(syntax, before.subspan(1), current);
    }
  }
  return names;
}

}  // namespace

std::vector<std::string> completions(const std::vector<std::string>& words) {
  if (words.empty()) return {};
  const std::string current = words.back() == "=" ? "" : words.back();
  if (const size_t sign = current.find('='); current.starts_with("--") && sign != current.npos) {
    std::vector<std::string> apart = words;
    apart.back().resize(sign);
    apart.push_back(current.substr(sign + 1));
    Candidates values = completions(apart);
    for (std::string& value : values) value.insert(0, current, 0, sign + 1);
    return values;
  }
  Candidates found = candidates(std::span(words).first(words.size() - 1), current);
  std::erase_if(found, [&](const std::string& word) { return !word.starts_with(current); });
  std::sort(found.begin(), found.end());
  return found;
}

}  // namespace underfoot::cli
