// Turns the bytes of a text file into lines of UTF-8. Every text input of the tools is decoded
// here, by ICU. libunderfoot has no part in this: it takes UTF-8 alone.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace underfoot {

inline constexpr size_t kMaxLineBytes = size_t{16} << 20;

/// Streams the lines of a file, which end in LF, CRLF or CR. The file is UTF-8, unless a byte order
/// mark names another encoding. Bytes that are not valid become U+FFFD, so that they do no harm in
/// a comment; call check_decoded() on text that is to be understood. Throws Error.
class LineReader {
 public:
  /// Puts `most` further bytes at `out`, or fewer at the end of the file, and returns their number.
  using Supply = std::function<size_t(char* out, size_t most)>;

  /// "-" is standard input.
  explicit LineReader(const std::filesystem::path& path);
  /// `name` is what messages call the file.
  LineReader(std::string name, Supply supply);

  /// Gives the next line without its ending, or returns false at the end of the file.
  bool next(std::string& line);
  /// Of the line last given, from 1.
  size_t line_number() const { return line_number_; }
  const std::string& name() const { return name_; }

 private:
  struct Decoder;

  bool decode_more();

  std::string name_;
  Supply supply_;  ///< Empty at the end.
  std::shared_ptr<Decoder> decoder_;
  std::string text_;
  size_t position_ = 0, line_number_ = 0;
  bool after_cr_ = false;
};

/// A whole file as UTF-8 with LF line ends. Throws Error if that is more than `max_bytes`.
std::string read_text_file(const std::filesystem::path& path, size_t max_bytes);
/// The same, for bytes that are in memory.
std::string decode_text(std::string_view bytes, const std::string& name);

}  // namespace underfoot
