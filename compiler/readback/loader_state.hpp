// How a terrain's loader is doing, as people are told it.
#pragma once

#include "underfoot/underfoot.h"

namespace underfoot {

/// A healthy loader makes a round many times a second, even when it has nothing to load.
inline constexpr double kStalledSeconds = 1;

inline bool is_stalled(const uf_health& health) {
  return health.loader_alive != 0 && health.loader_silence_s > kStalledSeconds;
}

inline const char* loader_state(const uf_health& health) {
  return health.loader_alive == 0 ? "dead" : is_stalled(health) ? "stalled" : "running";
}

}  // namespace underfoot
