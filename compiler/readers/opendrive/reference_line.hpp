// A road's reference line. All five kinds of geometry become cubics of the arc length s.
#pragma once

#include <string>
#include <vector>

#include "base/plan_vectors.hpp"
#include "compiler/readers/opendrive/doubts.hpp"
#include "compiler/readers/opendrive/records.hpp"

namespace underfoot::opendrive {

inline Point heading_of(double angle) {
  return {std::cos(angle), std::sin(angle)};
}

/// `p` is given as ahead and to the left of the unit vector `ahead`.
inline Point turned_to(Point ahead, Point p) {
  return ahead * p.x + left_of(ahead) * p.y;
}

/// In radians, between two unit vectors. Never negative.
inline double turn_between(Point a, Point b) {
  return std::abs(std::atan2(cross(a, b), dot(a, b)));
}

/// One <geometry>.
struct Geometry {
  /// A line and an arc are spirals whose curvature does not change.
  enum class Kind { spiral, poly3, param_poly3 };

  std::string where;
  Kind kind = Kind::spiral;
  double start = 0, length = 0, heading = 0;
  Point origin;
  double first_curvature = 0, last_curvature = 0;
  Cubic u{0, 0, 1}, v;
  double last_p = 0;  ///< The parameter runs from 0 to at most this.
};

/// From its coefficients, with the parameter running from 0 to `last_p`.
double arc_length_of(const Geometry& geometry, double last_p);

struct Pose {
  Point at, ahead;
  double curvature = 0;  ///< Positive to the left.
  double speed = 1;      ///< Metres in the plan for each of s. Only a faulty file has another.
};

class ReferenceLine {
 public:
  ReferenceLine() = default;
  /// Leaves out geometries that have no extent. Throws Error.
  ReferenceLine(std::vector<Geometry> geometries, Doubts& doubts);

  bool empty() const { return pieces_.empty(); }
  double start() const { return pieces_.front().start; }
  double end() const { return end_; }
  /// The s at which each geometry starts.
  const std::vector<double>& joints() const { return joints_; }
  /// Values of s between which the line turns by a few degrees at most.
  std::vector<double> nodes() const;

  /// Beyond its ends the line runs straight on.
  Pose pose_at(double s) const;

  struct Piece {
    double start;
    Point a, b, c, d;
  };

 private:
  std::vector<Piece> pieces_;
  std::vector<double> joints_;
  double end_ = 0;
};

}  // namespace underfoot::opendrive
