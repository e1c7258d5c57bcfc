// The vector code of a batch, compiled once for each instruction set.
#include <algorithm>
#include <numeric>

#include "runtime/query/batch_block.hpp"
#include "runtime/query/batch_query.hpp"
#include "runtime/query/moved_query.hpp"
#include "runtime/query/overlay_query.hpp"
#include "runtime/query/sample_arrays.hpp"

// Vectors of a length that is unknown when compiling have no operators and fit in no array.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/query/batch_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace underfoot::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, kBatchStep> kFloats;
constexpr hn::CappedTag<int32_t, kBatchStep> kInts;
constexpr hn::CappedTag<uint32_t, kBatchStep> kWords;
constexpr hn::CappedTag<double, kBatchStep> kDoubles;
constexpr hn::CappedTag<uint64_t, kBatchStep> kLongs;
constexpr hn::Rebind<float, decltype(kDoubles)> kHalfFloats;
constexpr hn::Rebind<int32_t, decltype(kDoubles)> kHalfInts;
constexpr hn::Rebind<uint32_t, decltype(kDoubles)> kHalfWords;
constexpr size_t kLanes = hn::MaxLanes(kFloats), kWideLanes = hn::MaxLanes(kDoubles);

using Floats = hn::Vec<decltype(kFloats)>;
using Ints = hn::Vec<decltype(kInts)>;
using Words = hn::Vec<decltype(kWords)>;
using Longs = hn::Vec<decltype(kLongs)>;

/// A Height for each lane, with z still in two parts: a post, and the rise above it.
struct Heights {
  Ints base;
  Floats rise, per_cell_x, per_cell_y;
};

/// Where a block's heights and normals go: the caller's arrays, or these in place of missing ones.
struct alignas(64) Results {
  std::array<double, kBlockPoints> z;
  std::array<float, kBlockPoints> rise, nx, ny, nz;
  std::array<int32_t, kBlockPoints> base;
};

HWY_INLINE void set_positions(const PositionScale& scale, size_t count, const double* x,
                              const double* y, Block& block) {
  const auto per_metre = hn::Set(kDoubles, scale.cells_per_metre);
  const auto origin_x = hn::Set(kDoubles, scale.origin.x);
  const auto origin_y = hn::Set(kDoubles, scale.origin.y), bias = hn::Set(kDoubles, kPositionBias);
  for (size_t at = 0; at < count; at += kWideLanes) {
    const auto east = (hn::LoadU(kDoubles, x + at) - origin_x) * per_metre + bias;
    const auto north = (hn::LoadU(kDoubles, y + at) - origin_y) * per_metre + bias;
    hn::Store(hn::BitCast(kLongs, east), kLongs, &block.position_x[at]);
    hn::Store(hn::BitCast(kLongs, north), kLongs, &block.position_y[at]);
  }
}

/// The low halves of the kLanes positions from `first` on, less `edge` and shifted right. Every bit
/// that those have is added to `bits`.
HWY_INLINE Words narrow_positions(const uint64_t* first, Longs edge, int shift, Longs& bits) {
  const Longs low = hn::ShiftRightSame(hn::Load(kLongs, first) - edge, shift);
#if HWY_TARGET == HWY_SCALAR
  bits = hn::Or(bits, low);
  return hn::TruncateTo(kWords, low);
#else
  const Longs high = hn::ShiftRightSame(hn::Load(kLongs, first + kWideLanes) - edge, shift);
  bits = hn::Or(bits, hn::Or(low, high));
  return hn::ConcatEven(kWords, hn::BitCast(kWords, high), hn::BitCast(kWords, low));
#endif
}

