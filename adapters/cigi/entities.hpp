// Where a host has put its entities, for the requests that are relative to one.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "adapters/cigi/geodesy.hpp"
#include "adapters/cigi/packets.hpp"

namespace underfoot::cigi {

/// In metres: no altitude, offset or range goes further.
inline constexpr double kFurthest = 1e8;
inline constexpr int kMostAncestors = 16;

class Entities {
 public:
  /// Returns the entities that this destroys, which include the children.
  std::set<uint16_t> control(const EntityControl& control);
  void set_motion(const EntityMotion& motion);
  /// Forgets the place of each entity that an image generator would now move by itself.
  void end_frame();

  /// The pose has the attitude of the location's entity, or faces north if it has no entity. None
  /// if a number is out of range, or the entity's place is not known.
  std::optional<Pose> pose_of(const Location& location, const Geodesy& geodesy,
                              int ancestors = 0) const;

 private:
  struct Entity {
    EntityControl control;
    bool is_placed = false;
  };

  std::map<uint16_t, Entity> entities_;
  std::set<std::pair<uint16_t, uint16_t>> parents_and_children_;
  std::set<std::pair<uint16_t, EntityMotion::Kind>> moving_;
};

}  // namespace underfoot::cigi
