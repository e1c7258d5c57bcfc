// The ground beside a fitted source, worked out from true cones around its rim. It shares nothing
// with the facets that the compiler builds.
#pragma once

#include <vector>

#include "compiler/source/fit/fitting.hpp"

namespace underfoot {

/// The embankments of one rim, or its cuttings, over a small area. For one thread.
class TrueSlopes {
 public:
  /// `sign` is 1 for embankments and -1 for cuttings. Answers for the points of `box`, from the
  /// parts of `rim` within `reach` of it.
  TrueSlopes(const fit::Rim& rim, double sign, double gradient, const Box& box, double reach);

  /// Ends the slopes upright wherever their rim runs into a tunnel.
  void end_at_portals(const fit::StructureMap& structures);

  /// The heights that ground at `z` may be taken to: up by an embankment, or down by a cutting.
  /// They are one height beside a straight rim. Around a corner, flat facets stand a little proud.
  /// `earlier` tells where a slope has gone so far into the ground that it has ended.
  /// Under a deck no cone is owed, for it may be that of the deck's own abutment.
  Interval moved(Point p, double z, const Source& earlier, bool under_deck = false) const;

  /// Whether a slope begins within `distance` of a point in space.
  bool begins_near(const Vec3& point, double distance) const;

 private:
  /// Heights are multiplied by the sign, so a cutting is an embankment upside down.
  struct Run {
    Box box = kNoBox;
    double top = -INFINITY;
    fit::Rim segments;
  };

  struct Portal {
    fit::RimSegment segment;
    Vec3 end;
  };

  /// Whether a portal stands between `p` and the corner of a cone.
  bool is_walled_off(const Vec3& corner, Point p) const;
  /// The point of a segment whose cone is highest at `p`.
  Vec3 apex_for(const fit::RimSegment& segment, Point p) const;
  bool has_ended(const Vec3& apex, Point p, const Source& earlier) const;

  double sign_, gradient_;
  std::vector<Run> runs_;
  std::vector<Portal> portals_;
};

}  // namespace underfoot
