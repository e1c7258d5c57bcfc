#include "adapters/hla/encoding.hpp"

#include <bit>
#include <boost/locale/encoding_utf.hpp>
#include <string_view>

#include "base/error.hpp"

namespace underfoot::hla {
namespace {

using boost::locale::conv::utf_to_utf;

constexpr size_t kCountBytes = 4;
/// The count of an array of doubles is padded to their alignment.
constexpr size_t kLineHeadBytes = 8;

uint64_t big_endian_in(std::string_view bytes) {
  uint64_t value = 0;
  for (const char byte : bytes) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

void read_floats(std::string_view bytes, std::span<double> out) {
  for (size_t i = 0; i < out.size(); ++i) {
    out[i] = std::bit_cast<double>(big_endian_in(bytes.substr(8 * i, 8)));
  }
}

void require_bytes(const char* name, const std::string& bytes, size_t size) {
  if (bytes.size() == size) return;
  throw Error(std::string(name) + " has " + std::to_string(bytes.size()) + " bytes, and needs " +
              std::to_string(size));
}

/// Of a variable array.
size_t count_in(const char* name, const std::string& bytes, size_t head, size_t each) {
  const size_t count = big_endian_in(std::string_view(bytes).substr(0, kCountBytes));
  // An empty array may come without its padding.
  if (count > 0 || bytes.size() != kCountBytes) require_bytes(name, bytes, head + count * each);
  return count;
}

}  // namespace

std::string encode_integer(uint64_t value, size_t bytes) {
  std::string out(bytes, '\0');
  for (size_t i = bytes; i > 0; --i, value >>= 8) out[i - 1] = static_cast<char>(value);
  return out;
}

std::string encode_floats(std::span<const double> values) {
  std::string out;
  for (const double value : values) out += encode_integer(std::bit_cast<uint64_t>(value), 8);
  return out;
}

std::string encode_line(std::span<const double> xy) {
  std::string out = encode_integer(xy.size() / 2, kCountBytes);
  out.resize(kLineHeadBytes);
  return out + encode_floats(xy);
}

std::string encode_text(const std::string& text) {
  const std::u16string units = utf_to_utf<char16_t>(text);
  std::string out = encode_integer(units.size(), kCountBytes);
  for (const char16_t unit : units) out += encode_integer(unit, 2);
  return out;
}

uint64_t decode_integer(const Parameters& parameters, const char* name, size_t bytes) {
  const auto found = parameters.find(name);
  if (found == parameters.end()) return 0;
  require_bytes(name, found->second, bytes);
  return big_endian_in(found->second);
}

void decode_floats(const Parameters& parameters, const char* name, std::span<double> out) {
  const auto found = parameters.find(name);
  if (found == parameters.end()) return;
  require_bytes(name, found->second, out.size_bytes());
  read_floats(found->second, out);
}

std::vector<double> decode_line(const Parameters& parameters, const char* name) {
  const auto found = parameters.find(name);
  if (found == parameters.end()) return {};
  std::vector<double> xy(2 * count_in(name, found->second, kLineHeadBytes, 2 * sizeof(double)));
  if (!xy.empty()) read_floats(std::string_view(found->second).substr(kLineHeadBytes), xy);
  return xy;
}

std::string decode_text(const Parameters& parameters, const char* name) {
  const auto found = parameters.find(name);
  if (found == parameters.end()) return {};
  const std::string_view bytes = found->second;
  std::u16string units(count_in(name, found->second, kCountBytes, 2), u'\0');
  for (size_t i = 0; i < units.size(); ++i) {
    units[i] = big_endian_in(bytes.substr(kCountBytes + 2 * i, 2));
  }
  // The conversion drops whatever is not valid.
  std::string text = utf_to_utf<char>(units);
  if (text.find('\0') != std::string::npos || utf_to_utf<char16_t>(text) != units) {
    throw Error(std::string(name) + " is not text in UTF-16");
  }
  return text;
}

}  // namespace underfoot::hla
