#include "layout-tool/server/edit/heat_tile.hpp"

#include <cmath>
#include <map>
#include <tuple>

#include "compiler/plan/error_model.hpp"

namespace underfoot::tool {
namespace {

constexpr double kLeastPixelsToACell = 2;
constexpr double kLandmarksAlongACell = 8;

/// The pixels that the cells of one block colour.
struct Wanted {
  uint64_t mask = 0;
  std::vector<std::pair<size_t, int>> pixels_and_bits;
};

}  // namespace

std::vector<float> heat_tile(const Scene& scene, const RasterGrid& tile,
                             const std::function<int(Point)>& level_at) {
  const Lattice& lattice = scene.lattice;
  const Box bounds = scene.surfaces->bounds();
  const int finest_shown = lattice.level_for(2 * kLeastPixelsToACell * tile.spacing);
  std::map<std::tuple<int, int32_t, int32_t>, Wanted> blocks;
  for (int row = 0; row < tile.rows; ++row) {
    for (int column = 0; column < tile.columns; ++column) {
      const Point at = tile.centre(column, row);
      if (!bounds.contains(at)) continue;
      const int level = level_at(at), shown = std::max(level, finest_shown);
      // The cell in the middle of the square that is shown.
      const auto index = [&](double offset) {
        const double square = std::floor(offset / lattice.spacing(shown));
        const double cell = std::floor(std::ldexp(square + 0.5, shown - level));
        return static_cast<int32_t>(
            std::clamp<double>(cell, -kMaxCellsFromOrigin, kMaxCellsFromOrigin));
      };
      const int32_t i = index(at.x - lattice.origin.x), j = index(at.y - lattice.origin.y);
      const int bit = (j & (kCellBlockSide - 1)) * kCellBlockSide + (i & (kCellBlockSide - 1));
      Wanted& wanted = blocks[{level, j >> kCellBlockShift, i >> kCellBlockShift}];
      wanted.mask |= uint64_t{1} << bit;
      wanted.pixels_and_bits.emplace_back(tile.index(column, row), bit);
    }
  }

  std::vector<float> errors(tile.pixels(), NAN);
  std::map<int, ErrorModel> models;
  for (const auto& [key, wanted] : blocks) {
    const auto [level, j, i] = key;
    const double spacing = lattice.spacing(level);
    const double resolution =
        std::min(spacing / kLandmarksAlongACell, std::max(tile.spacing, spacing / 64));
    ErrorModel& model = models.try_emplace(level, scene, resolution).first->second;
    const auto& cells = model.measure(level, {i, j, wanted.mask}, INFINITY);
    for (const auto& [pixel, bit] : wanted.pixels_and_bits) {
      const CellError& cell = cells[bit];
      if (cell.has_terrain) errors[pixel] = static_cast<float>(cell.height);
    }
  }
  return errors;
}

}  // namespace underfoot::tool
