// Which zones lie along each side of a zone.
#pragma once

#include <span>

#include "format/zone.hpp"

namespace underfoot {

/// Fills the empty Zone::neighbours of zones that do not overlap.
void link_neighbours(std::span<Zone> zones);

}  // namespace underfoot
