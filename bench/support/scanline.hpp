// The peer of floods and fires: a scanline fill over flat arrays.
#pragma once

#include <cstdint>
#include <vector>

#include "format/hazard_tree.hpp"
#include "shm/overlay.hpp"

namespace underfoot::bench {

/// It has its input in the best form for it, one small number a leaf with a closed border, and
/// neither finds a shore nor publishes.
class ScanlinePeer {
 public:
  explicit ScanlinePeer(const HazardTree& tree);
  void choose_fuel(const HazardTree& tree, uint8_t least_vegetation);

  void clear();
  /// Over the corners of leaves, from the rivers, for a stage of up to 31 m.
  void flood(double stage);
  /// Completes that flood where water crosses a leaf diagonally. It is slow, and not timed.
  void cross_saddles(const HazardTree& tree, double stage);
  /// Returns how many leaves it filled.
  uint64_t burn(LeafIndex start);
  void fence_in(const LeafSetView& leaves);
  /// After burn(), and in place of its result.
  void burn_again_inside_fence(LeafIndex start);

  LeafIndex middle_of_largest_wood();
  uint64_t count() const;
  bool equals(const LeafSetView& leaves, bool by_corners) const;

 private:
  /// The leaves `first` to `last` of a row, which the fill came to from the row `step` before.
  struct Span {
    int32_t first, last, step;
  };

  struct RiverRun {
    int32_t first, last, highest;
  };

  int32_t at(LeafIndex leaf) const {
    return static_cast<int32_t>((leaf.y + 1) * pitch_ + leaf.x + 1);
  }
  template <class IsOpen>
  uint64_t fill(int32_t start, uint8_t mark, IsOpen is_open);

  LeafGrid grid_;
  int32_t pitch_;
  std::vector<int16_t> flood_height_;  ///< Of each corner, above its river.
  std::vector<uint8_t> fuel_, fenced_fuel_, marks_;
  std::vector<RiverRun> rivers_;
  std::vector<Span> stack_;
  uint8_t mark_ = 1;  ///< Of the last fill.
};

}  // namespace underfoot::bench
