// What the later stages know of a source that is fitted into the ground.
#pragma once

#include <memory>
#include <vector>

#include "compiler/source/fit/rim.hpp"
#include "compiler/source/fit/structure_map.hpp"

namespace underfoot {

/// In metres. A slope is followed until it lies kSlopeHorizon inside the ground or clear above it,
/// and no further than kLongestSlope from the rim.
inline constexpr double kSlopeHorizon = 5, kLongestSlope = 500;

struct GradeRules {
  double gradient = 0.5;  ///< Of cuttings and embankments: the tangent of `side_slope`.
  double max_fill = 12, clearance = 1;
};

struct Fitting {
  GradeRules rules;
  SourcePtr earlier;  ///< As it was before it was cut and filled.
  /// What `follow` adds to the heights of the source. Null for `grade`.
  std::shared_ptr<const Field> lift;
  /// The source where it ends up, without its furniture. Null if it has none.
  SourcePtr bare;
  fit::StructureMap structures;
  /// Where embankments begin, and where cuttings do.
  fit::Rim filled_rim, cut_rim;
  double reach = 0;  ///< In metres from the rim, of the longest slope.
  /// The widest spacing that holds the slopes and the lift, for each place that they have.
  std::vector<Detail> needs;
};

}  // namespace underfoot
