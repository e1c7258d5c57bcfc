#include "layout-tool/server/inspect/mobility.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/os/replacing_file.hpp"
#include "compiler/export/mobility_files.hpp"
#include "compiler/geo/hull.hpp"
#include "compiler/readers/data_files.hpp"
#include "layout-tool/server/inspect/packing.hpp"
#include "layout-tool/server/inspect/view_grid.hpp"

namespace underfoot::tool {
namespace {

std::string css_of(Colour colour) {
  return fmt::format("#{:02x}{:02x}{:02x}", colour.r, colour.g, colour.b);
}

uf::Mobility map_of(const OpenTerrain& terrain, const uf_vehicle& vehicle, const Box& box,
                    double pixel) {
  // The command's own pixels, which may be 1 m wide, unless the page's are much wider.
  constexpr double kWidestExactPixel = 2;
  auto request = uf::sized<uf_mobility_request>();
  request.vehicle = &vehicle;
  request.spacing = pixel > kWidestExactPixel ? pixel : 0;
  std::ranges::copy(std::array{box.xmin, box.ymin, box.xmax, box.ymax}, request.bounds);
  return terrain.handle().mobility(request);
}

}  // namespace

std::vector<std::string> example_vehicles() {
  std::vector<std::string> names;
  for (const auto& [name, text] : data_files()) {
    if (name.starts_with("vehicles/")) names.push_back(std::filesystem::path(name).stem());
  }
  return names;
}

VehicleFile::VehicleFile(const Session& session, const std::string& name) {
  const auto example = data_files().find("vehicles/" + name + ".toml");
  if (example != data_files().end()) {
    path_ = folder_.emplace() / "vehicle.toml";
    replace_file(path_, example->second);
    return;
  }
  path_ = session.inside(name);
  if (!is_regular_file(path_))
    throw Error(name + ": there is no such file; choose another vehicle");
}

uf_vehicle VehicleFile::load() const {
  try {
    return uf::load_vehicle(path_);
  } catch (const uf::Error& error) {
    throw Error(error.what());
  }
}

Json mobility_legend(const uf_vehicle& vehicle) {
  Json speeds = Json::array(), limits = Json::array();
  for (const double share : {0.02, 0.1, 0.25, 0.5, 1.0}) {
    speeds.push(Json::object({{"speed", share * vehicle.max_speed},
                              {"colour", css_of(mobility_tint(share, UF_LIMIT_NONE, 1))}}));
  }
  for (size_t limit = 0; limit < kLimitWords.size(); ++limit) {
    limits.push(Json::object(
        {{"word", kLimitWords[limit]}, {"colour", css_of(mobility_tint(0, uint8_t(limit), 1))}}));
  }
  return Json::object({{"speeds", speeds}, {"limits", limits}});
}

std::string mobility_picture(const OpenTerrain& terrain, const uf_vehicle& vehicle,
                             const RasterGrid& grid) {
  std::vector<Colour> colours(grid.pixels(), kTransparent);
  std::vector<float> speeds(grid.pixels());
  std::vector<uint8_t> limits(grid.pixels(), UF_LIMIT_OUTSIDE);
  const Box all = terrain.description().bounds();
  if (!overlap(all, bounds_of(grid))) return packed(colours, speeds, limits);

  const uf::Mobility map = map_of(terrain, vehicle, bounds_of(grid), grid.spacing);
  const auto index = [&](double offset, size_t count) {
    return static_cast<size_t>(std::clamp(offset / map->spacing, 0.0, double(count - 1)));
  };
  for (int row = 0; row < grid.rows; ++row) {
    for (int column = 0; column < grid.columns; ++column) {
      const Point p = grid.centre(column, row);
      const size_t from = index(p.y - map->bounds[1], map->rows) * map->columns +
                          index(p.x - map->bounds[0], map->columns);
      if (!all.contains(p) || map->limit[from] == UF_LIMIT_OUTSIDE) continue;
      const size_t k = grid.index(column, row);
      speeds[k] = map->speed[from];
      limits[k] = map->limit[from];
      colours[k] = mobility_tint(speeds[k], limits[k], vehicle.max_speed);
    }
  }
  return packed(colours, speeds, limits);
}

}  // namespace underfoot::tool
