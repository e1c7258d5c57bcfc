// A compiled terrain's levels beside those of its sources.
#pragma once

#include <optional>
#include <vector>

#include "compiler/source/source.hpp"

namespace underfoot::tool {

struct Comparison {
  /// For each compiled level, the height of its own in the source, if that has one.
  std::vector<std::optional<double>> paired;
  std::vector<double> missing;  ///< The source's other levels, which the terrain lacks.
  bool on_edge = false;         ///< The source was read on the other side of an edge.
};

/// Pairs each level with at most one of the other list. Both run from the lowest up.
Comparison pair_levels(const std::vector<double>& compiled, const std::vector<double>& source);

/// One for each point, whose compiled heights are given. Within 1 mm of a step in the source, a
/// database may answer for either side, so there the side that fits better counts.
std::vector<Comparison> compare(const Source& source, std::span<const Point> points,
                                const std::vector<std::vector<double>>& compiled);

}  // namespace underfoot::tool
