#include "runtime/route/route_map.hpp"

#include <algorithm>

#include "format/hazard_tree.hpp"

namespace underfoot {
namespace {

std::pair<int64_t, int64_t> place_of(const DeckNode& node) {
  return {node.j, node.i};
}

/// Adds each set bit's eight neighbours to rows that are `width` words long.
std::vector<uint64_t> spread(const std::vector<uint64_t>& bits, size_t width) {
  std::vector<uint64_t> wider(bits.size());
  for (size_t row = 0; row < bits.size(); row += width) {
    for (size_t word = 0, at = row; word < width; ++word, ++at) {
      const uint64_t across = bits[at] | bits[at] << 1 | bits[at] >> 1 |
                              (word > 0 ? bits[at - 1] >> 63 : 0) |
                              (word + 1 < width ? bits[at + 1] << 63 : 0);
      wider[at] |= across;
      if (row > 0) wider[at - width] |= across;
      if (at + width < bits.size()) wider[at + width] |= across;
    }
  }
  return wider;
}

}  // namespace

RouteMap::RouteMap(const TerrainDescription& terrain, const HazardTree& tree, DeckNetwork network)
    : lattice_(terrain.lattice),
      tree_(tree),
      space_(terrain, tree.grid()),
      nodes_(std::move(network.nodes)),
      mark_of_tile_(tree.grid().tiles()) {
  for (const uint32_t leaf : network.closed_leaves) mark(&Marks::closed, leaf);
  for (NodeId id = 0; id < nodes_.size(); ++id) {
    if (!nodes_[id].is_ground()) continue;
    ground_nodes_.push_back({leaf_number(tree.grid(), space_.leaf_at(point(id))), id});
    mark(&Marks::with_nodes, ground_nodes_.back().leaf);
  }
  std::ranges::stable_sort(ground_nodes_, {}, &GroundNode::leaf);
  link_nodes();
  find_open_water();
}

RouteMap::Marks& RouteMap::marks_to_change(uint32_t tile) {
  if (mark_of_tile_[tile] == 0) {
    marks_.emplace_back();
    mark_of_tile_[tile] = marks_.size();
  }
  return marks_[mark_of_tile_[tile] - 1];
}

void RouteMap::mark(TileRows Marks::*kind, uint32_t leaf_number) {
  TileRows& rows = marks_to_change(leaf_number / kLeavesPerTile).*kind;
  rows[leaf_number % kLeavesPerTile / kLeafTileSide] |= uint64_t{1} << leaf_number % kLeafTileSide;
}

bool RouteMap::is_marked(TileRows Marks::*kind, LeafIndex leaf) const {
  const Marks* of_tile = marks(space_.grid().tile_of(leaf));
  return of_tile != nullptr &&
         ((of_tile->*kind)[leaf.y % kLeafTileSide] >> leaf.x % kLeafTileSide & 1) != 0;
}

void RouteMap::link_nodes() {
  links_.assign(nodes_.size(), {kNoNode, kNoNode, kNoNode, kNoNode});
  const auto count = static_cast<NodeId>(nodes_.size());
  for (const int way : {0, 1}) {
    NodeId first = 0;  // The nodes are in order, so their neighbours are too.
    for (NodeId id = 0; id < count; ++id) {
      const DeckNode& node = nodes_[id];
      if ((node.flags & (way == 0 ? DeckNode::kJoinsEast : DeckNode::kJoinsNorth)) == 0) continue;
      const std::pair wanted{int64_t{node.j} + way, int64_t{node.i} + 1 - way};
      while (first < count && place_of(nodes_[first]) < wanted) ++first;
      const auto gap = [&](NodeId other) { return std::abs(nodes_[other].z - node.z); };
      NodeId& next = links_[id][way];
      for (NodeId other = first; other < count && place_of(nodes_[other]) == wanted; ++other) {
        if (next == kNoNode || gap(other) < gap(next)) next = other;
      }
      if (next != kNoNode) links_[next][way + 2] = id;
    }
  }
}

/// A morphological opening: the water is shrunk by one leaf and grown again, which removes whatever
/// is less than three leaves wide.
void RouteMap::find_open_water() {
  if ((tree_.node(tree_.top_level(), 0, 0).any & Leaf::kWater) == 0) return;
  const LeafGrid& grid = tree_.grid();
  const size_t width = grid.tile_columns();
  const auto word_of = [width](uint32_t tile, uint32_t row) {
    return (tile / width * kLeafTileSide + row) * width + tile % width;
  };
  std::vector<uint64_t> bits(size_t{grid.tiles()} * kLeafTileSide);
  for (uint32_t tile = 0; tile < grid.tiles(); ++tile) {
    const TileRows water = swap_blocks_and_rows(tree_.waters(tile));
    for (uint32_t row = 0; row < kLeafTileSide; ++row) bits[word_of(tile, row)] = ~water[row];
  }
  bits = spread(bits, width);
  for (uint64_t& word : bits) word = ~word;
  bits = spread(bits, width);
  for (uint32_t tile = 0; tile < grid.tiles(); ++tile) {
    for (uint32_t row = 0; row < kLeafTileSide; ++row) {
      if (bits[word_of(tile, row)] == 0) continue;
      marks_to_change(tile).open_water[row] = bits[word_of(tile, row)];
      has_open_water_ = true;
    }
  }
}

std::vector<NodeId> RouteMap::nodes_near(Point p, double metres) const {
  const Point zero = deck_sample_point(lattice_, 0, 0);
  const auto index = [](double offset) { return std::llround(offset / kDeckSpacing); };
  std::vector<NodeId> near;
  for (int64_t j = index(p.y - zero.y - metres); j <= index(p.y - zero.y + metres); ++j) {
    const std::pair<int64_t, int64_t> west{j, index(p.x - zero.x - metres)},
        east{j, index(p.x - zero.x + metres)};
    for (auto node = std::ranges::lower_bound(nodes_, west, {}, place_of);
         node != nodes_.end() && place_of(*node) <= east; ++node) {
      near.push_back(node - nodes_.begin());
    }
  }
  return near;
}

std::span<const RouteMap::GroundNode> RouteMap::ground_nodes(LeafIndex leaf) const {
  const uint32_t number = leaf_number(space_.grid(), leaf);
  return {std::ranges::lower_bound(ground_nodes_, number, {}, &GroundNode::leaf),
          std::ranges::upper_bound(ground_nodes_, number, {}, &GroundNode::leaf)};
}

}  // namespace underfoot
