// A world frame that a test can set, with the three calls of Chrono's that the adapter makes.
#pragma once

#include <optional>

#include "chrono_vehicle/ChTerrain.h"

namespace chrono::vehicle {

struct ChWorldFrame {
  /// Forward, left and up, in the world frame. Empty for the ISO frame.
  static inline std::optional<std::array<ChVector3d, 3>> axes;

  static bool IsISO() { return !axes; }
  static ChVector3d ToISO(const ChVector3d& v) {
    if (!axes) return v;
    const auto along = [&](const ChVector3d& a) {
      return a.x() * v.x() + a.y() * v.y() + a.z() * v.z();
    };
    return {along((*axes)[0]), along((*axes)[1]), along((*axes)[2])};
  }
  static ChVector3d FromISO(const ChVector3d& v) {
    if (!axes) return v;
    const auto& [f, l, u] = *axes;
    return {f.x() * v.x() + l.x() * v.y() + u.x() * v.z(),
            f.y() * v.x() + l.y() * v.y() + u.y() * v.z(),
            f.z() * v.x() + l.z() * v.y() + u.z() * v.z()};
  }
};

}  // namespace chrono::vehicle
