// A tree of boxes over a list whose neighbours lie close together.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "compiler/readers/cloud/spots.hpp"

namespace underfoot::cloud {

/// Where some points lie, and which kinds they may be of.
struct Extent {
  SpotBox box;
  uint64_t kinds = 0;  ///< As wide as the rest, so that a stored one has no padding.

  void add(const Extent& other) { box = box.joined(other.box), kinds |= other.kinds; }
  void add(const CloudPoint& p) { add({SpotBox::of(p.at), p.kind}); }
};

class BoxTree {
 public:
  BoxTree() : levels_(1) {}
  explicit BoxTree(const std::vector<SpotBox>& boxes) : BoxTree(extents_of(boxes)) {}
  explicit BoxTree(std::vector<Extent> leaves) {
    levels_.push_back(std::move(leaves));
    while (levels_.back().size() > kChildren) {
      const std::vector<Extent>& below = levels_.back();
      std::vector<Extent> above((below.size() + kChildren - 1) / kChildren);
      for (size_t k = 0; k < below.size(); ++k) above[k / kChildren].add(below[k]);
      levels_.push_back(std::move(above));
    }
  }

  const std::vector<Extent>& leaves() const { return levels_.front(); }
  SpotBox box() const {
    Extent all;
    for (const Extent& node : levels_.back()) all.add(node);
    return all.box;
  }
  bool touches(const SpotBox& box) const {
    bool found = false;
    search(
        {}, [&](const Extent& node) { return !found && node.box.touches(box); },
        [&](size_t) { found = true; });
    return found;
  }

  /// Calls visit(leaf) wherever wanted(extent) holds for the leaf and all above it. Of the children
  /// of a node, those nearest to `near` come first, and `wanted` is asked as their turn comes.
  template <class Wanted, class Visit>
  void search(Spot near, Wanted&& wanted, Visit&& visit) const {
    descend(levels_.size() - 1, 0, near, wanted, visit);
  }

 private:
  static constexpr size_t kChildren = 6;

  static std::vector<Extent> extents_of(const std::vector<SpotBox>& boxes) {
    std::vector<Extent> extents;
    extents.reserve(boxes.size());
    for (const SpotBox& box : boxes) extents.push_back({box, kAnyKind});
    return extents;
  }

  template <class Wanted, class Visit>
  void descend(size_t level, size_t first, Spot near, Wanted& wanted, Visit& visit) const {
    const std::vector<Extent>& nodes = levels_[level];
    std::array<std::pair<double, size_t>, kChildren> order;
    size_t count = 0;
    for (size_t k = first; k < std::min(first + kChildren, nodes.size()); ++k) {
      if (!wanted(nodes[k])) continue;
      const std::pair next(squared_distance(near, nodes[k].box.nearest(near)), k);
      size_t place = count++;
      for (; place > 0 && next < order[place - 1]; --place) order[place] = order[place - 1];
      order[place] = next;
    }
    for (size_t turn = 0; turn < count; ++turn) {
      const size_t k = order[turn].second;
      if (turn > 0 && !wanted(nodes[k])) continue;
      level == 0 ? visit(k) : descend(level - 1, k * kChildren, near, wanted, visit);
    }
  }

  std::vector<std::vector<Extent>> levels_;
};

}  // namespace underfoot::cloud
