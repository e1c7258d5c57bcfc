// Queries at one point: the general path, and what the short ones share with it.
#pragma once

#include <cstddef>
#include <cstring>

#include "runtime/query/cursor.hpp"

namespace underfoot {

uint32_t query_in_frame(Cursor& cursor, double x, double y, double z_ref, uf_sample& out) noexcept;

/// The general path, which is right for every point. It does not note the query for the loader.
uint32_t query_general(Cursor& cursor, double x, double y, double z_ref, uf_sample& out) noexcept;

/// uf_query_all().
size_t query_all(Cursor& cursor, double x, double y, uf_sample* out, size_t capacity) noexcept;

/// The cells that the short paths leave to the general one.
inline constexpr uint16_t kNeedsGeneralPath = cell::kAbsent | cell::kOutside | cell::kFilled;

/// `normal` has 0, the error, in its last lane.
UF_INLINE void write_shape(double z, four::Floats normal, uf_sample& out) noexcept {
  static_assert(offsetof(uf_sample, nx) == 8 && offsetof(uf_sample, error) == 20);
  out.z = z;
  std::memcpy(reinterpret_cast<char*>(&out) + 8, &normal, 16);
}

/// All that write_shape() does not write.
UF_INLINE void write_state(SurfaceState state, uint32_t generation, uf_sample& out) noexcept {
  static_assert(offsetof(uf_sample, friction) == 24 && offsetof(uf_sample, material) == 32 &&
                offsetof(uf_sample, layer) == 34 && offsetof(uf_sample, overlay) == 35 &&
                offsetof(uf_sample, generation) == 40);
  auto* bytes = reinterpret_cast<char*>(&out);
  const four::Words generation_on{generation, 0, 0, 0};
  std::memcpy(bytes + 24, &state, 16);
  std::memcpy(bytes + 40, &generation_on, 16);
  std::memset(bytes + 56, 0, 8);
}

UF_INLINE void write_sample(double z, four::Floats normal, SurfaceState state, uint32_t generation,
                            uf_sample& out) noexcept {
  write_shape(z, normal, out);
  write_state(state, generation, out);
}

/// With no events.
UF_INLINE SurfaceState state_of(const Cursor& cursor, uint32_t cell, uint32_t layer) noexcept {
  return dry_state(cursor.friction[cell & cell::kMaterialMask], cell, layer, 0);
}

}  // namespace underfoot
