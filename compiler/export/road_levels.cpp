#include "compiler/export/road_levels.hpp"

#include <cmath>

namespace underfoot {
namespace {

/// Over this many metres, no slope that can be driven rises by a query's allowance.
constexpr double kLongestRoll = 0.25;
/// After the first, a z that is further from every surface than this chooses none. Many files have
/// a z of 0 throughout.
constexpr double kNearLevel = 2;

}  // namespace

double LevelFollower::height_at(Point p, double z_ref) {
  const uf_sample sample = cursor_.query(p.x, p.y, z_ref);
  if ((sample.status & UF_COARSE) != 0) terrain_.refuse_damage(p);
  return (sample.status & (UF_OUTSIDE | UF_BAD_INPUT)) != 0 ? NAN : sample.z;
}

double LevelFollower::roll(Vec3 from, Point to) {
  const Point way = to - from.plan();
  const int steps = static_cast<int>(length_of(way) / kLongestRoll) + 1;
  for (int step = 1; step < steps; ++step) {
    const double z = height_at(from.plan() + way * (1.0 * step / steps), from.z);
    if (!std::isnan(z)) from.z = z;
  }
  return height_at(to, from.z);
}

void LevelFollower::set_heights(RoadLine& road, std::span<const Vec3> path) {
  std::vector<crg::Node>& nodes = road.line.nodes;
  std::vector<double> wanted(nodes.size(), NAN);
  for (size_t k = 0; k < path.size(); ++k) {
    if (std::isfinite(path[k].z)) wanted[road.nearest_nodes[k]] = path[k].z;
  }
  const auto rolled = [&](size_t from, size_t to) {
    return roll({nodes[from].at.x, nodes[from].at.y, nodes[from].z}, nodes[to].at);
  };
  nodes[0].z = std::isfinite(path[0].z) ? nearest_level(nodes[0].at, path[0].z)
                                        : height_at(nodes[0].at, INFINITY);
  // The nodes before this one are on a level that the path chose.
  size_t unsettled = std::isfinite(path[0].z) ? 1 : 0;
  for (size_t k = 1; k < nodes.size(); ++k) {
    nodes[k].z = rolled(k - 1, k);
    const double chosen = std::isnan(wanted[k]) ? NAN : nearest_level(nodes[k].at, wanted[k]);
    if (!(std::abs(chosen - wanted[k]) <= kNearLevel)) continue;
    // The chosen level is followed back, until it joins the one that the road was on.
    double z = chosen;
    for (size_t back = k; !std::isnan(z) && z != nodes[back].z; --back) {
      nodes[back].z = z;
      if (back == unsettled) break;
      z = rolled(back, back - 1);
    }
    unsettled = k + 1;
  }
}

double LevelFollower::nearest_level(Point p, double z) {
  Layers layers;
  layers.read(cursor_, p);
  if (layers.damaged) terrain_.refuse_damage(p);
  double nearest = NAN;
  for (size_t k = 0; k < layers.count; ++k) {
    if (k == 0 || std::abs(layers[k].z - z) < std::abs(nearest - z)) nearest = layers[k].z;
  }
  return nearest;
}

}  // namespace underfoot
