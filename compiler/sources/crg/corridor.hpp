// The strip of ground that a road covers, and the way from x and y to its rows.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/sources/cracks.hpp"
#include "compiler/sources/crg/reference_line.hpp"
#include "compiler/sources/plan/hull_index.hpp"
#include "compiler/sources/source.hpp"

namespace underfoot::crg {

/// A point in a road's own terms.
struct Station {
  size_t segment = 0;
  double t = 0;  ///< 0 to 1 along the segment.
  double v = 0;
  Point t_gradient, v_gradient;  ///< By x and y.
};

/// Const and thread-safe.
class Corridor {
 public:
  /// The road spans `right` <= v <= `left`.
  Corridor(ReferenceLine line, double right, double left);

  const ReferenceLine& line() const { return line_; }
  Box bounds() const { return bounds_; }
  std::vector<Detail> details(double spacing) const;

  /// Calls `visit(Station)` for each pass of the road over `p`. A pass may come twice.
  template <class Visit>
  void for_each_pass(Point p, Visit&& visit) const {
    for (const uint32_t id : index_.at(p)) {
      const Piece& piece = pieces_[id];
      const double past_first = line_.nodes[piece.first].ahead(p);
      if (past_first < -kRimTolerance) continue;
      const double past_last = line_.nodes[piece.last].ahead(p);
      if (past_last > kRimTolerance) continue;
      Station station = station_in(find_segment(p, piece, past_first, past_last), p);
      if (station.v < right_ - kRimTolerance || station.v > left_ + kRimTolerance) continue;
      station.v = std::clamp(station.v, right_, left_);
      visit(station);
    }
  }

  /// True promises that the road passes exactly once over every point of `box`.
  bool covers_once(const Box& box) const;

  /// Appends about `limit` of the points in `box` where a row meets one of the lines at `sections`.
  void add_posts(const Box& box, const std::vector<double>& sections, size_t limit,
                 std::vector<Point>& out) const;

 private:
  /// A nearly straight run of segments, from node `first` to node `last`.
  struct Piece {
    uint32_t first, last;
  };

  /// Narrows the piece by interpolation, which mostly takes one or two steps. Starting from the
  /// piece's ends every time is what keeps the answer free of history.
  size_t find_segment(Point p, Piece range, double past_first, double past_last) const {
    if (past_first <= 0) return range.first;
    if (past_last >= 0) return range.last - 1;
    while (range.last - range.first > 1) {
      const double share = past_first / (past_first - past_last);
      const uint32_t guess = std::min(
          range.first + static_cast<uint32_t>(share * (range.last - range.first)), range.last - 1);
      const double past = line_.nodes[guess].ahead(p), past_next = line_.nodes[guess + 1].ahead(p);
      if (past < 0) {
        range.last = guess;
        past_last = past;
      } else if (past_next >= 0) {
        range.first = guess + 1;
        past_first = past_next;
      } else {
        return guess;
      }
    }
    return range.first;
  }

  Station station_in(size_t segment, Point p) const {
    const Node &from = line_.nodes[segment], &to = line_.nodes[segment + 1];
    const Point chord = to.at - from.at;
    const double from_weight = dot(chord, to.along), to_weight = dot(chord, from.along);
    const double behind = std::max(0.0, from.ahead(p)) * from_weight;
    const double before = std::max(0.0, -to.ahead(p)) * to_weight;
    // The two rows meet where a bend is tighter than the road is wide.
    const double per_sum = behind + before > 0 ? 1 / (behind + before) : 0;
    const double t = behind * per_sum;
    return {segment, t, cross(chord, p - from.at) * from.per_length,
            (from.along * (from_weight * (1 - t)) + to.along * (to_weight * t)) * per_sum,
            left_of(chord) * from.per_length};
  }

  Hull hull_of(Piece piece) const;
  std::vector<uint32_t> pieces_touching(const Box& box) const;

  ReferenceLine line_;
  double right_, left_;
  Box bounds_ = kNoBox;
  std::vector<Piece> pieces_;
  std::vector<Hull> hulls_;      ///< Of each piece.
  std::vector<double> swerves_;  ///< The sine of the most that each piece turns from its first row.
  HullIndex index_;
};

}  // namespace underfoot::crg
