// Where a lane reaches the centre of its curve, all its cross sections meet, each with its own
// height. The file has no one surface there, so the heights are smoothed.
#pragma once

#include <vector>

#include "compiler/geo/hull_index.hpp"
#include "compiler/source/field.hpp"

namespace underfoot::opendrive {

/// In metres. The smoothing fades out this far from a fold, or from the centre of a tight curve.
inline constexpr double kFoldReach = 0.4;

/// Const and thread-safe.
class Folds {
 public:
  Folds() = default;
  /// Each is the part of a cross section that lies past the centre.
  explicit Folds(std::vector<Hull> segments);

  bool touch(const Box& box) const;
  /// `own` is the field's height at `p`, which is kept unless that is near a fold.
  double smoothed(double own, const Field& field, Point p) const;

 private:
  std::vector<Hull> segments_;
  HullIndex index_;
};

class UnfoldedField final : public Field {
 public:
  UnfoldedField(const Folds& folds, const Field& field) : folds_(folds), field_(field) {}

  void sample_heights(std::span<const Point> points, std::span<double> heights) const override {
    field_.sample_heights(points, heights);
    for (size_t k = 0; k < points.size(); ++k)
      heights[k] = folds_.smoothed(heights[k], field_, points[k]);
  }

 private:
  const Folds& folds_;
  const Field& field_;
};

}  // namespace underfoot::opendrive
