#include "base/text/line_reader.hpp"

#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <utility>

#include "base/error.hpp"
#include "base/text/strings.hpp"

namespace underfoot {
namespace {

constexpr size_t kReadBytes = 65536;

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

/// ICU keeps here a character that the end of a block has cut in two.
struct LineReader::Decoder {
  icu::LocalUConverterPointer from, to;
  std::array<UChar, 1024> pivot{};
  UChar *pivot_read = pivot.data(), *pivot_written = pivot.data();
};

LineReader::LineReader(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()) {
  std::FILE* opened = path == "-" ? stdin : std::fopen(path.c_str(), "rbe");
  if (opened == nullptr) refuse_unreadable(name_);
  const std::shared_ptr<std::FILE> file(opened, [](std::FILE* own) {
    if (own != stdin) std::fclose(own);
  });
  supply_ = [file, name = name_](char* out, size_t most) {
    const size_t got = std::fread(out, 1, most, file.get());
    if (std::ferror(file.get()) != 0) refuse_unreadable(name);
    return got;
  };
}

LineReader::LineReader(std::string name, Supply supply)
    : name_(std::move(name)), supply_(std::move(supply)) {}

bool LineReader::decode_more() {
  if (!supply_) return false;
  std::array<char, kReadBytes> bytes;
  const size_t got = supply_(bytes.data(), bytes.size());
  if (got < bytes.size()) supply_ = nullptr;
  UErrorCode status = U_ZERO_ERROR;
  if (!decoder_) {
    const char* marked =
        ucnv_detectUnicodeSignature(bytes.data(), static_cast<int32_t>(got), nullptr, &status);
    decoder_ = std::make_shared<Decoder>();
    decoder_->from.adoptInstead(ucnv_open(marked != nullptr ? marked : "UTF-8", &status));
    decoder_->to.adoptInstead(ucnv_open("UTF-8", &status));
  }
  // No byte gives more than 4 of UTF-8, and up to 4 may be left from the block before.
  text_.resize(4 * (got + 4));
  const char* in = bytes.data();
  char* out = text_.data();
  Decoder& icu = *decoder_;
  ucnv_convertEx(icu.to.getAlias(), icu.from.getAlias(), &out, out + text_.size(), &in, in + got,
                 icu.pivot.data(), &icu.pivot_read, &icu.pivot_written,
                 icu.pivot.data() + icu.pivot.size(), /*reset=*/0,
                 /*flush=*/static_cast<UBool>(!supply_), &status);
  text_.resize(out - text_.data());
  position_ = 0;
  if (U_FAILURE(status) != 0 || text_.find('\0') != std::string::npos) {
    throw Error(name_ + ": is not a text file in UTF-8; " + kSaveAsUtf8);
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
  return true;
}

std::string read_text_file(const std::filesystem::path& path, size_t max_bytes) {
  LineReader reader(path);
  return all_lines(reader, max_bytes);
}

std::string decode_text(std::string_view bytes, const std::string& name) {
  LineReader reader(name, [&bytes](char* out, size_t most) {
    const size_t got = bytes.copy(out, most);
    bytes.remove_prefix(got);
    return got;
  });
  return all_lines(reader, SIZE_MAX);
}

}  // namespace underfoot
