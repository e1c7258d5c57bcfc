// How fine the scanner may go over each source.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "compiler/source/build_input.hpp"

namespace underfoot {

/// Without a tolerance in the layout, a road that lies off the lattice is resampled to this.
inline constexpr double kRoadTolerance = 0.01;

struct Refinement {
  const Source* source = nullptr;
  bool scanned = false;  ///< False if the source needs only the spacing that it has or was given.
  double tolerance = 0;
  int finest = 0;  ///< The level at which refinement stops.
  /// A scan without a tolerance starts here, if the probes of coarser cells could miss its shape.
  int coarsest = kMaxLevel;
  /// The level of the zones that the source has whatever the scanner finds, if it has any.
  std::optional<int> own_level;
  /// The level whose posts are this source's own, if it is a raster on the lattice.
  std::optional<int> pixel_level;
};

/// One for each of the source's parts.
std::vector<Refinement> refinements_of(BuildInput input);

/// That any of the sources may be refined to.
double finest_spacing(BuildInput input, std::span<const Refinement> refinements);

/// The finest level at which every cell of the source can still be numbered.
int finest_numbered_level(BuildInput input);

}  // namespace underfoot
