// Little-endian values in a run of bytes, written by appending and read with bounds checks.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "base/error.hpp"

namespace underfoot {

static_assert(std::endian::native == std::endian::little,
              "values are stored as they lie in memory");

class ByteWriter {
 public:
  template <class Value>
  void put(const Value& value) {
    static_assert(std::is_trivially_copyable_v<Value>);
    put_bytes(&value, sizeof value);
  }
  void put_text(const std::string& text) {
    put(static_cast<uint32_t>(text.size()));
    put_bytes(text.data(), text.size());
  }
  void put_bytes(const void* data, size_t count) {
    if (count == 0) return;
    const size_t at = bytes_.size();
    bytes_.resize(at + count);
    std::memcpy(&bytes_[at], data, count);
  }
  std::vector<uint8_t> take() { return std::move(bytes_); }

 private:
  std::vector<uint8_t> bytes_;
};

/// Throws Error where the bytes run out.
class ByteReader {
 public:
  explicit ByteReader(std::span<const uint8_t> bytes) : rest_(bytes) {}

  template <class Value>
  Value get() {
    static_assert(std::is_trivially_copyable_v<Value>);
    Value value;
    std::memcpy(&value, get_bytes(sizeof value).data(), sizeof value);
    return value;
  }
  /// A count of things that each take at least `bytes_each` of what remains.
  uint32_t get_count(size_t bytes_each) {
    const auto count = get<uint32_t>();
    if (count > rest_.size() / bytes_each) throw Error(Fault::format, "it ends early");
    return count;
  }
  std::string get_text() {
    const auto text = get_bytes(get<uint32_t>());
    return {text.begin(), text.end()};
  }
  std::span<const uint8_t> get_bytes(size_t count) {
    if (count > rest_.size()) throw Error(Fault::format, "it ends early");
    const auto bytes = rest_.first(count);
    rest_ = rest_.subspan(count);
    return bytes;
  }
  void expect_end() const {
    if (!rest_.empty()) throw Error(Fault::format, "it has bytes left over");
  }

 private:
  std::span<const uint8_t> rest_;
};

/// Throws Error(Fault::format, cause) unless stored data meets a condition.
inline void require(bool condition, const char* cause) {
  if (!condition) throw Error(Fault::format, cause);
}

}  // namespace underfoot
