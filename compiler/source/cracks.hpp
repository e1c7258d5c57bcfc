// What counts as a crack between two pieces of one surface.
#pragma once

#include "format/kerb.hpp"

namespace underfoot {

/// A gap up to this width, with sides no more than a kerb apart in height, is closed. A tyre does
/// not feel it, but a post could fall through.
inline constexpr double kCrackWidth = 0.02;

/// A point this close to a source's rim is on it, whatever rounding did to either.
inline constexpr double kRimTolerance = 1e-6;

}  // namespace underfoot
