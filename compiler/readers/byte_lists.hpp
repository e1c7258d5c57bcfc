// Lists of plain values in a run of bytes, each after its length.
#pragma once

#include <vector>

#include "format/bytes.hpp"

namespace underfoot {

template <class Value>
void put_list(const std::vector<Value>& values, ByteWriter& out) {
  static_assert(std::is_trivially_copyable_v<Value>);
  out.put(static_cast<uint32_t>(values.size()));
  out.put_bytes(values.data(), values.size() * sizeof(Value));
}

/// Throws Error where the bytes run out.
template <class Value>
std::vector<Value> get_list(ByteReader& in) {
  std::vector<Value> values(in.get_count(sizeof(Value)));
  const std::span<const uint8_t> bytes = in.get_bytes(values.size() * sizeof(Value));
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

}  // namespace underfoot
