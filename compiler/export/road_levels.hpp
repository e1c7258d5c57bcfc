// Which level a road is on, where the terrain has several.
#pragma once

#include <span>

#include "compiler/export/road_line.hpp"
#include "compiler/readback/open_terrain.hpp"

namespace underfoot {

/// Finds heights as a wheel does, which takes the highest surface within reach of the last one.
/// For one thread. Every call throws Error if a page is damaged.
class LevelFollower {
 public:
  explicit LevelFollower(const OpenTerrain& terrain)
      : terrain_(terrain), cursor_(terrain.cursor()) {}

  /// Of the surface that a query takes. NaN where there is no terrain.
  double height_at(Point p, double z_ref);
  /// Of the surface that a wheel comes to, from `from`. NaN where there is no terrain.
  double roll(Vec3 from, Point to);
  /// Sets the z of each node: NaN where there is no terrain. The road starts on the top surface,
  /// but wherever a point of `path` has a z, it is on the level that is nearest to that.
  void set_heights(RoadLine& road, std::span<const Vec3> path);

 private:
  double nearest_level(Point p, double z);

  const OpenTerrain& terrain_;
  uf::Cursor cursor_;
};

}  // namespace underfoot
