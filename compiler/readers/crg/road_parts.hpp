// An OpenCRG road before it is a source, for a reader that lays it on a road of its own.
#pragma once

#include <optional>

#include "base/reporter.hpp"
#include "compiler/readers/crg/road.hpp"

namespace underfoot::crg {

struct Reading {
  /// Otherwise a file with no modifiers is moved so that it starts at the origin.
  bool keeps_place = false;
  std::optional<VoidMode> voids;  ///< In place of the file's own rule.
};

struct RoadParts {
  Grid grid;
  Sections sections;
  ReferenceLine line;
  Fades fades;
  double first_u = 0;
};

/// Applies the file's modifiers. Throws Error.
RoadParts build_parts(RoadFile road, const Reading& reading, Reporter& reporter);

}  // namespace underfoot::crg
