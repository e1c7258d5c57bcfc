// Cracks: narrow gaps between the rims of two pieces of one surface.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "compiler/geo/hull_index.hpp"
#include "compiler/source/break_line.hpp"

namespace underfoot {

/// A gap up to this width, with sides no more than a kerb apart in height, is closed. A tyre does
/// not feel it, but a query could fall through.
inline constexpr double kCrackWidth = 0.02;

/// A point this close to a source's rim is on it, whatever rounding did to either.
inline constexpr double kRimTolerance = 1e-6;

struct Crack {
  /// Counter-clockwise. The first and the last corner lie on its own rim, and the others on the
  /// opposite one.
  Hull outline;
  Point across;  ///< The unit vector from its own rim to the other.
  double width;  ///< At its wider end.
  uint32_t rim, opposite;

  bool holds(Point p) const;
  /// Just inside its own rim, and just inside the opposite one, across from `p`.
  std::pair<Point, Point> sides_at(Point p) const;
  /// Of a surface that closes it. A hairline is all within the tolerance of an edge, so it has
  /// none.
  uint16_t flags() const;
};

/// The gaps between each of `rims` and those of `opposite` that face it, in the order of `rims`.
/// Heights play no part. None is wider than `widest`.
std::vector<Crack> find_cracks(std::span<const BreakLine> rims, std::span<const BreakLine> opposite,
                               double widest = kCrackWidth);

/// Const and thread-safe.
class Cracks {
 public:
  Cracks() = default;
  explicit Cracks(std::vector<Crack> cracks);

  template <class Visit>
  void for_each_at(Point p, Visit&& visit) const {
    for (const uint32_t id : index_.at(p)) {
      if (cracks_[id].holds(p)) visit(cracks_[id]);
    }
  }

  void add_break_lines(const Box& box, std::vector<BreakLine>& out) const;

 private:
  std::vector<Crack> cracks_;
  HullIndex index_;
};

}  // namespace underfoot
