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

/// Sets the page points as if all lay in `rect`, which lies in the pages from `corner` on. Returns
/// whether they do. With kFromMetres it first sets the positions, from `x` and `y`.
template <bool kFromMetres, SurfaceKind kSurface>
HWY_INLINE bool place_points(const Cursor& cursor, const PositionRect& rect, Position corner,
                             int shift, size_t count, const double* x, const double* y,
                             Block<kSurface>& block) {
  const auto scale = hn::Set(kDoubles, cursor.scale.cells_per_metre);
  // Positions in a terrain are positive doubles, which order as their bits do.
  auto inside = hn::FirstN(kDoubles, kWideLanes);
  const auto place_axis = [&](const double* from, double origin, uint64_t low, uint64_t size,
                              uint64_t edge, uint64_t* positions, uint32_t* in_page) HWY_ATTR {
    const auto start = hn::Set(kDoubles, origin), bias = hn::Set(kDoubles, kPositionBias);
    const auto first = hn::BitCast(kDoubles, hn::Set(kLongs, low));
    const auto end = hn::BitCast(kDoubles, hn::Set(kLongs, low + size));
    const auto page = hn::Set(kLongs, edge);
    for (size_t at = 0; at < count; at += kWideLanes) {
      const auto biased = kFromMetres ? (hn::LoadU(kDoubles, from + at) - start) * scale + bias
                                      : hn::BitCast(kDoubles, hn::Load(kLongs, positions + at));
      inside = hn::And(inside, hn::And(biased >= first, biased < end));
      const auto position = hn::BitCast(kLongs, biased);
      if (kFromMetres) hn::Store(position, kLongs, positions + at);
      hn::Store(hn::TruncateTo(kHalfWords, hn::ShiftRightSame(position - page, shift)), kHalfWords,
                in_page + at);
    }
  };
  place_axis(x, cursor.scale.origin.x, rect.x0, rect.width, corner.x, block.position_x.data(),
             block.page_x.data());
  place_axis(y, cursor.scale.origin.y, rect.y0, rect.height, corner.y, block.position_y.data(),
             block.page_y.data());
  return hn::AllTrue(kDoubles, inside);
}

template <SurfaceKind kSurface>
HWY_INLINE void index_posts(size_t count, Block<kSurface>& block) {
  for (size_t at = 0; at < count; at += kLanes) {
    const auto i = hn::ShiftRight<kFractionBits>(hn::Load(kWords, &block.page_x[at]));
    const auto j = hn::ShiftRight<kFractionBits>(hn::Load(kWords, &block.page_y[at]));
    hn::Store(j * hn::Set(kWords, kPageStride) + i + hn::Set(kWords, Sheet::post_index(0, 0)),
              kWords, &block.post_index[at]);
  }
}

HWY_INLINE Floats fractions(const uint32_t* coordinates) {
  const auto bits = hn::And(hn::Load(kWords, coordinates), hn::Set(kWords, kFractionMask));
  return hn::ConvertTo(kFloats, hn::BitCast(kInts, bits)) * hn::Set(kFloats, kFractionUnit);
}

