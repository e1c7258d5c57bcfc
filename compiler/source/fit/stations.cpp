#include "compiler/source/fit/stations.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "compiler/source/fit/grading.hpp"
#include "compiler/source/fit/volumes.hpp"

namespace underfoot::fit {
namespace {

std::vector<NearestSegment::Segment> places_of(const std::vector<Station>& stations) {
  std::vector<NearestSegment::Segment> places;
  places.reserve(stations.size());
  for (const Station& one : stations)
    places.push_back({one.at, one.at, static_cast<uint32_t>(places.size())});
  return places;
}

/// Each lies in the middle of its stretch of the line.
std::vector<Station> stations_along(const std::vector<Point>& line, double step) {
  std::vector<double> distances{0};
  for (size_t k = 1; k < line.size(); ++k)
    distances.push_back(distances.back() + length_of(line[k] - line[k - 1]));
  const double length = distances.back();
  const auto point_at = [&](double distance) {
    const size_t end =
        std::lower_bound(distances.begin() + 1, distances.end() - 1, distance) - distances.begin();
    const double own = distances[end] - distances[end - 1];
    return along(line[end - 1], line[end], own > 0 ? (distance - distances[end - 1]) / own : 0);
  };
  std::vector<Station> stations;
  const int count = std::max(2, static_cast<int>(std::ceil(length / step)));
  for (int k = 0; k < count && length > 0; ++k) {
    const Point way = point_at(length * (k + 1) / count) - point_at(length * k / count);
    if (length_of(way) > 0)
      stations.push_back({point_at(length * (k + 0.5) / count), unit(way), length / count});
  }
  return stations;
}

/// The centres of the circles that touch two opposite rims from inside. None for a pad, which is
/// about as wide as it is long: its centres lie close together, and point every way.
std::vector<Station> stations_between_rims(const Source& road, double step) {
  const Rim rim = find_rim(road, 1);
  std::vector<NearestSegment::Segment> segments;
  for (const RimSegment& one : rim)
    segments.push_back({one.from.plan(), one.to.plan(), static_cast<uint32_t>(segments.size())});
  const NearestSegment nearest(std::move(segments));
  const Box box = road.bounds();
  std::vector<Station> stations;
  Box centres = kNoBox;
  double widest = 0;
  for (const Rim& chain : chains_of(rim)) {
    std::vector<Point> line{chain.front().from.plan()};
    for (const RimSegment& one : chain) line.push_back(one.to.plan());
    for (Station station : stations_along(line, step)) {
      const auto distance_at = [&](double inward) {
        return nearest.to(station.at + left_of(station.along) * inward).first;
      };
      Interval radius{0, std::min(box.width(), box.height())};
      for (int halvings = 0; halvings < 20; ++halvings) {
        const double middle = (radius.low + radius.high) / 2;
        (distance_at(middle) > 0.98 * middle ? radius.low : radius.high) = middle;
      }
      station.at = station.at + left_of(station.along) * radius.low;
      const Point opposite = station.at + left_of(station.along) * radius.low;
      // A circle in a corner touches a rim that runs across this one.
      const auto [gap, id] = nearest.to(opposite);
      if (gap >= 0.1 * radius.low || dot(unit(rim[id].way()), station.along) >= -0.8) continue;
      stations.push_back(station);
      centres = centres.joined({station.at.x, station.at.y, station.at.x, station.at.y});
      widest = std::max(widest, radius.low);
    }
  }
  if (std::hypot(centres.width(), centres.height()) < widest / 2) stations.clear();
  return stations;
}

/// One station, which runs up the plane that best fits the ground under a pad. None if there is no
/// ground.
std::vector<Station> station_of_pad(const Source& pad, const Source& ground) {
  constexpr double kPoints = 1e4;
  std::vector<Vec3> found;
  Columns own, under;
  spread_points({pad.bounds()}, kPoints, [&](std::span<const Point> points, double) {
    pad.sample(points, own);
    ground.sample(points, under);
    for (size_t k = 0; k < points.size(); ++k) {
      const Surface* surface = ground_of(under[k]);
      if (surface != nullptr && !own[k].empty())
        found.push_back({points[k].x, points[k].y, surface->z});
    }
  });
  if (found.empty()) return {};
  Vec3 mean = found.front();
  for (size_t k = 1; k < found.size(); ++k)
    mean = along(mean, found[k], 1 / static_cast<double>(k + 1));
  double xx = 1e-6, xy = 0, yy = 1e-6;
  Point with_z;
  for (const Vec3& point : found) {
    const Vec3 off = point - mean;
    xx += off.x * off.x, xy += off.x * off.y, yy += off.y * off.y;
    with_z = with_z + off.plan() * off.z;
  }
  const Point slope = Point{yy * with_z.x - xy * with_z.y, xx * with_z.y - xy * with_z.x} *
                      (1 / (xx * yy - xy * xy));
  const double grade = length_of(slope);
  return {{mean.plan(), grade > 0 ? unit(slope) : Point{1, 0}, 1, mean.z, grade}};
}

/// Gives each station the ground's height, or NaN where that does not count.
void read_ground(std::span<Station> stations, const Source& ground,
                 const StructureMap& structures) {
  Columns columns;
  for (Station& one : stations) {
    ground.sample({&one.at, 1}, columns);
    const Surface* found = ground_of(columns[0]);
    one.z = found != nullptr && !structures.covers(one.at) ? found->z : NAN;
  }
}

/// A stretch with no height runs straight between the stations at its ends.
void span_gaps(std::span<Station> line) {
  for (size_t k = 0, last = SIZE_MAX; k < line.size(); ++k) {
    if (std::isnan(line[k].z)) continue;
    for (size_t gap = last + 1; last != SIZE_MAX && gap < k; ++gap) {
      line[gap].z = std::lerp(line[last].z, line[k].z,
                              static_cast<double>(gap - last) / static_cast<double>(k - last));
    }
    last = k;
  }
}

/// The height at `p` of the plane that best fits the stations around it. It goes by distance in
/// plan, so all the roads of a junction get the same height there.
double fitted_height(const Stations& stations, Point p, double smoothing) {
  // Stations along one line say nothing of the slope across it, and this much damping settles it.
  constexpr double kDamping = 0.05;
  const double radius = smoothing + 2 * std::max(0.0, stations.distance_to(p) - smoothing / 4);
  double sum = 0, z = 0, xx = 0, xy = 0, yy = 0;
  Point mean, with_z;
  stations.for_each_within(p, radius, [&](const Station& one) {
    const Point off = one.at - p;
    const double near = std::max(0.0, 1 - dot(off, off) / (radius * radius));
    const double weight = one.length * near * near * near;
    sum += weight, z += weight * one.z;
    mean = mean + off * weight, with_z = with_z + off * (weight * one.z);
    xx += weight * off.x * off.x, xy += weight * off.x * off.y, yy += weight * off.y * off.y;
  });
  z /= sum, mean = mean * (1 / sum), with_z = with_z * (1 / sum) - mean * z;
  xx = xx / sum - mean.x * mean.x, xy = xy / sum - mean.x * mean.y, yy = yy / sum - mean.y * mean.y;
  const double a = xx + kDamping * yy + 1e-6, b = (1 - kDamping) * xy,
               c = yy + kDamping * xx + 1e-6;
  const Point slope =
      Point{c * with_z.x - b * with_z.y, a * with_z.y - b * with_z.x} * (1 / (a * c - b * b));
  return z - dot(slope, mean);
}

}  // namespace

Stations::Stations(std::vector<Station> stations)
    : stations_(std::move(stations)), tree_(places_of(stations_)) {}

std::vector<Station> smoothed_stations(const Alignment& alignment, const Source& road,
                                       const Source& ground, double step, double smoothing) {
  const StructureMap structures(alignment.structures);
  std::vector<Station> all;
  for (const std::vector<Point>& line : alignment.lines) {
    std::vector<Station> own = stations_along(line, step);
    read_ground(own, ground, structures);
    span_gaps(own);
    all.insert(all.end(), own.begin(), own.end());
  }
  if (all.empty()) {
    all = stations_between_rims(road, step);
    if (all.empty()) return station_of_pad(road, ground);
    read_ground(all, ground, structures);
  }
  std::vector<Station> known = all;
  std::erase_if(known, [](const Station& one) { return std::isnan(one.z); });
  if (known.empty()) return {};
  const Stations measured(std::move(known));
  tbb::parallel_for(size_t{0}, all.size(), [&](size_t k) {
    Station& one = all[k];
    const Point half = one.along * (step / 2);
    const double behind = fitted_height(measured, one.at - half, smoothing),
                 ahead = fitted_height(measured, one.at + half, smoothing);
    one.z = (behind + ahead) / 2, one.grade = (ahead - behind) / step;
  });
  return all;
}

}  // namespace underfoot::fit
