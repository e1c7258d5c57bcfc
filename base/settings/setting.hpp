// Settings from a TOML file or from the command line, read with the same checks and messages.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/geometry.hpp"

namespace underfoot {

/// The most values in a file or a request. The largest layout has fewer, at 8 for each zone.
inline constexpr size_t kMaxValues = size_t{1} << 22;
/// The most values in one list, counting nested lists. Each key of a table in it starts a new
/// count.
inline constexpr size_t kMaxValuesInList = size_t{1} << 16;

/// A key and its value. A flag's value is text, so text is also read as a number ("0.5"), a list
/// ("1,2") or a table ("x=1,y=2"). Each reader throws Error if the value is not of its kind.
struct Setting {
  enum class Kind { other, number, text, list, table };

  std::string where;  ///< Such as "site.toml:12".
  std::string key;    ///< An item of a list has the list's item_key().
  Kind kind = Kind::other;
  double value = 0;
  std::string content;
  std::vector<Setting> children;  ///< In the order in which they were written.

  /// Throws Error: "where: key `problem`".
  [[noreturn]] void fail(const std::string& problem) const;

  /// The key for this list's items. Each item holds a copy, so a very long key is cut short.
  std::string item_key() const;

  double any_number() const;  ///< May be nan or inf.
  double number() const;
  double positive() const;
  double number_in(double low, double high) const;
  int integer_in(int low, int high) const;
  bool boolean() const;
  std::string text() const;  ///< Not empty.
  /// The place of the text in `words`, whatever its case.
  size_t choice(const std::vector<std::string>& words) const;
  std::vector<Setting> items() const;  ///< One value stands for a list of one.
  std::vector<Setting> entries() const;
  /// A list of `least` to `most` numbers. `form` shows it, such as "[x, y, z]".
  std::vector<double> numbers(size_t least, size_t most, std::string_view form) const;
  Point point() const;  ///< [x, y]

  /// Of a table. Null if it has no such key.
  const Setting* find(std::string_view name) const;
  const Setting& require(std::string_view name) const;
  /// Throws Error, with the nearest of `known`, if this table has any other key.
  void allow_only(const std::vector<std::string>& known) const;
};

Setting text_setting(std::string where, std::string key, std::string content);

/// The table that `text` holds. It is UTF-8, and may have a byte order mark and CRLF line ends.
/// Throws Error with the line.
Setting parse_toml(std::string_view text, const std::string& name);

}  // namespace underfoot