HWY_INLINE Heights interpolate_lanes(const Block<SurfaceKind::linear>& block, size_t at, Floats fx,
                                     Floats fy) {
  Ints base, south_east, north_west, north_east;
  hn::LoadInterleaved2(kInts, &block.rows[0][2 * at], base, south_east);
  hn::LoadInterleaved2(kInts, &block.rows[1][2 * at], north_west, north_east);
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

HWY_INLINE Heights interpolate_lanes(const Block<SurfaceKind::smooth>& block, size_t at, Floats fx,
                                     Floats fy) {
  Ints posts[4][4];
#pragma GCC unroll 4
  for (size_t row = 0; row < 4; ++row) {
    hn::LoadInterleaved4(kInts, &block.rows[row][4 * at], posts[row][0], posts[row][1],
                         posts[row][2], posts[row][3]);
  }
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

template <SurfaceKind kSurface>
HWY_INLINE void interpolate_block(const Block<kSurface>& block, size_t count, const uf_samples& out,
                                  Results& results) {
  const bool wants_normal = out.nx != nullptr || out.ny != nullptr || out.nz != nullptr;
  float* nx = out.nx != nullptr ? out.nx : results.nx.data();
  float* ny = out.ny != nullptr ? out.ny : results.ny.data();
  float* nz = out.nz != nullptr ? out.nz : results.nz.data();
  const Floats zero = hn::Zero(kFloats), one = hn::Set(kFloats, 1);
  for (size_t at = 0; at < count; at += kLanes) {
    const Heights heights =
        interpolate_lanes(block, at, fractions(&block.page_x[at]), fractions(&block.page_y[at]));
    hn::Store(heights.base, kInts, &results.base[at]);
    hn::Store(heights.rise, kFloats, &results.rise[at]);
    if (!wants_normal) continue;
    const Floats scale = hn::Load(kFloats, &block.slope_scale[at]);
    const Floats x = zero - heights.per_cell_x * scale, y = zero - heights.per_cell_y * scale;
    const Floats length = hn::Sqrt((x * x + one) + y * y);
    hn::StoreU(x / length, kFloats, nx + at);
    hn::StoreU(y / length, kFloats, ny + at);
    hn::StoreU(one / length, kFloats, nz + at);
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

template <SurfaceKind kSurface>
HWY_INLINE bool are_all_plain(const Block<kSurface>& block, size_t count) {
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
/// fetches each point from the sheet that it takes.
template <SurfaceKind kSurface>
HWY_NOINLINE void fetch_from_layers(const Cursor& cursor, size_t count, const double* z_ref,
                                    Block<kSurface>& block, Results& results) {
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
    fetch_from_sheet(posts[sheet], cells[sheet], count, block);
    interpolate_block(block, count, uf_samples{}, results);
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
    block.copy_posts(at, posts[sheet] + block.post_index[at]);
    block.cell[at] =
        in_reach > 0 ? read_racing(cells[sheet].at(block.page_point(at).cell())) : cell::kAbsent;
    block.layer[at] = static_cast<uint8_t>(in_reach - 1);
  }
}

/// For points that all lie in the current page. False if its page changed.
template <SurfaceKind kSurface>
HWY_INLINE bool fetch_from_page(const Cursor& cursor, size_t count, const double* z_ref,
                                Block<kSurface>& block, Results& results) {
  const CurrentPage& page = cursor.page;
  index_posts(count, block);
  if (page.cells.cells != nullptr) {
    fetch_from_sheet(page.posts, page.cells, count, block);
    block.layer.fill(0);
  } else {
    fetch_from_layers(cursor, count, z_ref, block, results);
  }
  block.slope_scale.fill(page.slope_scale);
  return page.is_intact();
}

/// For points, with their positions set, that lie close together across a page's border. False
/// unless they are all in one zone, and in plain pages that stayed resident.
template <SurfaceKind kSurface>
HWY_NOINLINE bool fetch_from_quad(Cursor& cursor, size_t count, Block<kSurface>& block) {
  const Position first{block.position_x[0], block.position_y[0]};
  const Position last{block.position_x[count - 1], block.position_y[count - 1]};
  const RecentZone* zone = zone_at(cursor, last);
  if (zone == nullptr || !zone->rect.holds(first)) return false;
  PageQuad quad(*zone, {std::midpoint(first.x, last.x), std::midpoint(first.y, last.y)});
  if (!quad.rect.holds(first) || !quad.rect.holds(last) ||
      !place_points<false>(cursor, quad.rect, quad.corner, zone->shift, count, nullptr, nullptr,
                           block)) {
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
  index_posts(count, block);
  fetch_from_sheets(quad, pages.data(), count, block);
  block.layer.fill(0);
  block.slope_scale.fill(zone->slope_scale);
  enter_page(cursor, *zone, last);
  return quad.is_intact();
}

template <SurfaceKind kSurface>
HWY_INLINE void write_materials(const Block<kSurface>& block, size_t count, const float* friction,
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
  Block<kSurface> block;
  Results results;
  const CurrentPage& page = cursor.page;
  if (z_ref != nullptr && count == kBlockPoints) prefetch_block(z_ref);
  const bool fetched = place_points<true>(cursor, page.rect, page.corner,
                                          static_cast<int>(page.shift), count, x, y, block)
                           ? fetch_from_page(cursor, count, z_ref, block, results)
                           : fetch_from_quad(cursor, count, block);
  if (!fetched) fetch_scattered(cursor, count, z_ref, block);
  double* z = out.z != nullptr ? out.z : results.z.data();
  if (points_after >= kBlockPoints) prefetch_block(x + count), prefetch_block(y + count);
  interpolate_block(block, count, out, results);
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

}  // namespace

BatchKernel kernel_of_target(SurfaceKind surface) {
  return surface == SurfaceKind::linear ? answer_batch<SurfaceKind::linear>
                                        : answer_batch<SurfaceKind::smooth>;
}

}  // namespace underfoot::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace underfoot {

HWY_EXPORT(kernel_of_target);

BatchKernel batch_kernel_for(SurfaceKind surface) {
  return HWY_DYNAMIC_DISPATCH(kernel_of_target)(surface);
}

}  // namespace underfoot
#endif
