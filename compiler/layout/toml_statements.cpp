#include "compiler/layout/toml_statements.hpp"

#include <algorithm>
#include <utility>

namespace underfoot {
namespace {

class Splitter {
 public:
  explicit Splitter(std::string_view text) : text_(text) {}

  TomlStatements split() {
    TomlStatements out;
    for (;;) {
      while (at_ < text_.size() && is_idle_line()) skip_line();
      out.end = take();
      if (at_ == text_.size()) return out;
      read_statement(out.statements.emplace_back());
      out.statements.back().lead = std::move(out.end);
    }
  }

  TomlBrackets split_brackets() {
    TomlBrackets out;
    const bool is_table = next() == '{';
    advance();
    if (is_idle_line()) skip_line();
    out.start = take();
    for (skip_comments(); at_ + 1 < text_.size(); skip_comments()) {
      TomlStatement& item = out.items.emplace_back();
      item.lead = take();
      if (is_table) read_key(item);
      read_value(item);
      const size_t after = at_;
      skip_comments();
      out.has_last_comma = next() == ',';
      if (out.has_last_comma) {
        item.tail = take();
        item.comma_at = item.tail.size();
        taken_ = ++at_;
      } else {
        at_ = after;
      }
      if (is_idle_line()) skip_line();
      item.tail += take();
    }
    advance();
    out.end = take();
    return out;
  }

 private:
  char next() const { return at_ < text_.size() ? text_[at_] : '\n'; }
  void advance(size_t count = 1) { at_ = std::min(at_ + count, text_.size()); }
  bool accept(std::string_view word) {
    const bool there = text_.substr(at_).starts_with(word);
    if (there) advance(word.size());
    return there;
  }
  void skip_to(size_t place) { at_ = std::min(place, text_.size()); }
  void skip_blanks() { skip_to(text_.find_first_not_of(" \t", at_)); }
  void skip_line() {
    skip_to(text_.find('\n', at_));
    advance();
  }
  /// What has been passed since the last call.
  std::string take() {
    const size_t from = std::exchange(taken_, at_);
    return std::string(text_.substr(from, at_ - from));
  }
  bool is_idle_line() const {
    const size_t first = text_.find_first_not_of(" \t", at_);
    return first == std::string_view::npos || text_[first] == '#' || text_[first] == '\n';
  }

  void skip_comments() {
    while (at_ < text_.size() && is_idle_line()) skip_line();
    skip_blanks();
  }

  void read_statement(TomlStatement& statement) {
    skip_blanks();
    if (accept("[")) {
      statement.kind = accept("[") ? TomlStatement::Kind::list_item : TomlStatement::Kind::table;
    }
    read_key(statement);
    if (statement.kind == TomlStatement::Kind::value) {
      read_value(statement);
    } else {
      skip_to(text_.find_first_not_of(']', at_));
      statement.head = take();
    }
    skip_line();
    statement.tail = take();
  }

  void read_key(TomlStatement& statement) {
    do {
      skip_blanks();
      const size_t first = at_, quotes = next() == '"' || next() == '\'' ? 1 : 0;
      quotes > 0 ? skip_string() : skip_to(text_.find_first_of(" \t.=]\n", at_));
      statement.key.emplace_back(text_.substr(first + quotes, at_ - first - 2 * quotes));
      statement.name_at = first - taken_;
      statement.name_size = at_ - first;
      skip_blanks();
    } while (accept("."));
  }

  void read_value(TomlStatement& statement) {
    accept("=");
    skip_blanks();
    statement.head = take();
    skip_value(statement.inner_comments);
    statement.value = take();
  }

  void skip_string() {
    const char quote = next();
    const std::string three(3, quote);
    const bool is_long = accept(three);
    if (!is_long) advance();
    while (at_ < text_.size() && !accept(is_long ? three : three.substr(2))) {
      advance(next() == '\\' && quote == '"' ? 2 : 1);
    }
    while (is_long && next() == quote) advance();
  }

  /// Stops after its last character.
  void skip_value(std::string& comments) {
    size_t end = at_;
    constexpr std::string_view kEnds = "\n#,]}";
    for (int depth = 0; at_ < text_.size() && (depth > 0 || kEnds.find(next()) == kEnds.npos);) {
      const char c = next();
      const size_t first = at_;
      if (c == '#') {
        skip_line();
        comments += text_.substr(first, at_ - first);
      } else if (c == '"' || c == '\'') {
        skip_string();
      } else {
        depth += (c == '[' || c == '{' ? 1 : 0) - (c == ']' || c == '}' ? 1 : 0);
        advance();
      }
      if (c != ' ' && c != '\t') end = at_;
    }
    at_ = end;
  }

  std::string_view text_;
  size_t at_ = 0, taken_ = 0;
};

}  // namespace

TomlStatements split_toml(std::string_view text) {
  return Splitter(text).split();
}

TomlBrackets split_brackets(std::string_view value) {
  return Splitter(value).split_brackets();
}

std::string TomlBrackets::text() const {
  std::string text = start;
  size_t written = 0;
  for (TomlStatement item : items) {
    if (has_last_comma || ++written < items.size()) item.tail.insert(item.comma_at, ",");
    text += item.text();
  }
  return text + end;
}

}  // namespace underfoot
