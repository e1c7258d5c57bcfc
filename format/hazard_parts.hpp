// The optional parts of a .ufdb file that hold the hazard tree. docs/format.md gives the bytes.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "format/file_layout.hpp"
#include "format/hazard_leaves.hpp"

namespace underfoot {

class Database;
class DatabaseWriter;

inline constexpr PartTag kHazardHeadPart{'H', 'A', 'Z', 'H'};
inline constexpr PartTag kLeavesPart{'H', 'A', 'Z', 'L'};
inline constexpr PartTag kRiverHeightsPart{'H', 'A', 'Z', 'R'};

struct HazardHead {
  LeafGrid grid;  ///< Empty if the database has no hazard tree.
  uint64_t river_leaves = 0;
  uint64_t river_height_words = 0;  ///< 0 if there are no rivers.
};

/// Fills one tile of the grid. Called once for each, perhaps from several threads.
using LeafTileSource = std::function<void(uint32_t tile, LeafTile& out)>;
using LeafTileSink = std::function<void(uint32_t tile, const LeafTile& leaves)>;

/// Calls `work` once for each number below `count`, in any order and on any threads.
using ForEachTile = std::function<void(uint32_t count, const std::function<void(uint32_t)>& work)>;

/// Call it after the last page. The bytes do not depend on `for_each`; without it, one thread
/// works. `source` gets a tile of empty leaves. Returns the bytes that the parts add to the file.
uint64_t write_hazard_parts(DatabaseWriter& writer, const LeafGrid& grid,
                            const LeafTileSource& source, const ForEachTile& for_each = {});

/// All three validate what they read, and throw Error. The first is cheap.
HazardHead read_hazard_head(const Database& database);
/// For river_height_at(); HazardHead::river_height_words of them.
std::vector<uint32_t> read_river_heights(const Database& database);
/// Gives `sink` every tile, in order.
void read_leaf_tiles(const Database& database, const LeafTileSink& sink);

}  // namespace underfoot
