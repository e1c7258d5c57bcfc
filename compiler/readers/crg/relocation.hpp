// Moves a road to where its modifiers put it, as ASAM's library does.
#pragma once

#include <vector>

#include "compiler/readers/crg/road.hpp"

namespace underfoot::crg {

/// Moves `line` by the REFPOINT_ or else the REFLINE_ keys of `modifiers`, or to the origin if the
/// file has no such section. `phi` is the file's channel of headings, or empty. Returns how the
/// moved road's ends fade. Throws Error.
Fades relocate(const RoadFile& road, const Keys& modifiers, const Grid& grid,
               const Sections& sections, const std::vector<double>& phi, ReferenceLine& line,
               Reporter& reporter);

}  // namespace underfoot::crg
