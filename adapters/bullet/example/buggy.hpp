// A buggy of 1200 kg with four driven wheels that are bodies of their own, so that they can sink,
// spin and slip. It is alone in a Bullet world whose z is up.
#pragma once

#include <btBulletDynamicsCommon.h>

#include <deque>

#include "adapters/bullet/example/world.hpp"
#include "underfoot/bullet.hpp"

namespace example {

class Buggy {
 public:
  static constexpr btScalar kStep = 0.001F, kChassisMass = 1040, kWheelMass = 40;
  static constexpr btScalar kRadius = 0.4F, kWidth = 0.25F;

  /// Sets it down, heading east, on the level ground at `start`.
  Buggy(const uf::Terrain& terrain, const btVector3& start)
      : ground_(terrain, uf::Up::z),
        chassis_(kChassisMass, nullptr, &box_, inertia_of(box_, kChassisMass)) {
    ground_.cursor().wait(start.x(), start.y(), 20, 10);
    const btTransform place(btQuaternion({0, 0, 1}, -SIMD_HALF_PI),
                            start + btVector3(0, 0, kRadius));
    world_.add(chassis_, place);
    // In the chassis, x is right, y forward and z up.
    for (const btScalar ahead : {1.3F, -1.3F}) {
      for (const btScalar right : {-0.8F, 0.8F}) {
        const btTransform mount(btQuaternion::getIdentity(), {right, ahead, 0});
        Corner& corner = corners_.emplace_back(ground_, chassis_, cylinder_, mount);
        world_.add(corner.wheel, place * mount);
        world_.bullet.addConstraint(&corner.suspension, true);
        world_.bullet.addAction(&corner.tyre);
      }
    }
  }

  btVector3 position() const { return chassis_.getCenterOfMassPosition(); }
  btScalar speed() const { return chassis_.getLinearVelocity().length(); }
  /// The front left and right, then the rear ones.
  const uf::BulletSoilWheel& tyre(int wheel) const { return corners_.at(wheel).tyre; }
  uf::BulletRaycaster& ground() { return ground_; }

  /// Turns every wheel as if it rolled at this speed, as locked differentials do. The buggy is
  /// slower by the wheels' slip.
  void step(btScalar wheel_speed) {
    for (Corner& corner : corners_)
      corner.suspension.setTargetVelocity(kSpin, wheel_speed / kRadius);
    const btVector3& velocity = chassis_.getLinearVelocity();
    ground_.cursor().hint(position().x(), position().y(), velocity.x(), velocity.y());
    world_.bullet.stepSimulation(kStep, 0);
  }

 private:
  /// Two of the joint's six axes.
  static constexpr int kTravel = 2, kSpin = 3;

  struct Corner {
    Corner(uf::BulletRaycaster& ground, btRigidBody& chassis, btCollisionShape& shape,
           const btTransform& mount)
        : wheel(kWheelMass, nullptr, &shape, inertia_of(shape, kWheelMass)),
          suspension(chassis, wheel, mount, btTransform::getIdentity()),
          tyre(ground, wheel, {1, 0, 0}, kRadius, kWidth) {
      suspension.setLimit(kTravel, -0.25F, 0.25F);
      suspension.enableSpring(kTravel, true);
      suspension.setStiffness(kTravel, 40000);
      suspension.setDamping(kTravel, 4000);
      suspension.setAngularLowerLimit({1, 0, 0});  // A lower limit above the upper frees an axis.
      suspension.setAngularUpperLimit({-1, 0, 0});
      suspension.enableMotor(kSpin, true);
      suspension.setMaxMotorForce(kSpin, 800);
    }

    btRigidBody wheel;
    btGeneric6DofSpring2Constraint suspension;
    uf::BulletSoilWheel tyre;
  };

  btBoxShape box_{{0.6F, 1.8F, 0.3F}};
  btCylinderShapeX cylinder_{{kWidth / 2, kRadius, kRadius}};
  uf::BulletRaycaster ground_;
  btRigidBody chassis_;
  std::deque<Corner> corners_;
  World world_;  ///< Last, so that it goes before the bodies in it.
};

}  // namespace example
