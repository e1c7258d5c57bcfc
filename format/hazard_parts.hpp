// The optional parts of a .ufdb file that hold the hazard tree. docs/format.md gives the bytes.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "format/hazard_leaves.hpp"

namespace underfoot {

class Database;
class DatabaseWriter;

struct HazardHead {
  LeafGrid grid;  ///< Empty if the database has no hazard tree.
  uint64_t river_leaves = 0;
  uint64_t river_level_words = 0;  ///< 0 if there are no rivers.
};

/// Fills one tile of the grid. Called once for each, perhaps from several threads.
using LeafTileSource = std::function<void(uint32_t tile, LeafTile& out)>;
using LeafTileSink = std::function<void(uint32_t tile, const LeafTile& leaves)>;

/// Call it after the last page.
void write_hazard_parts(DatabaseWriter& writer, const LeafGrid& grid, const LeafTileSource& source);

/// All three validate what they read, and throw Error. The first is cheap.
HazardHead read_hazard_head(const Database& database);
/// For river_level_at(); HazardHead::river_level_words of them.
std::vector<uint32_t> read_river_levels(const Database& database);
/// Gives `sink` every tile, in order.
void read_leaf_tiles(const Database& database, const LeafTileSink& sink);

}  // namespace underfoot
