// Which surface a query takes, and how that surface becomes an answer. Every scalar path uses these
// two, and batch_kernel.cpp has their vector forms.
#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstring>

#include "runtime/query/interpolation.hpp"
#include "shm/overlay_buffer.hpp"
#include "underfoot/underfoot.h"

namespace underfoot {

/// The short paths cannot answer from such a cell of a sheet: it needs a status flag, which only
/// the general path sets, or its cuts have to be read.
inline constexpr uint16_t kNeedsGeneralPath =
    cell::kAbsent | cell::kOutside | cell::kFilled | cell::kCut;

/// `limit` is the query's z_ref plus the cursor's allowance. False if either value is NaN.
UF_INLINE bool is_in_reach(double z, double limit) noexcept {
  return limit >= z;
}

/// A query takes the highest surface that is in reach. Of two at one height it takes the later.
struct SurfaceChoice {
  double limit;
  double z = -INFINITY;   ///< Of the best surface so far.
  uint32_t in_reach = 0;  ///< How many of the surfaces so far are.

  /// Returns whether this surface is the best so far. A coarse surface is in reach if any height
  /// within its `error` is, so that a late page never drops a wheel through its own deck.
  UF_INLINE bool offer(double height, double error = 0) noexcept {
    if (!is_in_reach(height - error, limit)) return false;
    ++in_reach;
    if (height < z) return false;
    z = height;
    return true;
  }
};

/// The members of uf_sample from `friction` to `status`, laid out as they are there.
struct alignas(16) SurfaceState {
  float friction, water_depth;
  uint16_t material;
  uint8_t layer, overlay;
  uint32_t status;

  static UF_INLINE SurfaceState of(float friction, uint32_t cell, uint32_t layer, uint32_t overlay,
                                   uint32_t status) noexcept {
    return {friction,         0,     uint16_t(cell & cell::kMaterialMask), uint8_t(layer),
            uint8_t(overlay), status};
  }

  /// Its bytes, put together in registers. To load them as one vector soon after they were stored
  /// one by one would stall the processor until every earlier instruction had finished.
  UF_INLINE four::Words joined() const noexcept {
    static_assert(std::endian::native == std::endian::little);
    return four::Words{std::bit_cast<uint32_t>(friction), std::bit_cast<uint32_t>(water_depth),
                       material | uint32_t{layer} << 16 | uint32_t{overlay} << 24, status};
  }
};

/// The height of the water over one leaf, which is bilinear.
struct WaterSurface {
  double height = -INFINITY;  ///< At the leaf's south-west corner.
  /// What it gains along x and y, and their product, for each step of four::steps().
  float east = 0, north = 0, twist = 0;
  uint32_t fraction_shift = 0;  ///< Brings a position's fraction of the leaf to its top bits.

  UF_INLINE double at(four::Longs position) const noexcept {
    const four::Floats yx = four::steps(position << fraction_shift);
    return height + static_cast<double>(east * yx[1] + (north + twist * yx[1]) * yx[0]);
  }
};

/// All of an answer but the shape of the surface.
struct Conditions {
  SurfaceState dry{};    ///< Of a surface that is above the water.
  WaterSurface water{};  ///< That can reach the surface.
  float wet_friction = 0;

  /// Turns a dry SurfaceState or uf_sample into a flooded one, if `z` is under the water.
  /// Conditions that were looked up for one point have level water, and need no position.
  UF_INLINE void flood(double z, auto& state, four::Longs position = four::Longs{}) const noexcept {
    const double height = water.at(position);
    if (!(height > z)) return;
    state.friction = wet_friction;
    state.water_depth = static_cast<float>(height - z);
    state.overlay |= UF_FLOODED;
  }
};

/// Writes the whole of `out`. `conditions` were read from the overlay that has this `stamp`.
/// kCached: they lie in a CachedCell, and have not just been worked out.
template <bool kCached = false>
UF_INLINE void write_answer(const four::Slope& slope, four::Floats slope_scales,
                            const Conditions& conditions, OverlayStamp stamp, uf_sample& out,
                            four::Longs position = four::Longs{}) noexcept {
  // Writing sixteen bytes at a time takes a third of the instructions of writing each member.
  static_assert(offsetof(uf_sample, nx) == 8 && offsetof(uf_sample, error) == 20 &&
                offsetof(uf_sample, friction) == 24 && offsetof(uf_sample, material) == 32 &&
                offsetof(uf_sample, layer) == 34 && offsetof(uf_sample, overlay) == 35 &&
                offsetof(uf_sample, status) == 36 && offsetof(uf_sample, generation) == 40 &&
                sizeof(uf_sample) == 64);
  const four::Floats normal_and_error = four::normal(slope.per_cell, slope_scales);
  const four::Words generation{stamp.generation(), 0, 0, 0};
  const auto dry = kCached ? std::bit_cast<four::Words>(conditions.dry) : conditions.dry.joined();
  auto* bytes = reinterpret_cast<char*>(&out);
  out.z = slope.z;
  std::memcpy(bytes + 8, &normal_and_error, 16);
  std::memcpy(bytes + 24, &dry, 16);
  std::memcpy(bytes + 40, &generation, 16);
  std::memset(bytes + 56, 0, 8);
  if (stamp.active()) conditions.flood(slope.z, out, position);
}

}  // namespace underfoot
