// The pictures that the demo ends with.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "base/geometry.hpp"
#include "compiler/geo/points_file.hpp"
#include "compiler/readback/image.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot {

struct DrawnRoute {
  std::vector<PointRow> points;
  Colour colour;
};

/// Writes a PNG of the terrain as the server has it now, with the routes on it. Throws Error.
void write_picture(const std::filesystem::path& png, const std::filesystem::path& database,
                   const std::string& server, std::span<const DrawnRoute> routes);

/// Writes a PNG of a small part of the ground, from queries, so that it shows ruts. Throws Error or
/// uf::Error.
void write_close_up(const std::filesystem::path& png, const uf::Terrain& terrain, const Box& box);

}  // namespace underfoot
