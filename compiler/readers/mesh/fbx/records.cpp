#include "compiler/readers/mesh/fbx/records.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "base/text/words.hpp"

namespace underfoot::mesh::fbx {
namespace {

constexpr std::string_view kBinaryMagic = "Kaydara FBX Binary";
constexpr int kMaxRecordDepth = 64;
constexpr const char* kTooDeep = "records nest too deep";
constexpr const char* kCutShort = "the file ends here, too soon";

template <class Number>
Number load(const char* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

/// The size of a number of this type, or of one in an array of this type. 0 for other types.
size_t size_of(char type) {
  if (std::string_view("CBZcb").find(type) != std::string_view::npos) return 1;
  if (type == 'Y') return 2;
  if (std::string_view("IFif").find(type) != std::string_view::npos) return 4;
  return std::string_view("LDld").find(type) != std::string_view::npos ? 8 : 0;
}

bool is_binary_array(char type) {
  return type >= 'a' && size_of(type) > 0;
}

double decode(char type, const char* bytes) {
  if (type == 'D' || type == 'd') return load<double>(bytes);
  if (type == 'F' || type == 'f') return load<float>(bytes);
  if (type == 'L' || type == 'l') return static_cast<double>(load<int64_t>(bytes));
  if (type == 'I' || type == 'i') return load<int32_t>(bytes);
  return type == 'Y' ? load<int16_t>(bytes) : load<uint8_t>(bytes);
}

class BinaryParser {
 public:
  BinaryParser(const File& file, std::string_view bytes) : file_(file), bytes_(bytes) {}

  Record parse() {
    constexpr size_t kByteOrder = 22;
    take(kByteOrder);
    if (take_number<uint8_t>() != 0)
      file_.fail(nullptr, "it is damaged, or is big-endian FBX, which is not read");
    wide_ = take_number<uint32_t>() >= 7500;
    Record root;
    parse_children(root, bytes_.size(), 0);
    return root;
  }

 private:
  std::string_view take(uint64_t size) {
    if (size > bytes_.size() - at_) file_.fail(bytes_.data() + at_, kCutShort);
    at_ += size;
    return bytes_.substr(at_ - size, size);
  }

  template <class Number>
  Number take_number() {
    return load<Number>(take(sizeof(Number)).data());
  }

  uint64_t take_size() { return wide_ ? take_number<uint64_t>() : take_number<uint32_t>(); }

  void parse_children(Record& parent, uint64_t parent_end, int depth) {
    if (depth > kMaxRecordDepth) file_.fail(bytes_.data() + at_, kTooDeep);
    while (at_ < parent_end) {
      const char* start = bytes_.data() + at_;
      const uint64_t end = take_size(), count = take_size(), values_size = take_size();
      const std::string_view name = take(take_number<uint8_t>());
      if (end == 0) break;
      if (end > bytes_.size()) file_.fail(bytes_.data() + bytes_.size(), kCutShort);
      if (end > parent_end || end < at_ || values_size > end - at_ || count > values_size)
        file_.fail(start, "a record's sizes do not agree");
      Record& record = parent.children.emplace_back(Record{name, {}, {}});
      const uint64_t values_end = at_ + values_size;
      for (uint64_t i = 0; i < count; ++i) record.values.push_back(take_value());
      if (at_ > values_end) file_.fail(start, "a record's sizes do not agree");
      at_ = values_end;
      parse_children(record, end, depth + 1);
      at_ = end;
    }
  }

  Value take_value() {
    const char* start = bytes_.data() + at_;
    const char type = take_number<char>();
    if (type == 'S' || type == 'R') return {type, take(take_number<uint32_t>())};
    if (size_of(type) == 0) file_.fail(start, "a value is of no known type");
    if (!is_binary_array(type)) return {type, take(size_of(type))};
    const auto count = take_number<uint32_t>(), encoding = take_number<uint32_t>();
    return {type, take(take_number<uint32_t>()), count, encoding != 0};
  }

  const File& file_;
  std::string_view bytes_;
  size_t at_ = 0;
  bool wide_ = false;
};

/// Removes blanks, commas and comments from the front of `text`.
void skip_separators(std::string_view& text) {
  while (!text.empty()) {
    if (text[0] == ';') {
      take_line(text);
    } else if (text[0] == ',' || static_cast<unsigned char>(text[0]) <= ' ') {
      text.remove_prefix(1);
    } else {
      return;
    }
  }
}

std::string_view take_token(std::string_view& text) {
  const auto ends = [](unsigned char c) {
    return c <= ' ' || c == ',' || c == ';' || c == ':' || c == '{' || c == '}' || c == '"';
  };
  const std::string_view token(text.begin(), std::find_if(text.begin(), text.end(), ends));
  text.remove_prefix(token.size());
  return token;
}

class TextParser {
 public:
  TextParser(const File& file, std::string_view text) : file_(file), rest_(text) {}

  Record parse() {
    if (rest_.starts_with(kByteOrderMark)) rest_.remove_prefix(kByteOrderMark.size());
    Record root;
    parse_children(root, 0);
    return root;
  }

 private:
  bool take(char c) {
    skip_separators(rest_);
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view take_until(char end) {
    const std::string_view taken = rest_.substr(0, rest_.find(end));
    if (taken.size() == rest_.size()) file_.fail(rest_.data() + rest_.size(), kCutShort);
    rest_.remove_prefix(taken.size() + 1);
    return taken;
  }

  void parse_children(Record& parent, int depth) {
    if (depth > kMaxRecordDepth) file_.fail(rest_.data(), kTooDeep);
    while (depth == 0 || !take('}')) {
      skip_separators(rest_);
      if (rest_.empty() && depth == 0) return;
      if (rest_.empty()) file_.fail(rest_.data(), kCutShort);
      const std::string_view name = take_token(rest_);
      if (name.empty() || !take(':')) file_.fail(name.data(), "this is not an FBX record");
      Record& record = parent.children.emplace_back(Record{name, {}, {}});
      parse_values(record);
      if (take('{')) parse_children(record, depth + 1);
    }
  }

  /// The values end at a brace, or at the next record's name.
  void parse_values(Record& record) {
    for (;;) {
      if (take('"')) {
        record.values.push_back({'S', take_until('"')});
      } else if (take('*')) {
        record.values.push_back(take_array());
      } else {
        std::string_view after = rest_;
        const std::string_view word = take_token(after);
        if (word.empty() || after.starts_with(':')) return;
        record.values.push_back({'#', word});
        rest_ = after;
      }
    }
  }

  /// Reads "3 { a: 1,2,3 }".
  Value take_array() {
    const std::string_view size = take_token(rest_);
    uint32_t count = 0;
    if (std::from_chars(size.data(), size.data() + size.size(), count).ec != std::errc() ||
        !take('{')) {
      file_.fail(size.data(), "an array has no size or no brace");
    }
    if (take('a')) take(':');
    return {'*', take_until('}'), count};
  }

  const File& file_;
  std::string_view rest_;
};

}  // namespace

const Record& Record::operator[](std::string_view child) const {
  static const Record none;
  const auto found = std::find_if(children.begin(), children.end(),
                                  [&](const Record& record) { return record.name == child; });
  return found == children.end() ? none : *found;
}

std::string_view Record::text(size_t index) const {
  return index < values.size() ? values[index].bytes : std::string_view();
}

File::File(std::string name, std::string bytes)
    : name_(std::move(name)), bytes_(std::move(bytes)), binary_(bytes_.starts_with(kBinaryMagic)) {
  root_ = binary_ ? BinaryParser(*this, bytes_).parse() : TextParser(*this, bytes_).parse();
}

const Value& File::value(const Record& record, size_t index) const {
  if (index >= record.values.size()) fail(record, "it lacks a value");
  return record.values[index];
}

double File::number(const Record& record, size_t index) const {
  const Value& found = value(record, index);
  if (size_of(found.type) > 0 && !is_binary_array(found.type))
    return decode(found.type, found.bytes.data());
  const std::optional<double> parsed = parse_number(found.bytes);
  if (!parsed) fail(record, excerpt(found.bytes) + " is not a number");
  return *parsed;
}

int64_t File::integer(const Record& record, size_t index) const {
  const Value& found = value(record, index);
  if (found.type == 'L') return load<int64_t>(found.bytes.data());
  if (found.type == 'I') return load<int32_t>(found.bytes.data());
  int64_t parsed = 0;
  const char* end = found.bytes.data() + found.bytes.size();
  const auto [stop, fault] = std::from_chars(found.bytes.data(), end, parsed);
  if (fault != std::errc() || stop != end)
    fail(record, excerpt(found.bytes) + " is not a whole number");
  return parsed;
}

std::vector<double> File::numbers(const Record& record) const {
  if (record.values.empty()) return {};
  const Value& array = record.values[0];
  if (is_binary_array(array.type)) return binary_numbers(record, array);
  std::vector<double> all;
  if (array.type != '*') {
    for (size_t i = 0; i < record.values.size(); ++i) all.push_back(number(record, i));
    return all;
  }
  std::string_view rest = array.bytes;
  for (skip_separators(rest); !rest.empty(); skip_separators(rest)) {
    const std::string_view word = take_token(rest);
    const std::optional<double> parsed = parse_number(word);
    if (!parsed) fail(word.data(), excerpt(word) + " is not a number");
    all.push_back(*parsed);
  }
  if (all.size() != array.count)
    fail(record, fmt::format("it declares {} numbers, but has {}", array.count, all.size()));
  return all;
}

std::vector<double> File::binary_numbers(const Record& record, const Value& array) const {
  constexpr size_t kBestDeflateRatio = 1032;
  if (array.count == 0) return {};
  const size_t each = size_of(array.type), size = each * array.count;
  std::string_view bytes = array.bytes;
  std::string inflated;
  if (array.deflated && size <= kBestDeflateRatio * bytes.size()) {
    inflated.resize(size);
    uLongf made = size;
    if (uncompress(reinterpret_cast<Bytef*>(inflated.data()), &made,
                   reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) != Z_OK) {
      fail(record, "its compressed numbers are damaged");
    }
    bytes = {inflated.data(), made};
  }
  if (bytes.size() != size) fail(record, "it does not hold as many numbers as it declares");
  std::vector<double> all(array.count);
  for (size_t i = 0; i < all.size(); ++i) all[i] = decode(array.type, &bytes[i * each]);
  return all;
}

void File::fail(const char* place, const std::string& cause) const {
  std::string where;
  if (place != nullptr) {
    where = binary_ ? fmt::format("byte {}: ", place - bytes_.data())
                    : fmt::format("line {}: ", 1 + std::count(bytes_.data(), place, '\n'));
  }
  throw Error(Fault::format, fmt::format("{}: {}{}; export the mesh again", name_, where, cause));
}

void File::fail(const Record& record, const std::string& cause) const {
  fail(record.name.data(), record ? fmt::format("{}: {}", excerpt(record.name), cause) : cause);
}

}  // namespace underfoot::mesh::fbx
