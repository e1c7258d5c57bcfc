// The layout keys of land cover, and of rivers, which are read in the same way.
#pragma once

#include "compiler/readers/key_values.hpp"

namespace underfoot {

/// A relative path starts at `folder`. They throw Error.
LandCoverSpec read_land_cover(const Setting& table, const std::filesystem::path& folder);
RiverSpec read_river(const Setting& table, const std::filesystem::path& folder);

}  // namespace underfoot
