// A cloud's ground and decks, triangulated a square at a time as they are asked for. Nothing about
// the surfaces depends on where the squares' sides lie.
#pragma once

#include <tbb/enumerable_thread_specific.h>

#include "compiler/readers/cloud/tin.hpp"
#include "compiler/source/break_line.hpp"

namespace underfoot::cloud {

/// The largest `max_edge`, in metres. It keeps a block's vertices within their range.
inline constexpr double kLargestMaxEdge = 1000;

/// In metres. Ground that is further above a deck than this hides it.
inline constexpr double kBuriedDeck = 0.05;

struct SurfaceRules {
  Steps steps;
  double pitch = 1;  ///< About how far apart the points lie, in metres.
  double max_edge = 0;
  double clearance = 1;  ///< The ground goes on under a deck that is further above it than this.
  Kinds ground = kGround | kWater;
};

struct Block {
  SpotBox box;
  /// A block with too many points has neither, and its quarters stand for it.
  std::optional<Tin> ground, deck;
  /// The rims, the shores, and where the deck meets the ground or leaves room above it.
  std::vector<BreakLine> lines;

  uint64_t cost() const;
};

/// Const and thread-safe. Whatever makes a block throws Error if its points cannot be read.
class Blocks {
 public:
  /// All the surfaces lie in `area`, which is a list of boxes.
  Blocks(std::shared_ptr<const PointStore> store, const SurfaceRules& rules,
         const std::vector<SpotBox>& area);

  /// The block that holds `p`, which is also left in `last`.
  const Block& at(Spot p, std::shared_ptr<const Block>& last) const {
    if (!last || !last->box.contains(p)) last = find(p);
    return *last;
  }
  /// Where a thread keeps the block that it last used.
  std::shared_ptr<const Block>& last_of_thread() const { return last_.local(); }

  /// Calls `visit` with each block that may have a surface in `box`, until it returns false. It
  /// begins with the one that is nearest to `near`.
  void for_each(const SpotBox& box, Spot near,
                const std::function<bool(const Block&)>& visit) const;

 private:
  std::shared_ptr<const Block> find(Spot p) const;
  std::shared_ptr<const Block> block_of(const SpotBox& square) const;
  std::shared_ptr<const Block> make(const SpotBox& square) const;
  bool descend(const SpotBox& squares, const SpotBox& box, Spot near,
               const std::function<bool(const Block&)>& visit) const;

  std::shared_ptr<const PointStore> store_;
  SurfaceRules rules_;
  int64_t side_;
  BoxTree area_;
  SpotBox bounds_;
  LazyCache<SpotBox, Block> cache_;
  mutable tbb::enumerable_thread_specific<std::shared_ptr<const Block>> last_;
};

}  // namespace underfoot::cloud
