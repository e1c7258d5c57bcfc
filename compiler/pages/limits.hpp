// Refuses terrain that a page cannot hold, and says where it is.
#pragma once

#include <cmath>
#include <cstdint>

#include "compiler/source/build_input.hpp"
#include "format/page.hpp"

namespace underfoot {

[[noreturn]] void refuse_surfaces(BuildInput input, Point place);
[[noreturn]] void refuse_sheets(BuildInput input, Point place);
[[noreturn]] void refuse_crowded_cell(BuildInput input, Point page_corner);
[[noreturn]] void refuse_height(BuildInput input, Point place, double height);

inline void check_height(BuildInput input, Point place, double height) {
  if (!(std::abs(height) <= kMaxHeight)) refuse_height(input, place, height);
}

/// Throws Error if the posts of a cell of terrain are further apart than the format allows.
void check_cell_spans(BuildInput input, const Page& page);

}  // namespace underfoot
