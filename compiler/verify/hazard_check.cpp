#include <fmt/core.h>

#include "compiler/verify/in_order.hpp"
#include "compiler/verify/structure.hpp"
#include "format/deck_network.hpp"
#include "format/hazard_parts.hpp"
#include "format/part_reader.hpp"
#include "format/surface_reader.hpp"

namespace underfoot {
namespace {

constexpr size_t kTilesAtOnce = 128;

/// Empty if the leaf is true to the ground at its middle and just inside its corners.
std::string fault_of(const Leaf& leaf, const Box& box, SurfaceReader& reader) {
  constexpr double kInset = 1e-5, kSlack = 1e-6;
  const bool has_ground = (leaf.flags & Leaf::kGround) != 0;
  const double low = leaf.low * kLeafHeightUnit, high = leaf.high * kLeafHeightUnit;
  for (const Point in : {Point{0.5, 0.5}, Point{kInset, kInset}, Point{1 - kInset, kInset},
                         Point{kInset, 1 - kInset}, Point{1 - kInset, 1 - kInset}}) {
    const Point at{box.xmin + in.x * box.width(), box.ymin + in.y * box.height()};
    const StoredSurface* ground = ground_of(reader.at(at));
    if (ground == nullptr) {
      if (!has_ground) return "";
      if (leaf.slope * kLeafSlopeUnit < 90) return "has a gap that its slope does not show";
    } else if (!has_ground) {
      return "lacks its ground";
    } else if (ground->z < low - kSlack || ground->z > high + kSlack) {
      return fmt::format("spans {:.3f} to {:.3f} m, and its ground is at {:.3f} m", low, high,
                         ground->z);
    }
  }
  return "";
}

Check check_tile(const Database& database, const LeafGrid& grid, uint32_t tile,
                 const LeafTile& leaves) {
  const TerrainDescription& terrain = database.terrain();
  SurfaceReader reader(terrain, database.zone_index(), pages_of(database));
  const int32_t west = grid.cells.x0 + int32_t(tile % grid.tile_columns() * kLeafTileSide);
  const int32_t south = grid.cells.y0 + int32_t(tile / grid.tile_columns() * kLeafTileSide);
  Check check;
  try {
    for (uint32_t k = 0; k < kLeavesPerTile; ++k) {
      const int32_t x = west + int32_t(k % kLeafTileSide), y = south + int32_t(k / kLeafTileSide);
      if (!grid.cells.contains(x, y)) continue;
      const Box box = terrain.lattice.box(grid.level, {x, y, x + 1, y + 1});
      const std::string fault = fault_of(leaves[k], box, reader);
      ++check.examined;
      if (fault.empty()) continue;
      check.fail(fmt::format("the leaf at ({:.3f}, {:.3f}) {}", box.xmin, box.ymin, fault));
    }
  } catch (const Error& error) {
    // check_pages() reports a damaged page.
    if (error.fault() != Fault::bad_page) throw;
  }
  return check;
}

}  // namespace

Check check_optional_parts(const Database& database) {
  const Descriptor file = os::open(database.path(), os::Access::read);
  const PartReader parts(file, database.file_bytes());
  Check check;
  for (const PartEntry& part : parts.directory()) {
    if ((part.flags & PartEntry::kRequired) != 0) continue;
    ++check.examined;
    try {
      database.read_part(part.tag, "part " + std::string(part.tag.begin(), part.tag.end()));
    } catch (const Error& error) {
      check.fail(error.what());
    }
  }
  return check;
}

Check check_hazards(const Database& database, Reporter& reporter) {
  Check all;
  Reporter silent;
  try {
    const LeafGrid grid = read_hazard_head(database).grid;
    read_river_heights(database);
    read_deck_network(database, grid);
    std::vector<LeafTile> batch;
    read_leaf_tiles(database, [&](uint32_t tile, const LeafTile& leaves) {
      batch.push_back(leaves);
      if (batch.size() < kTilesAtOnce && tile + 1 < grid.tiles()) return;
      const uint32_t first = tile + 1 - batch.size();
      merge_in_order(
          batch.size(), silent, "",
          [&](size_t k) { return check_tile(database, grid, first + k, batch[k]); },
          [&](const Check& one) { all.merge(one); });
      batch.clear();
      reporter.progress("checking the hazard tree", tile + 1, grid.tiles());
    });
  } catch (const Error& error) {
    if (error.fault() != Fault::format) throw;
    ++all.examined;
    all.fail(error.what());
  }
  return all;
}

}  // namespace underfoot
