// Which leaves a flood covers.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "format/hazard_tree.hpp"
#include "runtime/hazards/leaf_fill.hpp"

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

  /// The height of its water over a leaf, as a query computes it.
  double water_over(const Leaf& over) const {
    return is_stage ? height + over.river_height * kLeafHeightUnit : height;
  }
  /// Whether an event with the other source changes this flood, and makes no new one.
  bool is_same_flood(const FloodSource& other) const {
    return id == other.id && (!id.empty() || (leaf == other.leaf && is_stage == other.is_stage));
  }
  bool is_drained_by(const std::string& retreat_id) const {
    return retreat_id.empty() || id == retreat_id;
  }
};

/// Adds the leaves of every barrier to `out`, in blocks; or, given a flood, those that hold it
/// back.
void add_barrier_leaves(const HazardTree& tree, const Barriers& barriers, const FloodSource* flood,
                        LeafSet& out);

/// Sets `flooded` to the leaves that the flood reaches, in rows, and `wet` to those and their
/// shore, in blocks. `held` has the leaves that barriers keep dry, in blocks.
void fill_flood(const HazardTree& tree, const FloodSource& flood, const LeafSet& held,
                LeafFill& fill, LeafSet& flooded, LeafSet& wet);

}  // namespace underfoot
