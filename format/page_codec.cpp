#include "format/page_codec.hpp"

#include <zstd.h>

#include <bit>
#include <memory>

#include "format/bytes.hpp"

namespace underfoot {

namespace {

constexpr int kCompressionLevel = 1;

struct SheetHead {
  uint8_t x0, y0, x1, y1;  ///< The window: the rectangle around the present cells.
  uint8_t shift;           ///< Every used post is a multiple of 2^shift.
  uint8_t planes;          ///< Bytes in a residual.
  uint16_t cell;           ///< Every cell of the window, or kVaried.
  uint32_t base;           ///< Added to every post, before the shift.

  static constexpr uint16_t kVaried = 0xFFFF;
};
static_assert(sizeof(SheetHead) == 12);

/// The posts that a window's cells can read, as a half-open rectangle.
CellRect posts_of(const SheetHead& head, SurfaceKind surface) {
  const int apron = apron_of(surface);
  return {head.x0 - apron, head.y0 - apron, head.x1 + 1 + apron, head.y1 + 1 + apron};
}

uint32_t zigzag(uint32_t value) {
  return value << 1 ^ (0 - (value >> 31));
}

uint32_t unzigzag(uint32_t code) {
  return code >> 1 ^ (0 - (code & 1));
}

/// Bytes to compress, and the places where their statistics change.
struct Plain {
  std::vector<uint8_t> bytes;
  std::vector<size_t> block_ends;

  uint8_t* grow(size_t count) {
    bytes.resize(bytes.size() + count);
    return bytes.data() + bytes.size() - count;
  }
  void end_block() { block_ends.push_back(bytes.size()); }
};

uint16_t stored_cell(const Sheet& sheet, int i, int j) {
  return sheet.has(i, j) ? sheet.cell(i, j) : cell::kAbsent;
}

SheetHead head_of(const Sheet& sheet, const PostMask& used) {
  const CellRect window = present_cells(sheet);
  SheetHead head{uint8_t(window.x0),
                 uint8_t(window.y0),
                 uint8_t(window.x1),
                 uint8_t(window.y1),
                 0,
                 0,
                 stored_cell(sheet, window.x0, window.y0),
                 0};
  bool varied = false;
  for (int j = window.y0; j < window.y1; ++j) {
    for (int i = window.x0; i < window.x1; ++i) varied |= sheet.cell(i, j) != head.cell;
  }
  if (varied) head.cell = SheetHead::kVaried;

  uint32_t bits = 1U << 16;
  for (size_t post = 0; post < used.size(); ++post)
    bits |= sheet.posts[post] & -int32_t{used[post]};
  head.shift = std::countr_zero(bits);
  const auto* first = std::find(used.begin(), used.end(), 1);
  if (first != used.end()) head.base = sheet.posts[first - used.begin()] >> head.shift;
  return head;
}

/// Each post minus (left + below - below left). An unused post takes that prediction as its value.
std::vector<uint32_t> residuals_of(const Sheet& sheet, const PostMask& used, const SheetHead& head,
                                   const CellRect& posts) {
  std::vector<uint32_t> residuals(posts.area());
  uint32_t* next = residuals.data();
  std::array<uint32_t, kPageStride> below{};
  for (int j = posts.y0; j < posts.y1; ++j) {
    uint32_t rise = 0;
    for (int i = posts.x0; i < posts.x1; ++i) {
      const int post = Sheet::post_index(i, j);
      uint32_t& column = below[i - posts.x0];
      const uint32_t value = uint32_t(sheet.posts[post] >> head.shift) - head.base;
      const uint32_t new_rise = used[post] != 0 ? value - column : rise;
      *next++ = zigzag(new_rise - rise);
      rise = new_rise;
      column += rise;
    }
  }
  return residuals;
}

void append_sheet(const Sheet& sheet, SurfaceKind surface, Plain& plain) {
  const PostMask used = used_posts(sheet, surface);
  SheetHead head = head_of(sheet, used);
  const std::vector<uint32_t> residuals = residuals_of(sheet, used, head, posts_of(head, surface));
  uint32_t bits = 0;
  for (const uint32_t residual : residuals) bits |= residual;
  head.planes = (std::bit_width(bits) + 7) / 8;

  std::memcpy(plain.grow(sizeof head), &head, sizeof head);
  for (int plane = 0; plane < head.planes; ++plane) {
    uint8_t* out = plain.grow(residuals.size());
    for (const uint32_t residual : residuals) *out++ = residual >> (8 * plane);
    plain.end_block();
  }
  if (head.cell != SheetHead::kVaried) return;
  for (int plane = 0; plane < 2; ++plane) {
    uint8_t* out = plain.grow(size_t(head.x1 - head.x0) * (head.y1 - head.y0));
    for (int j = head.y0; j < head.y1; ++j) {
      for (int i = head.x0; i < head.x1; ++i) *out++ = stored_cell(sheet, i, j) >> (8 * plane);
    }
  }
  plain.end_block();
}

/// Ends a zstd block at each plane, so that each gets an entropy table of its own.
std::vector<uint8_t> compress(Plain& plain) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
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
      throw Error(Fault::internal, "zstd could not compress a page");
    }
  }
  return {packed.begin(), packed.begin() + static_cast<ptrdiff_t>(out.pos)};
}

