// A road's surface, from its grid and its reference line.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/readers/crg/corridor.hpp"
#include "compiler/readers/crg/grid.hpp"
#include "compiler/source/source.hpp"

namespace underfoot::crg {

/// The places of the long sections: at least two values of v, ascending.
class Sections {
 public:
  explicit Sections(std::vector<double> v);

  const std::vector<double>& v() const { return v_; }
  double narrowest() const { return narrowest_; }

  struct Lane {
    size_t section;  ///< On its right.
    double share, per_width;
  };
  /// Beyond the outer sections, as on them.
  Lane lane_of(double v) const;

 private:
  std::vector<double> v_, per_width_;
  double narrowest_ = 0;
  bool even_ = true;
};

/// Of posts that are as close as the road's own.
double spacing_of(const Sections& sections, const ReferenceLine& line);

/// A height, and how it changes along a segment and with v. NaN in a hole.
struct Height {
  double z, by_t, by_v;
  bool filled;
};

/// Grid, slope and banking together, without the fading of the ends.
Height height_at(const Grid& grid, const Sections& sections, const ReferenceLine& line,
                 const Station& station, Grid::Cache& cache);

/// Over `length` metres at one end of a road, its heights fade to `base`.
struct Fade {
  double length = 0, base = 0;
};

struct Fades {
  Fade in, out;

  /// `height` is that at `station`, on a road of `rows` rows that are `increment` apart. Where the
  /// two lengths overlap, only the end's counts.
  Height apply(Height height, const Station& station, size_t rows, double increment) const;
};

struct RoadRules {
  Fades fades;
  double clearance = 1;  ///< Passes closer than this are one, and the higher wins.
  uint16_t material = kNoMaterial;
};

SourcePtr make_road(Grid grid, Sections sections, ReferenceLine line, const RoadRules& rules);

}  // namespace underfoot::crg
