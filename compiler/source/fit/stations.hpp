// Stations: places along a road's lines, each with the smoothed height of the ground there.
#pragma once

#include <functional>
#include <vector>

#include "compiler/geo/nearest_segment.hpp"
#include "compiler/source/alignment.hpp"
#include "compiler/source/fit/rim.hpp"

namespace underfoot::fit {

struct Station {
  Point at;
  Point along;    ///< A unit vector.
  double length;  ///< Of the line that it stands for.
  double z = 0, grade = 0;
};

/// Finds the stations near a point. Const and thread-safe.
class Stations {
 public:
  explicit Stations(std::vector<Station> stations);

  double distance_to(Point p) const { return tree_.to(p).first; }

  template <class Visit>
  void for_each_within(Point p, double radius, Visit&& visit) const {
    tree_.for_each_within(p, radius, [&](uint32_t id) { visit(stations_[id]); });
  }

 private:
  std::vector<Station> stations_;
  NearestSegment tree_;
};

/// About `step` apart along the alignment's lines or, if it has none, midway between the rims of
/// `road`. Their heights are those of `ground`, smoothed over `smoothing` metres to each side.
/// Under a bridge and over a tunnel the ground does not count. A pad gets one station, for a plane.
/// Empty if there is no ground.
std::vector<Station> smoothed_stations(const Alignment& alignment, const Source& road,
                                       const Source& ground, double step, double smoothing);

}  // namespace underfoot::fit
