// What a database records of how it was compiled.
#pragma once

#include <string>

#include "format/file_layout.hpp"

namespace underfoot {

/// No database promises less than this, in metres. Within as much of an edge, in plan, an answer
/// may be that of either side.
inline constexpr double kLeastTolerance = 0.001;

inline constexpr PartTag kProvenancePart{'P', 'R', 'O', 'V'};

struct Provenance {
  double tolerance = 0;  ///< How far an answer with status 0 may be from the sources.
  std::string layout;    ///< The keys that decide the surfaces, as the text of a layout.
};

}  // namespace underfoot
