// A polyline that vehicles follow, measured along the ground plan.
#pragma once

#include <string>
#include <vector>

#include "compiler/geo/points_file.hpp"

namespace underfoot {

class Path {
 public:
  /// Drops repeated points. Throws Error, beginning with `name`, if a point is not finite or
  /// fewer than two remain.
  Path(const std::vector<PointRow>& points, const std::string& name);

  const std::vector<PointRow>& points() const { return points_; }
  double length() const { return distances_.back(); }
  /// It ends where it began, so it can be lapped.
  bool closed() const { return closed_; }
  /// Wraps round a closed path, and stops at the ends of an open one. z is not finite where the
  /// path gives none.
  PointRow at(double distance) const;

 private:
  std::vector<PointRow> points_;
  std::vector<double> distances_;
  bool closed_ = false;
};

}  // namespace underfoot
