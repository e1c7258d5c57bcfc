// One step of a rigid wheel in soft soil. docs/guides/soil.md has the model.
#pragma once

#include "runtime/soil/soil_columns.hpp"

namespace underfoot {

/// What a cursor keeps for its soil steps.
struct SoilStepper {
  PressColumns press_columns = press_columns_for_processor();
  uint64_t turns = 0;
  std::array<WheelMemory, 32> wheels;
};

/// uf_soil_step().
uf_soil_force step_in_soil(Cursor& cursor, SoilStepper& stepper, const uf_soil_wheel& wheel,
                           double dt) noexcept;

}  // namespace underfoot
