#include "compiler/readers/course/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compiler/readers/course/course_spec.hpp"
#include "compiler/readers/course/roughness.hpp"
#include "format/convex.hpp"

namespace underfoot {
namespace {

constexpr double kEdgeSpacing = 0.01, kSlopeSpacing = 0.25;

/// The slopes of the banks that join a course to the ground. A vehicle drives up those at its ends.
constexpr double kEndSlope = 0.2, kSideSlope = 0.5;
/// Level ground lies beyond the banks, so that a course can be compiled alone.
constexpr double kVergeCells = 8;

CourseShape rough_lane(const CourseSpec& course, double length, double width) {
  std::vector<double> profile =
      iso8608_profile(course.road_class.value_or('A'), course.seed.value_or(1), length);
  const auto [lowest, highest] = std::minmax_element(profile.begin(), profile.end());
  const double extreme = std::max(-*lowest, *highest);
  return {length, width, 0.05, extreme, [profile = std::move(profile)](double x, double) {
            const double at = x / kProfileStep;
            const size_t k = std::min(static_cast<size_t>(at), profile.size() - 2);
            return profile[k] + (at - static_cast<double>(k)) * (profile[k + 1] - profile[k]);
          }};
}

/// How many facets draw a whole circle. It is a multiple of 8, so that they meet a square's
/// corners.
int facets_around(double radius) {
  constexpr double kMostSag = 2e-5;
  return 8 *
         static_cast<int>(std::clamp(std::ceil(std::sqrt(radius / kMostSag) * 0.28), 4.0, 128.0));
}

CourseShape half_round(double radius, double width) {
  CourseShape shape{2 * radius, width, std::min(kEdgeSpacing, radius / 10), 0, {}};
  const int count = facets_around(radius);
  const auto corner = [&](int k, double y) {
    const Point on = on_unit_circle(1.0 * k / count);
    return Vec3{radius * (1 - on.x), y, 2 * k == count ? 0 : radius * on.y};
  };
  for (int k = 0; 2 * k < count; ++k) {
    shape.facets.push_back({corner(k, -width / 2), corner(k + 1, -width / 2),
                            corner(k + 1, width / 2), corner(k, width / 2)});
  }
  return shape;
}

/// An ellipse with a flat floor, whose wall takes the outer tenth of its radius.
CourseShape pothole(double depth, double length, double width) {
  CourseShape shape{length, width, std::min({kEdgeSpacing, length / 40, width / 40}), 0, {}};
  const int count = facets_around(std::max(length, width) / 2);
  enum Ring { kFloor, kRim, kLane };
  const auto corner = [&](int k, Ring ring) {
    const Point on = on_unit_circle(1.0 * (k % count) / count);
    const double reach = ring == kFloor ? 0.9
                         : ring == kRim ? 1
                                        : 1 / std::max(std::abs(on.x), std::abs(on.y));
    return Vec3{length / 2 * (1 + reach * on.x), width / 2 * reach * on.y,
                ring == kFloor ? -depth : 0};
  };
  CourseFacet floor;
  for (int k = 0; k < count; ++k) {
    floor.push_back(corner(k, kFloor));
    for (const auto& [inner, outer] : {std::pair{kFloor, kRim}, {kRim, kLane}}) {
      shape.facets.push_back(
          {corner(k, inner), corner(k, outer), corner(k + 1, outer), corner(k + 1, inner)});
    }
  }
  shape.facets.push_back(floor);
  return shape;
}

/// For a lane that is one plane.
CourseShape with_facet(CourseShape shape) {
  CourseFacet& facet = shape.facets.emplace_back();
  for (const Point p : outline_of(shape.lane()))
    facet.push_back({p.x, p.y, shape.height(p.x, p.y)});
  return shape;
}

CourseShape washboard(double height, double wavelength, double length, double width) {
  return {length, width, std::min(kSlopeSpacing, wavelength / 24), height,
          [=](double x, double) { return height / 2 * (1 - on_unit_circle(x / wavelength).x); }};
}

}  // namespace

Box CourseShape::bounds() const {
  const double ends = bank_height / kEndSlope, sides = width / 2 + bank_height / kSideSlope;
  return Box{-ends, -sides, length + ends, sides}.grown(kVergeCells * spacing);
}

double CourseShape::fall_at(Point p) const {
  const Point rim = nearest_in_lane(p);
  return std::abs(p.x - rim.x) * kEndSlope + std::abs(p.y - rim.y) * kSideSlope;
}

CourseShape shape_of(const CourseSpec& course) {
  const auto value = [&](const char* key) { return course_value(course, key); };
  const double width = value("width");
  if (course.kind == "half-round") return half_round(value("height"), width);
  const double length = value("length");
  if (course.kind == "iso8608") return rough_lane(course, length, width);
  if (course.kind == "pothole") return pothole(value("depth"), length, width);
  if (course.kind == "washboard")
    return washboard(value("height"), value("wavelength"), length, width);
  if (course.kind == "step") {
    return with_facet(
        {length, width, kEdgeSpacing, 0, [z = value("height")](double, double) { return z; }});
  }
  const double slope = value("percent") / 100;
  if (course.kind == "grade") {
    return with_facet({length, width, kSlopeSpacing, std::abs(slope) * length,
                       [slope](double x, double) { return slope * x; }});
  }
  // The lower edge of a side slope lies on the ground.
  const double middle = std::abs(slope) * width / 2;
  return with_facet({length, width, kSlopeSpacing, 2 * middle,
                     [=](double, double y) { return middle + slope * y; }});
}

}  // namespace underfoot
