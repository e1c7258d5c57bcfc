// Courses that are made of flat facets, and so are held exactly.
#pragma once

#include "compiler/readers/course/shapes.hpp"
#include "compiler/source/build_input.hpp"

namespace underfoot {

/// The lane's facets, which have `material`, and the banks and level ground around them.
SourcePtr faceted_course(const CourseShape& shape, uint16_t material,
                         const TerrainSettings& settings);

}  // namespace underfoot
