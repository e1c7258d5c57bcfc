#include "runtime/hazards/flood.hpp"

namespace underfoot {

void add_barrier_leaves(const HazardTree& tree, const Barriers& barriers, const FloodSource* flood,
                        LeafSet& out) {
  for (const auto& barrier : barriers) {
    for (const LeafIndex leaf : barrier->leaves) {
      if (flood != nullptr && flood->water_over(tree.leaf(leaf)) > barrier->crest) continue;
      out.add(tree.grid(), leaf);
    }
  }
}

}  // namespace underfoot