/// Sets the page points as if all positions lay in `rect`, which lies in the two by two pages from
/// `corner` on. Returns whether they do.
HWY_INLINE bool place_points(const PositionRect& rect, Position corner, int shift, size_t count,
                             Block& block) {
  const Longs west = hn::Set(kLongs, rect.x0), south = hn::Set(kLongs, rect.y0);
  const auto in_steps = [shift](uint64_t size) HWY_ATTR {
    return hn::Set(kWords, static_cast<uint32_t>(size >> shift));
  };
  const Words start_x = in_steps(rect.x0 - corner.x), start_y = in_steps(rect.y0 - corner.y);
  Longs bits = hn::Zero(kLongs);
  Words most_x = hn::Zero(kWords), most_y = most_x;
  for (size_t at = 0; at < count; at += kLanes) {
    const Words x = narrow_positions(&block.position_x[at], west, shift, bits);
    const Words y = narrow_positions(&block.position_y[at], south, shift, bits);
    most_x = hn::Max(most_x, x), most_y = hn::Max(most_y, y);
    hn::Store(start_x + x, kWords, &block.page_x[at]);
    hn::Store(start_y + y, kWords, &block.page_y[at]);
  }
  return hn::AllTrue(kLongs, hn::ShiftRight<32>(bits) == hn::Zero(kLongs)) &&
         hn::AllTrue(kWords,
                     hn::And(most_x < in_steps(rect.width), most_y < in_steps(rect.height)));
}

/// Sets the addresses of the points' posts, as if all lay in the sheet that has these `posts`.
HWY_INLINE void address_posts(const int32_t* posts, size_t count, Block& block) {
  alignas(64) std::array<uint32_t, kBlockPoints> offsets;
  for (size_t at = 0; at < count; at += kLanes) {
    const auto i = hn::ShiftRight<kFractionBits>(hn::Load(kWords, &block.page_x[at]));
    const auto j = hn::ShiftRight<kFractionBits>(hn::Load(kWords, &block.page_y[at]));
    hn::Store(hn::ShiftLeft<2>(j * hn::Set(kWords, kPageStride) + i), kWords, &offsets[at]);
  }
  const auto first =
      hn::Set(kLongs, std::bit_cast<uint64_t>(posts) + sizeof *posts * Sheet::post_index(0, 0));
#pragma GCC unroll 2
  for (size_t at = 0; at < count; at += kWideLanes) {
    hn::Store(first + hn::PromoteTo(kLongs, hn::Load(kHalfWords, &offsets[at])), kLongs,
              &block.post_address[at]);
  }
}

#if HWY_TARGET == HWY_SCALAR

template <size_t kPosts>
HWY_INLINE void read_row(const Block& block, size_t at, int offset, Ints (&posts)[kPosts]) {
  for (size_t k = 0; k < kPosts; ++k)
    posts[k] = hn::Set(kInts, read_racing(block.post(at) + offset + k));
}

#else

/// A vector whose lanes from 4 n on are four_lanes(first + 4 n).
template <class Tag, class FourLanes>
HWY_INLINE hn::Vec<Tag> join_fours(Tag tag, size_t first, const FourLanes& four_lanes) {
  if constexpr (hn::MaxLanes(Tag{}) == 4) {
    const auto lanes = std::bit_cast<std::array<int32_t, 4> >(four_lanes(first));
    return hn::LoadU(tag, lanes.data());
  } else {
    constexpr hn::Half<Tag> kHalf;
    return hn::Combine(tag, join_fours(kHalf, first + hn::MaxLanes(kHalf), four_lanes),
                       join_fours(kHalf, first, four_lanes));
  }
}

/// In every four lanes, takes the first two of `a` and of `b` to `first`, and the rest to `second`.
HWY_INLINE void join_pairs(Ints a, Ints b, Ints& first, Ints& second) {
  const auto wide_a = hn::BitCast(kLongs, a), wide_b = hn::BitCast(kLongs, b);
  first = hn::BitCast(kInts, hn::InterleaveLower(kLongs, wide_a, wide_b));
  second = hn::BitCast(kInts, hn::InterleaveUpper(kLongs, wide_a, wide_b));
}

