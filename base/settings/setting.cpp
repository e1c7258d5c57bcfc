#include "base/settings/setting.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text/cells.hpp"
#include "base/text/strings.hpp"
#include "base/text/suggestion.hpp"

namespace underfoot {

Setting text_setting(std::string where, std::string key, std::string content) {
  return {std::move(where), std::move(key), Setting::Kind::text, 0, std::move(content), {}};
}

void Setting::fail(const std::string& problem) const {
  throw Error(where + ": " + key + " " + problem);
}

std::string Setting::item_key() const {
  constexpr size_t kLongest = 64;
  if (key.size() <= kLongest) return key;
  size_t end = kLongest;
  while (end > 0 && (key[end] & 0xC0) == 0x80) --end;
  return key.substr(0, end) + "...";
}

double Setting::any_number() const {
  if (kind == Kind::number) return value;
  if (kind != Kind::text) fail("is not a number; write one such as 0.5");
  const std::optional<double> parsed = parse_number(content);
  if (!parsed) {
    fail("is \"" + content + "\", not a number; write one such as 0.5, with no unit");
  }
  return *parsed;
}

double Setting::number() const {
  const double read = any_number();
  if (!std::isfinite(read)) fail("is " + exact_text(read) + "; give a finite number");
  return read;
}

double Setting::positive() const {
  const double read = number();
  if (read <= 0) fail("is " + exact_text(read) + "; give a number greater than 0");
  return read;
}

double Setting::number_in(double low, double high) const {
  const double read = number();
  if (read < low || read > high) {
    fail("is " + exact_text(read) + "; give a number from " + exact_text(low) + " to " +
         exact_text(high));
  }
  return read;
}

int Setting::integer_in(int low, int high) const {
  const double read = number_in(low, high);
  if (read != std::floor(read)) fail("is " + exact_text(read) + "; give a whole number");
  return static_cast<int>(read);
}

bool Setting::boolean() const {
  const std::string word = lower_case(trimmed(content));
  if (word != "true" && word != "false") fail("is neither true nor false; write one of them");
  return word == "true";
}

std::string Setting::text() const {
  if (kind != Kind::text) fail("is not text; put it in quotes");
  if (trimmed(content).empty()) fail("is empty; give it a value or leave it out");
  if (content.find('\0') != std::string::npos) fail("has a null character; remove it");
  return content;
}

size_t Setting::choice(const std::vector<std::string>& words) const {
  const std::string given = lower_case(trimmed(text()));
  const auto found = std::find_if(words.begin(), words.end(), [&](const std::string& word) {
    return lower_case(word) == given;
  });
  if (found == words.end()) {
    fail("cannot be \"" + content + "\"; " + suggestion(content, words));
  }
  return found - words.begin();
}

std::vector<Setting> Setting::items() const {
  if (kind == Kind::list) return children;
  if (kind != Kind::text) return {*this};
  std::string_view list = trimmed(content);
  if (list.starts_with('[') && list.ends_with(']') && list.find(',') != std::string_view::npos) {
    list = list.substr(1, list.size() - 2);
  }
  if (static_cast<size_t>(std::count(list.begin(), list.end(), ',')) >= kMaxValuesInList) {
    fail("has more than " + std::to_string(kMaxValuesInList) + " values; give fewer");
  }
  std::vector<std::string> cells;
  if (!split_cells(list, ',', cells)) fail("has a quote that is never closed; close it");
  std::vector<Setting> out;
  out.reserve(cells.size());
  const std::string name = item_key();
  for (std::string& cell : cells) out.push_back(text_setting(where, name, std::move(cell)));
  return out;
}

std::vector<Setting> Setting::entries() const {
  if (kind == Kind::table) return children;
  std::vector<Setting> out;
  for (const Setting& item : items()) {
    const size_t equals = item.content.rfind('=');
    if (equals == std::string::npos)
      fail("is not a table; give it entries of the form name = value");
    const std::string_view entry = item.content;
    out.push_back(text_setting(where, std::string(trimmed(entry.substr(0, equals))),
                               std::string(trimmed(entry.substr(equals + 1)))));
  }
  return out;
}

std::vector<double> Setting::numbers(size_t least, size_t most, std::string_view form) const {
  std::vector<double> out;
  for (const Setting& item : items()) out.push_back(item.number());
  if (out.size() < least || out.size() > most) {
    fail("has " + std::to_string(out.size()) + (out.size() == 1 ? " number" : " numbers") +
         "; give " + std::string(form) + (out.size() > most ? ", with points for decimals" : ""));
  }
  return out;
}

Point Setting::point() const {
  const std::vector<double> xy = numbers(2, 2, "[x, y]");
  return {xy[0], xy[1]};
}

const Setting* Setting::find(std::string_view name) const {
  const auto found = std::find_if(children.begin(), children.end(),
                                  [&](const Setting& child) { return child.key == name; });
  return found == children.end() ? nullptr : &*found;
}

const Setting& Setting::require(std::string_view name) const {
  const Setting* found = find(name);
  if (found == nullptr) {
    fail("has no " + std::string(name) + "; add " + std::string(name) + " = ...");
  }
  return *found;
}

void Setting::allow_only(const std::vector<std::string>& known) const {
  if (kind != Kind::table) fail("is not a table; start it with [[" + key + "]]");
  for (const Setting& child : children) {
    if (std::find(known.begin(), known.end(), child.key) != known.end()) continue;
    throw Error(child.where + ": unknown key \"" + child.key + "\"" +
                (key.empty() ? "" : " in " + key) + "; " + suggestion(child.key, known));
  }
}

}  // namespace underfoot
