// What lies in one of the user's zones, and what each spacing would make of it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/plan/subdivision.hpp"

namespace underfoot {

struct SpacingError {
  double spacing = 0;
  uint64_t posts = 0;
  double max_error = 0;
  double over_tolerance = 0;  ///< The share of cells that are over it.
  bool sampled = false;       ///< There were too many cells to look at each one.
};

struct MaterialShare {
  uint16_t material = 0;
  double share = 0;  ///< Of all surfaces in the zone, by area.
};

struct ZoneSurvey {
  std::vector<std::string> sources;
  std::optional<double> lowest, highest;  ///< Unset if the zone has no terrain.
  std::vector<MaterialShare> materials;   ///< The commonest first.
  std::vector<SpacingError> errors;       ///< From coarse to fine.
  /// What the scanner would do here if the layout had no zones. The spacing of its finest zone is
  /// the one that holds the tolerance throughout.
  Scan advice;
};

/// The settings must have a tolerance. Throws Error if a source cannot be read.
ZoneSurvey survey_zone(BuildInput input, const ZoneSpec& zone);

/// One for each zone, without an extension: its name in ASCII letters, digits, '-' and '_' and the
/// letters beyond ASCII, or "zone-N". They differ even where the file system ignores case.
std::vector<std::string> zone_file_names(const std::vector<ZoneSpec>& zones);

}  // namespace underfoot
