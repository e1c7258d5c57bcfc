// A material's soil values in the form that a step uses.
#pragma once

#include "shm/segment_layout.hpp"

namespace underfoot {

/// In place of a material: this ground takes no rut, whatever it is made of.
inline constexpr uint16_t kNoSoil = kMaxMaterials;

inline bool is_soft(const TerrainView& view, uint16_t material) noexcept {
  return material < view.materials.size() && view.materials[material].soil.deepest_rut() > 0;
}

/// `depth` is 0 where the ground is rigid. There the grip comes from the friction of a query.
struct SoilValues {
  float k, n, stiffness, damping, depth, cohesion, tan_friction, shear_modulus;
};

/// `width` is the b of Bekker's kc / b + kphi.
SoilValues soil_values_of(const TerrainView& view, uint16_t material, double width,
                          float wetness) noexcept;

}  // namespace underfoot
