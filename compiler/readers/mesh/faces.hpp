// The faces of a mesh, indexed for vertical lines.
#pragma once

#include <span>
#include <vector>

#include "compiler/geo/hull_index.hpp"
#include "compiler/readers/mesh/face.hpp"
#include "compiler/source/cracks.hpp"

namespace underfoot::mesh {

enum class Verdict { floor, roof, steep, covered, underside };

/// Where a vertical line meets a face, or a crack beside one.
struct Hit {
  double z = 0;  ///< On the face's plane, which is what the rules compare.
  double dzdx = 0, dzdy = 0;
  const Field* field = nullptr;
  double own_z = 0;  ///< On the triangle itself.
  const Face* face = nullptr;
  const Crack* crack = nullptr;
  Verdict verdict = Verdict::floor;
};

/// Const calls are thread-safe.
class Faces {
 public:
  explicit Faces(std::vector<Face> faces);

  std::span<const Face> all() const { return faces_; }
  /// Their corners, planes and neighbours must stay as they are.
  std::span<Face> all() { return faces_; }
  /// Hands them over, for a new index of a changed mesh.
  std::vector<Face> release() && { return std::move(faces_); }

  /// The places in all() of the faces that touch `box`, and of a few others, in ascending order.
  std::vector<uint32_t> near(const Box& box) const { return index_.in(box); }
  std::vector<uint32_t> near(const Hull& hull, double margin) const {
    return index_.in(hull, margin);
  }

  /// Sets `hits` to the faces at `p`, lowest first. A point on a shared edge meets at least one of
  /// its faces, and one in a crack meets a face beside it.
  void find_hits(Point p, std::vector<Hit>& hits, Neighbourhood* around = nullptr) const;

  /// As those of a Source.
  void add_break_lines(const Box& box, std::vector<BreakLine>& out) const;
  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const;

 private:
  void close_cracks();

  std::vector<Face> faces_;
  HullIndex index_;
  Cracks cracks_;  ///< The `rim` of each is the place of the face that closes it.
};

}  // namespace underfoot::mesh
