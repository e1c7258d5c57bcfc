// How much ground the floods have under water.
#pragma once

#include <span>

#include "runtime/hazards/active_hazards.hpp"

namespace underfoot {

/// In leaves. Where many leaves are wet it measures a sample of them, which is the same on every
/// host and large enough for a standard error of 0.5 %.
double measure_flooded_area(const HazardTree& tree, std::span<const ActiveFlood> floods);

}  // namespace underfoot
