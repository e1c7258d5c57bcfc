#include "base/text/cells.hpp"

#include <algorithm>

#include "base/text/strings.hpp"

namespace underfoot {
namespace {

/// Whether `text` is a whole number in groups of three digits, such as -4,368,000.
bool is_grouped(std::string_view text, char separator) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.size() < 5 || text.size() % 4 == 0 || text[0] == '0') return false;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool digit = text[i] >= '0' && text[i] <= '9';
    if ((text.size() - i) % 4 == 0 ? text[i] != separator : !digit) return false;
  }
  return true;
}

std::optional<CellNumber> parse_with_mark(std::string text, char mark) {
  for (const std::string_view space : {"\u00A0", "\u202F", "\u2009", "’", "'"}) {
    for (size_t at = 0; (at = text.find(space)) != std::string::npos;) {
      text.replace(at, space.size(), 1, ' ');
    }
  }
  const char other = mark == '.' ? ',' : '.';
  std::string whole = text.substr(0, text.find(mark));
  std::string fraction = text.substr(whole.size());
  const bool shows_mark = !fraction.empty() || whole.find(other) != std::string::npos;
  if (is_grouped(whole, other)) std::erase(whole, other);
  if (is_grouped(whole, ' ')) std::erase(whole, ' ');
  if (whole.find(other) != std::string::npos) return std::nullopt;
  if (!fraction.empty()) fraction[0] = '.';
  const std::optional<double> value = parse_number(whole + fraction);
  if (!value) return std::nullopt;
  return CellNumber{*value, shows_mark ? mark : '\0', is_grouped(text, mark)};
}

}  // namespace

bool split_cells(std::string_view row, char delimiter, std::vector<std::string>& cells) {
  cells.clear();
  const auto ends_cell = [&](char c) { return c == delimiter || (delimiter == ' ' && c == '\t'); };
  for (size_t at = 0; at <= row.size(); ++at) {
    while (at < row.size() && row[at] == ' ') ++at;
    std::string cell;
    const bool quoted = at < row.size() && row[at] == '"';
    if (quoted) {
      for (++at;; cell += row[at++]) {
        if (at == row.size()) return false;
        if (row[at] == '"' && (++at == row.size() || row[at] != '"')) break;
      }
    }
    const size_t end = std::find_if(row.begin() + at, row.end(), ends_cell) - row.begin();
    cell += row.substr(at, end - at);
    at = end;
    if (const std::string_view bare = trimmed(cell); bare.size() < cell.size())
      cell = std::string(bare);
    if (quoted || delimiter != ' ' || !cell.empty()) cells.push_back(std::move(cell));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return true;
}

std::optional<CellNumber> parse_cell_number(std::string_view cell) {
  if (const std::optional<double> plain = parse_number(cell)) {
    const bool has_point = cell.find('.') != std::string_view::npos;
    return CellNumber{*plain, has_point ? '.' : '\0', has_point && is_grouped(cell, '.')};
  }
  if (auto number = parse_with_mark(std::string(cell), ',')) return number;
  return parse_with_mark(std::string(cell), '.');
}

}  // namespace underfoot
