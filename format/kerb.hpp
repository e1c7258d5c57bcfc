// The height that tells a kerb from a wall.
#pragma once

namespace underfoot {

/// In metres. The two sides of a step up to this height are one surface, which a wheel can climb.
inline constexpr double kKerbHeight = 0.25;

}  // namespace underfoot
