// One step of a rigid wheel in soft soil. docs/soil.md has the model.
#pragma once

#include "runtime/query/cursor.hpp"
#include "runtime/soil/wheel_memory.hpp"

namespace underfoot {

/// uf_soil_step(). `wheels` belongs to the same cursor.
uf_soil_force step_in_soil(Cursor& cursor, WheelMemories& wheels, const uf_soil_wheel& wheel,
                           double dt) noexcept;

}  // namespace underfoot
