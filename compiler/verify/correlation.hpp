// Measures a database against the sources that it should have been compiled from.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "compiler/readback/open_terrain.hpp"
#include "compiler/source/build_input.hpp"
#include "compiler/verify/check.hpp"
#include "compiler/verify/error_map.hpp"
#include "compiler/verify/point_check.hpp"

namespace underfoot {

struct WorstPlace {
  Point at;
  double error = 0, source_z = 0, database_z = 0;
  uint32_t zone = 0;
  bool over_tolerance = false;

  /// A mesh has a smaller tolerance than a raster, so the largest error may not be the one that
  /// fails.
  bool is_worse_than(const WorstPlace& other) const {
    return std::pair(over_tolerance, error) > std::pair(other.over_tolerance, other.error);
  }
};

/// Of the height errors away from edges. Where there are several layers, the worst one counts.
struct ErrorStatistics {
  uint64_t samples = 0, over_tolerance = 0;
  double max = 0;
  double area = 0, squares = 0;  ///< Sums over the samples that are spread evenly.

  /// By area, so that fine zones count for no more than they cover.
  double rms() const { return area > 0 ? std::sqrt(squares / area) : 0; }
  void merge(const ErrorStatistics& other);
};

struct Correlation {
  double tolerance = 0;
  ErrorStatistics errors;
  double p99 = 0;                      ///< By area, and at most 2 % too high.
  std::vector<WorstPlace> worst;       ///< Up to ten that lie apart, the worst first.
  std::vector<ErrorStatistics> zones;  ///< By id.
  Check layers;                        ///< A missing or extra layer, or a wrong material.
  double step_area = 0;                ///< Wrong, but within 1 mm of an edge.
  Departures departures;
  ErrorMap map;

  bool passed() const { return errors.over_tolerance == 0 && layers.passed(); }
};

/// Samples every cell at a post, its centre and a scattered point, every raster at its pixels,
/// every triangle at its middle, and every edge on both sides. The map has up to `map_side` pixels
/// along its longer side, and a cell that is larger than a pixel is sampled in each. The result
/// does not depend on the threads.
Correlation correlate(const OpenTerrain& terrain, BuildInput input, Tolerances tolerances,
                      int map_side, Reporter& reporter);

}  // namespace underfoot
