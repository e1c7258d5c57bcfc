// How far apart a cloud's points lie.
#pragma once

#include "compiler/readers/cloud/point_store.hpp"

namespace underfoot::cloud {

/// The cloud's pitch in metres: a power of two near the distance between its last returns. It is
/// measured on the points around `near`, so few tiles are read, and it does not depend on how the
/// points are split into tiles. Throws Error.
double measure_pitch(const PointStore& store, Steps steps, Spot near);

}  // namespace underfoot::cloud
