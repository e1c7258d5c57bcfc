// The part of a cloud's triangulation that lies over one box. It has exactly the triangles that
// triangulating the whole cloud would give there.
#pragma once

#include <optional>

#include "compiler/readers/cloud/delaunay.hpp"
#include "compiler/readers/cloud/point_store.hpp"

namespace underfoot::cloud {

/// One triangle, counter-clockwise. Its results have the same bits whichever corner comes first.
struct Facet {
  std::array<CloudPoint, 3> corners;

  /// Of its plane, in metres.
  double height_at(Spot p) const;
  /// In metres for each step.
  Point rise() const;
  bool is_water() const;
  SpotBox box() const;
};

/// An edge with a void or another material on its right. It is the facet's first side.
struct Border {
  Facet facet;
  bool is_rim = false;
};

/// Which points to triangulate.
struct TinInput {
  SpotBox box;
  /// A triangle is a void if a side of it, or the radius of its circle, is longer. So no point
  /// beyond twice this from the box has a say.
  int64_t max_edge = 0;
  /// The store has the points of these kinds. All within `margin` of the box are in `points` too.
  Kinds kinds = 0;
  int64_t margin = 0;
  std::vector<CloudPoint> points;

  SpotBox reach() const { return box.grown(2 * max_edge + 8); }
};

class Tin {
 public:
  /// The reach of `input` must be narrower than kFarthestVertex. Throws Error.
  Tin(const TinInput& input, PointFinder& finder);

  /// What lies at a spot of the box.
  struct Found {
    std::optional<Facet> facet;
    bool may_touch_rim = false;  ///< If there is no facet: one may be within a step.
  };
  Found find(Spot p) const;

  /// Those that touch the box.
  const std::vector<Border>& borders() const { return borders_; }

  // These give what the box has in `area`, and some more from around it, in no order.
  void add_facets(const SpotBox& area, std::vector<Facet>& out) const;
  void add_edges(const SpotBox& area, std::vector<std::array<CloudPoint, 2>>& out) const;
  /// Only those that are both in the box and in `area`.
  void add_vertices(const SpotBox& area, std::vector<Spot>& out) const;

  size_t bytes() const;

 private:
  /// A triangle that is `away` does not touch the box, and may not be one of the whole cloud's.
  enum class Cover : uint8_t { away, none, land, water };

  Vertex vertex_of(const CloudPoint& p) const {
    return {int32_t(p.at.x - origin_.x), int32_t(p.at.y - origin_.y), p.z, p.kind};
  }
  CloudPoint point_of(const Vertex& v) const {
    return {{origin_.x + v.x, origin_.y + v.y}, v.z, v.kind};
  }
  Facet facet_of(uint32_t triangle, size_t first = 0) const;
  bool is_surface(uint32_t triangle) const { return covers_[triangle] > Cover::none; }
  bool touches_box(uint32_t triangle) const;
  template <class Visit>
  void for_each_triangle(const SpotBox& area, Visit&& visit) const;

  void insert_all(std::span<const CloudPoint> points);
  void add_points_in_circles(const TinInput& input, PointFinder& finder);
  void find_covers(int64_t max_edge);
  void find_borders();
  void find_starts();

  SpotBox box_;
  Spot origin_;
  Delaunay mesh_;
  std::vector<Cover> covers_;
  std::vector<Border> borders_;
  BoxTree groups_;  ///< Each leaf is a run of triangles.
  /// For each square of a grid over the box, a triangle from which to walk.
  std::vector<uint32_t> starts_;
  int start_shift_ = 0;
  int64_t start_columns_ = 1;
};

}  // namespace underfoot::cloud
