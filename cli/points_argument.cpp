#include "cli/points_argument.hpp"

namespace underfoot::cli {
namespace {

constexpr char kCoordinates[] = "Coordinates";

}  // namespace

TerrainFrame frame_of(const uf::Terrain& terrain) {
  const uf_info info = terrain.info();
  return {info.crs,
          {info.bounds[0], info.bounds[1], info.bounds[2], info.bounds[3]},
          {info.origin[0], info.origin[1], info.origin[2]}};
}

void declare_coordinates(Syntax& syntax, PointOptions& options) {
  syntax.flag("--latlon", options.latlon, "Points are latitude, longitude on WGS 84")
      .under(kCoordinates);
  syntax.option("--crs", "CRS", options.crs, "Points are in this CRS, east first; or `terrain`")
      .under(kCoordinates);
}

void declare_point_file(Syntax& syntax, PointOptions& options) {
  declare_coordinates(syntax, options);
  syntax.option("--track", "NAME", options.track, "Of a file with several, by name or number")
      .under(kCoordinates);
  syntax
      .action("--heights", "WHAT", "use or ignore the file's z (default: use all but GPX's)",
              [&options](const std::string& word) { options.use_heights = word == "use"; })
      .one_of({"use", "ignore"})
      .under(kCoordinates);
}

}  // namespace underfoot::cli
