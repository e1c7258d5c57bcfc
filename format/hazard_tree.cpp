#include "format/hazard_tree.hpp"

#include <algorithm>
#include <memory>

#include "base/error.hpp"
#include "format/database.hpp"
#include "format/plain_leaves.hpp"

namespace underfoot {
namespace {

uint8_t flags_of(bool river, bool water, bool detailed) {
  return Leaf::kGround | (river ? Leaf::kRiver : 0) | (water ? Leaf::kWater : 0) |
         (detailed ? Leaf::kDetailed : 0);
}

int32_t least_of(const LeafCorners& heights) {
  return std::min(std::min(heights[0], heights[1]), std::min(heights[2], heights[3]));
}

int32_t most_of(const LeafCorners& heights) {
  return std::max(std::max(heights[0], heights[1]), std::max(heights[2], heights[3]));
}

LeafCorners less(const LeafCorners& a, const LeafCorners& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]};
}

}  // namespace

/// Takes the tiles in order. It is too large for the stack of a small thread.
class HazardTree::Builder {
 public:
  explicit Builder(HazardTree& tree)
      : tree_(tree),
        grid_(tree.grid()),
        south_(size_t{tree.corner_grid_.tile_columns()} * kLeafTileSide + 1, kNoGround),
        north_(south_) {
    for (size_t field = 0; field < kLeafFields; ++field)
      tree.fields_[field].reserve(grid_.tiles(), 2);
    for (BlockValues& corners : tree.corners_) corners.reserve(tree.corner_grid_.tiles(), 2);
    tree.marks_.reserve(grid_.tiles());
    tree.spring_numbers_.resize(tree.corner_grid_.tiles());
  }

  void add(uint32_t tile, const LeafTile& leaves, const TileCorners& corners) {
    const LeafIndex first = first_leaf_of(grid_, tile);
    read_river_heights_of(first);
    add_leaves(first, leaves, corners);
    add_corners(first, &corners);
    if (first.x + kLeafTileSide < grid_.columns()) return;
    if (first.x + kLeafTileSide == grid_.columns()) add_rim({grid_.columns(), first.y});
    end_row();
    if (first.y + kLeafTileSide != grid_.rows()) return;
    for (uint32_t x = 0; x <= grid_.columns(); x += kLeafTileSide) add_rim({x, grid_.rows()});
  }

  /// The lowest corner may be another one for a stage than for a level.
  void add_springs(LeafIndex leaf, const LeafCorners& heights, const LeafCorners& above_river) {
    for (uint32_t k = 0; k < 4; ++k) {
      if (heights[k] != least_of(heights) && above_river[k] != least_of(above_river)) continue;
      const LeafIndex corner = corner_of(leaf, k);
      uint32_t& number = tree_.spring_numbers_[tree_.corner_grid_.tile_of(corner)];
      if (number == 0) tree_.springs_.emplace_back(), number = tree_.springs_.size();
      tree_.springs_[number - 1][corner.block_in_tile()] |= uint64_t{1} << corner.bit_in_block();
    }
  }

 private:
  static constexpr uint32_t kSide = TileCorners::kSide;

  BlockValues::Tile& values(LeafField field) { return values_[static_cast<size_t>(field)]; }

  void read_river_heights_of(LeafIndex first) {
    for (uint32_t block = 0; block < kBlocksPerTile; ++block) {
      const uint32_t x = block % 8 * kLeafBlockSide, y = block & 0x38;
      if (first.x + x > grid_.columns() || first.y + y > grid_.rows()) continue;
      const BlockHeights heights = tree_.river_heights_.block((first.x + x) / kLeafBlockSide,
                                                              (first.y + y) / kLeafBlockSide);
      for (size_t row = 0; row < RiverRecord::kSide; ++row) {
        std::copy_n(&heights[row * RiverRecord::kSide], RiverRecord::kSide,
                    &rivers_.heights[(y + row) * kSide + x]);
      }
    }
  }

