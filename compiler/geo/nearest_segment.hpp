// Finds which of many segments is nearest to a point, however far away that is.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "compiler/geo/hull.hpp"
#include "format/convex.hpp"

namespace underfoot {

/// A tree of boxes. Const and thread-safe.
class NearestSegment {
 public:
  struct Segment {
    Point from, to;
    uint32_t id;
  };
  /// A distance, and the id of a segment.
  using Found = std::pair<double, uint32_t>;

  explicit NearestSegment(std::vector<Segment> segments)
      : segments_(std::move(segments)), boxes_(segments_.size()) {
    build(0, segments_.size());
  }

  /// Of equally near segments, the one with the lowest id. The distance is infinite if there are
  /// none.
  Found to(Point p) const {
    Found best{INFINITY, 0};
    search(p, 0, segments_.size(), best);
    return best;
  }

  /// Calls `visit(id)` for each segment within `radius` of `p`, in an order that does not vary.
  template <class Visit>
  void for_each_within(Point p, double radius, Visit&& visit) const {
    visit_range(p, radius, 0, segments_.size(), visit);
  }

 private:
  template <class Visit>
  void visit_range(Point p, double radius, size_t first, size_t end, Visit& visit) const {
    if (distance_to_range(p, first, end) > radius) return;
    const size_t root = middle(first, end);
    const Segment& own = segments_[root];
    if (distance_to_segment(p, own.from, own.to) <= radius) visit(own.id);
    visit_range(p, radius, first, root, visit);
    visit_range(p, radius, root + 1, end, visit);
  }

  static size_t middle(size_t first, size_t end) { return (first + end) / 2; }

  void build(size_t first, size_t end) {
    if (first == end) return;
    Box box = kNoBox;
    for (size_t k = first; k < end; ++k)
      box = box.joined(Hull{{segments_[k].from, segments_[k].to}, 2}.box());
    const auto axis = box.width() > box.height() ? &Point::x : &Point::y;
    const size_t root = middle(first, end);
    std::ranges::nth_element(segments_.data() + first, segments_.data() + root,
                             segments_.data() + end, {},
                             [&](const Segment& s) { return s.from.*axis + s.to.*axis; });
    boxes_[root] = box;
    build(first, root);
    build(root + 1, end);
  }

  double distance_to_range(Point p, size_t first, size_t end) const {
    if (first == end) return INFINITY;
    const Point near = nearest_in(boxes_[middle(first, end)], p);
    return std::sqrt((near.x - p.x) * (near.x - p.x) + (near.y - p.y) * (near.y - p.y));
  }

  void search(Point p, size_t first, size_t end, Found& best) const {
    if (first == end) return;
    const size_t root = middle(first, end);
    const Segment& own = segments_[root];
    best = std::min(best, {distance_to_segment(p, own.from, own.to), own.id});
    const double low = distance_to_range(p, first, root),
                 high = distance_to_range(p, root + 1, end);
    if (low <= high && low <= best.first) search(p, first, root, best);
    if (high <= best.first) search(p, root + 1, end, best);
    if (low > high && low <= best.first) search(p, first, root, best);
  }

  /// The middle one of a range is its root, and has the box around the range.
  std::vector<Segment> segments_;
  std::vector<Box> boxes_;
};

}  // namespace underfoot
