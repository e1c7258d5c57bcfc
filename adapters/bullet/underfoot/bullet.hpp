// Underfoot as the ground of Bullet's btRaycastVehicle, and as soft soil under wheels that are
// rigid bodies. Header-only C++17, for Bullet in floats or doubles.
#pragma once

#include <BulletDynamics/Vehicle/btRaycastVehicle.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "underfoot/underfoot.hpp"

namespace uf {

/// Bullet's up axis. Its x is east either way, so with y up, north is -z.
enum class Up { y, z };

/// One vehicle's view of the terrain, used by one thread at a time. Bullet's origin is at the
/// layout's `origin`, so floats serve at any map coordinates.
class BulletRaycaster : public btVehicleRaycaster {
 public:
  /// `others`, such as a btDefaultVehicleRaycaster, lets wheels stand on Bullet's own bodies too.
  BulletRaycaster(const Terrain& terrain, Up up, btVehicleRaycaster* others = nullptr)
      : cursor_(terrain.cursor()), up_(up), others_(others) {
    const uf_info info = terrain.info();
    cursor_.set_frame(info.origin[0], info.origin[1], info.origin[2], 0);
  }

  /// For wait(), hint() and set_frame(). Its points are east, north and up, whatever Bullet's are.
  Cursor& cursor() noexcept { return cursor_; }
  /// What the last ray met of the terrain. `hit` is 0 if it met nothing, or another body first.
  const uf_ray_hit& last_hit() const noexcept { return hit_; }
  /// The statuses of all rays and soil steps since the last call, ORed. UF_BELOW means that one
  /// began under the ground.
  uint32_t take_status() noexcept { return std::exchange(status_, 0); }

  /// Real-time, if `others` is. For the terrain it returns `this`, which is no btRigidBody.
  void* castRay(const btVector3& from, const btVector3& to,
                btVehicleRaycasterResult& result) override {
    auto ray = sized<uf_ray>();
    to_cursor(from, ray.origin);
    to_cursor(to - from, ray.direction);
    ray.length = (to - from).length();
    hit_ = cursor_.ray_cast(ray);
    if (hit_.from_below) hit_.hit = 0;
    if (!hit_.hit && ray.direction[2] < 0) lift_if_sunk(ray);
    status_ |= hit_.status;

    const auto fraction = static_cast<btScalar>(std::min(hit_.distance / ray.length, 1.0));
    void* other = others_ != nullptr ? others_->castRay(from, to, result) : nullptr;
    if (other != nullptr && (!hit_.hit || result.m_distFraction < fraction)) hit_.hit = 0;
    if (!hit_.hit) return other;
    result.m_hitPointInWorld = from_cursor(hit_.point);
    result.m_hitNormalInWorld = from_cursor(hit_.normal);
    result.m_distFraction = fraction;
    return this;
  }

 private:
  friend class BulletSoilWheel;

  /// The chassis does not collide with the terrain, so a hard landing can take a ray's start under
  /// it. A hit at that start makes the spring push back, where a miss would let the car fall.
  void lift_if_sunk(const uf_ray& ray) noexcept {
    const uf_sample ground = cursor_.query(ray.origin[0], ray.origin[1], ray.origin[2]);
    hit_.status |= ground.status & UF_OUTSIDE;
    if (ground.status & UF_OUTSIDE || !(ground.z >= ray.origin[2])) return;
    hit_ = sized<uf_ray_hit>();
    hit_.hit = 1;
    std::copy_n(ray.origin, 3, hit_.point);
    hit_.normal[0] = ground.nx;
    hit_.normal[1] = ground.ny;
    hit_.normal[2] = ground.nz;
    hit_.error = ground.error;
    hit_.friction = ground.friction;
    hit_.water_depth = ground.water_depth;
    hit_.material = ground.material;
    hit_.layer = ground.layer;
    hit_.overlay = ground.overlay;
    hit_.generation = ground.generation;
    hit_.status = ground.status | UF_BELOW;
  }

  void to_cursor(const btVector3& v, double* out) const noexcept {
    out[0] = v.x();
    out[1] = up_ == Up::z ? v.y() : -v.z();
    out[2] = up_ == Up::z ? v.z() : v.y();
  }
  btVector3 from_cursor(const double* v) const noexcept {
    const auto east = static_cast<btScalar>(v[0]), north = static_cast<btScalar>(v[1]);
    const auto up = static_cast<btScalar>(v[2]);
    return up_ == Up::z ? btVector3(east, north, up) : btVector3(east, up, -north);
  }

