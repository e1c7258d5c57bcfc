#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>
#include <BulletCollision/NarrowPhaseCollision/btRaycastCallback.h>
#include <btBulletCollisionCommon.h>

#include <cmath>

#include "bench/support/peers.hpp"

namespace underfoot::bench {

namespace {

/// A range that is even about zero leaves the shape's heights where they are.
constexpr float kHeightRange = 1000;

class NearestTriangle final : public btTriangleRaycastCallback {
 public:
  using btTriangleRaycastCallback::btTriangleRaycastCallback;

  btScalar reportHit(const btVector3& hit_normal, btScalar fraction, int /*part*/,
                     int /*triangle*/) override {
    normal = hit_normal;
    return fraction;
  }

  btVector3 normal{0, 0, 1};
};

Ground ground_of(float top, float fraction, const btVector3& normal) {
  return {fraction < 1 ? top - fraction * kRayLength : NAN, normal.x(), normal.y(), normal.z()};
}

}  // namespace

struct Bullet::World {
  btHeightfieldTerrainShape shape;
  btCollisionObject object;
  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher{&configuration};
  btDbvtBroadphase broad_phase;
  btCollisionWorld world{&dispatcher, &broad_phase, &configuration};
  double centre;

  explicit World(const HeightGrid& grid)
      : shape(grid.side, grid.side, grid.heights.data(), -kHeightRange, kHeightRange, 2, false),
        centre((grid.side - 1) / 2.0) {
    shape.buildAccelerator();
    object.setCollisionShape(&shape);
    world.addCollisionObject(&object);
  }
  ~World() { world.removeCollisionObject(&object); }
};

Bullet::Bullet(const HeightGrid& grid) : world_(std::make_unique<World>(grid)) {}

Bullet::~Bullet() = default;

void Bullet::query(double x, double y, double z_ref, Ground& out) const {
  const btVector3 from(float(x - world_->centre), float(y - world_->centre),
                       float(z_ref) + kRayStart);
  const btVector3 to = from - btVector3(0, 0, kRayLength);
  btCollisionWorld::ClosestRayResultCallback nearest(from, to);
  world_->world.rayTest(from, to, nearest);
  out = ground_of(from.z(), nearest.m_closestHitFraction, nearest.m_hitNormalWorld);
}

void Bullet::query_shape(double x, double y, double z_ref, Ground& out) const {
  const btVector3 from(float(x - world_->centre), float(y - world_->centre),
                       float(z_ref) + kRayStart);
  const btVector3 to = from - btVector3(0, 0, kRayLength);
  NearestTriangle nearest(from, to);
  world_->shape.performRaycast(&nearest, from, to);
  out = ground_of(from.z(), nearest.m_hitFraction, nearest.normal);
}

}  // namespace underfoot::bench
