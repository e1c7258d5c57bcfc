#include "runtime/route/ends.hpp"

#include <numbers>

#include "base/error.hpp"
#include "base/plan_vectors.hpp"
#include "base/text/strings.hpp"
#include "format/hazard_tree.hpp"

namespace underfoot {
namespace {

/// The same as a cursor's default allowance.
constexpr double kAllowance = 0.5;
/// How far an end may be from its node, in metres in plan and in height. Nodes keep clear of edges,
/// and an end need not.
constexpr double kNodeReach = 1.5, kSameLayer = 0.75;

/// The ground's slope in degrees, measured over a metre, or less where the ground ends.
double slope_at(const Footing& footing, SurfaceReader& surfaces) {
  const auto gradient = [&](double x, double y) {
    double rise = 0, run = 0;
    for (const double side : {-0.5, 0.5}) {
      const auto* ground =
          ground_of(surfaces.at({footing.at.x + side * x, footing.at.y + side * y}));
      if (ground == nullptr) continue;
      rise += side > 0 ? ground->z - footing.z : footing.z - ground->z;
      run += 0.5;
    }
    return run > 0 ? rise / run : 0;
  };
  return std::atan(length_of({gradient(1, 0), gradient(0, 1)})) * 180 / std::numbers::pi;
}

/// A leaf is judged by its worst place, so a point in one that is not walkable may still have a
/// good way out. This follows the real ground along it.
bool has_way(const Footing& from, Point to, const Passage& passage, SurfaceReader& surfaces) {
  constexpr double kMostSamples = 4096;
  const double length = distance_between(from.at, to);
  const int steps = int(std::clamp(std::ceil(length / kDeckSampleSpacing), 8.0, kMostSamples));
  const double most_step = kMostStep * std::max(1.0, length / steps / kDeckSampleSpacing);
  double last_z = from.z;
  for (int step = 0; step <= steps; ++step) {
    const double share = static_cast<double>(step) / steps;
    const Point at{std::lerp(from.at.x, to.x, share), std::lerp(from.at.y, to.y, share)};
    const StoredSurface* ground = ground_of(surfaces.at(at));
    if (ground == nullptr || std::abs(ground->z - last_z) > most_step) return false;
    const Footing footing = footing_on(*ground, at);
    if (passage.at(footing) != Hindrance::none ||
        slope_at(footing, surfaces) > passage.limits().max_slope_deg) {
      return false;
    }
    last_z = footing.z;
  }
  return true;
}

Footing end_at(Point at, double z_ref, const std::string& name, const TerrainDescription& terrain,
               SurfaceReader& surfaces) {
  const std::span<const StoredSurface> column = surfaces.at(at);
  if (column.empty()) {
    const Box bounds = terrain.bounds();
    throw Error("route: there is no terrain at the " + name + ", " + place_text(at) +
                "; give a point in the database's coordinates, which run from " +
                place_text({bounds.xmin, bounds.ymin}) + " to " +
                place_text({bounds.xmax, bounds.ymax}));
  }
  const auto above = std::ranges::upper_bound(column, z_ref + kAllowance, {}, &StoredSurface::z);
  return footing_on(above == column.begin() ? *above : above[-1], at);
}

}  // namespace

std::string place_text(Point p) {
  return exact_text(std::round(p.x * 1000) / 1000) + "," +
         exact_text(std::round(p.y * 1000) / 1000);
}

Ends ends_of(const RouteRequest& request, const TerrainDescription& terrain,
             SurfaceReader& surfaces) {
  return {end_at(request.from, request.from_z, "start", terrain, surfaces),
          end_at(request.to, request.to_z, "goal", terrain, surfaces)};
}

void refuse_route(const Footing& from, const Footing& to, const std::string& why) {
  throw Error(Fault::no_route,
              "no route from " + place_text(from.at) + " to " + place_text(to.at) + ": " + why);
}

NodeId nearest_node(const Footing& footing, const RouteMap& map) {
  NodeId nearest = kNoNode;
  double least = INFINITY;
  for (const NodeId id : map.nodes_near(footing.at, kNodeReach)) {
    const double distance = distance_between(footing.at, map.point(id));
    if (distance >= least || std::abs(map.node(id).z * kLeafHeightUnit - footing.z) > kSameLayer) {
      continue;
    }
    nearest = id, least = distance;
  }
  return nearest;
}

Terminal terminal_at(const Footing& footing, Walkable& walkable, SurfaceReader& surfaces) {
  const Passage& passage = walkable.passage();
  const LeafSpace& space = passage.map().space();
  const LeafIndex leaf = space.leaf_at(footing.at);
  if (footing.is_ground() && walkable.has(leaf)) return {footing.at, {{leaf}}};

  Terminal terminal{footing.at, {}};
  if (passage.at(footing) != Hindrance::none) return terminal;
  const NodeId node = nearest_node(footing, passage.map());
  if (node != kNoNode && passage.allows(node)) return {footing.at, {{{}, node}}};
  if (!footing.is_ground()) return terminal;
  for (const Heading way : kHeadings) {
    const LeafIndex next = moved(leaf, way.x, way.y);
    if (walkable.has(next) && has_way(footing, space.centre(next), passage, surfaces)) {
      terminal.places.push_back({next});
    }
  }
  return terminal;
}

std::string why_forbidden(const Footing& footing, const Passage& passage) {
  const RouteMap& map = passage.map();
  const LeafIndex leaf = map.space().leaf_at(footing.at);
  const std::string over_slope = " degrees, above the limit of " +
                                 rounded_text(passage.limits().max_slope_deg) +
                                 "; move it, or allow more";
  Hindrance hindrance = passage.at(footing);
  const bool at_point = hindrance != Hindrance::none;
  if (!at_point && !footing.is_ground()) {
    const NodeId node = nearest_node(footing, map);
    if (node != kNoNode && map.node(node).slope * kLeafSlopeUnit > passage.limits().max_slope_deg) {
      return "is on a slope of " + rounded_text(map.node(node).slope * kLeafSlopeUnit) + over_slope;
    }
    return "is on a deck or in a tunnel, at height " + rounded_text(footing.z) +
           ", that has no room for a vehicle there; move it, or give the height of another surface";
  }
  if (!at_point) hindrance = passage.in_leaf(leaf);
  const double depth =
      at_point ? passage.water_at(footing.at) - footing.z : passage.deepest_in(leaf);
  switch (hindrance) {
    case Hindrance::barrier:
      return "is on a barrier; move it to one side";
    case Hindrance::earthwork:
      return at_point ? "is in a crater or on a berm; move it"
                      : "is beside a crater or a berm; move it further away";
    case Hindrance::flood:
      return (at_point ? "is in " : "is beside ") + rounded_text(depth) +
             " m of flood water, and the fording depth is " + rounded_text(passage.limits().ford) +
             " m; move it, or ford deeper";
    case Hindrance::fire:
      return "is on burned ground; move it";
    case Hindrance::open_water:
      return "is in or beside a lake or a wide river; move it ashore";
    case Hindrance::slope:
      return "is on a slope of " + rounded_text(map.tree().leaf(leaf).slope * kLeafSlopeUnit) +
             over_slope;
    default:
      return "is at a step, under a low ceiling or at the terrain's rim; move it to open ground";
  }
}

}  // namespace underfoot
