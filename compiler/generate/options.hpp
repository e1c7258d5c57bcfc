// What a user chooses about generated terrain, and its limits.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "format/world/world.hpp"

namespace underfoot {

/// Cells along the side of a landscape.
inline constexpr int kMinLandscapeCells = 16, kMaxLandscapeCells = 8192;

/// Each member is the option of `underfoot generate` with that name. An unset one has a default
/// that depends on the others.
struct LandscapeOptions {
  uint64_t seed = 1;
  double size = 4096;  ///< Metres along a side; rounded up to whole cells.
  double spacing = 4;
  int smoothing = 16;
  /// At most one of these two. `relief` is in metres, from the water to the summit.
  std::optional<double> mountains, relief;
  double water = 0.2;  ///< A share of the area, as the next two are.
  std::optional<double> rivers, forest;
  std::optional<uint64_t> erode;  ///< Drops.
  double erodibility = 0.5, uplift = 0, climate = 0;
};

/// The options with every member set but `mountains`, which becomes the relief. Throws Error,
/// naming the option, for one that is out of range or that another excludes.
LandscapeOptions resolved(LandscapeOptions options);

/// The flags of `underfoot generate` that make this landscape, with every default written out.
std::string flags_of(const LandscapeOptions& options);

/// Posts along a side, for resolved options.
int landscape_posts(const LandscapeOptions& options);

struct EndlessOptions {
  uint64_t seed = 1;
  double spacing = 1;
  double relief = world::WorldOptions{}.relief;
  double water = world::WorldOptions{}.water;
  std::optional<double> forest;
};

/// Throws Error, naming the option, for one out of range.
world::WorldOptions resolved(const EndlessOptions& options);

}  // namespace underfoot
