// Rays that lie near each other, as a lidar's do, searched together in vectors.
#pragma once

#include "runtime/query/cursor.hpp"

namespace underfoot {

/// A bit for each ray of a packet.
using RaySet = uint32_t;
inline constexpr uint32_t kPacketRays = 32, kLeastPacketRays = 4;

/// `count` is 1 to kPacketRays.
constexpr RaySet first_rays(uint32_t count) {
  return ~RaySet{0} >> (kPacketRays - count);
}

/// The kernel for this processor.
PacketKernel packet_kernel_for(SurfaceKind surface);

}  // namespace underfoot
