// The C API's calls for routes.
#include <memory>

#include "runtime/api/boundary.hpp"
#include "runtime/api/handles.hpp"
#include "runtime/control/requests.hpp"

using namespace underfoot;

namespace {

/// What a caller's uf_route really is.
struct OwnedRoute : uf_route {
  explicit OwnedRoute(Route found) : uf_route{}, route(std::move(found)) {
    struct_size = sizeof(uf_route);
    points = route.x.size();
    x = route.x.data(), y = route.y.data(), z = route.z.data();
    length = route.length, time = route.time;
    generation = route.generation;
  }

  Route route;
};

RouteRequest request_from(const uf_route_request& given) {
  RouteRequest request{{given.from[0], given.from[1]}, {given.to[0], given.to[1]}};
  if (given.has_from_z != 0) request.from_z = given.from_z;
  if (given.has_to_z != 0) request.to_z = given.to_z;
  if ((given.has_from_z == 0 && given.from_z != 0) || (given.has_to_z == 0 && given.to_z != 0)) {
    throw Error(
        "uf_route_find: an end's z is set, but not its has_from_z or has_to_z; set that too");
  }
  if (given.max_slope_deg != 0) request.max_slope_deg = given.max_slope_deg;
  request.ford = given.ford;
  if (given.vehicle == nullptr) return request;
  if (given.max_slope_deg != 0 || given.ford != 0) {
    throw Error("uf_route_find: a vehicle has its own slope and fording limits; set them there");
  }
  request.vehicle = read_required(given.vehicle, "uf_route_find", "vehicle");
  return request;
}

}  // namespace

uf_result uf_route_find(uf_terrain* terrain, const uf_route_request* request, uf_route** out) {
  return guarded([&] {
    constexpr const char* kCall = "uf_route_find";
    required(out, kCall, "out") = nullptr;
    const uf_route_request given = read_required(request, kCall, "request");
    const Ask ask = required(terrain, kCall, "terrain").host->asker();
    *out = std::make_unique<OwnedRoute>(ask_for_route(ask, request_from(given))).release();
  });
}

void uf_route_free(uf_route* route) {
  delete static_cast<OwnedRoute*>(route);
}
