// Test courses as sources: rough lanes, obstacles and slopes, to be draped on any ground.
#pragma once

#include "compiler/readers/source_kind.hpp"

namespace underfoot {

/// `spec.course` in its own frame: it starts at the origin and runs along +x. Around the lane the
/// surface returns to height 0, and has no material. Throws Error.
OpenedSource open_course(const SourceSpec& spec, Opening& opening);

}  // namespace underfoot
