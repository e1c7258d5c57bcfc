#include "compiler/readers/course/course_source.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compiler/readers/course/course_facets.hpp"
#include "compiler/readers/course/shapes.hpp"
#include "compiler/readers/materials.hpp"
#include "compiler/source/grid_landmarks.hpp"

namespace underfoot {
namespace {

/// A course whose lane is a grid.
class CourseSource final : public Source, public Field {
 public:
  CourseSource(CourseShape shape, uint16_t material)
      : shape_(std::move(shape)),
        material_(material),
        lane_(shape_.lane()),
        bounds_(shape_.bounds()) {}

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
                 lane_.contains(p) ? material_ : kNoMaterial, 0, 0, this});
      }
      out.close_column();
    }
  }

  void add_break_lines(const Box& /*box*/, std::vector<BreakLine>& out) const override {
    add_sides_of(bounds_, true, out);
    add_sides_of(lane_, false, out);
  }

  void sample_heights(std::span<const Point> points, std::span<double> heights) const override {
    std::ranges::transform(points, heights.begin(), [&](Point p) { return height(p); });
  }

  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    add_grid_landmarks(bounds_, shape_.spacing, box, limit, out);
  }

 private:
  double height(Point p) const {
    const Point rim = shape_.nearest_in_lane(p);
    const double fall = shape_.fall_at(p);
    const double z = shape_.height(rim.x, rim.y);
    return z - std::clamp(z, -fall, fall);
  }

  float slope(Point p, double z, Point way) const {
    constexpr double kStep = 1e-5;
    return static_cast<float>((height({p.x + way.x * kStep, p.y + way.y * kStep}) - z) / kStep);
  }

  CourseShape shape_;
  uint16_t material_;
  Box lane_, bounds_;
};

}  // namespace

OpenedSource open_course(const SourceSpec& spec, Opening& opening) {
  const uint16_t material =
      spec.material ? find_material(opening.materials, *spec.material, spec.where) : kNoMaterial;
  CourseShape shape = shape_of(spec.course.value_or(CourseSpec{}));
  const Alignment alignment{{{{shape.bounds().xmin, 0}, {shape.bounds().xmax, 0}}}, {}};
  if (!shape.facets.empty())
    return {faceted_course(shape, material, opening.settings), {}, alignment};
  return {std::make_shared<CourseSource>(std::move(shape), material), {}, alignment};
}

}  // namespace underfoot