  Cursor cursor_;
  Up up_;
  btVehicleRaycaster* others_;
  uf_ray_hit hit_ = sized<uf_ray_hit>();
  uint32_t status_ = 0;
};

/// A btRaycastVehicle whose tyres grip as the terrain under each does: a raycaster has no way to
/// tell Bullet of friction. On other bodies a wheel keeps its own m_frictionSlip.
class BulletVehicle : private btVehicleRaycaster, public btRaycastVehicle {
 public:
  /// `chassis` and `raycaster` must outlive it.
  BulletVehicle(const btVehicleTuning& tuning, btRigidBody* chassis, BulletRaycaster& raycaster)
      : btRaycastVehicle(tuning, chassis, this), raycaster_(raycaster) {}
  BulletVehicle(const BulletVehicle&) = delete;
  BulletVehicle& operator=(const BulletVehicle&) = delete;

  /// Multiplies the terrain's friction, for tyres that are better or worse than a car's.
  void set_grip(btScalar grip) noexcept { grip_ = grip; }
  /// What a wheel stood on in the last step. `hit` is 0 if it was not on the terrain.
  uf_ray_hit ground(int wheel) const noexcept {
    const auto index = static_cast<size_t>(wheel);
    return index < tyres_.size() ? tyres_[index].ground : sized<uf_ray_hit>();
  }

  /// Bullet lets a tyre pull with twice m_frictionSlip times its load, and with no limit when it
  /// runs dead straight. So brake and engine are held to the real limit while it works.
  void updateFriction(btScalar step) override {
    tyres_.resize(getNumWheels());
    for (int i = 0; i < getNumWheels(); ++i) {
      btWheelInfo& wheel = m_wheelInfo[i];
      Tyre& tyre = tyres_[i];
      tyre.slip = wheel.m_frictionSlip;
      tyre.brake = wheel.m_brake;
      tyre.engine = wheel.m_engineForce;
      if (!tyre.ground.hit) continue;
      wheel.m_frictionSlip = grip_ * tyre.ground.friction;
      const btScalar most =
          wheel.m_frictionSlip * btMin(wheel.m_wheelsSuspensionForce, wheel.m_maxSuspensionForce);
      wheel.m_brake = btMin(tyre.brake, most * step);
      wheel.m_engineForce = btClamped(tyre.engine, -most, most);
    }
    btRaycastVehicle::updateFriction(step);
    for (int i = 0; i < getNumWheels(); ++i) {
      m_wheelInfo[i].m_frictionSlip = tyres_[i].slip;
      m_wheelInfo[i].m_brake = tyres_[i].brake;
      m_wheelInfo[i].m_engineForce = tyres_[i].engine;
    }
  }

 private:
  struct Tyre {
    uf_ray_hit ground = sized<uf_ray_hit>();
    btScalar slip = 0, brake = 0, engine = 0;  ///< As the user set them.
  };

  void* castRay(const btVector3& from, const btVector3& to,
                btVehicleRaycasterResult& result) override {
    void* object = raycaster_.castRay(from, to, result);
    tyres_.resize(getNumWheels());
    for (int i = 0; i < getNumWheels(); ++i) {
      if (m_wheelInfo[i].m_raycastInfo.m_hardPointWS == from) {
        tyres_[i].ground = raycaster_.last_hit();
      }
    }
    return object;
  }

  BulletRaycaster& raycaster_;
  std::vector<Tyre> tyres_;
  btScalar grip_ = 1;
};

/// Gives a body the forces of uf_soil_step(), as a wheel whose hub is its centre of mass. Add it to
/// the world as an action. It is real-time, and needs steps of about a millisecond.
class BulletSoilWheel : public btActionInterface {
 public:
  /// `axle` is in the body's own frame. `ground` and `body` must outlive it.
  BulletSoilWheel(BulletRaycaster& ground, btRigidBody& body, const btVector3& axle,
                  btScalar radius, btScalar width)
      : ground_(ground), body_(body), axle_(axle.normalized()), radius_(radius), width_(width) {}

  /// Of the last step. Its vectors are east, north and up, whatever Bullet's axes are.
  const uf_soil_force& soil() const noexcept { return soil_; }

  void updateAction(btCollisionWorld* /*world*/, btScalar step) override {
    const btVector3 axle = body_.getCenterOfMassTransform().getBasis() * axle_;
    auto wheel = sized<uf_soil_wheel>();
    ground_.to_cursor(body_.getCenterOfMassPosition(), wheel.hub);
    ground_.to_cursor(axle, wheel.axle);
    ground_.to_cursor(body_.getLinearVelocity(), wheel.velocity);
    wheel.spin = body_.getAngularVelocity().dot(axle);
    wheel.radius = radius_;
    wheel.width = width_;
    soil_ = ground_.cursor_.soil_step(wheel, step);
    ground_.status_ |= soil_.status;
    body_.applyCentralImpulse(ground_.from_cursor(soil_.force) * step);
    body_.applyTorqueImpulse(ground_.from_cursor(soil_.moment) * step);
  }
  void debugDraw(btIDebugDraw* /*drawer*/) override {}

 private:
  BulletRaycaster& ground_;
  btRigidBody& body_;
  btVector3 axle_;
  btScalar radius_, width_;
  uf_soil_force soil_ = sized<uf_soil_force>();
};

}  // namespace uf
