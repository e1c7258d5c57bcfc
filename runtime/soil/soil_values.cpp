#include "runtime/soil/soil_values.hpp"

namespace underfoot {

namespace {

/// Rigid ground is as stiff as soil that is unloaded. It cannot lose energy by yielding, so it has
/// more damping. Its grip builds up over a few millimetres, as a tyre's does.
constexpr Soil kRigidGround{.shear_modulus = 0.005F, .layer = {.damping = 3e5F, .depth = 0}};
constexpr float kLeastShearModulus = 1e-4F;

/// Lambert's continued fraction, which is good to six digits up to the 85 degrees allowed here.
double tangent_of(double radians) noexcept {
  const double x = std::clamp(radians, 0.0, 1.48), xx = x * x;
  return x * (135135 - xx * (17325 - xx * (378 - xx))) /
         (135135 - xx * (62370 - xx * (3150 - xx * 28)));
}

}  // namespace

SoilValues soil_values_of(const TerrainView& view, uint16_t material, double width,
                          float wetness) noexcept {
  const Soil& soil = is_soft(view, material) ? view.materials[material].soil : kRigidGround;
  const float strength = soil.layer.strength_at(wetness);
  // A file's values are known only to be finite.
  const auto bounded = [](float value) { return std::clamp(value, 0.0F, 1e12F); };
  return {.k = (bounded(soil.kc) / static_cast<float>(width) + bounded(soil.kphi)) * strength,
          .n = std::clamp(soil.n, 0.0F, 5.0F),
          .stiffness = soil.layer.stiffness,
          .damping = soil.layer.damping,
          .depth = soil.layer.depth,
          .cohesion = bounded(soil.cohesion) * strength,
          .tan_friction = static_cast<float>(tangent_of(soil.friction_angle)),
          .shear_modulus = std::clamp(soil.shear_modulus, kLeastShearModulus, 1.0F)};
}

}  // namespace underfoot
