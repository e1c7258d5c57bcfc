#include "compiler/readers/course/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compiler/readers/course/course_spec.hpp"
#include "compiler/readers/course/roughness.hpp"

namespace underfoot {
namespace {

constexpr double kEdgeSpacing = 0.01, kSlopeSpacing = 0.25;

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

CourseShape half_round(double radius, double width) {
  return {2 * radius, width, std::min(kEdgeSpacing, radius / 10), 0,
          [radius](double x, double) { return std::sqrt(std::max(0.0, x * (2 * radius - x))); }};
}

/// An ellipse with a flat floor, whose wall takes the outer tenth of its radius.
CourseShape pothole(double depth, double length, double width) {
  return {length, width, std::min({kEdgeSpacing, length / 40, width / 40}), 0,
          [=](double x, double y) {
            const double u = 2 * x / length - 1, v = 2 * y / width;
            return -depth * std::clamp(10 * (1 - std::sqrt(u * u + v * v)), 0.0, 1.0);
          }};
}

CourseShape washboard(double height, double wavelength, double length, double width) {
  return {length, width, std::min(kSlopeSpacing, wavelength / 24), height,
          [=](double x, double) { return height / 2 * (1 - on_unit_circle(x / wavelength).x); }};
}

}  // namespace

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
    return {length, width, kEdgeSpacing, 0, [z = value("height")](double, double) { return z; }};
  }
  const double slope = value("percent") / 100;
  if (course.kind == "grade") {
    return {length, width, kSlopeSpacing, std::abs(slope) * length,
            [slope](double x, double) { return slope * x; }};
  }
  // The lower edge of a side slope lies on the ground.
  const double middle = std::abs(slope) * width / 2;
  return {length, width, kSlopeSpacing, 2 * middle,
          [=](double, double y) { return middle + slope * y; }};
}

}  // namespace underfoot
