// Which leaves are river.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/reporter.hpp"
#include "compiler/derive/measured_ground.hpp"
#include "compiler/derive/relief.hpp"
#include "compiler/layout/layout.hpp"
#include "format/river_profile.hpp"
#include "format/terrain.hpp"

namespace underfoot {

/// Not 0 for a river. The grid's first leaf is (0, 0).
using RiverMarks = LeafValues<uint8_t>;

/// Marks the leaves of the layout's [[river]] files. Throws Error.
void mark_mapped_rivers(const Layout& layout, const TerrainDescription& plan, const LeafGrid& grid,
                        RiverMarks& marks, Reporter& reporter);

/// Marks the leaves through which enough sloping ground drains: `catchment` square metres, or a
/// default for this terrain.
void mark_drained_rivers(const MeasuredGround& ground, double spacing,
                         std::optional<double> catchment, RiverMarks& marks);

/// Drops the marks that have no ground, joins rivers that meet only at a corner, and lists them.
std::vector<RiverLeaf> settle_rivers(const MeasuredGround& ground, RiverMarks& marks);

/// Adds the lakes that the rivers touch to the list and the marks, so that the rivers' profile is
/// level across them.
void add_lakes(const MeasuredGround& ground, RiverMarks& marks, std::vector<RiverLeaf>& rivers);

}  // namespace underfoot
