#include "base/settings/toml_screen.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/settings/setting.hpp"

namespace underfoot {
namespace {

/// The parser limits the nesting of values, but not that of dotted keys.
constexpr size_t kMaxDotsInKey = 16;

bool is_beyond_ascii(std::string_view text, size_t at) {
  return at < text.size() && static_cast<unsigned char>(text[at]) > 0x7F;
}

/// The place of the last character of the string that opens at `start`, or of a character beyond
/// ASCII that follows a backslash and white space in a string of several lines.
size_t end_of_string(std::string_view text, size_t start) {
  const char quote = text[start];
  const std::string_view three = quote == '"' ? R"(""")" : "'''";
  const bool is_long = text.substr(start).starts_with(three);
  for (size_t at = start + (is_long ? three.size() : 1); at < text.size(); ++at) {
    if (text[at] == '\\' && quote == '"') {
      const size_t next = is_long ? text.find_first_not_of(" \t\r\n", at + 1) : text.size();
      if (is_beyond_ascii(text, next)) return next;
      ++at;
    } else if (!is_long && (text[at] == quote || text[at] == '\n')) {
      return at;
    } else if (text.substr(at).starts_with(three)) {
      return std::min(text.find_first_not_of(quote, at), text.size()) - 1;
    }
  }
  return text.size();
}

/// Counts values by the marks that come before them. A comma in an inline table counts as one more.
struct Tally {
  size_t values = 0, since_key = 0, dots = 0;

  void add(char mark) {
    if (mark == '=') {
      values += 1 + dots;  // Each part of a dotted key is a table.
      since_key = 0;
    } else if (mark == ',' || mark == '[') {
      ++values;
      ++since_key;
    }
    dots = mark == '=' || mark == ',' || mark == '\n' ? 0 : dots + (mark == '.' ? 1 : 0);
  }
};

}  // namespace

std::optional<size_t> screen_toml(std::string_view text, const std::string& name) {
  Tally tally;
  for (size_t at = text.starts_with("\uFEFF") ? 3 : 0; at < text.size(); ++at) {
    const auto limit = [&](size_t count, size_t most, const char* whole, const char* parts) {
      if (count <= most) return;
      const auto line = std::count(text.begin(), text.begin() + at, '\n') + 1;
      throw Error(Fault::limit, name + ":" + std::to_string(line) + ": " + whole +
                                    " has more than " + std::to_string(most) + " " + parts +
                                    "; check that it is the right file");
    };
    if (is_beyond_ascii(text, at)) return at;
    if (text[at] == '"' || text[at] == '\'') {
      at = end_of_string(text, at);
      if (is_beyond_ascii(text, at)) return at;
    } else if (text[at] == '#') {
      at = std::min(text.find('\n', at), text.size()) - 1;
    } else {
      tally.add(text[at]);
      // [[zone]] is one table.
      if (text.substr(at).starts_with("\n[[")) ++at;
      limit(tally.dots, kMaxDotsInKey, "a key", "dots");
      limit(tally.since_key, kMaxValuesInList, "a list", "values");
      limit(tally.values, kMaxValues, "the file", "values");
    }
  }
  return std::nullopt;
}

}  // namespace underfoot
