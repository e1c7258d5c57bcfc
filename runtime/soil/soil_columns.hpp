// Presses a wheel on the columns of soil in its footprint: Bekker's pressure, elastic unloading,
// damping and the firm base. It leaves the rut, and gathers the forces.
#pragma once

#include "runtime/soil/footprint.hpp"
#include "runtime/soil/wheel_memory.hpp"

namespace underfoot {

/// The part of the way since the last step that the tread no longer covers. Between `back` and
/// `front`, the tread was at its lowest `sag + slope * ahead` above the lowest line that it has
/// now.
struct Sweep {
  double back = 0, front = 0, sag = 0, slope = 0;
};

struct Stroke {
  Sweep sweep;
  double closing_speed;  ///< Of the hub towards the ground.
  float wetness;
};

/// The most shear that the columns of one strip across the footprint can bear.
struct StripStrength {
  float force = 0;
  float moment = 0;  ///< The same, with each column's share times its distance along the axle.
};

struct Pressed {
  Vec3 force, moment;  ///< Of the pressure alone.
  std::array<StripStrength, kShearStrips> strips{};
  double shear_modulus = 0;    ///< The columns' mean, by their strength; 0 without any strength.
  double back = 0, front = 0;  ///< Of the columns that touch the wheel.
  uint32_t status = 0;
};

using PressColumns = Pressed (*)(Cursor&, const SoilWheel&, const WheelFootprint&,
                                 const Stroke&) noexcept;

/// Choosing it is not real-time.
PressColumns press_columns_for_processor();

}  // namespace underfoot
