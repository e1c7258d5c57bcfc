// What a flood is, and what holds it back.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "format/hazard_tree.hpp"
#include "runtime/hazards/leaf_set.hpp"

namespace underfoot {

inline uint64_t leaf_order(LeafIndex leaf) {
  return uint64_t{leaf.y} << 32 | leaf.x;
}

struct Barrier {
  double crest = 0;
  std::vector<LeafIndex> leaves;  ///< By leaf_order().
  ContentHash hash{};             ///< Of the two above.
};
using Barriers = std::vector<std::shared_ptr<const Barrier>>;

struct FloodSource {
  std::string id;
  std::optional<LeafIndex> leaf;  ///< Unset for the rivers.
  bool is_stage = false;
  double height = 0;
  Point start = {};  ///< The point in that leaf.

  /// The height of its water over a leaf's deepest ground.
  double water_over(const Leaf& over) const {
    return is_stage ? height + over.river_height * kLeafHeightUnit : height;
  }
  /// Whether an event with the other source changes this flood, and makes no new one.
  bool is_same_flood(const FloodSource& other) const {
    return id == other.id && (!id.empty() || (leaf == other.leaf && is_stage == other.is_stage));
  }
  /// A new height for a flood keeps its point, unless it names another.
  void keep_start_of(const FloodSource& earlier) {
    if (!leaf) leaf = earlier.leaf, start = earlier.start;
  }
  bool is_drained_by(const std::string& retreat_id) const {
    return retreat_id.empty() || id == retreat_id;
  }
};

/// Adds the leaves of every barrier to `out`, in blocks; or, given a flood, those that hold it
/// back.
void add_barrier_leaves(const HazardTree& tree, const Barriers& barriers, const FloodSource* flood,
                        LeafSet& out);

/// What a flood's set of wet leaves does not say. Both lists are in the order of overlay_number().
struct FloodShore {
  std::vector<DividedLeaf> divided;
  /// How much of each detailed leaf is wet, unless it is wholly under the water.
  std::vector<std::pair<uint32_t, float>> wet_shares;
};

}  // namespace underfoot
