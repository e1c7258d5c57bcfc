// Where a wheel touches the ground. docs/guides/tyres.md describes the models.
#pragma once

#include "runtime/query/cursor.hpp"

namespace underfoot {

/// uf_wheel_contact().
uf_contact wheel_contact(Cursor& cursor, const uf_wheel& wheel) noexcept;

}  // namespace underfoot