  void add_leaves(LeafIndex first, const LeafTile& leaves, const TileCorners& corners) {
    using enum LeafField;
    Marks& marks = tree_.marks_.emplace_back();
    bool has_detailed = false;
    for (uint32_t k = 0; k < kLeavesPerTile; ++k) {
      const Leaf& leaf = leaves[k];
      if ((leaf.flags & Leaf::kGround) == 0) {
        for (const LeafField field : {low, low_above_river, vegetation, slope})
          values(field)[k] = kNoGround;
        continue;
      }
      const LeafIndex at{k % kLeafTileSide, k / kLeafTileSide};
      const LeafCorners river = rivers_.of(at.x, at.y), heights = corners.of(at.x, at.y);
      values(low)[k] = leaf.low;
      values(low_above_river)[k] = least_of(less(heights, river));
      values(vegetation)[k] = leaf.vegetation;
      values(slope)[k] = leaf.slope;
      if (leaf.flags == Leaf::kGround) continue;

      const uint64_t bit = uint64_t{1} << at.bit_in_block();
      if ((leaf.flags & Leaf::kRiver) != 0) marks.rivers[at.block_in_tile()] |= bit;
      if ((leaf.flags & Leaf::kWater) != 0) marks.waters[at.block_in_tile()] |= bit;
      if ((leaf.flags & Leaf::kDetailed) != 0) {
        if (!has_detailed) values(high).fill(kNoGround), values(high_above_river).fill(kNoGround);
        has_detailed = true;
        values(low_above_river)[k] = leaf.low - most_of(river);
        values(high)[k] = leaf.high;
        values(high_above_river)[k] = leaf.high - least_of(river);
      } else if ((leaf.flags & Leaf::kRiver) != 0) {
        add_springs({first.x + at.x, first.y + at.y}, heights, less(heights, river));
      }
    }
    for (size_t field = 0; field < kLeafFields; ++field) {
      BlockValues& out = tree_.fields_[field];
      has_detailed || field < size_t(high) ? out.add_tile(values_[field]) : out.add_empty_tile();
    }
  }

  /// A tile of corners beyond the last leaves has only what the tiles before it leave on its edges.
  void add_rim(LeafIndex first) {
    read_river_heights_of(first);
    add_corners(first, nullptr);
  }

  /// A corner on a tile's west or south edge also belongs to leaves of the tiles before it.
  void add_corners(LeafIndex first, const TileCorners* own) {
    BlockValues::Tile &heights = values_[0], &above_river = values_[1];
    if (own == nullptr) heights.fill(kNoGround);
    for (size_t k = 0; k < kLeafTileSide; ++k) {
      int32_t* row = &heights[k * kLeafTileSide];
      if (own != nullptr) std::copy_n(&own->heights[k * kSide], kLeafTileSide, row);
      if (first.x > 0) row[0] = std::min(row[0], west_[k]);
      west_[k] = own != nullptr ? own->heights[k * kSide + kLeafTileSide] : kNoGround;
    }
    for (uint32_t x = 0; x < kLeafTileSide; ++x) {
      heights[x] = std::min(heights[x], south_[first.x + x]);
    }
    for (uint32_t x = 0; own != nullptr && x < kSide; ++x) {
      north_[first.x + x] = std::min(north_[first.x + x], own->heights[kLeafTileSide * kSide + x]);
    }
    for (uint32_t y = 0; y < kLeafTileSide; ++y) {
      for (uint32_t x = 0; x < kLeafTileSide; ++x) {
        const int32_t height = heights[y * kLeafTileSide + x];
        const int32_t river = rivers_.heights[y * kSide + x];
        above_river[y * kLeafTileSide + x] = height - (height == kNoGround ? 0 : river);
      }
    }
    tree_.corners_[0].add_tile(heights);
    tree_.corners_[1].add_tile(above_river);
  }

  void end_row() {
    south_.swap(north_);
    std::ranges::fill(north_, kNoGround);
  }

  HazardTree& tree_;
  const LeafGrid grid_;
  TileCorners rivers_{};  ///< Only its heights are used: those of the river.
  std::array<BlockValues::Tile, kLeafFields> values_{};
  std::vector<int32_t> south_, north_;  ///< The corners below and above this row of tiles.
  std::array<int32_t, kLeafTileSide> west_{};
};

HazardNode HazardNode::of(const Leaf& leaf) {
  if ((leaf.flags & Leaf::kGround) == 0) return {};
  return {leaf.vegetation, leaf.vegetation, leaf.flags, leaf.flags};
}

HazardNode HazardNode::joined(const HazardNode& other) const {
  return {std::min(least_vegetation, other.least_vegetation),
          std::max(most_vegetation, other.most_vegetation), static_cast<uint8_t>(any | other.any),
          static_cast<uint8_t>(all & other.all)};
}

