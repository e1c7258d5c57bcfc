// How much ground the floods have under water.
#pragma once

#include "runtime/hazards/active_hazards.hpp"
#include "runtime/hazards/water_gauge.hpp"

namespace underfoot {

/// In leaves. Where many leaves are wet it measures a sample of them, which is the same on every
/// host and large enough for a standard error of 0.5 %. The leaves that an earthwork reaches into
/// are measured apart, at points, on the moved ground.
double measure_flooded_area(WaterGauge& gauge, const LeafSpace& space, const ActiveHazards& state);

}  // namespace underfoot