/// Reads kPosts posts in a row, from `offset` beyond the south-west post of each point from `at`
/// on. Plain loads and a transposition beat gather instructions at this.
template <size_t kPosts>
HWY_INLINE void read_row(const Block& block, size_t at, int offset, Ints (&posts)[kPosts]) {
  const auto read = [&](size_t point) HWY_ATTR __attribute__((always_inline)) {
    if constexpr (kPosts == 4) {
      return four::four_posts(block.post(point) + offset);
    } else {
      return four::Doubles{four::two_posts(block.post(point) + offset),
                           four::two_posts(block.post(point + 2) + offset)};
    }
  };
  const Ints a = join_fours(kInts, at, read), b = join_fours(kInts, at + 1, read);
  const Ints low = hn::InterleaveLower(kInts, a, b), high = hn::InterleaveUpper(kInts, a, b);
  if constexpr (kPosts == 4) {
    const Ints c = join_fours(kInts, at + 2, read), d = join_fours(kInts, at + 3, read);
    join_pairs(low, hn::InterleaveLower(kInts, c, d), posts[0], posts[1]);
    join_pairs(high, hn::InterleaveUpper(kInts, c, d), posts[2], posts[3]);
  } else {
    join_pairs(low, high, posts[0], posts[1]);
  }
}

#endif

HWY_INLINE Floats fractions(const uint32_t* coordinates) {
  const auto bits = hn::And(hn::Load(kWords, coordinates), hn::Set(kWords, kFractionMask));
  return hn::ConvertTo(kFloats, hn::BitCast(kInts, bits)) * hn::Set(kFloats, kFractionUnit);
}

HWY_INLINE Heights interpolate_linear(const Block& block, size_t at, Floats fx, Floats fy) {
  Ints south_row[2], north_row[2];
  read_row(block, at, 0, south_row), read_row(block, at, kPageStride, north_row);
  const auto [base, south_east] = south_row;
  const auto [north_west, north_east] = north_row;
  const Floats south = hn::ConvertTo(kFloats, south_east - base);
  const Floats west = hn::ConvertTo(kFloats, north_west - base);
  const Floats north = hn::ConvertTo(kFloats, north_east - north_west);
  const Floats east = hn::ConvertTo(kFloats, north_east - south_east);
  const Floats per_cell_y = west + (east - west) * fx;
  return {base, south * fx + per_cell_y * fy, south + (north - south) * fy, per_cell_y};
}

struct FourFloats {
  Floats v[4];
};

template <size_t kTerms>
HWY_INLINE FourFloats polynomials(const std::array<std::array<float, 4>, kTerms>& terms, Floats t) {
  FourFloats values{};
#pragma GCC unroll 4
  for (size_t post = 0; post < 4; ++post) {
    Floats value = hn::Set(kFloats, terms[0][post]);
#pragma GCC unroll 4
    for (size_t term = 1; term < kTerms; ++term)
      value = value * t + hn::Set(kFloats, terms[term][post]);
    values.v[post] = value;
  }
  return values;
}

HWY_INLINE Floats mix(const FourFloats& a, const FourFloats& b) {
  return (a.v[0] * b.v[0] + a.v[1] * b.v[1]) + (a.v[2] * b.v[2] + a.v[3] * b.v[3]);
}

HWY_INLINE Floats sum_of_products(const FourFloats& a, const FourFloats& b) {
  return (a.v[0] * b.v[0] + a.v[2] * b.v[2]) + (a.v[1] * b.v[1] + a.v[3] * b.v[3]);
}

HWY_INLINE Heights interpolate_smooth(const Block& block, size_t at, Floats fx, Floats fy) {
  Ints posts[4][4];
#pragma GCC unroll 4
  for (int row = 0; row < 4; ++row) read_row(block, at, (row - 1) * kPageStride - 1, posts[row]);
  const Ints base = posts[1][1];
  const FourFloats north_weights = polynomials(kSplineWeights, fy);
  const FourFloats north_slopes = polynomials(kSplineSlopes, fy);
  FourFloats columns{}, column_slopes{};
#pragma GCC unroll 4
  for (size_t column = 0; column < 4; ++column) {
    const FourFloats rises{{hn::ConvertTo(kFloats, posts[0][column] - base),
                            hn::ConvertTo(kFloats, posts[1][column] - base),
                            hn::ConvertTo(kFloats, posts[2][column] - base),
                            hn::ConvertTo(kFloats, posts[3][column] - base)}};
    columns.v[column] = mix(rises, north_weights);
    column_slopes.v[column] = mix(rises, north_slopes);
  }
  const FourFloats across = polynomials(kSplineWeights, fx);
  return {base, sum_of_products(columns, across),
          sum_of_products(columns, polynomials(kSplineSlopes, fx)),
          sum_of_products(column_slopes, across)};
}

