// How high a ray is above each surface of one cell or piece, as a polynomial over its stretch
// there.
#pragma once

#include "runtime/query/column.hpp"
#include "runtime/query/ray_roots.hpp"
#include "runtime/query/ray_walk.hpp"

namespace underfoot {

template <SurfaceKind kSurface>
struct Gaps {
  using Gap = Polynomial<kSurface == SurfaceKind::linear ? 2 : 6>;

  std::array<Gap, kMaxSheets> of;  ///< In metres, in no order.
  uint32_t count = 0;              ///< 0 where there is no terrain.
  uint32_t on_faces = 0;  ///< A bit for each surface that is a face too, and is met as one.
  bool coarse = false;
  float error = 0;    ///< Of a coarse surface.
  float inexact = 0;  ///< The error of a piece that is not exact.

  void clear() noexcept { count = on_faces = 0, coarse = false, error = inexact = 0; }
  /// `cell` is the surface's material and flags.
  UF_INLINE Gap& add(uint16_t /*cell*/, const Gap& gap) noexcept { return of[count++] = gap; }
  static UF_INLINE std::optional<double> root_of(const Gap& gap) noexcept {
    return first_root(gap);
  }
  bool is_above_all() const noexcept {
    return std::all_of(of.begin(), of.begin() + count, [](const Gap& gap) { return gap[0] > 0; });
  }
  bool is_on_face(uint32_t surface) const noexcept { return (on_faces >> surface & 1) != 0; }
};

/// A cell of a sheet with one of these flags has no surface that a ray can take from the posts
/// alone.
inline constexpr uint16_t kNotPlainGround = cell::kAbsent | cell::kOutside | cell::kCut;

/// A coordinate inside a cell, from 0 to 1, as a line over the ray's stretch.
using Fraction = Polynomial<1>;

/// The weights of the four posts along an axis, over the ray's stretch.
inline std::array<Polynomial<3>, 4> spline_weights(const Fraction& fraction) noexcept {
  const auto [t, dt] = fraction;
  const double s = 1 - t, dt2 = dt * dt, dt3 = dt2 * dt;
  constexpr double kSixth = 1.0 / 6;
  return {
      {{s * s * s * kSixth, -s * s / 2 * dt, s / 2 * dt2, -dt3 * kSixth},
       {(t / 2 - 1) * t * t + 4 * kSixth, (1.5 * t - 2) * t * dt, (1.5 * t - 1) * dt2, dt3 / 2},
       {(s / 2 - 1) * s * s + 4 * kSixth, (2 - 1.5 * s) * s * dt, (1.5 * s - 1) * dt2, -dt3 / 2},
       {t * t * t * kSixth, t * t / 2 * dt, t / 2 * dt2, dt3 * kSixth}}};
}

/// The surface above `base`, in kHeightUnit. `post` is the cell's south-west corner.
template <SurfaceKind kSurface>
UF_INLINE auto surface_along(const int32_t* post, int32_t base, const Fraction& x,
                             const Fraction& y) noexcept {
  const auto rise = [&](int i, int j) {
    return static_cast<double>(read_racing(post + j * kPageStride + i)) - base;
  };
  if constexpr (kSurface == SurfaceKind::linear) {
    const double east = rise(1, 0), north = rise(0, 1), twist = rise(1, 1) - east - north;
    return Polynomial<2>{east * x[0] + (north + twist * x[0]) * y[0],
                         (east + twist * y[0]) * x[1] + (north + twist * x[0]) * y[1],
                         twist * x[1] * y[1]};
  } else {
    const auto across = spline_weights(x), along = spline_weights(y);
    Polynomial<6> surface{};
#pragma GCC unroll 4
    for (int j = 0; j < 4; ++j) {
      const std::array row{rise(-1, j - 1), rise(0, j - 1), rise(1, j - 1), rise(2, j - 1)};
#pragma GCC unroll 4
      for (int a = 0; a < 4; ++a) {
        const double term = (row[0] * across[0][a] + row[1] * across[1][a]) +
                            (row[2] * across[2][a] + row[3] * across[3][a]);
#pragma GCC unroll 4
        for (int b = 0; b < 4; ++b) surface[a + b] += term * along[j][b];
      }
    }
    return surface;
  }
}

/// The gap of a ray that stays at a height of 0.
template <SurfaceKind kSurface>
UF_INLINE auto gap_above_sheet(const int32_t* post, const Fraction& x, const Fraction& y) noexcept {
  const int32_t base = read_racing(post);
  auto gap = surface_along<kSurface>(post, base, x, y);
#pragma GCC unroll 7
  for (double& term : gap) term *= -kHeightUnit;
  gap[0] -= base * kHeightUnit;
  return gap;
}

/// The page's cells for each cell of the finest level, 2^-shift, without a division.
UF_INLINE double per_size_of(const CurrentPage& page) noexcept {
  return std::bit_cast<double>(uint64_t{1023 - page.shift} << 52);
}

/// A stretch of a ray in the cell that has this south-west `corner`.
struct CellPassage {
  Fraction x, y;
  Polynomial<1> z;

