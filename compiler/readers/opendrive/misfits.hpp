// Parts of a network that are each sound, but that do not fit together.
#pragma once

#include "compiler/readers/opendrive/pavement.hpp"

namespace underfoot::opendrive {

/// Finds steps across a road and between linked roads, and each CRG that misses its road or stands
/// clear of it. They all stay as the file has them.
Doubts find_misfits(const Pavement& pavement);

}  // namespace underfoot::opendrive
