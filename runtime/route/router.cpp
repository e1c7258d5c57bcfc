#include "runtime/route/router.hpp"

#include <optional>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "format/database.hpp"
#include "format/hazard_tree.hpp"
#include "runtime/hazards/hazards.hpp"
#include "runtime/route/ends.hpp"
#include "runtime/route/shaping.hpp"

namespace underfoot {
namespace {

/// A vehicle in water this much deeper than it can ford, in metres, is going nowhere.
constexpr double kDrowned = 1;
/// A way out of water may be this many metres deeper than the vehicle's start.
constexpr double kEscapeDip = 0.25;
/// A small cache is best: a route seldom returns to a page, and touching fresh memory costs as much
/// as decoding the page again.
constexpr size_t kKeptPages = 4;

/// One request's work.
class Planner {
 public:
  Planner(const RouteMap& map, const Hazards& hazards, const RouteRequest& request)
      : map_(map),
        hazards_(hazards),
        database_(hazards.database()),
        surfaces_(database_.terrain(), database_.zone_index(), pages_of(database_), kKeptPages),
        limits_{request.max_slope_deg, request.ford},
        ends_(ends_of(request, database_.terrain(), surfaces_)) {}

  Route plan() {
    Walkable ground(map_, hazards_, limits_);
    const std::vector<Place> way = find_way(ground);
    if (way.empty()) refuse_route(ends_.from, ends_.to, why_none(ground));
    return shape_route(ends_.from, way, ends_.to, ground, surfaces_);
  }

 private:
  /// The limits under which a vehicle leaves the water or fire that it finds itself in, if any.
  std::optional<Limits> escape_limits(const Passage& passage) const {
    const Hindrance hindrance = passage.at(ends_.from);
    if (hindrance != Hindrance::flood && hindrance != Hindrance::fire) return std::nullopt;
    Limits looser = passage.limits();
    const LeafIndex leaf = map_.space().leaf_at(ends_.from.at);
    if (hindrance == Hindrance::flood) {
      const double depth = passage.water_at(ends_.from.at) - ends_.from.z;
      if (depth > looser.ford + kDrowned) return std::nullopt;
      const double around =
          ends_.from.is_ground() ? std::max(passage.deepest_in(leaf), depth) : depth;
      looser.ford = std::min(around, looser.ford + kDrowned) + kEscapeDip;
    }
    looser.through_fire |= Passage(map_, hazards_, looser).at(ends_.from) == Hindrance::fire;
    return looser;
  }

  std::vector<Place> find_way(Walkable& ground) {
    std::optional<Walkable> escape;
    if (const auto looser = escape_limits(ground.passage()))
      escape.emplace(map_, hazards_, *looser);
    const Terminal start = terminal_at(ends_.from, escape ? *escape : ground, surfaces_);
    const Terminal goal = terminal_at(ends_.to, ground, surfaces_);
    if (start.places.empty() || goal.places.empty()) return {};
    return search(ground, escape ? &*escape : nullptr, start, goal);
  }

  bool has_way(const Limits& limits) {
    Walkable ground(map_, hazards_, limits);
    return !find_way(ground).empty();
  }

  /// Relaxes the limits one at a time, and then together, to see which are in the way.
  std::string why_none(Walkable& ground) {
    if (terminal_at(ends_.to, ground, surfaces_).places.empty()) {
      return "the goal " + why_forbidden(ends_.to, ground.passage());
    }
    if (terminal_at(ends_.from, ground, surfaces_).places.empty()) {
      const bool tried_escape = escape_limits(ground.passage()).has_value();
      return (tried_escape ? "no way out within " + exact_text(kLongestEscape) +
                                 " m leads there, and the start "
                           : "the start ") +
             why_forbidden(ends_.from, ground.passage());
    }
    struct Suspect {
      bool exists;
      void (*relax)(Limits&);
      std::string name, way_out;
    };
    const HazardTotals totals = hazards_.totals();
    const std::array<Suspect, 6> suspects{{
        {totals.floods > 0, [](Limits& limits) { limits.ford = INFINITY; },
         "flood water deeper than " + exact_text(limits_.ford) + " m",
         "ford deeper, or wait for it to fall"},
        {totals.barriers > 0, [](Limits& limits) { limits.through_barriers = true; }, "a barrier",
         "take it back, or choose another goal"},
        {totals.craters + totals.berms > 0,
         [](Limits& limits) { limits.through_earthworks = true; }, "a crater or a berm",
         "take it back, or choose another goal"},
        {totals.fires > 0, [](Limits& limits) { limits.through_fire = true; }, "burned ground",
         "choose another goal"},
        {true, [](Limits& limits) { limits.max_slope_deg = 90; },
         "ground steeper than " + exact_text(limits_.max_slope_deg) + " degrees",
         "allow a steeper slope"},
        {map_.has_open_water(), [](Limits& limits) { limits.through_open_water = true; },
         "a lake or a wide river", "it needs a bridge"},
    }};
    Limits none = limits_;
    std::string names;
    for (const Suspect& suspect : suspects) {
      if (!suspect.exists) continue;
      Limits relaxed = limits_;
      suspect.relax(relaxed);
      if (has_way(relaxed)) return suspect.name + " is in the way; " + suspect.way_out;
      suspect.relax(none);
      names += (names.empty() ? "" : ", ") + suspect.name;
    }
    if (has_way(none)) return "several of these are in the way: " + names + "; loosen the limits";
    return "steps or gaps in the terrain part them, or they are on levels that nothing joins; "
           "check the ends' heights, " +
           rounded_text(ends_.from.z) + " and " + rounded_text(ends_.to.z);
  }

  const RouteMap& map_;
  const Hazards& hazards_;
  const Database& database_;
  SurfaceReader surfaces_;
  Limits limits_;
  Ends ends_;
};

}  // namespace

void check_route_request(const RouteRequest& request) {
  for (const double value : {request.from.x, request.from.y, request.to.x, request.to.y}) {
    if (!std::isfinite(value)) throw Error("route: the ends' x and y must be finite");
  }
  if (std::isnan(request.from_z) || std::isnan(request.to_z)) {
    throw Error("route: an end's height is not a number; leave it out for the top surface");
  }
  if (!(request.max_slope_deg > 0 && request.max_slope_deg <= 90)) {
    throw Error("route: the slope limit is " + exact_text(request.max_slope_deg) +
                "; give degrees, above 0 and at most 90");
  }
  if (!(request.ford >= 0)) {
    throw Error("route: the fording depth is " + exact_text(request.ford) +
                "; give metres, 0 or more");
  }
}

Router::Router(Hazards& hazards) : hazards_(hazards) {}

Router::~Router() = default;

RouteScene Router::scene() {
  if (!map_) {
    const HazardTree& tree = hazards_.tree();
    const Database& database = hazards_.database();
    map_ = std::make_shared<RouteMap>(database.terrain(), tree,
                                      read_deck_network(database, tree.grid()));
  }
  return {map_, hazards_.snapshot()};
}

std::function<Route()> Router::prepare(const RouteRequest& request) {
  check_route_request(request);
  return [scene = scene(), request] {
    Route route = Planner(*scene.map, *scene.hazards, request).plan();
    route.generation = scene.hazards->generation();
    return route;
  };
}

}  // namespace underfoot
