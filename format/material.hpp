// A surface material and its physical values.
#pragma once

#include <cstdint>
#include <string>

namespace underfoot {

inline constexpr uint32_t kMaxMaterials = 1024;

/// The id of the built-in material `water`, which is the same in every database.
inline constexpr uint16_t kWaterMaterial = 13;

/// No soil is deeper than this many metres.
inline constexpr float kMaxSoilDepth = 3;

/// The soil as a layer on a firm base. A database that does not give these values has the defaults.
struct SoilLayer {
  float stiffness = 2e8;     ///< Of unloading and re-loading, Pa/m.
  float damping = 3e4;       ///< Pa s/m.
  float depth = 0.3F;        ///< Metres.
  float wet_strength = 0.5;  ///< The share of kc, kphi and cohesion that is left when wet.

  /// The share of them that is left at a wetness from 0 to 1.
  float strength_at(float wetness) const noexcept { return 1 - wetness * (1 - wet_strength); }

  bool operator==(const SoilLayer&) const = default;
};

/// Bekker-Wong pressure-sinkage and Janosi shear values in SI units, which are 0 if it is rigid.
struct Soil {
  float n = 0;               ///< Sinkage exponent.
  float kc = 0;              ///< N/m^(n+1).
  float kphi = 0;            ///< N/m^(n+2).
  float cohesion = 0;        ///< Pa.
  float friction_angle = 0;  ///< Radians.
  float shear_modulus = 0;   ///< Janosi's K, in metres.
  SoilLayer layer;

  /// In metres; 0 on a rigid surface.
  float deepest_rut() const noexcept { return kc > 0 || kphi > 0 ? layer.depth : 0; }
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
