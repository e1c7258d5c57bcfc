// The way from x and y to a road's s and t, and so to its height.
#pragma once

#include <vector>

#include "compiler/readers/opendrive/network.hpp"
#include "compiler/source/field.hpp"

namespace underfoot::opendrive {

/// Whether vehicles travel along lanes of this type, as they do not along a shoulder or a sidewalk.
bool is_carriageway(const Lane& lane);

/// A part of a road that has no step or crease across it, and that turns too little to pass over
/// itself.
class Span {
 public:
  /// A point, as seen from the reference line. It is good to a few centimetres.
  struct Place {
    double s, left;
    Interval carriageway, lanes;  ///< How far these reach to the left there.
  };

  /// The road has no step or crease within `smooth`, which holds `along`.
  Span(uint32_t id, const Road& road, Interval along, Interval smooth);

  uint32_t id() const { return id_; }
  const Road& road() const { return road_; }
  Interval along() const { return along_; }
  /// It runs a little past its ends where the road is smooth, and so agrees with its neighbours.
  Interval reach() const { return {guides_.front().s, guides_.back().s}; }
  /// Holds the t of every lane.
  Interval across() const { return across_; }
  /// How far to the left its nearest centres of curvature lie, on the right and on the left.
  Interval centres() const { return centres_; }
  Box box() const { return box_; }

  Place place_of(Point p) const;

 private:
  struct Guide {
    double s;
    Point at, ahead;
    Interval carriageway, lanes;

    double ahead_of(Point p) const { return dot(p - at, ahead); }
  };

  Guide guide_at(double s) const;
  Place place_between(size_t guide, Point p) const;
  static Place place_past(const Guide& end, Point p);
  Place nearest_place(Point p) const;

  uint32_t id_;
  const Road& road_;
  Interval along_, across_, centres_{-INFINITY, INFINITY};
  Box box_ = kNoBox;
  std::vector<Guide> guides_;
  bool is_tight_ = false;  ///< A centre of curvature is near, so a point may have several places.
};

/// One lane of a group, with the height record that holds.
struct LanePart {
  const LaneGroup* group = nullptr;
  size_t index = 0;
  const Lane::Height* height = nullptr;
  Interval along;  ///< Where both of them hold.

  const Lane& lane() const { return group->lanes[index]; }
};

/// The exact heights of one smooth part of a span. Past its borders it runs on with their slope.
class Patch final : public Field {
 public:
  /// The road itself, across all its bands.
  explicit Patch(const Span& span) : Patch(span, {}, 0) {}
  /// One band of the road's profile, lifted by `raise`.
  Patch(const Span& span, std::optional<size_t> band, double raise)
      : span_(span), along_(span.reach()), band_(band), raise_(raise) {}
  /// A lane that is level, or that is raised more at one edge than at the other.
  Patch(const Span& span, size_t band, const LanePart& lane);

  double height(Point p) const { return height(p, span_.place_of(p).s); }
  /// `near_s` is from Span::place_of().
  double height(Point p, double near_s) const;
  /// The s and t of a point.
  Point station_of(Point p) const;

  void sample_heights(std::span<const Point> points, std::span<double> heights) const override {
    for (size_t k = 0; k < points.size(); ++k) heights[k] = height(points[k]);
  }

 private:
  struct Foot {
    double s, t, z;
    Point ahead;
    double grade;
    double spread;  ///< Metres in the plan for each of s, which is less inside a curve.
    double beyond;  ///< How far the point lies past an end, along `ahead`.
  };

  Foot foot_of(Point p, double near_s) const;
  double profile_at(double s, double t) const;
  double raise_at(double s, double t) const;
  double level_at(const Frame& frame, double s) const;

  const Span& span_;
  Interval along_;
  std::optional<size_t> band_;
  double raise_ = 0;
  LanePart lane_;
};

}  // namespace underfoot::opendrive
