// The exact edges of a compiled terrain: where its heights jump, or its material changes.
#pragma once

#include <optional>
#include <vector>

#include "compiler/source/source.hpp"
#include "layout-tool/server/inspect/cut_cells.hpp"

namespace underfoot::tool {

/// Heights that differ by more than this many metres across a line make a step.
inline constexpr double kLeastStep = 0.002;

struct Edge {
  Point from, to;
};

struct Edges {
  std::vector<Edge> steps;    ///< A height jumps, or a level ends.
  std::vector<Edge> borders;  ///< Only a material changes, within a cut cell.
};

/// Those in the cells that touch `box`. Empty if they are too many to find in a moment. Throws
/// Error if a page is damaged.
std::optional<Edges> edges_in(const OpenTerrain& terrain, const Box& box);

/// The shares of the way from `from` to `to` at which the terrain has an edge, in order.
std::vector<double> edges_along(const OpenTerrain& terrain, Point from, Point to);
/// The same for the steps of a source.
std::vector<double> steps_along(const Source& source, Point from, Point to);

}  // namespace underfoot::tool
