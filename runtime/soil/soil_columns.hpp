// Presses a wheel on the columns of soil in its footprint: Bekker's pressure, elastic unloading,
// damping and the firm base. It leaves the rut, and gathers the forces.
#pragma once

#include "runtime/soil/footprint.hpp"
#include "runtime/soil/wheel_memory.hpp"

namespace underfoot {

/// Bounds a step's work. A footprint in soft soil is at most this many spacings long, and wide.
inline constexpr double kLongestFootprint = 1024, kWidestFootprint = 256;

/// How the wheel moves, in its own coordinates.
struct Stroke {
  Vector moved;          ///< Since its last step. The rut is pressed all along that way.
  double closing_speed;  ///< Of the hub towards the ground.
  float wetness;
};

/// The most shear that the columns of one strip across the footprint can bear.
struct StripStrength {
  float force = 0;
  float moment = 0;  ///< The same, with each column's share times its distance along the axle.
};

struct Pressed {
  Vector force, moment;  ///< Of the pressure alone.
  std::array<StripStrength, kShearStrips> strips{};
  double shear_modulus = 0;    ///< The columns' mean, by their strength; 0 without any strength.
  double back = 0, front = 0;  ///< Of the columns that touch the wheel.
  uint32_t status = 0;
};

/// Whether pressing this footprint stays within the bounds above.
bool can_press(const Cursor& cursor, const SoilWheel& wheel, const Footprint& footprint) noexcept;

Pressed press_columns(Cursor& cursor, const SoilWheel& wheel, const Footprint& footprint,
                      const Stroke& stroke) noexcept;

}  // namespace underfoot
