#include "runtime/query/batch_query.hpp"

#include <algorithm>
#include <new>
#include <numeric>
#include <unordered_map>
#include <vector>

#include "runtime/query/locate.hpp"
#include "runtime/query/sample_arrays.hpp"
#include "runtime/query/unrutted_query.hpp"

namespace underfoot {

namespace {

constexpr size_t kFramedPoints = 128;
/// Grouping this many points at a time takes 128 MiB.
constexpr size_t kMostPointsGrouped = 1 << 24;
constexpr size_t kPointsAhead = 8;

double reference_at(const double* z_ref, size_t index) noexcept {
  return z_ref != nullptr ? z_ref[index] : INFINITY;
}

uint32_t query_one(Cursor& cursor, size_t index, const double* x, const double* y,
                   const double* z_ref, const uf_samples& out) noexcept {
  uf_sample sample;
  cursor.query(cursor, x[index], y[index], reference_at(z_ref, index), sample);
  store_sample(out, index, sample);
  return sample.status;
}

uint32_t query_batch_in_frame(Cursor& cursor, size_t n, const double* x, const double* y,
                              const double* z_ref, const uf_samples& out) noexcept {
  const Frame& frame = cursor.frame;
  std::array<double, kFramedPoints> world_x, world_y, world_z;
  std::array<float, kFramedPoints> spare_normal;
  uint32_t status = 0;
  for (size_t first = 0; first < n; first += kFramedPoints) {
    const size_t count = std::min(kFramedPoints, n - first);
    for (size_t at = 0; at < count; ++at) {
      const Point world = frame.placed(x[first + at], y[first + at]);
      world_x[at] = world.x, world_y[at] = world.y;
      world_z[at] = reference_at(z_ref, first + at) + frame.z;
    }
    uf_samples part = arrays_from(out, first);
    // To turn a normal into the frame, both nx and ny are needed, even if the caller wants one.
    if (part.nx == nullptr && part.ny != nullptr) part.nx = spare_normal.data();
    if (part.ny == nullptr && part.nx != nullptr) part.ny = spare_normal.data();
    status |=
        query_batch_unframed(cursor, count, world_x.data(), world_y.data(), world_z.data(), part);
    for (size_t at = 0; at < count; ++at) {
      if (!std::isfinite(world_x[at]) || !std::isfinite(world_y[at]) || std::isnan(world_z[at]))
        continue;
      if (part.z != nullptr) part.z[at] -= frame.z;
      if (part.nx != nullptr) frame.turn_back(part.nx[at], part.ny[at]);
    }
  }
  return status;
}

uint32_t query_in_order(Cursor& cursor, size_t n, const double* x, const double* y,
                        const double* z_ref, const uf_samples& out) noexcept {
  return cursor.framed ? query_batch_in_frame(cursor, n, x, y, z_ref, out)
                       : query_batch_unframed(cursor, n, x, y, z_ref, out);
}

/// Blocking mode: takes the points page by page if they could push each other's pages out.
uint32_t query_grouped(Cursor& cursor, size_t n, const double* x, const double* y,
                       const double* z_ref, const uf_samples& out) {
  const auto page_of = [&](size_t index) {
    const Point world =
        cursor.framed ? cursor.frame.placed(x[index], y[index]) : Point{x[index], y[index]};
    const Point cells = cursor.scale.cells(world.x, world.y);
    const CellRect& extent = cursor.view.header->extent;
    const Position p =
        PositionScale::position({std::clamp<double>(cells.x, extent.x0, extent.x1 - 0.5),
                                 std::clamp<double>(cells.y, extent.y0, extent.y1 - 0.5)});
    const RecentZone* zone = zone_at(cursor, p);
    return zone != nullptr ? page_key_at(*zone, p) : kNoKey;
  };
  std::unordered_map<uint64_t, uint32_t> group_of_page;
  std::vector<uint32_t> groups(n), starts;
  size_t changes = 0;
  for (size_t index = 0; index < n; ++index) {
    const uint32_t group = group_of_page.try_emplace(page_of(index), starts.size()).first->second;
    if (group == starts.size()) starts.push_back(0);
    ++starts[groups[index] = group];
    changes += index > 0 && group != groups[index - 1] ? 1 : 0;
  }
  if (changes < cursor.slots.slots / kMaxSheets) return query_in_order(cursor, n, x, y, z_ref, out);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
  std::vector<uint32_t> order(n);
  for (uint32_t index = 0; index < n; ++index) order[starts[groups[index]]++] = index;

  uint32_t status = 0;
  for (size_t at = 0; at < n; ++at) {
    const uint32_t later = order[std::min(at + kPointsAhead, n - 1)];
    const auto prefetch = [later](const auto* array, auto... /*member*/) {
      if (array != nullptr) __builtin_prefetch(array + later);
    };
    prefetch(x), prefetch(y), prefetch(z_ref), for_each_array(out, prefetch);
    status |= query_one(cursor, order[at], x, y, z_ref, out);
  }
  return status;
}

bool may_thrash(const Cursor& cursor, size_t n) noexcept {
  const TerrainHeader& header = *cursor.view.header;
  return cursor.demand != nullptr && header.plan.holds_everything == 0 && n > cursor.slots.slots;
}

/// Whole vectors go to the kernel, and the points that are left over go one by one.
template <BatchKernel Cursor::*kKernel, QueryFunction Cursor::*kQuery>
UF_INLINE uint32_t query_by(Cursor& cursor, size_t n, const double* x, const double* y,
                            const double* z_ref, const uf_samples& out) noexcept {
  const size_t whole = n - n % kBatchStep;
  uint32_t status = whole > 0 ? (cursor.*kKernel)(cursor, whole, x, y, z_ref, out) : 0;
  for (size_t index = whole; index < n; ++index) {
    uf_sample sample;
    status |= (cursor.*kQuery)(cursor, x[index], y[index], reference_at(z_ref, index), sample);
    store_sample(out, index, sample);
  }
  return status;
}

}  // namespace

uint32_t query_batch_unframed(Cursor& cursor, size_t n, const double* x, const double* y,
                              const double* z_ref, const uf_samples& out) noexcept {
  return query_by<&Cursor::batch_kernel, &Cursor::query_unframed>(cursor, n, x, y, z_ref, out);
}

uint32_t query_batch_unrutted(Cursor& cursor, size_t n, const double* x, const double* y,
                              const double* z_ref, const uf_samples& out) noexcept {
  return query_by<&Cursor::unrutted_kernel, &Cursor::query_unrutted>(cursor, n, x, y, z_ref, out);
}

uint32_t query_batch(Cursor& cursor, size_t n, const double* x, const double* y,
                     const double* z_ref, const uf_samples& out) noexcept {
  if (!may_thrash(cursor, n)) return query_in_order(cursor, n, x, y, z_ref, out);
  uint32_t status = 0;
  for (size_t first = 0; first < n; first += kMostPointsGrouped) {
    const size_t count = std::min(kMostPointsGrouped, n - first);
    const double* references = z_ref != nullptr ? z_ref + first : nullptr;
    const uf_samples part = arrays_from(out, first);
    try {
      status |= query_grouped(cursor, count, x + first, y + first, references, part);
    } catch (const std::bad_alloc&) {
      status |= query_in_order(cursor, count, x + first, y + first, references, part);
    }
  }
  return status;
}

}  // namespace underfoot
