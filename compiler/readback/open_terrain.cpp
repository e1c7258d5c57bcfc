#include "compiler/readback/open_terrain.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <numeric>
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
  uf::Cursor reader = cursor();
  std::vector<size_t> wanted(grid.pixels());
  std::iota(wanted.begin(), wanted.end(), 0);
  std::fill(heights.begin(), heights.end(), NAN);
  std::vector<double> x(wanted.size()), y(wanted.size()), z(wanted.size());
  std::vector<uint32_t> status(wanted.size());
  std::vector<uint16_t> material(wanted.size());
  std::vector<float> depth(more.water_depths.size()), friction(more.frictions.size());
  std::vector<float> nx(more.slopes.size()), ny(nx.size()), nz(nx.size());
  std::vector<uint8_t> overlay(more.overlays.size());
  auto out = uf::sized<uf_samples>();
  if (!depth.empty()) out.water_depth = depth.data();
  if (!friction.empty()) out.friction = friction.data();
  if (!nx.empty()) out.nx = nx.data(), out.ny = ny.data(), out.nz = nz.data();
  if (!overlay.empty()) out.overlay = overlay.data();
  out.z = z.data();
  out.status = status.data();
  out.material = material.data();

  // A post on the rim of the terrain belongs to it, whichever of its four cells is inside.
  const double epsilon = border_epsilon(grid.spacing);
  for (const Point nudge : {Point{0, 0},
                            {-epsilon, -epsilon},
                            {epsilon, -epsilon},
                            {-epsilon, epsilon},
                            {epsilon, epsilon}}) {
    if (wanted.empty()) break;
    for (size_t k = 0; k < wanted.size(); ++k) {
      const Point p = grid.centre(static_cast<int>(wanted[k] % grid.columns),
                                  static_cast<int>(wanted[k] / grid.columns));
      x[k] = p.x + nudge.x;
      y[k] = p.y + nudge.y;
    }
    reader.query_batch(wanted.size(), x.data(), y.data(), nullptr, out);
    size_t outside = 0;
    for (size_t k = 0; k < wanted.size(); ++k) {
      if ((status[k] & UF_COARSE) != 0) refuse_damage({x[k], y[k]});
      if ((status[k] & UF_OUTSIDE) != 0) {
        wanted[outside++] = wanted[k];
        continue;
      }
      heights[wanted[k]] = static_cast<float>(z[k] - more.datum);
      if (!more.materials.empty()) more.materials[wanted[k]] = material[k];
      if (!friction.empty()) more.frictions[wanted[k]] = friction[k];
      if (!nx.empty()) {
        more.slopes[wanted[k]] =
            std::atan2(std::hypot(nx[k], ny[k]), nz[k]) * 180 / std::numbers::pi_v<float>;
      }
      if (!depth.empty()) more.water_depths[wanted[k]] = depth[k];
      if (!overlay.empty()) more.overlays[wanted[k]] = overlay[k];
    }
    wanted.resize(outside);
  }
}

void OpenTerrain::refuse_damage(Point p) const {
  throw Error(Fault::bad_page,
              fmt::format("{}: the page at ({:.3f}, {:.3f}) is damaged; `underfoot verify` lists "
                          "the damage, and compiling again mends it",
                          database_.path().string(), p.x, p.y));
}

}  // namespace underfoot
