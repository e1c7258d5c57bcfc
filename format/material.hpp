// A surface material and its physical values.
#pragma once

#include <cstdint>
#include <string>

namespace underfoot {

inline constexpr uint32_t kMaxMaterials = 1024;

/// Bekker-Wong pressure-sinkage and Janosi shear values in SI units. All 0 on a rigid surface.
struct Soil {
  float n = 0;               ///< Sinkage exponent.
  float kc = 0;              ///< N/m^(n+1).
  float kphi = 0;            ///< N/m^(n+2).
  float cohesion = 0;        ///< Pa.
  float friction_angle = 0;  ///< Radians.
  float shear_modulus = 0;   ///< Janosi's K, in metres.
};

/// A material's id is its place in the terrain's list.
struct Material {
  std::string name;
  float friction = 0;  ///< Peak, dry.
  float friction_wet = 0;
  float rolling_resistance = 0;
  float vegetation = 0;  ///< Density, 0 to 1.
  Soil soil;
};

}  // namespace underfoot
