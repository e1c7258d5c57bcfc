// A pavement as a Source, in the database's coordinates.
#pragma once

#include <memory>
#include <vector>

#include "compiler/geo/grid_map.hpp"
#include "compiler/readers/opendrive/pavement.hpp"

namespace underfoot::opendrive {

/// `lines` are the pavement's, and `map` leads from its frame to the database's. Throws Error.
SourcePtr source_of(std::unique_ptr<const Pavement> pavement, std::vector<BreakLine> lines,
                    std::unique_ptr<GridMap> map);

}  // namespace underfoot::opendrive
