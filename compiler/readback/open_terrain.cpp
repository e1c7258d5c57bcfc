#include "compiler/readback/open_terrain.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <vector>

#include "base/error.hpp"

namespace underfoot {
namespace {

uf::Terrain open_the_same(const Database& database) {
  try {
    auto options = uf::sized<uf_options>();
    options.max_cursors = 1024;
    uf::Terrain terrain = uf::Terrain::open(database.path(), options);
    if (terrain.info().content_hash == database.content_hash()) return terrain;
  } catch (const uf::Error& error) {
    throw Error(static_cast<Fault>(error.code()), error.what());
  }
  throw Error(Fault::io,
              database.path().string() + ": was replaced while it was opened; try again");
}

}  // namespace

OpenTerrain::OpenTerrain(const std::filesystem::path& path)
    : database_(path), terrain_(open_the_same(database_)) {}

uint32_t OpenTerrain::zone_at(Point p) const {
  const Lattice& lattice = description().lattice;
  const double unit = lattice.spacing(description().finest_level);
  const auto cell = [&](double offset) {
    return static_cast<int32_t>(std::clamp(std::floor(offset / unit), -0x1p30, 0x1p30));
  };
  return find_zone(database_.zone_index().data(), cell(p.x - lattice.origin.x),
                   cell(p.y - lattice.origin.y));
}

void OpenTerrain::read_top(const RasterGrid& grid, std::span<float> heights,
                           const TopReading& more) const {
  const size_t count = grid.pixels();
  std::vector<double> x(count), y(count), z(count);
  for (int row = 0; row < grid.rows; ++row) {
    for (int column = 0; column < grid.columns; ++column) {
      const Point p = grid.centre(column, row);
      x[grid.index(column, row)] = p.x, y[grid.index(column, row)] = p.y;
    }
  }
  std::vector<uint32_t> status(count);
  std::vector<float> nx(more.slopes.size()), ny(nx.size()), nz(nx.size());
  const auto if_wanted = [](auto&& values) { return values.empty() ? nullptr : values.data(); };
  auto out = uf::sized<uf_samples>();
  out.z = z.data(), out.status = status.data();
  out.nx = if_wanted(nx), out.ny = if_wanted(ny), out.nz = if_wanted(nz);
  out.material = if_wanted(more.materials), out.friction = if_wanted(more.frictions);
  out.water_depth = if_wanted(more.water_depths), out.overlay = if_wanted(more.overlays);
  cursor().query_batch(count, x.data(), y.data(), nullptr, out);

  for (size_t k = 0; k < count; ++k) {
    if ((status[k] & UF_COARSE) != 0) refuse_damage({x[k], y[k]});
    heights[k] = (status[k] & UF_OUTSIDE) != 0 ? NAN : static_cast<float>(z[k] - more.datum);
  }
  for (size_t k = 0; k < nx.size(); ++k) {
    more.slopes[k] = std::atan2(std::hypot(nx[k], ny[k]), nz[k]) * 180 / std::numbers::pi_v<float>;
  }
}

void OpenTerrain::refuse_damage(Point p) const {
  throw Error(Fault::bad_page,
              fmt::format("{}: the page at ({:.3f}, {:.3f}) is damaged; `underfoot verify` lists "
                          "the damage, and compiling again mends it",
                          database_.path().string(), p.x, p.y));
}

}  // namespace underfoot
