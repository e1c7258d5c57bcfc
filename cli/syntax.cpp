#include "cli/syntax.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"

namespace underfoot::cli {
namespace {

double number_in(const std::string& text) {
  double number = 0;
  parse_value(text, number);
  return number;
}

}  // namespace

std::string flag_for(std::string key) {
  std::ranges::replace(key, '_', '-');
  return "--" + key;
}

Parameter& Parameter::required() {
  is_required = true;
  return *this;
}

Parameter& Parameter::repeatable() {
  is_repeatable = true;
  return *this;
}

Parameter& Parameter::positive() {
  actions.insert(actions.begin(), [](const std::string& text) {
    if (number_in(text) <= 0) throw Error(fmt::format("{} must be more than 0", text));
  });
  return *this;
}

Parameter& Parameter::between(double low, double high) {
  actions.insert(actions.begin(), [low, high](const std::string& text) {
    const double number = number_in(text);
    if (number < low || number > high) {
      throw Error(fmt::format("{} must be from {} to {}", text, low, high));
    }
  });
  return *this;
}

Parameter& Parameter::one_of(std::vector<std::string> words) {
  choices = words;
  actions.insert(actions.begin(), [words = std::move(words)](const std::string& text) {
    if (std::find(words.begin(), words.end(), text) == words.end()) {
      throw Error(fmt::format("'{}' is not known; use one of {}", text, fmt::join(words, ", ")));
    }
  });
  return *this;
}

Parameter& Parameter::replaced_by(std::string option) {
  replacement = std::move(option);
  return *this;
}

Parameter& Parameter::under(std::string title) {
  heading = std::move(title);
  return *this;
}

bool Parameter::is_replaced_in(std::span<const std::string> words) const {
  return !replacement.empty() && std::ranges::any_of(words, [this](const std::string& word) {
    return word.substr(0, word.find('=')) == replacement;
  });
}

Parameter& Syntax::flag(std::string names, bool& target, std::string help) {
  return action(std::move(names), "", std::move(help),
                [&target](const std::string& /*text*/) { target = true; });
}

Parameter& Syntax::action(std::string names, std::string value_name, std::string help,
                          Parameter::Action take) {
  Parameter& parameter = parameters_.emplace_back();
  parameter.names = std::move(names);
  parameter.value_name = std::move(value_name);
  parameter.help = std::move(help);
  parameter.actions.push_back(std::move(take));
  return parameter;
}

}  // namespace underfoot::cli
