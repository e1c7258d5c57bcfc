#include "compiler/readers/course/course_spec.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/settings/setting.hpp"

namespace underfoot {
namespace {

struct Dimension {
  std::string key;
  double usual, low, high;
};

struct CourseKind {
  std::string name;
  std::vector<Dimension> dimensions;
};

const std::vector<CourseKind>& course_kinds() {
  const auto length = [](double usual) { return Dimension{"length", usual, 0.05, 20000}; };
  const auto width = [](double usual) { return Dimension{"width", usual, 0.05, 200}; };
  static const std::vector<CourseKind> kKinds{
      {"iso8608", {length(100), width(4)}},
      {"half-round", {{"height", 0.15, 0.01, 2}, width(4)}},
      {"step", {{"height", 0.15, -5, 5}, length(5), width(4)}},
      {"pothole", {{"depth", 0.1, 0.001, 5}, length(1), width(1)}},
      {"washboard",
       {{"height", 0.05, 0.001, 2}, {"wavelength", 0.6, 0.05, 100}, length(30), width(4)}},
      {"grade", {{"percent", 30, -100, 100}, {"length", 20, 0.05, 1000}, width(4)}},
      {"side-slope", {{"percent", 20, -100, 100}, length(30), width(4)}}};
  return kKinds;
}

const Dimension* find_dimension(const std::string& course, const std::string& key) {
  for (const CourseKind& kind : course_kinds()) {
    for (const Dimension& dimension : kind.dimensions) {
      if (kind.name == course && dimension.key == key) return &dimension;
    }
  }
  return nullptr;
}

/// "half_round" and "side slope" are the same as their names with hyphens.
const CourseKind& read_kind(Setting setting) {
  std::replace_if(
      setting.content.begin(), setting.content.end(), [](char c) { return c == '_' || c == ' '; },
      '-');
  std::vector<std::string> names;
  for (const CourseKind& kind : course_kinds()) names.push_back(kind.name);
  return course_kinds()[setting.choice(names)];
}

[[noreturn]] void refuse_key(const Setting& setting, const CourseKind& kind) {
  std::vector<std::string> keys;
  if (kind.name == "iso8608") keys = {"class", "seed"};
  for (const Dimension& dimension : kind.dimensions) keys.push_back(dimension.key);
  setting.fail(fmt::format("does not apply to the course {}, which takes {}", kind.name,
                           fmt::join(keys, ", ")));
}

}  // namespace

const std::vector<std::string>& course_keys() {
  static const std::vector<std::string> kKeys{"course", "class", "seed",       "length", "width",
                                              "height", "depth", "wavelength", "percent"};
  return kKeys;
}

CourseSpec read_course(const Setting& table) {
  const CourseKind kind = read_kind(table.require("course"));
  CourseSpec course;
  course.kind = kind.name;
  const bool is_lane = kind.name == "iso8608";
  if (is_lane) {
    course.road_class =
        "ABCDEFGH"[table.require("class").choice({"A", "B", "C", "D", "E", "F", "G", "H"})];
  }
  for (const Setting& setting : table.children) {
    if (const Dimension* dimension = find_dimension(kind.name, setting.key)) {
      course.dimensions[setting.key] = setting.number_in(dimension->low, dimension->high);
    } else if (is_lane && setting.key == "seed") {
      course.seed = setting.integer_in(0, INT32_MAX);
    } else if (setting.key == "path") {
      setting.fail("does not apply to a course, which reads no file; give each its own [[source]]");
    } else if (setting.key != "course" && !(is_lane && setting.key == "class") &&
               std::count(course_keys().begin(), course_keys().end(), setting.key) > 0) {
      refuse_key(setting, kind);
    }
  }
  return course;
}

double course_value(const CourseSpec& course, const std::string& key) {
  if (const auto given = course.dimensions.find(key); given != course.dimensions.end())
    return given->second;
  const Dimension* dimension = find_dimension(course.kind, key);
  if (dimension == nullptr) {
    throw Error(Fault::internal, fmt::format("the course {} has no {}", course.kind, key));
  }
  return dimension->usual;
}

}  // namespace underfoot
