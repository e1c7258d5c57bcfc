// Text as editors and spreadsheets save it. Every text input is decoded here.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/file.hpp"

namespace underfoot {

inline constexpr size_t kMaxLineBytes = size_t{16} << 20;

/// Streams the lines of a file as UTF-8. Reads UTF-8 and UTF-16, with or without a byte order mark,
/// and Windows-1252; lines end in LF, CRLF or CR. Throws Error.
class LineReader {
 public:
  /// Puts up to `most` further bytes at `out` and returns their number, which is 0 at the end.
  using Supply = std::function<size_t(char* out, size_t most)>;

  /// "-" is standard input.
  explicit LineReader(const std::filesystem::path& path);
  /// Reads `bytes`, which messages call `name`.
  LineReader(std::string name, std::string_view bytes);
  LineReader(std::string name, Supply supply);

  /// Gives the next line without its ending, or returns false at the end of the file.
  bool next(std::string& line);
  /// Of the line last given, from 1.
  size_t line_number() const { return line_number_; }
  const std::string& name() const { return name_; }

 private:
  enum class Encoding { unknown, bytes, utf16_little, utf16_big };

  bool read_more();
  void detect_encoding();
  bool decode_more();

  std::string name_;
  Supply supply_;  ///< Empty at the end.
  Encoding encoding_ = Encoding::unknown;
  std::string raw_, text_;
  size_t position_ = 0, line_number_ = 0;
  bool after_cr_ = false;
};

/// A whole file as UTF-8 with LF line ends. Throws Error if that is more than `max_bytes`.
std::string read_text_file(const std::filesystem::path& path, size_t max_bytes);
/// The same, for bytes that are in memory.
std::string decode_text(std::string_view bytes, const std::string& name);

/// Without blanks at either end, no-break spaces included.
std::string_view trimmed(std::string_view text);
/// ASCII letters only.
std::string lower_case(std::string_view text);
/// The whole of `text` as a number with a decimal point, in any locale. Takes nan and inf too.
std::optional<double> parse_number(std::string_view text);
/// The fewest digits that parse_number() reads back as the same bits.
std::string exact_text(double value);

}  // namespace underfoot
