// Compares one piece of a database with the sources.
#pragma once

#include <span>
#include <vector>

#include "compiler/verify/correlation.hpp"

namespace underfoot {

/// The cells of `level` in `box` are sampled.
struct SampledArea {
  Box box;
  int level = 0;
  uint32_t zone = 0;
};

struct PieceErrors {
  /// Errors are counted in bins that grow by 2^(1/64), from a micrometre.
  static int bin_of(double error);
  static double top_of(int bin);

  struct Pixel {
    size_t index;
    float error, at_step;
  };

  uint32_t zone = 0;
  ErrorStatistics errors;
  std::vector<std::pair<int, double>> area_by_bin;
  std::vector<WorstPlace> worst;  ///< Of each sixteenth of the piece.
  Check layers;
  double step_area = 0;
  Departures departures;
  std::vector<Pixel> pixels;
};

struct Comparison {
  const OpenTerrain& terrain;
  BuildInput input;
  Tolerances tolerances;
  RasterGrid map;

  /// Thread-safe.
  PieceErrors compare(const SampledArea& area) const;
};

}  // namespace underfoot