  UF_INLINE CellPassage(const RayLine& line, Stretch stretch, Point corner,
                        double per_size) noexcept {
    const Vec3 start = line.at(stretch.from), travel = line.step * (stretch.to - stretch.from);
    x = {(start.x - corner.x) * per_size, travel.x * per_size};
    y = {(start.y - corner.y) * per_size, travel.y * per_size};
    z = {start.z, travel.z};
  }

  /// `post` is the cell's south-west corner.
  template <SurfaceKind kSurface>
  UF_INLINE auto gap_above(const int32_t* post) const noexcept {
    auto gap = gap_above_sheet<kSurface>(post, x, y);
    gap[0] += z[0];
    gap[1] += z[1];
    return gap;
  }
};

/// For a cell of the current page that is not cut. It counts only if the page is intact afterwards.
template <SurfaceKind kSurface>
UF_INLINE void read_sheet_gaps(const Cursor& cursor, const RayLine& line, const RayCell& cell,
                               auto& out) noexcept {
  const CurrentPage& page = cursor.page;
  const PagePoint at = page.point(cell.corner());
  const int32_t size = 1 << page.shift;
  const CellPassage passage(line, cell.stretch,
                            {1.0 * (cell.rect.x0 & -size), 1.0 * (cell.rect.y0 & -size)},
                            per_size_of(page));
  out.clear();
  for_each_sheet(
      cursor.slots,
      page.slot, [&](const int32_t* posts, CellSource cells) __attribute__((always_inline)) {
        const uint16_t code = read_racing(cells.at(at.cell()));
        if ((code & (cell::kAbsent | cell::kOutside)) != 0) return;
        out.add(code, passage.gap_above<kSurface>(posts + at.post()));
      });
}

/// Takes each coarse surface as its tangent plane half way along the stretch. The cell's page is
/// the cursor's current page.
template <SurfaceKind kSurface>
void read_coarse_gaps(Cursor& cursor, const RayLine& line, const RayCell& cell,
                      auto& out) noexcept {
  const double length = cell.stretch.to - cell.stretch.from;
  const Vec3 middle = line.at(cell.stretch.from + length / 2), travel = line.step * length;
  Column column;
  read_coarse_column(cursor, PositionScale::position(inside_of(cell.rect, middle)), column);
  cursor.record->missed_page.set(cursor.page.key);
  const double per_cell = kHeightUnit / (1 << cursor.page.shift);
  out.clear();
  out.coarse = true;
  for (uint32_t s = 0; s < column.count; ++s) {
    const ColumnSurface& surface = column.surfaces[s];
    if ((surface.cell & cell::kOutside) != 0) continue;
    const Height& height = surface.height;
    const double change =
        travel.z - (height.per_cell_x * travel.x + height.per_cell_y * travel.y) * per_cell;
    out.add(surface.cell, typename Gaps<kSurface>::Gap{middle.z - height.z - change / 2, change});
    out.error = std::max(out.error, surface.error);
  }
}

}  // namespace underfoot
