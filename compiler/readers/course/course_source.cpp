#include "compiler/readers/course/course_source.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compiler/readers/course/shapes.hpp"
#include "compiler/readers/materials.hpp"
#include "compiler/source/grid_landmarks.hpp"

namespace underfoot {
namespace {

/// The slopes of the banks that join a course to the ground. A vehicle drives up those at its ends.
constexpr double kEndSlope = 0.2, kSideSlope = 0.5;
/// Level ground lies beyond the banks, so that a sharp edge has fine cells on both sides.
constexpr double kVergeCells = 8;

class CourseSource final : public Source {
 public:
  CourseSource(CourseShape shape, uint16_t material)
      : shape_(std::move(shape)),
        material_(material),
        lane_{0, -shape_.width / 2, shape_.length, shape_.width / 2} {
    const double ends = shape_.bank_height / kEndSlope, sides = shape_.bank_height / kSideSlope;
    bounds_ = Box{-ends, lane_.ymin - sides, lane_.xmax + ends, lane_.ymax + sides}.grown(
        kVergeCells * shape_.spacing);
  }

  Box bounds() const override { return bounds_; }
  std::vector<Detail> details() const override {
    return {{bounds_, Detail::Kind::grid, shape_.spacing}};
  }

  void sample(std::span<const Point> points, Columns& out) const override {
    out.clear();
    for (const Point& p : points) {
      if (bounds_.contains(p)) {
        const double z = height(p);
        out.add({z, slope(p, z, {1, 0}), slope(p, z, {0, 1}),
                 lane_.contains(p) ? material_ : kNoMaterial});
      }
      out.close_column();
    }
  }

  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    add_grid_landmarks(bounds_, shape_.spacing, box, limit, out);
  }

 private:
  double height(Point p) const {
    if (lane_.contains(p)) return shape_.height(p.x, p.y);
    if (shape_.bank_height == 0) return 0;
    const Point rim{std::clamp(p.x, lane_.xmin, lane_.xmax),
                    std::clamp(p.y, lane_.ymin, lane_.ymax)};
    const double fall = std::abs(p.x - rim.x) * kEndSlope + std::abs(p.y - rim.y) * kSideSlope;
    const double z = shape_.height(rim.x, rim.y);
    return z - std::clamp(z, -fall, fall);
  }

  /// The gentler of the slopes to either side, so that a step is not taken for a steep face.
  float slope(Point p, double z, Point along) const {
    constexpr double kNudge = 1e-5, kSteepest = 4;
    const double ahead = height({p.x + along.x * kNudge, p.y + along.y * kNudge}) - z;
    const double behind = z - height({p.x - along.x * kNudge, p.y - along.y * kNudge});
    const double rise = std::abs(ahead) < std::abs(behind) ? ahead : behind;
    return static_cast<float>(std::clamp(rise / kNudge, -kSteepest, kSteepest));
  }

  CourseShape shape_;
  uint16_t material_;
  Box lane_, bounds_;
};

}  // namespace

OpenedSource open_course(const SourceSpec& spec, Opening& opening) {
  const uint16_t material =
      spec.material ? find_material(opening.materials, *spec.material, spec.where) : kNoMaterial;
  return {std::make_shared<CourseSource>(shape_of(spec.course.value_or(CourseSpec{})), material),
          {}};
}

}  // namespace underfoot
