// The hazard tree, and the memory that fills work in.
#pragma once

#include <memory>
#include <vector>

#include "runtime/hazards/active_hazards.hpp"
#include "runtime/hazards/burn_gain.hpp"
#include "runtime/hazards/fire.hpp"
#include "runtime/hazards/flood_fill.hpp"

namespace underfoot {

class FillEngine {
 public:
  /// Reads the tree. Throws Error if the database has none.
  explicit FillEngine(const Database& database)
      : tree_(database),
        space_(database.terrain(), tree_.grid()),
        flood_(database, tree_),
        fill_(tree_.grid()),
        fire_(tree_, fill_) {}

  const HazardTree& tree() const { return tree_; }

  /// The flood among the barriers and berms of that state.
  ActiveFlood filled(const std::shared_ptr<const FloodSource>& source, const ActiveHazards& state);
  /// Over the ground as that state has moved it. Negative if the point is above the water.
  double depth_at_start(const FloodSource& flood, const ActiveHazards& state);
  /// In leaves.
  double flooded_area(const ActiveHazards& state);
  std::shared_ptr<const LeafSet> barred_by(const Barriers& barriers);
  /// What stops fire in that state, which must outlive the result.
  Firebreaks firebreaks_of(const ActiveHazards& state) const;
  /// Call it whenever the next fire may meet other floods or barriers than the last one.
  void note_new_firebreaks() { ++firebreaks_version_; }
  /// Adds a fire to the state's burned leaves, and returns what takes it back.
  BurnGain burn(const Fire& fire, ActiveHazards& state);
  void take_back(const BurnGain& gain, ActiveHazards& state);

  /// Frees most of the memory that no state uses any more.
  void drop_spare_sets();

 private:
  std::shared_ptr<LeafSet> new_set();

  HazardTree tree_;
  LeafSpace space_;
  FloodFill flood_;
  LeafFill fill_;
  FireSpread fire_;
  LeafSet held_, held_by_barriers_;
  std::vector<std::shared_ptr<LeafSet>> sets_;
  uint64_t firebreaks_version_ = 0;
};

}  // namespace underfoot