/// Sets the bases and rises of `results`, and returns the rest.
template <SurfaceKind kSurface>
HWY_INLINE Heights interpolate_lanes(const Block& block, size_t at, Results& results) {
  const Floats fx = fractions(&block.page_x[at]), fy = fractions(&block.page_y[at]);
  const Heights heights = kSurface == SurfaceKind::linear ? interpolate_linear(block, at, fx, fy)
                                                          : interpolate_smooth(block, at, fx, fy);
  hn::Store(heights.base, kInts, &results.base[at]);
  hn::Store(heights.rise, kFloats, &results.rise[at]);
  return heights;
}

template <SurfaceKind kSurface>
HWY_NOINLINE void interpolate_heights(const Block& block, size_t count, Results& results) {
  for (size_t at = 0; at < count; at += kLanes) interpolate_lanes<kSurface>(block, at, results);
}

template <SurfaceKind kSurface>
HWY_INLINE void interpolate_block(const Block& block, size_t count, const uf_samples& out,
                                  Results& results) {
  if (out.nx == nullptr && out.ny == nullptr && out.nz == nullptr) {
    return interpolate_heights<kSurface>(block, count, results);
  }
  float* nx = out.nx != nullptr ? out.nx : results.nx.data();
  float* ny = out.ny != nullptr ? out.ny : results.ny.data();
  float* nz = out.nz != nullptr ? out.nz : results.nz.data();
  const Floats zero = hn::Zero(kFloats), one = hn::Set(kFloats, 1);
  // Each turn finishes the normals that the one before began. Otherwise its divisions would wait so
  // long for their slopes that they held up the next points.
  Floats x = zero, y = zero, squared = one;
  for (size_t at = 0;; at += kLanes) {
    if (at > 0) {
      const Floats length = hn::Sqrt(squared);
      hn::StoreU(x / length, kFloats, nx + at - kLanes);
      hn::StoreU(y / length, kFloats, ny + at - kLanes);
      hn::StoreU(one / length, kFloats, nz + at - kLanes);
    }
    if (at == count) return;
    const Heights heights = interpolate_lanes<kSurface>(block, at, results);
    const Floats scale = hn::Load(kFloats, &block.slope_scale[at & block.scale_mask]);
    x = zero - heights.per_cell_x * scale, y = zero - heights.per_cell_y * scale;
    squared = (x * x + one) + y * y;
  }
}

/// is_in_reach(), for the points from `at` on. Without z_ref, every height is in reach.
HWY_INLINE auto are_in_reach(hn::Vec<decltype(kDoubles)> z, const double* z_ref, size_t at,
                             double allowance) {
  return z <= (z_ref != nullptr ? hn::LoadU(kDoubles, z_ref + at) + hn::Set(kDoubles, allowance)
                                : hn::Set(kDoubles, INFINITY));
}

/// Returns whether every height is within reach of its z_ref.
HWY_INLINE bool finish_heights(const Results& results, size_t count, const double* z_ref,
                               double allowance, double* z) {
  auto in_reach = hn::FirstN(kDoubles, kWideLanes);
  for (size_t at = 0; at < count; at += kWideLanes) {
    const auto height = (hn::PromoteTo(kDoubles, hn::Load(kHalfInts, &results.base[at])) +
                         hn::PromoteTo(kDoubles, hn::Load(kHalfFloats, &results.rise[at]))) *
                        hn::Set(kDoubles, kHeightUnit);
    hn::StoreU(height, kDoubles, z + at);
    if (z_ref != nullptr) in_reach = hn::And(in_reach, are_in_reach(height, z_ref, at, allowance));
  }
  return hn::AllTrue(kDoubles, in_reach);
}

