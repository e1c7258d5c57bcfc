// Makes a CachedCell from a piece of a cut cell of the current page.
#pragma once

#include "runtime/query/copy_cell.hpp"
#include "runtime/query/cut_cell.hpp"

namespace underfoot {

/// The lines that are nearest to a point, of those that enclose its piece. A copy keeps four, and
/// covers only a square that is clear of the others.
struct NearestLines {
  static constexpr size_t kKept = 4;

  std::array<CutLine, kKept> lines;
  std::array<double, kKept> distances;
  size_t count = 0;
  double clear = INFINITY;  ///< No line that was left out is nearer than this many cells.

  UF_INLINE void add(const CutLine& line, double distance) noexcept {
    size_t place = count;
    if (count == kKept) {
      place = std::ranges::max_element(distances) - distances.begin();
      clear = std::min(clear, std::max(distance, distances[place]));
      if (distance >= distances[place]) return;
    } else {
      ++count;
    }
    lines[place] = line, distances[place] = distance;
  }

  /// The log2 of the side of such a square, in steps of a PagePoint.
  UF_INLINE uint32_t square_shift() const noexcept {
    if (clear >= 2) return kFractionBits;
    constexpr double kSidePerDiagonal = 0.7;
    const auto steps = static_cast<uint32_t>(clear * kSidePerDiagonal * (1 << kFractionBits));
    return std::bit_width(steps | 1) - 1;
  }

  UF_INLINE PieceSides sides_in_cell(PagePoint at) const noexcept {
    // Each side is moved in by more steps than floats can lose, so that a point which passes is one
    // that the tree leads to the same piece.
    constexpr double kMargin = 16;
    const Point corner{1.0 * (at.x >> kFractionBits), 1.0 * (at.y >> kFractionBits)};
    PieceSides sides;
    for (size_t k = 0; k < count; ++k) {
      sides.a[k] = static_cast<float>(lines[k].a);
      sides.b[k] = static_cast<float>(lines[k].b);
      sides.c[k] =
          static_cast<float>(lines[k].distance_to(corner) * (1 << kFractionBits) - kMargin);
    }
    return sides;
  }
};

/// In metres: less than any height that is interpolated in the shape.
template <SurfaceKind kSurface>
UF_INLINE double floor_of(const four::Shape& shape) noexcept {
  four::Floats least = shape.terms[0];
  if constexpr (kSurface == SurfaceKind::linear) {
    least = four::Floats{0, least[0], least[1], least[0] + least[3]};
  } else {
    for (const four::Floats row : shape.terms) least = row < least ? row : least;
  }
  const double lowest = std::min({least[0], least[1], least[2], least[3]});
  constexpr double kMargin = 1e-3;
  return (shape.base + lowest * (1 + kMargin)) * kHeightUnit - kMargin;
}

/// As copy_cell(), for the cut cell that has this `number`. The copy may not hold a point that is
/// all but on a side of its piece, yet it is of that point's piece.
template <SurfaceKind kSurface>
UF_INLINE std::optional<uint32_t> copy_piece(Cursor& cursor, Position p, uint32_t number,
                                             OverlayStamp stamp, double limit,
                                             CachedCell& out) noexcept {
  const CurrentPage& page = cursor.page;
  const ResidentCuts cuts = current_cuts(cursor);
  const CachedLeaf* leaf = nullptr;
  if (!cuts.exist() || (stamp.active() && (leaf = find_leaf(cursor, stamp, p)) == nullptr))
    return {};
  const PagePoint at = page.point(p);
  NearestLines nearest;
  const CutLink piece =
      find_piece(cuts, cuts.cell(number).root, place_in_page(at),
                 [&](const CutLine& line, double distance) { nearest.add(line, distance); });

  CutSurface chosen{0, 0, cell::kAbsent, 0, 0};
  four::Shape shape{};
  double ceiling = INFINITY;
  SurfaceChoice choice{limit};
  for_each_surface(cuts, piece, [&](const CutSurface& surface) {
    const four::Shape own = shape_of<kSurface>(cursor, cuts, surface, at);
    if (!choice.offer(four::slope_in<kSurface>(own, four::fractions(at)).z)) {
      ceiling = floor_of<kSurface>(own);
      return false;
    }
    chosen = surface, shape = own;
    return true;
  });
  if ((chosen.cell & kNeedsGeneralPath) != 0 || chosen.error != 0 || !page.is_intact()) return {};

  const uint32_t square_shift =
      std::min(page.shift + nearest.square_shift(), widest_square_in(page.rect, p));
  fill_copy<kSurface>(cursor, p, stamp, leaf,
                      {chosen.cell, choice.in_reach - 1, ceiling, square_shift}, shape, out);
  out.sides = nearest.sides_in_cell(at);
  out.is_piece = true;
  return chosen.cell;
}

}  // namespace underfoot
