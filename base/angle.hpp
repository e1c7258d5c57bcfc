// A sine and a cosine that have the same bits on every platform, which those of libm do not.
#pragma once

#include "base/geometry.hpp"

namespace underfoot {

/// The cosine as x and the sine as y. Up to a million radians they are nearly always the doubles
/// nearest to the true values. Both are NaN unless the angle is finite.
Point direction_of(double radians) noexcept;

}  // namespace underfoot