HWY_INLINE bool are_all_plain(const Block& block, size_t count) {
  uint64_t flags = 0;
  for (size_t at = 0; at < count; at += 4) {
    uint64_t four_cells;
    std::memcpy(&four_cells, &block.cell[at], sizeof four_cells);
    flags |= four_cells;
  }
  return (flags & uint64_t{kNeedsGeneralPath} * 0x0001000100010001) == 0;
}

/// A SurfaceChoice for each point of a block.
struct alignas(64) SurfaceChoices {
  std::array<double, kBlockPoints> height, sheet, sheets_in_reach;

  /// A height of minus infinity is no surface. Comparing a NaN would raise an exception.
  HWY_INLINE void offer(double offered, const double* z, size_t count, const double* z_ref,
                        double allowance) {
    for (size_t at = 0; at < count; at += kWideLanes) {
      const auto own = hn::Load(kDoubles, z + at), best = hn::Load(kDoubles, &height[at]);
      const auto in_reach =
          hn::And(own > hn::Set(kDoubles, -INFINITY), are_in_reach(own, z_ref, at, allowance));
      const auto wins = hn::And(in_reach, own >= best);
      hn::Store(hn::IfThenElse(wins, own, best), kDoubles, &height[at]);
      hn::Store(hn::IfThenElse(wins, hn::Set(kDoubles, offered), hn::Load(kDoubles, &sheet[at])),
                kDoubles, &sheet[at]);
      hn::Store(hn::Load(kDoubles, &sheets_in_reach[at]) +
                    hn::IfThenElseZero(in_reach, hn::Set(kDoubles, 1)),
                kDoubles, &sheets_in_reach[at]);
    }
  }
};

/// choose_sheet() for points that all lie in the current page: finds every sheet's heights, then
/// gives each point the posts and the cell of the sheet that it takes.
template <SurfaceKind kSurface>
HWY_NOINLINE void find_in_layers(const Cursor& cursor, size_t count, const double* z_ref,
                                 Block& block, Results& results) {
  std::array<const int32_t*, kMaxSheets> posts{};
  std::array<CellSource, kMaxSheets> cells;
  int sheets = 0;
  for_each_sheet(cursor.slots, cursor.page.slot,
                 [&](const int32_t* own_posts, CellSource own_cells) {
                   posts[sheets] = own_posts;
                   cells[sheets++] = own_cells;
                 });
  SurfaceChoices choices;
  choices.height.fill(-INFINITY), choices.sheet.fill(0), choices.sheets_in_reach.fill(0);
  for (int sheet = 0; sheet < sheets; ++sheet) {
    address_posts(posts[sheet], count, block);
    read_cells(cells[sheet], count, block);
    interpolate_heights<kSurface>(block, count, results);
    if (!are_all_plain(block, count)) {
      for (size_t at = 0; at < count; ++at) {
        if ((block.cell[at] & cell::kAbsent) != 0) results.rise[at] = -INFINITY;
      }
    }
    finish_heights(results, count, nullptr, 0, results.z.data());
    choices.offer(sheet, results.z.data(), count, z_ref, cursor.allowance);
  }
  for (size_t at = 0; at < count; ++at) {
    const auto sheet = static_cast<int>(choices.sheet[at]),
               in_reach = static_cast<int>(choices.sheets_in_reach[at]);
    block.set_post(at, posts[sheet] + block.page_point(at).post());
    block.cell[at] =
        in_reach > 0 ? read_racing(cells[sheet].at(block.page_point(at).cell())) : cell::kAbsent;
    block.layer[at] = static_cast<uint8_t>(in_reach - 1);
  }
}

/// For points that all lie in the current page.
template <SurfaceKind kSurface>
HWY_INLINE void find_in_page(const Cursor& cursor, size_t count, const double* z_ref, Block& block,
                             Results& results) {
  const CurrentPage& page = cursor.page;
  if (page.cells.cells != nullptr) {
    address_posts(page.posts, count, block);
    read_cells(page.cells, count, block);
    block.layer.fill(0);
  } else {
    find_in_layers<kSurface>(cursor, count, z_ref, block, results);
  }
  block.set_slope_scale(page.slope_scale);
  block.pages.add(*page.head, page.sequence);
}

