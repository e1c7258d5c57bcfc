// The text at the head of an OpenCRG file.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace underfoot::crg {

inline constexpr size_t kMaxHeaderBytes = size_t{8} << 20;
inline constexpr size_t kMaxSections = 100'000;

/// Throws the Error of a malformed file.
[[noreturn]] void fail(const std::string& where, const std::string& problem);

/// The `KEY = value` lines of one section. Keys are in lower case.
class Keys {
 public:
  /// `where` is the line's file and number.
  void add(std::string_view line, const std::string& where);
  /// Takes the keys of `other` that this lacks.
  void add_missing(Keys other) { entries_.merge(other.entries_); }

  /// Throws Error if the key's value is anything but a finite number.
  std::optional<double> find(const std::string& key) const;
  double get(const std::string& key, double otherwise) const {
    return find(key).value_or(otherwise);
  }
  /// Throws Error unless it is a whole number from 0 to `last`.
  int mode(const std::string& key, int otherwise, int last) const;
  bool has(const std::string& key) const { return entries_.contains(key); }
  bool has_prefix(const std::string& prefix) const;
  /// Throws Error about a key that is there.
  [[noreturn]] void refuse(const std::string& key, const std::string& expected) const;
  /// "file:line: KEY" for each key that nothing has looked for.
  std::vector<std::string> unread() const;

 private:
  struct Entry {
    std::string value, where;
    mutable bool read = false;
  };
  std::map<std::string, Entry> entries_;
};

/// How the data is written.
struct Encoding {
  bool text = false;
  size_t width = 4;  ///< Characters or bytes of one value.
};

/// A column of heights.
struct Section {
  size_t column = 0;
  double label = 0;  ///< Its number or its v, as Channels::by_number says.
};

struct Channels {
  Encoding encoding;
  size_t count = 0;
  std::optional<size_t> phi, slope, banking;  ///< Their columns.
  std::vector<Section> sections;              ///< From right to left.
  bool by_number = false;
};

struct Header {
  Keys road;
  std::optional<Keys> options, modifiers;  ///< An empty section differs from a missing one.
  Channels channels;
  std::vector<std::string> includes;  ///< As written, in order.
  bool has_projection = false;
  std::optional<size_t> data_offset;  ///< Of the byte after the `$$$$` line.
  size_t lines = 0;
};

/// `bytes` are the whole file, or at least its first kMaxHeaderBytes. Throws Error.
Header parse_header(std::string_view bytes, const std::string& file);

}  // namespace underfoot::crg
