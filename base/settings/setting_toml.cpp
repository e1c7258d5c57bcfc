// TOML text to Settings: the project's one use of toml++.

// toml++ asserts things of bad input, such as [[?]], that it then goes on to test and report. Its
// assertions are therefore turned off, and so is NDEBUG, which would turn them into assumptions.
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/settings/setting.hpp"
#include "base/settings/toml_screen.hpp"
#include "base/text/strings.hpp"

namespace underfoot {
namespace {

constexpr std::string_view kStrayLetter = "a character beyond ASCII is outside quotes";

std::string place(const std::string& name, size_t line) {
  return name + ":" + std::to_string(line);
}

Setting convert(const toml::node& node, const std::string& key, const std::string& name) {
  Setting out;
  out.where = place(name, node.source().begin.line);
  out.key = key;
  check_decoded(key, out.where);
  if (const toml::table* table = node.as_table()) {
    out.kind = Setting::Kind::table;
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& entry : *table) entries.emplace_back(&entry.first, &entry.second);
    std::sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) {
      return a.second->source().begin < b.second->source().begin;
    });
    out.children.reserve(entries.size());
    for (const auto& [child_key, child] : entries) {
      out.children.push_back(convert(*child, std::string(child_key->str()), name));
    }
  } else if (const toml::array* list = node.as_array()) {
    out.kind = Setting::Kind::list;
    out.children.reserve(list->size());
    const std::string item_key = out.item_key();
    for (const toml::node& item : *list) out.children.push_back(convert(item, item_key, name));
  } else if (const auto* text = node.as_string()) {
    out.kind = Setting::Kind::text;
    out.content = text->get();
    check_decoded(out.content, out.where);
  } else if (const auto* truth = node.as_boolean()) {
    out.content = truth->get() ? "true" : "false";
  } else if (node.is_number()) {
    out.kind = Setting::Kind::number;
    out.value = node.is_integer() ? static_cast<double>(node.as_integer()->get())
                                  : node.as_floating_point()->get();
  }
  return out;
}

bool has_decimal_comma(std::string_view line) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  for (size_t i = 1; i + 1 < line.size(); ++i) {
    if (line[i] == ',' && is_digit(line[i - 1]) && is_digit(line[i + 1])) return true;
  }
  return false;
}

/// `number` counts from 1.
std::string_view line_of(std::string_view text, size_t number) {
  for (; number > 1; --number) text.remove_prefix(text.find('\n') + 1);
  return text.substr(0, text.find('\n'));
}

/// Advice for the `line` that the parser refused for the given `cause`.
std::string way_out(std::string_view line, std::string_view cause) {
  const auto has = [](std::string_view text, auto part) {
    return text.find(part) != std::string_view::npos;
  };
  if (has(cause, "utf-8") || has(line, '\0') || line.starts_with('\xFF') ||
      line.starts_with('\xFE'))
    return kSaveAsUtf8;
  if (has(line, '\\')) return "write a path with / in place of \\, or put it in single quotes";
  if (has(line, "\u00A0")) return "replace its no-break spaces with ordinary ones";
  for (const char* curly : {"“", "”", "„", "‘", "’", "«", "»"}) {
    if (has(line, curly)) return "use straight quotes";
  }
  if (cause == kStrayLetter) return "put a key or a text that has accents in quotes, on one line";
  const size_t equals = line.find('=');
  if (equals == std::string_view::npos) return "write each line as key = value, or [[table]]";
  const std::string_view value = trimmed(line.substr(equals + 1));
  if (has_decimal_comma(value) || (value.starts_with('[') && has(value, ';'))) {
    return "write decimals with a point, as in 0.5, and lists with commas, as in [1, 2]";
  }
  if (has(cause, "expected '='")) return "put a key that has spaces in quotes";
  if (value.find_first_of("0123456789.+-") == 0) {
    return "write numbers as in 0.5, with no unit, and lists as in [1, 2]";
  }
  return "give each key once, with text in quotes";
}

}  // namespace

Setting parse_toml(std::string_view text, const std::string& name) {
  const auto invalid = [&](size_t line, std::string_view cause) {
    return Error(place(name, line) + ": not valid TOML (" + std::string(cause) + "); " +
                 way_out(line_of(text, line), cause));
  };
  if (const auto at = screen_toml(text, name)) {
    throw invalid(std::count(text.begin(), text.begin() + *at, '\n') + 1, kStrayLetter);
  }
  try {
    return convert(toml::parse(text), "", name);
  } catch (const toml::parse_error& error) {
    throw invalid(error.source().begin.line, error.description());
  }
}

}  // namespace underfoot
