// What counts as a crack between two pieces of one surface.
#pragma once

namespace underfoot {

/// Gaps up to this width are closed. A tyre does not feel them, but a post could fall through.
inline constexpr double kCrackWidth = 0.02;

/// The two sides of a crack differ in height by at most this: a kerb.
inline constexpr double kCrackStep = 0.25;

/// A point this close to a source's rim is on it, whatever rounding did to either.
inline constexpr double kRimTolerance = 1e-6;

}  // namespace underfoot
