// Cuts TOML into statements and keeps every byte, so that an edit leaves the rest as it was.
// toml++ cannot serve here: it drops comments, and does not say where a statement starts and ends.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace underfoot {

/// A table's header, a key and its value, or an item of a list. Its text is
/// lead + head + value + tail, with a comma in the tail if it stands between brackets.
struct TomlStatement {
  enum class Kind { value, table, list_item };

  Kind kind = Kind::value;
  std::vector<std::string> key;  ///< Its dotted parts, without quotes.
  std::string lead;              ///< The blank lines and comments above it.
  std::string head;              ///< Such as "spacing = " or "[[zone]]". Empty in a list.
  std::string value;             ///< Empty in a header.
  /// The rest of its last line with the line's end, unless another item follows on that line.
  std::string tail;
  std::string inner_comments;         ///< Those within `value`, a line for each.
  size_t name_at = 0, name_size = 0;  ///< Where `head` has the last part of the key.
  size_t comma_at = 0;                ///< Where in `tail` a comma was taken out, or would go.

  std::string text() const { return lead + head + value + tail; }
};

struct TomlStatements {
  std::vector<TomlStatement> statements;
  std::string end;  ///< What follows the last.
};

/// `text` is valid TOML whose every line ends in LF.
TomlStatements split_toml(std::string_view text);

/// A list or an inline table.
struct TomlBrackets {
  std::string start;  ///< The opening bracket, and the rest of its line if no item is on it.
  std::vector<TomlStatement> items;
  bool has_last_comma = false;
  std::string end;  ///< What follows the last item, with the closing bracket.

  std::string text() const;
};

/// `value` is that of a statement, and begins with a bracket or a brace.
TomlBrackets split_brackets(std::string_view value);

}  // namespace underfoot