/// For points, with their positions set, that lie close together across a page's border. False
/// unless they are all in one zone, and in resident pages of one sheet.
HWY_NOINLINE bool find_in_quad(Cursor& cursor, size_t count, Block& block) {
  const Position first = block.position(0), last = block.position(count - 1);
  const RecentZone* zone = zone_at(cursor, last);
  if (zone == nullptr || !zone->rect.holds(first)) return false;
  PageQuad quad(*zone, {std::midpoint(first.x, last.x), std::midpoint(first.y, last.y)});
  if (!quad.rect.holds(first) || !quad.rect.holds(last) ||
      !place_points(quad.rect, quad.corner, zone->shift, count, block)) {
    return false;
  }
  alignas(64) std::array<uint32_t, kBlockPoints> pages;
  auto used = hn::Zero(kWords);
  for (size_t at = 0; at < count; at += kLanes) {
    const auto across = hn::Load(kWords, &block.page_x[at]),
               up = hn::Load(kWords, &block.page_y[at]);
    const auto north = hn::ShiftRight<kFractionBits + kPageShift>(up);
    const auto page = north + north + hn::ShiftRight<kFractionBits + kPageShift>(across);
    used = hn::Or(used, hn::Set(kWords, 1) << page);
    hn::Store(page, kWords, &pages[at]);
    hn::Store(hn::And(across, hn::Set(kWords, kPagePointMask)), kWords, &block.page_x[at]);
    hn::Store(hn::And(up, hn::Set(kWords, kPagePointMask)), kWords, &block.page_y[at]);
  }
  for (uint32_t page = 0; page < PageQuad::kPages; ++page) {
    const bool is_used = !hn::AllFalse(kWords, hn::TestBit(used, hn::Set(kWords, 1U << page)));
    if (is_used && !quad.find(cursor.slots, *zone, page)) return false;
  }
  address_posts(nullptr, count, block);
  find_in_sheets(cursor.slots, quad, pages.data(), count, block);
  block.layer.fill(0);
  block.set_slope_scale(zone->slope_scale);
  enter_page(cursor, *zone, last);
  return true;
}

HWY_INLINE void write_materials(const Block& block, size_t count, const float* friction,
                                const uf_samples& out) {
  for (size_t at = 0; out.material != nullptr && at < count; ++at) {
    out.material[at] = block.cell[at] & cell::kMaterialMask;
  }
  for (size_t at = 0; out.friction != nullptr && at < count; ++at) {
    out.friction[at] = friction[block.cell[at] & cell::kMaterialMask];
  }
  if (out.layer != nullptr) std::copy_n(block.layer.begin(), count, out.layer);
}

/// Each stage of a block reads another of the caller's arrays, in bursts that are too short for the
/// processor's own prefetcher to notice in time.
HWY_INLINE void prefetch_block(const double* values) {
#pragma GCC unroll 8
  for (size_t at = 0; at < kBlockPoints; at += 64 / sizeof(double)) __builtin_prefetch(values + at);
}

