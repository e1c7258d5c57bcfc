// underfoot route: a way between two points.

#include "base/error.hpp"
#include "base/os/replacing_file.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/overwrite.hpp"
#include "cli/points_argument.hpp"
#include "cli/route_argument.hpp"
#include "cli/terrain_argument.hpp"

namespace underfoot::cli {
namespace {

/// To so many parts of a unit, with no sign on a zero.
double rounded(double value, double parts) {
  return std::round(value * parts) / parts + 0.0;
}

std::string csv_of(const uf_route& route) {
  std::string text = "x,y,z\n";
  for (size_t i = 0; i < route.points; ++i) {
    text += fmt::format("{:.4f},{:.4f},{:.4f}\n", rounded(route.x[i], 1e4),
                        rounded(route.y[i], 1e4), rounded(route.z[i], 1e4));
  }
  return text;
}

std::string geojson_of(const uf_route& route, const TerrainFrame& terrain) {
  std::vector<Point> plan(route.points);
  for (size_t i = 0; i < route.points; ++i) plan[i] = {route.x[i], route.y[i]};
  const bool in_degrees = !terrain.crs.empty();
  if (in_degrees) to_longitude_latitude(plan, terrain);
  const double parts = in_degrees ? 1e9 : 1e4;
  Json line = Json::array();
  for (size_t i = 0; i < route.points; ++i) {
    line.push(Json::array_of(std::array{rounded(plan[i].x, parts), rounded(plan[i].y, parts),
                                        rounded(route.z[i], 1e4)}));
  }
  Json properties =
      Json::object({{"length", rounded(route.length, 1e3)}, {"generation", route.generation}});
  if (!std::isnan(route.time)) properties.set("time", rounded(route.time, 1e2));
  const Json geometry = Json::object({{"type", "LineString"}, {"coordinates", line}});
  return Json::object({{"type", "Feature"}, {"properties", properties}, {"geometry", geometry}})
             .text() +
         '\n';
}

class RouteCommand : public Command {
  void declare(Syntax& syntax) override {
    syntax.describe(
        "Prints CSV x,y,z that `drive` accepts. Slope, flood water, fire, barriers and lakes\n"
        "count; bridges and tunnels carry it. Exits with 1, and says why, if there is none.\n"
        "With --vehicle it is the quickest way over that vehicle's mobility map, and has a time.");
    terrain_.declare(syntax);
    route_.declare(syntax, true);
    syntax.option("--vehicle", "FILE", vehicle_, "Take the quickest way for this vehicle (TOML)");
    syntax.flag("--geojson,--json", geojson_,
                "GeoJSON instead: longitude, latitude if there is a CRS");
    syntax.option("-o,--output", "FILE", output_, "Write it there; .geojson implies --geojson");
    declare_coordinates(syntax, coordinates_);
    syntax.example("underfoot route site.ufdb --from 100,200 --to 1900,1700 -o way.csv");
    syntax.example("underfoot route --attach site --from 100,200 --to 1900,1700 --ford 0.5");
    syntax.example("underfoot route site.ufdb --from 100,200 --to 1900,1700 --vehicle truck.toml");
  }

  ExitStatus run() override {
    const std::string extension = lower_case(output_.extension().string());
    if (!output_.empty()) check_output(extension);
    std::optional<uf_vehicle> vehicle;
    if (!vehicle_.empty()) vehicle = uf::load_vehicle(vehicle_);
    const uf::Terrain terrain = terrain_.open();
    const TerrainFrame frame = frame_of(terrain);
    uf_route_request request = route_.request(coordinates_, frame);
    if (vehicle) route_.give_vehicle(*vehicle, request);
    const uf::Route route = find_route(terrain, request);
    if (!route) return ExitStatus::check_failed;

    const bool geojson = geojson_ || extension == ".geojson" || extension == ".json";
    const std::string text = geojson ? geojson_of(*route, frame) : csv_of(*route);
    const std::string extent = fmt::format("{:.1f} m", route->length) +
                               (vehicle ? fmt::format(" in {:.1f} s", route->time) : "");
    if (output_.empty()) {
      write_output(text);
      if (vehicle && !geojson) print_message("note", extent);
      return ExitStatus::done;
    }
    replace_file(output_, text);
    print("{}: {}, {}, generation {}\n", printable(output_.string()), extent,
          counted(route->points, "point"), route->generation);
    return ExitStatus::done;
  }

  void check_output(const std::string& extension) const {
    terrain_.refuse_to_overwrite(output_);
    refuse_to_overwrite(vehicle_, output_);
    for (const char* other : {".gpx", ".kml", ".kmz", ".shp", ".gpkg"}) {
      if (extension != other) continue;
      throw Error(output_.string() +
                  ": a route is CSV or GeoJSON; end the name in .csv or .geojson");
    }
  }

  TerrainArgument terrain_;
  RouteArgument route_;
  PointOptions coordinates_;
  std::filesystem::path vehicle_, output_;
  bool geojson_ = false;
};

const Registration<RouteCommand> kRoute(Topic::run, "route", "Find a way between two points");

}  // namespace
}  // namespace underfoot::cli
