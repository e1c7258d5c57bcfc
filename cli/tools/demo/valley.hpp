// The demo's terrain, as the source files that a user would have.
#pragma once

#include <filesystem>

#include "format/lattice.hpp"

namespace underfoot::valley {

/// A river runs from north to south. The lane of data/demo/valley.toml leads from the start to the
/// ford, and the goal lies beyond it.
inline constexpr double kSize = 1024;
inline constexpr Point kStart{80, 330}, kGoal{860, 330};
inline constexpr Point kFord{512, 330}, kBridge{512, 700};
inline constexpr Point kWood{340, 150};

/// Writes valley.toml, its sources and the scenario storm.toml into an existing folder, and returns
/// the layout's path. Throws Error.
std::filesystem::path write_sources(const std::filesystem::path& folder);

}  // namespace underfoot::valley
