// The top surface on a grid in memory, for the formats that scale heights by their range.
#pragma once

#include <vector>

#include "compiler/export/export_job.hpp"

namespace underfoot {

inline constexpr double kMaxTopHeights = 16385.0 * 16385;

struct TopHeights {
  /// Throws Error unless there are 2 x 2 posts, and terrain at one of them.
  TopHeights(const ExportJob& job, const RasterGrid& posts);

  RasterGrid grid;             ///< In the database's coordinates.
  double datum;                ///< The database's height that the rest count from.
  std::vector<float> heights;  ///< NaN in a void.
  double low = 0, high = 0;
  size_t voids = 0;
};

/// A strip of this many rows is worth a task of its own.
inline constexpr int kStripRows = 32;

}  // namespace underfoot
