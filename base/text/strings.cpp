#include "base/text/strings.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "base/error.hpp"

namespace underfoot {

void check_decoded(std::string_view text, const std::string& where) {
  if (text.find("\uFFFD") == std::string_view::npos) return;
  throw Error(where + ": has a character that is not UTF-8; " + kSaveAsUtf8);
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\n'; };
  while (!text.empty() && (blank(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(blank(text.front()) ? 1 : 2);
  }
  while (!text.empty() && (blank(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(blank(text.back()) ? 1 : 2);
  }
  return text;
}

std::string lower_case(std::string_view text) {
  std::string out(text);
  for (char& c : out) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return out;
}

std::optional<double> parse_number(std::string_view text) {
  constexpr std::string_view kMinusSign = "−";
  text = trimmed(text);
  const bool negated = text.starts_with(kMinusSign);
  if (negated || text.starts_with('+')) {
    text.remove_prefix(negated ? kMinusSign.size() : 1);
    if (text.starts_with('-')) return std::nullopt;
  }
  double value = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (fault != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return negated ? -value : value;
}

std::string exact_text(double value) {
  const bool plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
  std::array<char, 32> text;
  const auto form = plain ? std::chars_format::fixed : std::chars_format::scientific;
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value, form).ptr};
}

std::string rounded_text(double value) {
  return exact_text(std::round(value * 100) / 100);
}

}  // namespace underfoot
