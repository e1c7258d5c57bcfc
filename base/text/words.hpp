// Cuts text that is in memory into lines and words, without copying it.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace underfoot {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// Removes a line and its LF or CRLF from the front of `text`, and returns it without them.
inline std::string_view take_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

/// Removes the next run of non-blanks from the front of `text`. Empty if there is none.
inline std::string_view take_word(std::string_view& text) {
  const auto is_blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  const auto start = std::find_if_not(text.begin(), text.end(), is_blank);
  const auto end = std::find_if(start, text.end(), is_blank);
  text = {end, text.end()};
  return {start, end};
}

/// A piece of a file for a message: quoted, short, and free of control characters.
inline std::string excerpt(std::string_view text) {
  constexpr size_t kLongest = 60;
  std::string shown(text.substr(0, kLongest));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return "'" + shown + (text.size() > kLongest ? "...'" : "'");
}

}  // namespace underfoot
