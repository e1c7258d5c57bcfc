// What Underfoot is measured against. Each gives a height and a unit normal.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "bench/support/fractal.hpp"
#include "tests/support/meshes.hpp"

namespace underfoot::bench {

struct Ground {
  double z;  ///< NaN for a miss.
  float nx, ny, nz;
};

/// The floor: bilinear interpolation in a raw array, behind a call, with no check of any kind.
void raw_array_query(const HeightGrid& grid, double x, double y, Ground& out);

/// A ray starts this far above z_ref, as Underfoot's allowance does, and is this short.
inline constexpr float kRayStart = 0.5F, kRayLength = 2;

struct RayHit {
  float distance;  ///< NaN for a miss.
  float nx, ny, nz;
};

class Embree {
 public:
  /// Triangles, in a hierarchy of the highest quality.
  explicit Embree(const testing::TestMesh& mesh);
  enum Kind { kTriangles, kGrid };
  Embree(const HeightGrid& grid, Kind kind);
  ~Embree();

  /// `direction` has unit length. The normal points up.
  RayHit cast(const std::array<float, 3>& origin, const std::array<float, 3>& direction,
              float length) const;
  void query(double x, double y, double z_ref, Ground& out) const;

  /// The ways in which Embree takes many rays.
  enum Packets { kOf8, kOf16, kStream };
  /// Rays from one origin, with the hint that they are coherent. Their number is a multiple of 64.
  void sweep(Packets packets, const std::array<float, 3>& origin,
             std::span<const std::array<float, 3>> directions, float length, RayHit* out) const;

 private:
  struct Scene;
  std::unique_ptr<Scene> scene_;
};

/// A height-field shape over the grid, which must outlive it.
class Bullet {
 public:
  explicit Bullet(const HeightGrid& grid);
  ~Bullet();

  /// btCollisionWorld::rayTest(), as Bullet's own vehicle calls it.
  void query(double x, double y, double z_ref, Ground& out) const;
  /// The shape's own ray walk, with no world, broad phase or transform.
  void query_shape(double x, double y, double z_ref, Ground& out) const;

 private:
  struct World;
  std::unique_ptr<World> world_;
};

}  // namespace underfoot::bench
