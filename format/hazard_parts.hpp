// The optional parts of a .ufdb file that hold the hazard tree. docs/internals/format.md gives the
// bytes.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "format/file_layout.hpp"
#include "format/hazard_leaves.hpp"
#include "format/river_spreading.hpp"

namespace underfoot {

class Database;
class DatabaseWriter;
struct TileCorners;

inline constexpr PartTag kHazardHeadPart{'T', 'R', 'E', 'E'};
inline constexpr PartTag kLeavesPart{'L', 'E', 'A', 'F'};
inline constexpr PartTag kRiversPart{'R', 'I', 'V', 'R'};
/// Release 0.1.0 wrote these instead. Its river heights are not continuous, and are never read.
inline constexpr PartTag kFullHeadPart{'H', 'A', 'Z', 'H'};
inline constexpr PartTag kFullLeavesPart{'H', 'A', 'Z', 'L'};
inline constexpr PartTag kSteppedHeightsPart{'H', 'A', 'Z', 'R'};

struct HazardHead {
  LeafGrid grid;  ///< Empty if the database has no hazard tree.
  uint64_t river_leaves = 0, floors = 0;
  uint64_t river_records = 0;       ///< The most that the table of river heights has.
  uint64_t river_height_words = 0;  ///< The most that it takes; 0 if there are no rivers.
  bool has_full_leaves = false;     ///< It is from release 0.1.0.
};

/// `tiles` has the result of compress_leaves() for each tile, and `river_leaves` counts the rivers
/// in them. Call it after the last page. Returns the bytes that the parts add to the file.
uint64_t write_hazard_parts(DatabaseWriter& writer, const LeafGrid& grid,
                            std::vector<std::vector<uint8_t>> tiles, uint64_t river_leaves,
                            const FittedRivers& rivers);

/// All of these validate what they read, and throw Error. The first is cheap.
HazardHead read_hazard_head(const Database& database);
/// A file of release 0.1.0 has its rivers fitted now, which takes about as long as in a compile.
FittedRivers read_rivers(const Database& database);
/// For RiverHeights; HazardHead::river_height_words of them.
std::vector<uint32_t> read_river_heights(const Database& database);

using LeafTileSink = std::function<void(uint32_t tile, const LeafTile& leaves)>;
using MeasuredTileSink =
    std::function<void(uint32_t tile, const LeafTile& leaves, const TileCorners& corners)>;

/// Both give `sink` every tile, in order, with all but its river heights. They read the pages too.
void read_leaf_tiles(const Database& database, const LeafTileSink& sink);
void read_leaves_and_corners(const Database& database, const MeasuredTileSink& sink);

}  // namespace underfoot
