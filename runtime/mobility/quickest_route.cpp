#include "runtime/mobility/quickest_route.hpp"

#include "base/error.hpp"
#include "format/database.hpp"
#include "runtime/hazards/hazards.hpp"
#include "runtime/mobility/quickest_shaping.hpp"
#include "runtime/mobility/vehicle.hpp"
#include "runtime/route/ends.hpp"

namespace underfoot {
namespace {

std::string no_go_text(Rating rating) {
  switch (limit_of(rating)) {
    case UF_LIMIT_SLOPE:
      return "ground that is too steep";
    case UF_LIMIT_SOIL:
      return "soil that is too soft";
    case UF_LIMIT_VEGETATION:
      return "vegetation that is too dense";
    case UF_LIMIT_WATER:
      return "water that is too deep";
    case UF_LIMIT_FIRE:
      return "burned ground";
    case UF_LIMIT_SURFACE:
      return "a surface that is too slippery";
    case UF_LIMIT_POWER:
      return "ground that needs more power";
    default:
      return "a wall, a step, an edge, a barrier or an earthwork";
  }
}

/// The end's own square if it can be crossed, or else a node that can, or else what it is on.
Waypoint waypoint_at(const Footing& end, SpeedField& field) {
  const Square square = field.square_at(end.at);
  if (end.is_ground() && is_go(square.rating)) return Waypoint::of(square);
  const NodeId node = nearest_node(end, field.map());
  if (end.is_ground() && (node == kNoNode || field.is_on_square(node))) return Waypoint::of(square);
  if (node != kNoNode) return Waypoint::of(node);
  throw Error(Fault::no_route, "no route: at " + place_text(end.at) +
                                   " the deck or tunnel has no room for a vehicle; move that end, "
                                   "or give the height of another surface");
}

std::string why_no_way(SpeedField& field, Waypoint start, Waypoint goal) {
  constexpr const char* kSeeMap = "; its mobility map shows where it can go";
  for (const auto& [name, end] : {std::pair{"the start", start}, {"the goal", goal}}) {
    if (const Rating rating = end.rating(field); !is_go(rating)) {
      return name + (" is on or beside " + no_go_text(rating)) + " for this vehicle" + kSeeMap;
    }
  }
  std::string causes;
  uint32_t seen = 0;
  for (const Waypoint waypoint : search_quickest(field, start, goal, NoGo::costly)) {
    const Rating rating = waypoint.rating(field);
    if (is_go(rating) || (seen >> rating & 1) != 0) continue;
    const Point at = waypoint.point(field);
    causes += (seen == 0 ? "" : " and by ") + no_go_text(rating) + " (at " +
              place_text({std::round(at.x), std::round(at.y)}) + ")";
    seen |= 1U << rating;
  }
  if (seen != 0) return "this vehicle is stopped by " + causes + kSeeMap;
  return "gaps in the terrain part them, or they are on levels that nothing joins; check the ends' "
         "heights";
}

Route find_quickest(const RouteScene& scene, const RouteRequest& request,
                    const uf_vehicle& vehicle) {
  SpeedField field(*scene.map, *scene.hazards, vehicle);
  const auto [from, to] = ends_of(request, scene.hazards->database().terrain(), field.surfaces());
  const Waypoint start = waypoint_at(from, field), goal = waypoint_at(to, field);
  std::vector<Waypoint> way;
  if (is_go(start.rating(field)) && is_go(goal.rating(field))) {
    way = search_quickest(field, start, goal, NoGo::forbidden);
  }
  if (way.empty()) refuse_route(from, to, why_no_way(field, start, goal));
  Route route = shape_quickest(from, way, to, field);
  route.generation = scene.hazards->generation();
  return route;
}

}  // namespace

std::function<Route()> prepare_quickest_route(Router& router, const RouteRequest& request) {
  check_route_request(request);
  return [request, vehicle = complete_vehicle(request.vehicle), scene = router.scene()] {
    return find_quickest(scene, request, vehicle);
  };
}

}  // namespace underfoot
