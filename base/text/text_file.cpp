#include "base/text/text_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <memory>
#include <utility>

#include "base/error.hpp"

namespace underfoot {
namespace {

void append_utf8(uint32_t code, std::string& out) {
  const int extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<uint32_t, 4> kLead{0x00, 0xC0, 0xE0, 0xF0};
  out += static_cast<char>(kLead[extra] | code >> (6 * extra));
  for (int k = extra - 1; k >= 0; --k) out += static_cast<char>(0x80 | (code >> (6 * k) & 0x3F));
}

bool is_utf8(std::string_view text) {
  int pending = 0;
  for (const unsigned char byte : text) {
    if ((pending > 0) != ((byte & 0xC0) == 0x80) || byte > 0xF4) return false;
    pending = pending > 0 ? pending - 1 : (byte >= 0xC0) + (byte >= 0xE0) + (byte >= 0xF0);
  }
  return pending == 0;
}

std::string from_windows_1252(std::string_view text) {
  constexpr std::u16string_view kFrom0x80 = u"€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";
  std::string out;
  for (const unsigned char byte : text) {
    append_utf8(byte >= 0x80 && byte < 0xA0 ? kFrom0x80[byte - 0x80] : byte, out);
  }
  return out;
}

/// Returns the bytes used, which leaves a character that is not yet whole.
size_t append_utf16(std::string_view raw, bool big_endian, std::string& out) {
  const auto unit = [&](size_t at) -> uint32_t {
    return static_cast<uint8_t>(raw[at + !big_endian]) << 8 |
           static_cast<uint8_t>(raw[at + big_endian]);
  };
  size_t at = 0;
  for (; at + 2 <= raw.size(); at += 2) {
    uint32_t code = unit(at);
    if (code >= 0xD800 && code < 0xDC00) {
      if (at + 4 > raw.size()) break;
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
    }
    append_utf8(code, out);
  }
  return at;
}

[[noreturn]] void refuse_unreadable(const std::string& name) {
  const std::string cause = errno_text(errno);
  throw Error(Fault::io, name + ": " + cause + "; check the path");
}

std::string all_lines(LineReader& reader, size_t max_bytes) {
  std::string text, line;
  while (reader.next(line)) {
    text.append(line) += '\n';
    if (text.size() > max_bytes) {
      throw Error(reader.name() + ": is larger than the limit of " + size_text(max_bytes) +
                  "; check that it is the right file");
    }
  }
  return text;
}

}  // namespace

LineReader::LineReader(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()) {
  const auto file = std::make_shared<Descriptor>(
      path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!*file) refuse_unreadable(name_);
  supply_ = [file, name = name_](char* out, size_t most) {
    ssize_t got = 0;
    do {
      got = ::read(file->get(), out, most);
    } while (got < 0 && errno == EINTR);
    if (got < 0) refuse_unreadable(name);
    return static_cast<size_t>(got);
  };
}

LineReader::LineReader(std::string name, Supply supply)
    : name_(std::move(name)), supply_(std::move(supply)) {}

LineReader::LineReader(std::string name, std::string_view bytes)
    : name_(std::move(name)), raw_(bytes) {}

bool LineReader::read_more() {
  if (!supply_) return false;
  std::array<char, 65536> buffer;
  const size_t got = supply_(buffer.data(), buffer.size());
  if (got == 0) supply_ = nullptr;
  raw_.append(buffer.data(), got);
  return got > 0;
}

void LineReader::detect_encoding() {
  while (raw_.size() < 2 && read_more()) continue;
  const bool two = raw_.size() >= 2;
  encoding_ = Encoding::bytes;
  if (raw_.starts_with("\xFF\xFE") || (two && raw_[0] != 0 && raw_[1] == 0)) {
    encoding_ = Encoding::utf16_little;
  } else if (raw_.starts_with("\xFE\xFF") || (two && raw_[0] == 0 && raw_[1] != 0)) {
    encoding_ = Encoding::utf16_big;
  }
}

bool LineReader::decode_more() {
  if (encoding_ == Encoding::unknown) detect_encoding();
  text_.clear();
  position_ = 0;
  do {
    if (encoding_ == Encoding::bytes) {
      text_.swap(raw_);
    } else {
      raw_.erase(0, append_utf16(raw_, encoding_ == Encoding::utf16_big, text_));
    }
  } while (text_.empty() && read_more());
  if (text_.find('\0') != std::string::npos) {
    throw Error(name_ + ": is not a text file; save it as plain text, such as CSV or TOML");
  }
  return !text_.empty();
}

bool LineReader::next(std::string& line) {
  line.clear();
  bool ended = false;
  while (!ended && (position_ < text_.size() || decode_more())) {
    if (std::exchange(after_cr_, false) && text_[position_] == '\n') {
      ++position_;
      continue;
    }
    const auto start = text_.begin() + static_cast<ptrdiff_t>(position_);
    const auto end =
        std::find_if(start, text_.end(), [](char c) { return c == '\n' || c == '\r'; });
    line.append(start, end);
    ended = end != text_.end();
    after_cr_ = ended && *end == '\r';
    position_ = end - text_.begin() + ended;
    if (line.size() > kMaxLineBytes) {
      throw Error(name_ + ":" + std::to_string(line_number_ + 1) + ": the line is longer than " +
                  size_text(kMaxLineBytes) + "; check that it is the right file");
    }
  }
  if (!ended && line.empty()) return false;
  ++line_number_;
  // Files that were joined have a byte order mark in the middle too.
  size_t marks = 0;
  while (line.compare(marks, 3, "\xEF\xBB\xBF") == 0) marks += 3;
  line.erase(0, marks);
  if (!is_utf8(line)) line = from_windows_1252(line);
  return true;
}

std::string read_text_file(const std::filesystem::path& path, size_t max_bytes) {
  LineReader reader(path);
  return all_lines(reader, max_bytes);
}

std::string decode_text(std::string_view bytes, const std::string& name) {
  LineReader reader(name, bytes);
  return all_lines(reader, SIZE_MAX);
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\n'; };
  while (!text.empty() && (blank(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(blank(text.front()) ? 1 : 2);
  }
  while (!text.empty() && (blank(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(blank(text.back()) ? 1 : 2);
  }
  return text;
}

std::string lower_case(std::string_view text) {
  std::string out(text);
  for (char& c : out) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return out;
}

std::optional<double> parse_number(std::string_view text) {
  constexpr std::string_view kMinusSign = "−";
  text = trimmed(text);
  const bool negated = text.starts_with(kMinusSign);
  if (negated || text.starts_with('+')) {
    text.remove_prefix(negated ? kMinusSign.size() : 1);
    if (text.starts_with('-')) return std::nullopt;
  }
  double value = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (fault != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return negated ? -value : value;
}

std::string exact_text(double value) {
  const bool plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
  std::array<char, 32> text;
  const auto form = plain ? std::chars_format::fixed : std::chars_format::scientific;
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value, form).ptr};
}

}  // namespace underfoot
