// How fine the scanner may go over each source.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "compiler/source/build_input.hpp"

namespace underfoot {

/// The tolerance that meshes are zoned for when the layout names none.
inline constexpr double kMeshTolerance = 0.01;
/// Without a min_spacing, a true step is drawn this wide: less than a tyre's footprint.
inline constexpr double kDefaultStepSpacing = 0.125;

/// The finest level that each reason for refining may reach.
struct Refinement {
  const Source* source = nullptr;
  int for_error = 0;     ///< Continuous ground that is over the tolerance.
  int for_step = 0;      ///< Never finer than for_error.
  int for_material = 0;  ///< An edge between two of the source's own materials.
  bool scanned = false;  ///< False if the source keeps the spacing that it has or was given.
  /// The level whose posts are this source's own, if it is a raster on the lattice.
  std::optional<int> pixel_level;
};

/// One for each of the source's parts.
std::vector<Refinement> refinements_of(BuildInput input);

/// Places of one kind of step that lie closer than this are reported as one.
double step_gap(BuildInput input, std::span<const Refinement> refinements);

}  // namespace underfoot
