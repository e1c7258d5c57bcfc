// The layout keys of a test course.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/readers/specs.hpp"

namespace underfoot {

struct Setting;

/// Every key that some course takes, `course` included.
const std::vector<std::string>& course_keys();

/// The course that a [[source]] with the key `course` describes. Throws Error for a key of another
/// kind of course, a missing one, or a value out of range.
CourseSpec read_course(const Setting& table);

/// A dimension as it was given, or else its default. The course takes that key.
double course_value(const CourseSpec& course, const std::string& key);

}  // namespace underfoot
