// A car of 1200 kg on four springs, alone in a Bullet world whose z is up.
#pragma once

#include <btBulletDynamicsCommon.h>

#include <cmath>

#include "adapters/bullet/example/world.hpp"
#include "underfoot/bullet.hpp"

namespace example {

class Car {
 public:
  static constexpr btScalar kStep = 0.002F, kMass = 1200, kWheelbase = 2.6F;

  /// Drops it, heading east, with its centre at `start`.
  Car(const uf::Terrain& terrain, const btVector3& start)
      : raycaster_(terrain, uf::Up::z),
        chassis_(kMass, nullptr, &shape_, inertia_of(shape_, kMass)),
        vehicle_(suspension(), &chassis_, raycaster_) {
    raycaster_.cursor().wait(start.x(), start.y(), 20, 10);
    world_.add(chassis_, btTransform(btQuaternion({0, 0, 1}, -SIMD_HALF_PI), start));

    vehicle_.setCoordinateSystem(0, 2, 1);  // In the chassis, x is right, z up and y forward.
    constexpr btScalar kSpringLength = 0.4F, kWheelRadius = 0.35F;
    for (const btScalar ahead : {kWheelbase / 2, -kWheelbase / 2}) {
      for (const btScalar right : {-0.8F, 0.8F}) {
        vehicle_.addWheel({right, ahead, 0}, {0, 0, -1}, {1, 0, 0}, kSpringLength, kWheelRadius,
                          suspension(), ahead > 0);
      }
    }
    world_.bullet.addAction(&vehicle_);
  }

  btVector3 position() const { return chassis_.getCenterOfMassPosition(); }
  btScalar speed() const { return chassis_.getLinearVelocity().length(); }
  const uf::BulletVehicle& vehicle() const { return vehicle_; }
  uf::BulletRaycaster& raycaster() { return raycaster_; }

  /// Steers along the arc that leads to `goal`.
  void steer_to(const btVector3& goal) {
    const btVector3 seen = chassis_.getCenterOfMassTransform().invXform(goal);
    const btScalar curvature = -2 * seen.x() / (seen.x() * seen.x() + seen.y() * seen.y());
    const btScalar angle = btClamped(std::atan(kWheelbase * curvature), -0.6F, 0.6F);
    for (const int wheel : {0, 1}) vehicle_.setSteeringValue(angle, wheel);
  }
  void hold_speed(btScalar wanted) {
    set_pedals(kMass * btClamped(8 * (wanted - speed()), -4.0F, 4.0F), 0);
  }
  /// Asks for more than any road can give.
  void brake() { set_pedals(0, 4 * kMass * World::kGravity); }

  void step() { world_.bullet.stepSimulation(kStep, 0); }

 private:
  /// Bullet's rates are for each kilogram of the chassis.
  static btRaycastVehicle::btVehicleTuning suspension() {
    btRaycastVehicle::btVehicleTuning tuning;
    tuning.m_suspensionStiffness = 20;
    tuning.m_suspensionCompression = 2.5F;
    tuning.m_suspensionDamping = 3;
    tuning.m_maxSuspensionForce = 30000;
    return tuning;
  }

  /// In newtons, for the whole car. Bullet takes a brake as an impulse.
  void set_pedals(btScalar engine, btScalar brake) {
    for (int wheel = 0; wheel < 4; ++wheel) {
      vehicle_.applyEngineForce(engine / 4, wheel);
      vehicle_.setBrake(brake / 4 * kStep, wheel);
    }
  }

  btBoxShape shape_{{0.9F, 2.1F, 0.4F}};
  uf::BulletRaycaster raycaster_;
  btRigidBody chassis_;
  uf::BulletVehicle vehicle_;
  World world_;  ///< Last, so that it goes before the bodies in it.
};

}  // namespace example
