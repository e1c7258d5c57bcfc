// Finds the marked bridge or tunnel that a point of a road belongs to.
#pragma once

#include <vector>

#include "compiler/geo/hull_index.hpp"
#include "compiler/source/alignment.hpp"
#include "compiler/source/break_line.hpp"

namespace underfoot::fit {

/// Const and thread-safe.
class StructureMap {
 public:
  StructureMap() = default;
  explicit StructureMap(const std::vector<Structure>& structures);

  bool is_on(Structure::Kind kind, const Vec3& point) const;
  /// At whatever height.
  bool covers(Point p) const;

  /// Of all the structures, in plan.
  const std::vector<BreakLine>& borders() const { return borders_; }

 private:
  struct Triangle {
    std::array<Vec3, 3> corners;
    Structure::Kind kind;

    /// NaN beyond its sides.
    double height_at(Point p) const;
  };

  std::vector<Triangle> triangles_;
  std::vector<BreakLine> borders_;
  HullIndex index_;
};

}  // namespace underfoot::fit
