// Routes over the walkable leaves of the hazard tree, and over decks and through tunnels.
#pragma once

#include <functional>
#include <memory>

#include "runtime/route/route.hpp"

namespace underfoot {

class Hazards;
class RouteMap;

/// The terrain at one moment, for any thread to read while events go on.
struct RouteScene {
  std::shared_ptr<const RouteMap> map;
  std::shared_ptr<const Hazards> hazards;
};

/// Throws Error if a member is out of range.
void check_route_request(const RouteRequest& request);

/// Used by one thread at a time, and never during an event. It keeps nothing that depends on the
/// events or on a request, so a route is a pure function of those and the database.
class Router {
 public:
  /// `hazards` must outlive it. Cheap: the decks are read for the first route.
  explicit Router(Hazards& hazards);
  ~Router();

  /// Quick. What it returns finds the route in the present state, on any thread, while events go on
  /// and even after this object has gone. Both throw Error: with Fault::no_route and the reason if
  /// the request is sound but has no answer.
  std::function<Route()> prepare(const RouteRequest& request);
  /// Throws Error if the database has no hazard tree.
  RouteScene scene();

 private:
  Hazards& hazards_;
  std::shared_ptr<const RouteMap> map_;
};

}  // namespace underfoot
