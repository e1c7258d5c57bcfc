// Measures a database against the sources that it should have been compiled from.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "compiler/plan/steps.hpp"
#include "compiler/readback/open_terrain.hpp"
#include "compiler/source/build_input.hpp"
#include "compiler/verify/check.hpp"
#include "compiler/verify/error_map.hpp"

namespace underfoot {

struct WorstPlace {
  Point at;
  double error = 0, source_z = 0, database_z = 0;
  uint32_t zone = 0;
};

/// Of the height errors away from steps. Where there are several layers, the worst one counts.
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
  Check layers;                        ///< A missing or extra layer away from steps.
  double step_area = 0;                ///< Over the tolerance, but excused by a step.
  std::vector<StepCluster> steps;
  ErrorMap map;

  bool passed() const { return errors.over_tolerance == 0 && layers.passed(); }
};

/// Samples every cell at a post, its centre and a scattered point, and the sources at all their
/// landmarks. The map has up to `map_side` pixels along its longer side, and a cell that is larger
/// than a pixel is sampled in each. The result does not depend on the threads. `wanted`, if given,
/// chooses the parts of zones to sample.
Correlation correlate(const OpenTerrain& terrain, BuildInput input, double tolerance, int map_side,
                      Reporter& reporter,
                      const std::function<bool(const Zone&, const Box&)>& wanted = {});

}  // namespace underfoot
