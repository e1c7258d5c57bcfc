// How pages and hazard tiles are packed: small residuals, split into planes of bytes, under zstd.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "format/bytes.hpp"

namespace underfoot {

/// Interleaves the signs, so that small differences become small numbers.
constexpr uint32_t zigzag(uint32_t value) {
  return value << 1 ^ (0 - (value >> 31));
}

constexpr uint32_t unzigzag(uint32_t code) {
  return code >> 1 ^ (0 - (code & 1));
}

/// The bytes that the largest of `codes` needs, 0 to 4.
uint8_t planes_for(std::span<const uint32_t> codes);

/// Bytes to compress, and the places where their statistics change.
struct Plain {
  std::vector<uint8_t> bytes;
  std::vector<size_t> block_ends;

  uint8_t* grow(size_t count) {
    bytes.resize(bytes.size() + count);
    return bytes.data() + bytes.size() - count;
  }
  void end_block() { block_ends.push_back(bytes.size()); }
  /// The lowest byte of every code, then the next, each plane as a block.
  void add_planes(std::span<const uint32_t> codes, int planes);
  /// A byte that counts the planes which the codes need, and then those planes.
  void add_codes(std::span<const uint32_t> codes);
};

/// Reads what Plain::add_codes() wrote. Throws Error if it is malformed.
void get_codes(ByteReader& in, std::span<uint32_t> codes);

/// A frame after its length, so that several can follow each other.
inline void put_sized(std::span<const uint8_t> frame, ByteWriter& out) {
  out.put(static_cast<uint32_t>(frame.size()));
  out.put_bytes(frame.data(), frame.size());
}

inline std::span<const uint8_t> get_sized(ByteReader& in) {
  return in.get_bytes(in.get<uint32_t>());
}

/// One zstd frame, in which each block has an entropy table of its own. Thread-safe.
std::vector<uint8_t> pack(Plain& plain);

/// The result lasts until this thread's next call. Throws Error if `frame` is malformed or holds
/// more than `most` bytes.
std::span<const uint8_t> unpack(std::span<const uint8_t> frame, size_t most);

/// A frame that holds only codes. The second throws Error unless it has exactly `count`.
std::vector<uint8_t> pack_codes(std::span<const uint32_t> codes);
std::vector<uint32_t> unpack_codes(std::span<const uint8_t> frame, size_t count);

}  // namespace underfoot
