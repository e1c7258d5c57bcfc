#include "format/page_codec.hpp"

#include <bit>

#include "format/bytes.hpp"
#include "format/packing.hpp"

namespace underfoot {

namespace {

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
  head.planes = planes_for(residuals);

  std::memcpy(plain.grow(sizeof head), &head, sizeof head);
  plain.add_planes(residuals, head.planes);
  if (head.cell != SheetHead::kVaried) return;
  for (int plane = 0; plane < 2; ++plane) {
    uint8_t* out = plain.grow(size_t(head.x1 - head.x0) * (head.y1 - head.y0));
    for (int j = head.y0; j < head.y1; ++j) {
      for (int i = head.x0; i < head.x1; ++i) *out++ = stored_cell(sheet, i, j) >> (8 * plane);
    }
  }
  plain.end_block();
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
  return pack(plain);
}

void decompress_sheets(std::span<const uint8_t> bytes, SurfaceKind surface, size_t materials,
                       std::span<Sheet> sheets) {
  ByteReader in(unpack(bytes, kMaxPageBytes));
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
