// Cuts TOML into statements and keeps every byte, so that an edit leaves the rest as it was.
// toml++ cannot serve here: it drops comments, and does not say where a statement starts and ends.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace underfoot {

/// A table's header, or a key and its value. The text is lead + head + value + tail.
struct TomlStatement {
  enum class Kind { value, table, list_item };

  Kind kind = Kind::value;
  std::vector<std::string> key;  ///< Its dotted parts, without quotes.
  std::string lead;              ///< The blank lines and comments above it.
  std::string head;              ///< Such as "spacing = " or "[[zone]]".
  std::string value;             ///< Empty in a header.
  std::string tail;              ///< The rest of its last line, with the line's end.
  std::string inner_comments;    ///< Those within `value`, a line for each.
};

struct TomlStatements {
  std::vector<TomlStatement> statements;
  std::string end;  ///< What follows the last.
};

/// `text` is valid TOML whose every line ends in LF.
TomlStatements split_toml(std::string_view text);

}  // namespace underfoot
