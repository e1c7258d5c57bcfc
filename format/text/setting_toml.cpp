// TOML text to Settings: the project's one use of toml++.
#include <toml++/toml.h>

#include <algorithm>
#include <cctype>

#include "format/error.hpp"
#include "format/text/setting.hpp"
#include "format/text/text_file.hpp"

namespace underfoot {
namespace {

/// The parser limits the nesting of values, but not that of dotted keys.
constexpr int kMaxDotsInKey = 16;

std::string place(const std::string& name, size_t line) {
  return name + ":" + std::to_string(line);
}

Setting convert(const toml::node& node, const std::string& key, const std::string& name) {
  Setting out;
  out.where = place(name, node.source().begin.line);
  out.key = key;
  if (const toml::table* table = node.as_table()) {
    out.kind = Setting::Kind::table;
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& entry : *table) entries.emplace_back(&entry.first, &entry.second);
    std::sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) {
      return a.second->source().begin < b.second->source().begin;
    });
    for (const auto& [child_key, child] : entries) {
      out.children.push_back(convert(*child, std::string(child_key->str()), name));
    }
  } else if (const toml::array* list = node.as_array()) {
    out.kind = Setting::Kind::list;
    for (const toml::node& item : *list) out.children.push_back(convert(item, key, name));
  } else if (const auto* text = node.as_string()) {
    out.kind = Setting::Kind::text;
    out.content = text->get();
  } else if (const auto* truth = node.as_boolean()) {
    out.content = truth->get() ? "true" : "false";
  } else if (node.is_number()) {
    out.kind = Setting::Kind::number;
    out.value = node.is_integer() ? static_cast<double>(node.as_integer()->get())
                                  : node.as_floating_point()->get();
  }
  return out;
}

/// Doubles the lone backslashes of path = "maps\new\terrain.tif", which TOML reads as escapes.
std::string with_literal_backslashes(std::string_view line) {
  std::string out;
  bool in_path = false;
  for (size_t i = 0; i < line.size(); ++i) {
    out += line[i];
    if (line[i] == '"') {
      const std::string_view before = trimmed(line.substr(0, i));
      in_path = !in_path && before.ends_with('=') &&
                trimmed(before.substr(0, before.size() - 1)).ends_with("path");
    } else if (in_path && line[i] == '\\') {
      const std::string_view rest = line.substr(i + 1);
      const bool unicode = rest.size() > 4 && rest[0] == 'u' &&
                           std::all_of(rest.begin() + 1, rest.begin() + 5,
                                       [](unsigned char c) { return std::isxdigit(c) != 0; });
      if (rest.starts_with('\\') || rest.starts_with('"')) {
        out += line[++i];
      } else if (!unicode) {
        out += '\\';
      }
    }
  }
  return out;
}

/// Text that is pasted from a web page or a word processor has no-break spaces.
std::string with_plain_blanks(std::string line) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  char quote = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (quote != 0) {
      if (c == quote) quote = 0;
      if (c == '\\' && quote == '"') ++i;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (line.compare(i, kNoBreakSpace.size(), kNoBreakSpace) == 0) {
      line.replace(i, kNoBreakSpace.size(), "  ");
    }
  }
  return line;
}

bool has_decimal_comma(std::string_view line) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  for (size_t i = 1; i + 1 < line.size(); ++i) {
    if (line[i] == ',' && is_digit(line[i - 1]) && is_digit(line[i + 1])) return true;
  }
  return false;
}

bool has_deep_key(std::string_view line) {
  int dots = 0;
  char quote = 0;
  for (size_t i = 0; i < line.size() && dots <= kMaxDotsInKey; ++i) {
    const char c = line[i];
    if (quote != 0) {
      if (c == quote) quote = 0;
      if (c == '\\' && quote == '"') ++i;
    } else if (c == '#') {
      break;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else {
      dots = c == ',' || c == '=' ? 0 : dots + (c == '.');
    }
  }
  return dots > kMaxDotsInKey;
}

std::string way_out(std::string_view line) {
  for (const char* curly : {"“", "”", "„", "‘", "’", "«", "»"}) {
    if (line.find(curly) != std::string_view::npos) return "use straight quotes";
  }
  const size_t equals = line.find('=');
  if (equals == std::string_view::npos) return "write each line as key = value, or [[table]]";
  const std::string_view value = trimmed(line.substr(equals + 1));
  if (has_decimal_comma(value) ||
      (value.starts_with('[') && value.find(';') != std::string_view::npos)) {
    return "write decimals with a point, as in 0.5, and lists with commas, as in [1, 2]";
  }
  if (value.find_first_of("0123456789.+-") == 0) {
    return "write numbers as in 0.5, with no unit, and lists as in [1, 2]";
  }
  return "give each key once, with text in quotes";
}

}  // namespace

Setting parse_toml(std::string_view text, const std::string& name) {
  std::vector<std::string_view> lines;
  std::string mended;
  for (size_t start = 0; start < text.size();) {
    lines.push_back(text.substr(start, text.find('\n', start) - start));
    start += lines.back().size() + 1;
    if (has_deep_key(lines.back())) {
      throw Error(place(name, lines.size()) + ": a key has more than " +
                  std::to_string(kMaxDotsInKey) + " dots; check that it is the right file");
    }
    mended += with_plain_blanks(with_literal_backslashes(lines.back())) + '\n';
  }
  try {
    return convert(toml::parse(mended), "", name);
  } catch (const toml::parse_error& error) {
    const size_t line = std::clamp<size_t>(error.source().begin.line, 1, lines.size());
    throw Error(place(name, line) + ": not valid TOML (" + std::string(error.description()) +
                "); " + way_out(lines[line - 1]));
  }
}

}  // namespace underfoot
