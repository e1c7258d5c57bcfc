// Which of the faces over a point a vehicle could stand on.
#pragma once

#include <span>
#include <vector>

#include "compiler/readers/mesh/faces.hpp"

namespace underfoot::mesh {

struct StandingRules {
  double clearance = 1;
  bool inside_out = false;  ///< Every face looks the other way from what its winding says.
  bool tunnel = false;      ///< The top face over a floor is a roof.

  bool looks_up(const Hit& hit) const { return hit.face->up != inside_out; }

  /// Leaves one of each set of `hits` that are one surface, as at a shared edge or on a face that
  /// is drawn from both sides, and gives each its verdict. `around` may be null.
  void judge(std::vector<Hit>& hits, Neighbourhood* around) const;
};

/// Sets `bank` on the steep faces that lead from one floor to another, as a kerb or a cutting does.
void mark_banks(Faces& faces, const StandingRules& rules);

/// Areas in plan, in square metres.
struct AreaReport {
  double floor = 0, steep = 0, covered = 0, underside = 0;
};

/// Both are estimates from an even spread of points over the faces.
bool is_inside_out(const Faces& faces, bool tunnel);
AreaReport measure_areas(const Faces& faces, const StandingRules& rules);

}  // namespace underfoot::mesh
