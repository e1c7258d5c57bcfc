// Which leaves a fire burns.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "format/hazard_tree.hpp"
#include "runtime/hazards/leaf_fill.hpp"

namespace underfoot {

struct Fire {
  LeafIndex leaf;
  int32_t least_vegetation = 1;  ///< As Leaf::vegetation.
  std::optional<LeafCircle> circle;
  std::optional<double> fraction;
};

/// What stops fire besides the terrain.
struct Firebreaks {
  std::vector<const LeafSet*> sets;  ///< In blocks.
  uint64_t version = 0;              ///< Equal versions have equal sets.
};

class FireSpread {
 public:
  FireSpread(const HazardTree& tree, LeafFill& fill)
      : tree_(tree),
        fill_(fill),
        fuel_(std::make_unique_for_overwrite<TileMasks[]>(tree.grid().tiles())) {}

  /// In rows, and good until the next call.
  const LeafSet& burn(const Fire& fire, const Firebreaks& breaks);

 private:
  /// What a fire's reach depends on. A spreading fire asks for the same one again and again.
  struct ReachKey {
    LeafIndex leaf;
    int32_t least_vegetation;
    uint64_t version;
    bool operator==(const ReachKey&) const = default;
  };

  void open_to_fire(int32_t least_vegetation, const Firebreaks& breaks, uint32_t tile,
                    TileOpening& out);
  void spread(LeafIndex from, LeafFill::Opener fuel, const std::optional<LeafCircle>& circle,
              LeafSet& out);
  void burn_nearest(LeafIndex from, uint64_t leaves);
  int64_t fill_widest_circle(LeafIndex from, uint64_t leaves);
  void open_unburned(const std::vector<LeafCircle>& circles, uint32_t tile, TileOpening& out) const;
  uint64_t keep_fill();

  const HazardTree& tree_;
  LeafFill& fill_;
  std::optional<ReachKey> reach_key_;
  /// The leaves that can burn at the last fire's density, in rows, for the tiles that fires have
  /// come to so far.
  int32_t fuel_vegetation_ = 0;
  std::vector<uint8_t> has_fuel_;
  std::unique_ptr<TileMasks[]> fuel_;
  LeafSet reach_, nearest_, within_radius_;
};

}  // namespace underfoot