HazardTree::HazardTree(const Database& database)
    : head_(read_hazard_head(database)), corner_grid_(head_.grid) {
  if (grid().empty()) {
    throw Error(database.path().string() +
                ": it has no hazard tree, which floods, fires, barriers and routes need; " +
                (database.terrain().endless() ? "generate a bounded terrain instead"
                                              : "compile it again with hazards on"));
  }
  ++corner_grid_.cells.x1, ++corner_grid_.cells.y1;
  FittedRivers rivers = read_rivers(database);
  river_heights_ = std::move(rivers.heights);
  const auto builder = std::make_unique<Builder>(*this);
  read_leaves_and_corners(database, std::bind_front(&Builder::add, builder.get()));
  for (const LeafIndex floor : rivers.floors) {
    if ((leaf(floor).flags & (Leaf::kGround | Leaf::kDetailed)) != Leaf::kGround) continue;
    builder->add_springs(floor, corners_of(floor, false), corners_of(floor, true));
  }
  add_levels();
}

void HazardTree::add_levels() {
  for (int level = kFirstStoredLevel; level <= kLeafTileShift || levels_.back().nodes.size() > 1;
       ++level) {
    Level made{((grid().columns() - 1) >> level) + 1, ((grid().rows() - 1) >> level) + 1, {}};
    made.nodes.reserve(size_t{made.columns} * made.rows);
    for (uint32_t y = 0; y < made.rows; ++y) {
      for (uint32_t x = 0; x < made.columns; ++x) {
        made.nodes.push_back(joined_children(level, x, y));
      }
    }
    levels_.push_back(std::move(made));
  }
}

uint64_t HazardTree::memory_bytes() const {
  uint64_t bytes = marks_.size() * sizeof(Marks) + springs_.size() * sizeof(TileMasks) +
                   river_heights_.words().size_bytes();
  for (const BlockValues& field : fields_) bytes += field.memory_bytes();
  for (const BlockValues& field : corners_) bytes += field.memory_bytes();
  for (const Level& level : levels_) bytes += level.nodes.size() * sizeof(HazardNode);
  return bytes;
}

HazardNode HazardTree::node(int level, uint32_t x, uint32_t y) const {
  if (x > (grid().columns() - 1) >> level || y > (grid().rows() - 1) >> level) return {};
  if (level >= kFirstStoredLevel) {
    const Level& stored = levels_[level - kFirstStoredLevel];
    return stored.nodes[size_t{y} * stored.columns + x];
  }
  if (level == kLeafBlockShift) return block_node(x, y);
  return level == 0 ? HazardNode::of(leaf({x, y})) : joined_children(level, x, y);
}

HazardNode HazardTree::joined_children(int level, uint32_t x, uint32_t y) const {
  return node(level - 1, 2 * x, 2 * y)
      .joined(node(level - 1, 2 * x + 1, 2 * y))
      .joined(node(level - 1, 2 * x, 2 * y + 1))
      .joined(node(level - 1, 2 * x + 1, 2 * y + 1));
}

HazardNode HazardTree::block_node(uint32_t x, uint32_t y) const {
  const LeafIndex first{x << kLeafBlockShift, y << kLeafBlockShift};
  const uint32_t tile = grid().tile_of(first), block = first.block_in_tile();
  const uint64_t on_ground = ground(tile)[block], river = rivers(tile)[block];
  const uint64_t water = waters(tile)[block], detail = detailed(tile)[block];
  if (on_ground == 0) return {};
  const BlockValues::Range vegetation = values(LeafField::vegetation).range(tile, block);
  return {static_cast<uint8_t>(vegetation.least), static_cast<uint8_t>(vegetation.most),
          flags_of(river != 0, water != 0, detail != 0),
          ~on_ground == 0 ? flags_of(~river == 0, ~water == 0, ~detail == 0) : uint8_t{0}};
}

LeafCorners HazardTree::corners_of(LeafIndex leaf, bool above_river) const {
  LeafCorners heights;
  for (uint32_t k = 0; k < 4; ++k) {
    const LeafIndex corner = corner_of(leaf, k);
    heights[k] = corners(above_river).value(corner_grid_.tile_of(corner), corner);
  }
  return heights;
}

Leaf HazardTree::leaf(LeafIndex index) const {
  const int32_t low = value(LeafField::low, index), high = value(LeafField::high, index);
  if (low == kNoGround) return {};
  const uint32_t tile = grid().tile_of(index);
  return {
      low,
      high != kNoGround ? high : most_of(corners_of(index, false)),
      low - value(LeafField::low_above_river, index),
      static_cast<uint8_t>(value(LeafField::vegetation, index)),
      static_cast<uint8_t>(value(LeafField::slope, index)),
      flags_of(has_leaf(rivers(tile), index), has_leaf(waters(tile), index), high != kNoGround)};
}

}  // namespace underfoot
