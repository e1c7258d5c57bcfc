// What berms and craters do to the leaves of a flood.
#pragma once

#include "runtime/hazards/earthworks.hpp"
#include "runtime/hazards/flood.hpp"

namespace underfoot {

/// Adds the leaves in which a berm holds the flood back to `held`, in blocks.
void add_holding_berms(const HazardTree& tree, const Earthworks& earthworks,
                       const FloodSource& flood, LeafSet& held);

/// Follows the water from the `wet` leaves through those that a crater has dug down to it, and adds
/// them. Only their craters get wet, since the rest of their ground is above the water.
void add_wet_craters(const HazardTree& tree, const Earthworks& earthworks, const FloodSource& flood,
                     const LeafSet& held, LeafSet& wet);

/// Whether a query at this point of the terrain is given the flood's height: that of its own part
/// of a leaf or, in a leaf that a berm's line crosses, that of the leaves on its side of the line.
/// It is the rule of add_water_beside_berm(), for work that has no cursor.
bool flood_reaches(const FloodView& flood, const Earthworks& earthworks, const LeafSpace& space,
                   Point at);

}  // namespace underfoot
