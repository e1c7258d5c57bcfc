// Finds the zone that holds a cell, in a bounded number of steps.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "format/zone.hpp"

namespace underfoot {

/// Each split halves the distinct zone edges on one axis, and an axis has under 2^21 of them.
inline constexpr int kMaxZoneIndexDepth = 44;

/// A node of a k-d tree. Node 0 is the root.
struct ZoneNode {
  enum Kind : uint32_t { kSplitX = 0, kSplitY = 1, kLeaf = 2 };

  int32_t split;  ///< The first cell of the second child.
  uint32_t link;  ///< Kind in the low two bits; above them the first child, or a leaf's zone.
};

/// Throws Error unless the zones tile their bounding rectangle with no gap and no overlap.
std::vector<ZoneNode> build_zone_index(std::span<const Zone> zones);

/// The zone that holds cell (i, j) of the finest level, or one on the rim for a cell beyond it.
inline uint32_t find_zone(const ZoneNode* nodes, int32_t i, int32_t j) noexcept {
  ZoneNode node = nodes[0];
  for (int depth = 0; depth < kMaxZoneIndexDepth && (node.link & ZoneNode::kLeaf) == 0; ++depth) {
    const int32_t along = (node.link & ZoneNode::kSplitY) != 0 ? j : i;
    node = nodes[(node.link >> 2) + (along >= node.split ? 1 : 0)];
  }
  return node.link >> 2;
}

}  // namespace underfoot