template <SurfaceKind kSurface>
HWY_INLINE uint32_t answer_block(Cursor& cursor, size_t count, size_t points_after, const double* x,
                                 const double* y, const double* z_ref, const uf_samples& out) {
  Block block;
  Results results;
  const CurrentPage& page = cursor.page;
  if (z_ref != nullptr && count == kBlockPoints) prefetch_block(z_ref);
  set_positions(cursor.scale, count, x, y, block);
  if (page.rect.holds(block.position(0)) && page.rect.holds(block.position(count - 1)) &&
      page.is_intact() &&
      place_points(page.rect, page.corner, static_cast<int>(page.shift), count, block)) {
    find_in_page<kSurface>(cursor, count, z_ref, block, results);
  } else if (!find_in_quad(cursor, count, block)) {
    find_scattered<kSurface>(cursor, count, z_ref, block);
  }
  double* z = out.z != nullptr ? out.z : results.z.data();
  if (points_after >= kBlockPoints) prefetch_block(x + count), prefetch_block(y + count);
  interpolate_block<kSurface>(block, count, out, results);
  if (!block.pages.are_intact()) block.cell.fill(cell::kAbsent);
  const bool in_reach = finish_heights(results, count, z_ref, cursor.allowance, z);
  write_materials(block, count, cursor.friction, out);
  const OverlayStamp stamp = cursor.overlay_stamp();
  if (out.generation != nullptr) std::fill_n(out.generation, count, stamp.generation());
  uint32_t status = 0;
  if (stamp.active() && (wants_overlay(out) || stamp.has_earthworks())) {
    status = add_overlay(
        cursor, stamp, count,
        {x, y, z, block.position_x.data(), block.position_y.data(), block.cell.data()}, out);
  }
  if (in_reach && are_all_plain(block, count)) return status;

  uint64_t unanswered = 0;
  for (size_t at = 0; at < count; ++at) {
    const double reference = z_ref != nullptr ? z_ref[at] : INFINITY;
    if ((block.cell[at] & kNeedsGeneralPath) != 0 ||
        !is_in_reach(z[at], reference + cursor.allowance)) {
      unanswered |= uint64_t{1} << at;
    }
  }
  if (stamp.has_earthworks()) {
    unanswered = answer_moved_heights(cursor, unanswered, x, y, z_ref, out, false);
    if (unanswered == 0) return status;
  }
  return status | cursor.query_each(cursor, unanswered, x, y, z_ref, out);
}

template <SurfaceKind kSurface>
uint32_t answer_batch(Cursor& cursor, size_t n, const double* x, const double* y,
                      const double* z_ref, const uf_samples& out) noexcept {
  const auto clear = [n](auto* array) {
    if (array != nullptr) std::fill_n(array, n, 0);
  };
  clear(out.error), clear(out.water_depth), clear(out.overlay), clear(out.status);
  cursor.note_queries(cursor.scale.position(x[n - 1], y[n - 1]), n);
  uint32_t status = 0;
  for (size_t first = 0; first < n; first += kBlockPoints) {
    const size_t count = std::min(kBlockPoints, n - first);
    const double* references = z_ref != nullptr ? z_ref + first : nullptr;
    const uf_samples part = arrays_from(out, first);
    // Vector code reads sheets alone, so it would gain nothing among cut cells.
    status |= cursor.batch_in_pieces
                  ? cursor.query_each(cursor, UINT64_MAX >> (kBlockPoints - count), x + first,
                                      y + first, references, part)
                  : answer_block<kSurface>(cursor, count, n - first - count, x + first, y + first,
                                           references, part);
  }
  return status;
}

/// As SheetKernel.
template <SurfaceKind kSurface>
void heights_of_sheet(const Cursor& cursor, const int32_t* posts, size_t n, const double* x,
                      const double* y, double* z) noexcept {
  const CurrentPage& page = cursor.page;
  static_assert(kSheetPoints <= kBlockPoints);
  const size_t count = (n + kLanes - 1) / kLanes * kLanes;
  Block block;
  Results results;
  set_positions(cursor.scale, count, x, y, block);
  place_points(page.rect, page.corner, static_cast<int>(page.shift), count, block);
  address_posts(posts, count, block);
  interpolate_heights<kSurface>(block, count, results);
  finish_heights(results, count, nullptr, 0, z);
}

}  // namespace

BatchKernels kernels_of_target(SurfaceKind surface) {
  using enum SurfaceKind;
  return surface == linear ? BatchKernels{answer_batch<linear>, heights_of_sheet<linear>}
                           : BatchKernels{answer_batch<smooth>, heights_of_sheet<smooth>};
}

}  // namespace underfoot::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace underfoot {

HWY_EXPORT(kernels_of_target);

BatchKernels batch_kernels_for(SurfaceKind surface) {
  return HWY_DYNAMIC_DISPATCH(kernels_of_target)(surface);
}

}  // namespace underfoot
#endif
