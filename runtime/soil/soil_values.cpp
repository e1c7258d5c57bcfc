#include "runtime/soil/soil_values.hpp"

namespace underfoot {

namespace {

/// Rigid ground is as stiff as soil that is unloaded. It cannot lose energy by yielding, so it has
/// more damping. Its grip builds up over a few millimetres, as a tyre's does.
constexpr Soil kRigidGround{.shear_modulus = 0.005F, .layer = {.damping = 3e5F, .depth = 0}};
constexpr float kLeastShearModulus = 1e-4F;

/// Lambert's continued fraction, which is good to seven digits up to the 85 degrees allowed here.
double tangent_of(double radians) noexcept {
  const double x = std::clamp(radians, 0.0, 1.48), xx = x * x;
  return x * (135135 - xx * (17325 - xx * (378 - xx))) /
         (135135 - xx * (62370 - xx * (3150 - xx * 28)));
}

}  // namespace

void SoilLanes::read(const TerrainView& view, const uint16_t* materials, double width,
                     float wetness) noexcept {
  // A file's values are known only to be finite.
  const auto bounded = [](float value) { return std::clamp(value, 0.0F, 1e12F); };
  for (int lane = 0; lane < 4; ++lane) {
    const uint16_t id = materials[lane];
    const bool is_soft = id < view.materials.size() && view.materials[id].soil.deepest_rut() > 0;
    const Soil& soil = is_soft ? view.materials[id].soil : kRigidGround;
    const float strength = soil.layer.strength_at(wetness);
    k[lane] = (bounded(soil.kc) / static_cast<float>(width) + bounded(soil.kphi)) * strength;
    n[lane] = std::clamp(soil.n, 0.0F, 5.0F);
    stiffness[lane] = soil.layer.stiffness;
    damping[lane] = soil.layer.damping;
    depth[lane] = soil.layer.depth;
    cohesion[lane] = bounded(soil.cohesion) * strength;
    tan_friction[lane] = static_cast<float>(tangent_of(soil.friction_angle));
    shear_modulus[lane] = std::clamp(soil.shear_modulus, kLeastShearModulus, 1.0F);
  }
  compliance = 1 / stiffness;
}

}  // namespace underfoot
