#include "cli/tools/demo/crossing.hpp"

#include <array>
#include <cmath>

#include "base/plan_vectors.hpp"

namespace underfoot {
namespace {

constexpr double kTruckSpeed = 3, kSoilStep = 0.001;
constexpr double kTyreRadius = 0.5, kTyreWidth = 0.3, kHalfTrack = 1, kAxleGap = 3.5;
/// What one wheel bears, in kilograms, and its shock absorber, in N s/m.
constexpr double kCornerMass = 1500, kShockAbsorber = 20000;
constexpr double kWaitForGround = 10;

/// A line on the ground, with a cursor that has all of it.
struct Way {
  Way(const uf::Terrain& terrain, Point first, Point last)
      : cursor(terrain.cursor()),
        from(first),
        length(std::hypot(last.x - first.x, last.y - first.y)),
        ahead((last - first) * (1 / length)),
        left{-ahead.y, ahead.x} {
    const Point middle = at(length / 2, 0);
    cursor.wait(middle.x, middle.y, length / 2 + kAxleGap + 1, kWaitForGround);
  }

  Point at(double along, double across) const { return from + ahead * along + left * across; }
  double height(double along, double across) {
    return cursor.query(at(along, across).x, at(along, across).y).z;
  }

  uf::Cursor cursor;
  Point from;
  double length;
  Point ahead, left;
};

}  // namespace

double mean_track_height(const uf::Terrain& terrain, Point from, Point to) {
  constexpr int kSamples = 200;
  Way way(terrain, from, to);
  double sum = 0;
  for (int k = 0; k < kSamples; ++k) sum += way.height(way.length * k / kSamples, kHalfTrack);
  return sum / kSamples;
}

double cross_soft_ground(const uf::Terrain& terrain, Point from, Point to) {
  const double before = mean_track_height(terrain, from, to);
  Way way(terrain, from, to);
  struct Corner {
    double along, across, z = 0, climb = 0;
  };
  std::array<Corner, 4> corners{
      {{0, kHalfTrack}, {0, -kHalfTrack}, {-kAxleGap, kHalfTrack}, {-kAxleGap, -kHalfTrack}}};
  for (Corner& corner : corners) corner.z = way.height(corner.along, corner.across) + kTyreRadius;

  while (corners.back().along < way.length) {
    for (Corner& corner : corners) {
      const Point hub = way.at(corner.along, corner.across), velocity = way.ahead * kTruckSpeed;
      const uf_soil_wheel wheel{sizeof(uf_soil_wheel),
                                {hub.x, hub.y, corner.z},
                                {way.left.x, way.left.y, 0},
                                {velocity.x, velocity.y, corner.climb},
                                kTruckSpeed / kTyreRadius,
                                kTyreRadius,
                                kTyreWidth};
      const double lift = way.cursor.soil_step(wheel, kSoilStep).force[2];
      corner.climb += ((lift - kShockAbsorber * corner.climb) / kCornerMass - 9.81) * kSoilStep;
      corner.z += corner.climb * kSoilStep;
      corner.along += kTruckSpeed * kSoilStep;
    }
  }
  return before - mean_track_height(terrain, from, to);
}

}  // namespace underfoot
