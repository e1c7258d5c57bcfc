// An empty Bullet world whose z is up.
#pragma once

#include <btBulletDynamicsCommon.h>

namespace example {

inline btVector3 inertia_of(const btCollisionShape& shape, btScalar mass) {
  btVector3 inertia;
  shape.calculateLocalInertia(mass, inertia);
  return inertia;
}

/// The bodies in it must outlive it.
struct World {
  static constexpr btScalar kGravity = 9.81F;

  World() { bullet.setGravity({0, 0, -kGravity}); }

  void add(btRigidBody& body, const btTransform& place) {
    body.setCenterOfMassTransform(place);
    body.setActivationState(DISABLE_DEACTIVATION);
    bullet.addRigidBody(&body);
  }

  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher{&configuration};
  btDbvtBroadphase broadphase;
  btSequentialImpulseConstraintSolver solver;
  btDiscreteDynamicsWorld bullet{&dispatcher, &broadphase, &solver, &configuration};
};

}  // namespace example
