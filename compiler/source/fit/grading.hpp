// The cuttings and embankments that take the ground to a source's rim.
#pragma once

#include <optional>
#include <vector>

#include "compiler/source/fit/fitting.hpp"
#include "compiler/source/fit/slopes.hpp"

namespace underfoot::fit {

/// The outdoor ground of a column. Null if it has no surface.
const Surface* ground_of(std::span<const Surface> column);

/// The ground becomes min(max(ground, embankments), cuttings). So where two rims are too close for
/// the slope between them, the lower is met, and the higher stands on a wall. A source that was
/// fitted before is never changed, and its rim holds back the fill. Const and thread-safe.
class Grading {
 public:
  /// `rim` is that of `road`.
  Grading(SourcePtr earlier, SourcePtr road, const Rim& rim,
          const std::vector<Structure>& structures, const GradeRules& rules);

  /// Cuts and fills `column`, which is the earlier sources' at `p`, where the road has `own`. Fill
  /// that carries the road leaves no surface. Returns how far the ground has risen.
  double regrade(Point p, std::span<const Surface> own, std::vector<Surface>& column,
                 Neighbourhood* around) const;

  bool is_over_max_fill(const Vec3& point) const;

  const Fitting& fitting() const { return fitting_; }
  const Source& road() const { return *road_; }
  const SourcePtr& shared_road() const { return road_; }
  std::array<const Slopes*, 3> slopes() const { return {&fills_, &abutments_, &cuts_}; }
  const Slopes& cuts() const { return cuts_; }

  /// Boxes that cover the slopes and the road, and do not overlap.
  std::vector<Box> area() const;

  /// The far end of a slope that never meets the ground, if there is one.
  std::optional<Point> loose_end() const { return loose_end_; }

 private:
  enum class Against { ground, fill, both };

  void find_reaches(std::vector<Facet>& facets, SlopeKind kind, Against against);
  double reach_of(const Facet& facet, SlopeKind kind, Against against) const;
  bool is_kept(const Surface& surface) const { return is_fitted_[surface.source]; }
  /// The cutting at `p`, if it leaves the clearance under `road`.
  std::optional<Surface> cut_under(const Surface& road, Point p, const Surface& like,
                                   Neighbourhood* around) const;
  /// Takes the ground at `place` to a new level, where it stays a surface if it `shows`.
  void replace_ground(std::vector<Surface>& column, size_t place, const Surface& ground, bool shows,
                      Neighbourhood* around) const;

  Fitting fitting_;
  SourcePtr road_;
  std::vector<bool> is_fitted_;  ///< For each of the earlier parts.
  Slopes fills_, cuts_;
  Slopes abutments_;  ///< The cones that end an embankment beside a deck, but not under it.
  std::optional<Point> loose_end_;
};

}  // namespace underfoot::fit
