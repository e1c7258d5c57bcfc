#include "cli/route_argument.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "cli/output.hpp"

namespace underfoot::cli {
namespace {

PointRow parse_end(const std::string& text) {
  PointRow end;
  Point plan;
  if (std::ranges::count(text, ',') == 2) {
    parse_value(text.substr(text.rfind(',') + 1), end.z);
    parse_value(text.substr(0, text.rfind(',')), plan);
  } else {
    parse_value(text, plan);
  }
  return {plan.x, plan.y, end.z};
}

}  // namespace

void RouteArgument::declare(Syntax& syntax, bool ends_are_required) {
  syntax
      .action("--from", "X,Y[,Z]", "The route's start; Z picks its level (default: the top one)",
              [this](const std::string& text) { from_ = parse_end(text); })
      .is_required = ends_are_required;
  syntax
      .action("--to", "X,Y[,Z]", "Its goal",
              [this](const std::string& text) { to_ = parse_end(text); })
      .is_required = ends_are_required;
  syntax.option("--max-slope", "DEG", max_slope_, "The steepest ground to cross (default 30)")
      .positive()
      .between(0, 90);
  syntax.option("--ford", "M", ford_, "The deepest flood water to cross (default 0)")
      .between(0, kMaxHeight);
}

uf_route_request RouteArgument::request(const PointOptions& options,
                                        const TerrainFrame& terrain) const {
  auto request = uf::sized<uf_route_request>();
  const auto set_end = [&](const PointRow& typed, const char* name, double* plan, int& has_z,
                           double& z) {
    const PointRow end = typed_point(typed, name, options, terrain);
    if (!options.latlon && options.crs.empty()) {
      if (const std::string cause = likely_misreading({&end, 1}, terrain); !cause.empty()) {
        throw Error(fmt::format("{}: the point is outside the terrain: {}", name, cause));
      }
    }
    plan[0] = end.x, plan[1] = end.y;
    has_z = std::isfinite(end.z) ? 1 : 0;
    z = has_z != 0 ? end.z : 0;
  };
  if (from_) set_end(*from_, "--from", request.from, request.has_from_z, request.from_z);
  if (to_) set_end(*to_, "--to", request.to, request.has_to_z, request.to_z);
  request.max_slope_deg = max_slope_.value_or(0);
  request.ford = ford_.value_or(0);
  return request;
}

void RouteArgument::give_vehicle(uf_vehicle& vehicle, uf_route_request& request) const {
  vehicle.max_slope = max_slope_.value_or(vehicle.max_slope);
  vehicle.ford = ford_.value_or(vehicle.ford);
  request.max_slope_deg = request.ford = 0;
  request.vehicle = &vehicle;
}

uf::Route find_route(const uf::Terrain& terrain, const uf_route_request& request) {
  try {
    return terrain.route(request);
  } catch (const uf::Error& error) {
    if (error.code() != UF_ERR_NO_ROUTE) throw;
    print_message("error", error.what());
    return {nullptr, uf_route_free};
  }
}

}  // namespace underfoot::cli
