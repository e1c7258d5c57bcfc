// The vehicles that the page can choose, and their mobility maps.
#pragma once

#include <optional>

#include "compiler/readback/open_terrain.hpp"
#include "layout-tool/server/inspect/scratch_folder.hpp"
#include "layout-tool/server/session.hpp"

namespace underfoot::tool {

/// The names of the vehicles that come with the program, such as "truck".
std::vector<std::string> example_vehicles();

/// A vehicle's file, as it is on disk now. The constructor and load() throw Error.
class VehicleFile {
 public:
  /// `name` is an example's, or that of a file in the session's folder.
  VehicleFile(const Session& session, const std::string& name);

  /// Good while this lives.
  const std::filesystem::path& path() const { return path_; }
  uf_vehicle load() const;

 private:
  std::optional<ScratchFolder> folder_;
  std::filesystem::path path_;
};

/// {speeds: [{speed, colour}], limits: [{word, colour}]}, with the limits by UF_LIMIT_*.
Json mobility_legend(const uf_vehicle& vehicle);

/// For each pixel its colour as RGBA, then for each its speed as a float, then its UF_LIMIT_* as a
/// byte. Throws uf::Error.
std::string mobility_picture(const OpenTerrain& terrain, const uf_vehicle& vehicle,
                             const RasterGrid& grid);

}  // namespace underfoot::tool
