// Writes a database straight from formulas, so that the runtime is tested without the compiler.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "format/database_writer.hpp"

namespace underfoot::testing {

/// One sheet. Its posts are `height` at each post, with no rounding beyond the height unit.
struct AnalyticSheet {
  std::function<double(double x, double y)> height;
  /// A cell's material and flags, from its centre. Dirt everywhere if unset.
  std::function<uint16_t(double x, double y)> cell = {};
};

struct AnalyticZone {
  Box box;  ///< On the lattice of the finest zone.
  int level = 0;
};

struct AnalyticTerrain {
  std::vector<AnalyticZone> zones;  ///< They must tile a rectangle. Seams are not treated.
  std::vector<AnalyticSheet> sheets;
  Lattice lattice = {};
  SurfaceKind surface = SurfaceKind::linear;
  bool rounded = false;  ///< Round heights as the compiler does away from seams.
  /// Says from a cell's centre whether it is cut, as analytic_islands.hpp describes.
  std::function<bool(double x, double y)> has_island = {};
};

/// Materials 0 to 13 are named "m0" to "m13", and have this friction. Only "m1" is bare.
constexpr float analytic_friction(int material) {
  return 0.9F - 0.05F * static_cast<float>(material);
}

TerrainDescription describe(const AnalyticTerrain& terrain);
Page analytic_page(const AnalyticTerrain& terrain, PageKey key);
/// Adds every page of `description`, for a caller that changes it or has more parts to write.
void add_analytic_pages(DatabaseWriter& writer, const AnalyticTerrain& terrain,
                        const TerrainDescription& description);
WrittenDatabase write_database(const std::filesystem::path& path, const AnalyticTerrain& terrain);

}  // namespace underfoot::testing
