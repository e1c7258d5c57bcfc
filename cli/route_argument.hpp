// The options that ask for a route.
#pragma once

#include <optional>

#include "cli/points_argument.hpp"

namespace underfoot::cli {

/// --from, --to, --max-slope and --ford.
class RouteArgument {
 public:
  void declare(Syntax& syntax, bool ends_are_required);

  bool has_from() const { return from_.has_value(); }
  bool has_to() const { return to_.has_value(); }
  bool has_limits() const { return max_slope_ || ford_; }
  /// With the ends that were given. Throws Error for one that seems to be in other coordinates.
  uf_route_request request(const PointOptions& options, const TerrainFrame& terrain) const;
  /// Makes the request one for `vehicle`, whose own limits yield to those that were given.
  void give_vehicle(uf_vehicle& vehicle, uf_route_request& request) const;

 private:
  std::optional<PointRow> from_, to_;
  std::optional<double> max_slope_, ford_;
};

/// Null, after printing why, if there is no route. Throws uf::Error for a bad request.
uf::Route find_route(const uf::Terrain& terrain, const uf_route_request& request);

}  // namespace underfoot::cli
