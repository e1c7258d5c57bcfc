#include "format/packing.hpp"

#include <zstd.h>

#include <algorithm>
#include <bit>
#include <memory>

#include "base/os/per_thread.hpp"

namespace underfoot {

namespace {

constexpr int kCompressionLevel = 1;

}  // namespace

uint8_t planes_for(std::span<const uint32_t> codes) {
  uint32_t bits = 0;
  for (const uint32_t code : codes) bits |= code;
  return (std::bit_width(bits) + 7) / 8;
}

void Plain::add_planes(std::span<const uint32_t> codes, int planes) {
  for (int plane = 0; plane < planes; ++plane) {
    uint8_t* out = grow(codes.size());
    for (const uint32_t code : codes) *out++ = code >> (8 * plane);
    end_block();
  }
}

void Plain::add_codes(std::span<const uint32_t> codes) {
  const uint8_t planes = planes_for(codes);
  *grow(1) = planes;
  add_planes(codes, planes);
}

void get_codes(ByteReader& in, std::span<uint32_t> codes) {
  const auto planes = in.get<uint8_t>();
  require(planes <= 4, "its count of planes is out of range");
  std::ranges::fill(codes, 0);
  for (int plane = 0; plane < planes; ++plane) {
    const uint8_t* bytes = in.get_bytes(codes.size()).data();
    for (size_t k = 0; k < codes.size(); ++k) codes[k] |= uint32_t{bytes[k]} << (8 * plane);
  }
}

namespace {

struct Packer {
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

struct Unpacker {
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::vector<uint8_t> plain;
};

}  // namespace

std::vector<uint8_t> pack(Plain& plain) {
  const auto& context = os::per_thread<Packer>().context;
  if (!context) throw std::bad_alloc();
  if (plain.block_ends.empty() || plain.block_ends.back() != plain.bytes.size()) plain.end_block();
  ZSTD_CCtx_reset(context.get(), ZSTD_reset_session_and_parameters);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, kCompressionLevel);
  // Short matches in noise cost more than the literals that they replace.
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_minMatch, 7);
  ZSTD_CCtx_setPledgedSrcSize(context.get(), plain.bytes.size());

  std::vector<uint8_t> packed(ZSTD_compressBound(plain.bytes.size()) + 8 * plain.block_ends.size());
  ZSTD_outBuffer out{packed.data(), packed.size(), 0};
  ZSTD_inBuffer in{plain.bytes.data(), 0, 0};
  for (const size_t end : plain.block_ends) {
    in.size = end;
    const auto directive = end == plain.bytes.size() ? ZSTD_e_end : ZSTD_e_flush;
    if (ZSTD_compressStream2(context.get(), &out, &in, directive) != 0) {
      throw Error(Fault::internal, "zstd could not compress its input");
    }
  }
  return {packed.begin(), packed.begin() + static_cast<ptrdiff_t>(out.pos)};
}

std::span<const uint8_t> unpack(std::span<const uint8_t> frame, size_t most) {
  auto& [context, plain] = os::per_thread<Unpacker>();
  if (!context) throw std::bad_alloc();
  if (plain.size() < most) plain.resize(most);
  const size_t size =
      ZSTD_decompressDCtx(context.get(), plain.data(), most, frame.data(), frame.size());
  require(ZSTD_isError(size) == 0, "it cannot be decompressed");
  return {plain.data(), size};
}

std::vector<uint8_t> pack_codes(std::span<const uint32_t> codes) {
  Plain plain;
  plain.add_codes(codes);
  return pack(plain);
}

std::vector<uint32_t> unpack_codes(std::span<const uint8_t> frame, size_t count) {
  ByteReader in(unpack(frame, 1 + count * sizeof(uint32_t)));
  std::vector<uint32_t> codes(count);
  get_codes(in, codes);
  in.expect_end();
  return codes;
}

}  // namespace underfoot
