// Where the lanes lie in the plan. Their edges are polylines, which are also the break lines, so
// the two never disagree about which lane a point is in.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "compiler/geo/hull_index.hpp"
#include "compiler/readers/opendrive/folds.hpp"
#include "compiler/readers/opendrive/span.hpp"

namespace underfoot::opendrive {

/// In metres. A point this close to a rim is on the surface, so surfaces that meet leave no gap.
inline constexpr double kTouch = 1e-5;
inline constexpr size_t kMaxLaneCorners = 100'000'000;

/// A part of a span within which no record begins. Its cross lines divide it into slabs.
struct Run {
  struct CrossLine {
    double s;
    Point at, left;

    double ahead_of(Point p) const { return cross(p - at, left); }
  };

  const Span* span = nullptr;
  Interval along;
  std::vector<LanePart> lanes;  ///< From right to left.
  size_t ribs = 0;
  std::vector<CrossLine> lines;
  /// Along each line: the edges of the lanes from right to left, and then the ribs.
  std::vector<double> offsets;
  /// At its start and its end: the road goes on, but not from the same cross line.
  std::array<bool, 2> is_joint{};

  size_t edges() const { return lanes.size() + 1 + ribs; }
  double offset(size_t line, size_t edge) const { return offsets[line * edges() + edge]; }
  Point corner(size_t line, size_t edge) const {
    return lines[line].at + lines[line].left * offset(line, edge);
  }
  double width(size_t line, size_t lane) const {
    return offset(line, lane + 1) - offset(line, lane);
  }
  Hull hull_of(size_t slab) const {
    return {{corner(slab, 0), corner(slab + 1, 0), corner(slab + 1, lanes.size()),
             corner(slab, lanes.size())},
            4};
  }
  /// Counter-clockwise, around all its lanes.
  std::vector<Point> outline() const;
  /// The same between two values of t, but for what lies well clear of the lanes.
  std::vector<Point> outline(Interval across) const;
};

/// Const and thread-safe.
class LaneMap {
 public:
  struct Hit {
    uint32_t run, lane, band;
  };

  /// Runs also end at each s that `more_ends` gives for a road. Throws Error.
  LaneMap(const std::vector<Road>& roads,
          const std::function<std::vector<double>(const Road&)>& more_ends, Doubts& doubts);

  const std::deque<Span>& spans() const { return spans_; }
  /// Those of one road follow each other.
  const std::vector<Run>& runs() const { return runs_; }

  const Folds& folds() const { return folds_; }

  /// Sets `hits` to the lanes over `p`. One may come twice.
  void find_hits(Point p, std::vector<Hit>& hits) const;

 private:
  struct Slab {
    uint32_t run, line;
  };

  void add_spans(const Road& road, size_t first_run);

  std::deque<Span> spans_;
  std::vector<Run> runs_;
  std::vector<Slab> slabs_;
  HullIndex index_;
  Folds folds_;
};

}  // namespace underfoot::opendrive
