// What undo needs to take a fire back.
#pragma once

#include <vector>

#include "runtime/hazards/leaf_set.hpp"

namespace underfoot {

/// The leaves that one fire added to the burn, for undo. No two fires add the same leaf, so all of
/// these together take at most 8 bytes for each burned leaf, however many fires there were.
class BurnGain {
 public:
  /// Replaces `after`. `fire` is in rows, and the others in blocks.
  void add(const LeafSet& before, const LeafSet& fire, uint32_t tiles, LeafSet& after);
  void take_back(const LeafSet& after, uint32_t tiles, LeafSet& before) const;

 private:
  /// For each tile, its number << 13 | how many leaves it gained. Then, unless that is all of them,
  /// their numbers or their masks, whichever are shorter.
  std::vector<uint32_t> words_;
  bool is_first_ = false;  ///< Nothing had burned before, so it needs no words.
};

}  // namespace underfoot
