// Furniture: what a mesh has beside its roads, such as buildings, signs, gantries and barriers.
#pragma once

#include <memory>
#include <vector>

#include "compiler/geo/hull_index.hpp"
#include "compiler/source/source.hpp"

namespace underfoot::fit {

/// The tops of a mesh that stand on walls or float apart from its roads. Const and thread-safe.
class Furniture {
 public:
  using Triangle = std::array<Vec3, 3>;

  /// A source that is no mesh has none.
  Furniture(const Source& source, double clearance);

  /// A point on each piece.
  const std::vector<Point>& places() const { return places_; }
  bool has(const Vec3& point) const;
  bool covers(Point p) const;

 private:
  std::vector<Triangle> tops_;
  std::vector<Point> places_;
  HullIndex index_;
};

/// `source` without the surfaces of its furniture, and with no faces.
SourcePtr without(SourcePtr source, std::shared_ptr<const Furniture> furniture);

}  // namespace underfoot::fit
