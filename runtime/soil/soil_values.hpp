// A material's soil values in the form that a step uses, for four columns at once.
#pragma once

#include <cstring>

#include "runtime/soil/lanes.hpp"
#include "shm/segment_layout.hpp"

namespace underfoot {

/// In place of a material: this ground takes no rut, whatever it is made of.
inline constexpr uint16_t kNoSoil = kMaxMaterials;

struct SoilLanes {
  /// `materials` are four ids. `width` is the b of Bekker's kc / b + kphi.
  UF_INLINE void take(const TerrainView& view, const uint16_t* materials, double width,
                      float wetness) noexcept {
    uint64_t ids = 0;
    std::memcpy(&ids, materials, sizeof ids);
    if (ids == taken) return;
    taken = ids;
    read(view, materials, width, wetness);
  }

  /// `depth` is 0 where the ground is rigid. There `tan_friction` is 0 too.
  lanes::Floats k, n, stiffness, compliance, damping, depth, cohesion, tan_friction, shear_modulus;
  uint64_t taken = UINT64_MAX;

 private:
  void read(const TerrainView& view, const uint16_t* materials, double width,
            float wetness) noexcept;
};

}  // namespace underfoot