void read_posts(ByteReader& in, const SheetHead& head, const CellRect& posts, Sheet& sheet) {
  const size_t count = posts.area(), width = posts.x1 - posts.x0;
  const uint8_t* planes = in.get_bytes(count * head.planes).data();
  std::array<uint32_t, kPageStride> below{}, codes{};
  for (int j = posts.y0; j < posts.y1; ++j) {
    codes.fill(0);
    for (int plane = 0; plane < head.planes; ++plane) {
      const uint8_t* row = planes + plane * count + (j - posts.y0) * width;
      for (size_t i = 0; i < width; ++i) codes[i] |= uint32_t{row[i]} << (8 * plane);
    }
    int32_t* out = &sheet.post(posts.x0, j);
    uint32_t rise = 0;
    for (size_t i = 0; i < width; ++i) {
      rise += unzigzag(codes[i]);
      below[i] += rise;
      out[i] = static_cast<int32_t>((below[i] + head.base) << head.shift);
    }
  }
}

void read_cells(ByteReader& in, const SheetHead& head, size_t materials, Sheet& sheet) {
  const size_t width = head.x1 - head.x0, count = width * (head.y1 - head.y0);
  if (count != sheet.cells.size()) sheet.cells.fill(cell::kAbsent);
  if (count == 0) return;
  const bool varied = head.cell == SheetHead::kVaried;
  const uint8_t* low = varied ? in.get_bytes(2 * count).data() : nullptr;
  for (int j = head.y0; j < head.y1; ++j) {
    uint16_t* out = &sheet.cell(head.x0, j);
    if (varied) {
      for (size_t i = 0; i < width; ++i) out[i] = low[i] | low[count + i] << 8;
      low += width;
    } else {
      std::fill_n(out, width, head.cell);
    }
  }
  int16_t highest = 0;
  for (const uint16_t code : sheet.cells) {
    highest = std::max(highest, static_cast<int16_t>(code & cell::kMaterialMask));
  }
  require(size_t(highest) < materials, "a cell has a material that does not exist");
}

}  // namespace

std::vector<uint8_t> compress_sheets(std::span<const Sheet> sheets, SurfaceKind surface) {
  Plain plain;
  for (const Sheet& sheet : sheets) append_sheet(sheet, surface, plain);
  return compress(plain);
}

void decompress_sheets(std::span<const uint8_t> bytes, SurfaceKind surface, size_t materials,
                       std::span<Sheet> sheets) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  thread_local std::vector<uint8_t> plain(kMaxPageBytes);
  if (!context) throw std::bad_alloc();
  const size_t size =
      ZSTD_decompressDCtx(context.get(), plain.data(), plain.size(), bytes.data(), bytes.size());
  require(ZSTD_isError(size) == 0, "it cannot be decompressed");

  ByteReader in({plain.data(), size});
  for (Sheet& sheet : sheets) {
    const auto head = in.get<SheetHead>();
    require(head.x0 <= head.x1 && head.y0 <= head.y1 && head.x1 <= kPageCells &&
                head.y1 <= kPageCells && head.shift <= 16 && head.planes <= 4,
            "a sheet's header is out of range");
    read_posts(in, head, posts_of(head, surface), sheet);
    read_cells(in, head, materials, sheet);
  }
  in.expect_end();
}

}  // namespace underfoot
