// The least-squares plane through some points.
#pragma once

#include <optional>

namespace underfoot {

struct FittedPlane {
  double z = 0;  ///< At x = y = 0.
  double dzdx = 0, dzdy = 0;
};

class PlaneFit {
 public:
  void add(double x, double y, double z) {
    n_ += 1, x_ += x, y_ += y, z_ += z;
    xx_ += x * x, xy_ += x * y, yy_ += y * y, xz_ += x * z, yz_ += y * z;
  }

  /// None if there is no point.
  std::optional<FittedPlane> plane() const {
    if (n_ == 0) return std::nullopt;
    // Points in one line do not fix the slope across it. A small ridge-regression term makes that
    // 0.
    constexpr double kRidge = 1e-6;
    const double xx = xx_ - x_ * x_ / n_ + kRidge, yy = yy_ - y_ * y_ / n_ + kRidge;
    const double xy = xy_ - x_ * y_ / n_, xz = xz_ - x_ * z_ / n_, yz = yz_ - y_ * z_ / n_;
    const double determinant = xx * yy - xy * xy;
    const double dzdx = (xz * yy - yz * xy) / determinant, dzdy = (yz * xx - xz * xy) / determinant;
    return FittedPlane{(z_ - dzdx * x_ - dzdy * y_) / n_, dzdx, dzdy};
  }

 private:
  double n_ = 0, x_ = 0, y_ = 0, z_ = 0, xx_ = 0, xy_ = 0, yy_ = 0, xz_ = 0, yz_ = 0;
};

}  // namespace underfoot
