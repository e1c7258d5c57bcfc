#include "cli/values.hpp"

#include <fmt/format.h>

#include <charconv>
#include <limits>
#include <string_view>

#include "base/error.hpp"
#include "base/text/strings.hpp"

namespace underfoot::cli {
namespace {

std::optional<double> to_number(std::string_view text) {
  const std::optional<double> number = parse_number(trimmed(text));
  return number && std::isfinite(*number) ? number : std::nullopt;
}

template <class Integer>
Integer to_integer(const std::string& text) {
  Integer number = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (problem == std::errc() && end == text.data() + text.size()) return number;
  using Limits = std::numeric_limits<Integer>;
  const auto real = to_number(text);
  if (real &&
      (*real < static_cast<double>(Limits::min()) || *real >= static_cast<double>(Limits::max()))) {
    throw Error(fmt::format("{} must be from {} to {}", text, Limits::min(), Limits::max()));
  }
  throw Error(fmt::format("'{}' is not a whole number", text));
}

std::vector<double> to_numbers(const std::string& text, size_t count, std::string_view form) {
  std::vector<double> numbers;
  bool all_numbers = true;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(',', start), text.size());
    const auto number = to_number(std::string_view(text).substr(start, end - start));
    all_numbers = all_numbers && number;
    numbers.push_back(number.value_or(0));
    start = end + 1;
  }
  if (!all_numbers || numbers.size() != count) {
    throw Error(
        fmt::format("'{}' is not {} numbers joined by commas; write {}", text, count, form));
  }
  return numbers;
}

/// The bytes in one of a unit such as "M", "mb" or "MiB"; 0 if it is no unit.
double unit_bytes(const std::string& text) {
  const std::string unit = lower_case(text);
  if (unit.empty() || unit == "b") return 1;
  const size_t power = std::string_view("kmgt").find(unit[0]);
  const std::string rest = unit.substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib")) return 0;
  return std::ldexp(1.0, 10 * static_cast<int>(power + 1));
}

}  // namespace

void parse_value(const std::string& text, std::string& out) {
  if (text.empty()) throw Error("the value is empty");
  out = text;
}

void parse_value(const std::string& text, std::filesystem::path& out) {
  if (text.empty()) throw Error("the file name is empty");
  out = text;
}

void parse_value(const std::string& text, double& out) {
  const auto number = to_number(text);
  if (!number) throw Error(fmt::format("'{}' is not a number such as 12 or -0.25", text));
  out = *number;
}

void parse_value(const std::string& text, int& out) {
  out = to_integer<int>(text);
}

void parse_value(const std::string& text, int64_t& out) {
  out = to_integer<int64_t>(text);
}

void parse_value(const std::string& text, uint32_t& out) {
  out = to_integer<uint32_t>(text);
}

void parse_value(const std::string& text, uint64_t& out) {
  out = to_integer<uint64_t>(text);
}

void parse_value(const std::string& text, Size& out) {
  const size_t unit_start = std::min(text.find_first_not_of("0123456789. "), text.size());
  const double bytes =
      to_number(text.substr(0, unit_start)).value_or(0) * unit_bytes(text.substr(unit_start));
  if (bytes < 1 || bytes > 0x1p60) {
    throw Error(fmt::format("'{}' is not a size such as 256M or 1.5G", text));
  }
  out.bytes = static_cast<uint64_t>(bytes);
}

void parse_value(const std::string& text, Point& out) {
  const std::vector<double> numbers = to_numbers(text, 2, "X,Y");
  out = {numbers[0], numbers[1]};
}

void parse_value(const std::string& text, Box& out) {
  const std::vector<double> numbers = to_numbers(text, 4, "XMIN,YMIN,XMAX,YMAX");
  out = {numbers[0], numbers[1], numbers[2], numbers[3]};
  if (out.width() <= 0 || out.height() <= 0) {
    throw Error(fmt::format("'{}' has no area; write XMIN,YMIN,XMAX,YMAX", text));
  }
}

}  // namespace underfoot::cli
