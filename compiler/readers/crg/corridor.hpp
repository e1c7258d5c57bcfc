// The strip of ground that a road covers, and the way from x and y to its rows.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/geo/hull_index.hpp"
#include "compiler/geo/nearest_segment.hpp"
#include "compiler/readers/crg/reference_line.hpp"
#include "compiler/source/source.hpp"

namespace underfoot::crg {

/// A point in a road's own terms.
struct Station {
  uint32_t point = 0;  ///< Its place in the list that was asked about.
  uint32_t segment = 0;
  double t = 0;  ///< 0 to 1 along the segment.
  double v = 0;
  Point t_gradient, v_gradient;  ///< By x and y.
};

/// Const and thread-safe.
class Corridor {
 public:
  /// A nearly straight run of segments, from node `first` to node `last`.
  struct Piece {
    uint32_t first, last;
  };

  /// The road spans `right` <= v <= `left`.
  Corridor(ReferenceLine line, double right, double left);

  const ReferenceLine& line() const { return line_; }
  Box bounds() const { return bounds_; }
  std::vector<Detail> details(double spacing) const;

  /// Sets `stations` to the passes of the road over `points`, in their order. A pass may come
  /// twice. Fastest for a few hundred points.
  void locate(std::span<const Point> points, std::vector<Station>& stations) const;

  /// Those that touch `box`, in order.
  std::vector<Piece> pieces_near(const Box& box) const;

  /// A stretch is a run of pieces that turns too little to pass over itself.
  size_t stretches() const { return stretch_starts_.size() - 1; }
  size_t stretch_of(uint32_t segment) const;

  /// The place on a stretch, or on the road that runs on from it, that is nearest to `p`. It lies
  /// at `p`, unless this sets `p` to the point of the rim where it does.
  Station nearest_station(size_t stretch, Point& p) const;

  /// Appends about `limit` of the points in `box` where a row meets one of the lines at `sections`.
  void add_posts(const Box& box, const std::vector<double>& sections, size_t limit,
                 std::vector<Point>& out) const;

 private:
  uint32_t estimate_segment(Point p, Piece piece) const;
  uint32_t search_segment(Point p, Piece piece) const;
  void measure(Point p, Station& station) const;

  Hull hull_of(Piece piece) const;

  ReferenceLine line_;
  double right_, left_;
  Box bounds_ = kNoBox;
  std::vector<Piece> pieces_;
  std::vector<Hull> hulls_;  ///< Of each piece.
  std::vector<uint32_t>
      stretch_starts_;                  ///< The first piece of each stretch, and one past the last.
  std::vector<NearestSegment> chords_;  ///< Of the pieces of each stretch.
  HullIndex index_;
};

}  // namespace underfoot::crg
