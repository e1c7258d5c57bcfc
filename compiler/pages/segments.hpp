// Break lines as a page sees them, and the choice of the one to split an area by.
#pragma once

#include <vector>

#include "compiler/pages/draft.hpp"
#include "compiler/source/break_line.hpp"

namespace underfoot {

/// A part of a break line, in cells of the page.
struct Segment {
  Point from, to;
  CutLine line;
};

using Segments = std::vector<Segment>;

/// Those that pass through `box`.
Segments segments_of(std::span<const BreakLine> lines, const PageFrame& frame, const Box& box);

/// Their parts in `box`.
Segments segments_in(const Segments& segments, const Box& box);

/// Their parts that lie further than `least` ahead of the line if `sign` is 1, or behind it if that
/// is -1.
Segments segments_beside(const Segments& segments, const CutLine& line, double sign, double least);

/// A line that divides the outline, and leaves few of the segments on either side. Each of them
/// must divide it.
CutLine best_split(const Segments& segments, const Outline& outline, const PageFrame& frame,
                   double least);

}  // namespace underfoot
