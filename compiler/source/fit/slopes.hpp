// All the embankments of a source, or all its cuttings, as one surface.
#pragma once

#include <vector>

#include "compiler/geo/hull_index.hpp"
#include "compiler/source/fit/facets.hpp"

namespace underfoot::fit {

/// The highest of some facets for a fill, and the lowest for a cut. Const and thread-safe.
class Slopes {
 public:
  Slopes() = default;
  /// Leaves out the facets that have no reach.
  Slopes(std::span<const Facet> facets, SlopeKind kind);

  /// Null where no facet reaches.
  const Plane* at(Point p) const;

  const std::vector<Hull>& outlines() const { return outlines_; }

  /// Every line across which at() changes, but for the rim.
  std::vector<BreakLine> creases() const;

 private:
  void add_creases(uint32_t id, std::vector<BreakLine>& out) const;
  /// Appends the parts of a line on facet `id` that none of `others` hides.
  void add_what_shows(const BreakLine& line, uint32_t id, std::span<const uint32_t> others,
                      std::vector<BreakLine>& out) const;

  double sign_ = 1;
  std::vector<Plane> planes_;
  std::vector<Hull> outlines_;
  HullIndex index_;
};

}  // namespace underfoot::fit
