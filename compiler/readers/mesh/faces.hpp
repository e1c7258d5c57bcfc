// The faces of a mesh, indexed for vertical lines.
#pragma once

#include <vector>

#include "compiler/geo/hull_index.hpp"
#include "compiler/readers/mesh/face.hpp"

namespace underfoot::mesh {

/// A kerb's face is at most this wide in plan.
inline constexpr double kKerbWidth = 0.15;

/// Const and thread-safe.
class Faces {
 public:
  explicit Faces(std::vector<Face> faces);

  const std::vector<Face>& all() const { return faces_; }

  /// Sets `hits` to the faces at `p`, lowest first. A point on a shared edge meets at least one of
  /// its faces, and one in a crack meets the nearer side.
  void find_hits(Point p, std::vector<Hit>& hits) const;

  /// As Source::add_landmarks().
  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const;

 private:
  /// An edge across which no gentle face goes on.
  struct Rim {
    uint32_t face;
    int side;
  };
  /// The nearest point of a rim to a point outside its face.
  struct RimPoint {
    const Face* face;
    double z, distance;
    Point direction;

    /// Its face's plane at that point.
    Hit carried_on() const;
  };

  /// Empty if `p` is further than `reach` from the rim, or on its inner side.
  std::optional<RimPoint> nearest_on_rim(uint32_t rim, Point p, double reach) const;
  void close_cracks(Point p, std::span<const uint32_t> rims, std::vector<Hit>& hits) const;
  /// What meeting a steep face at `z` counts as: gentle if it is a kerb's.
  Hit steep_hit(const Face& face, Point p, double z) const;

  std::vector<Face> faces_;
  std::vector<Rim> rims_;
  HullIndex face_index_, rim_index_;
};

}  // namespace underfoot::mesh
