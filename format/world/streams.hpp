// The ponds of an endless world, and the stream that runs downhill from each.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "format/world/noise.hpp"
#include "format/world/recipe.hpp"

namespace underfoot::world {

/// The world is cut into square plots, 2^this ticks wide, with at most one pond in each.
inline constexpr int kPlotShift = 7 + kTickShift;
/// A pond reshapes the ground no further than this from its centre, which keeps it in its plot.
inline constexpr int64_t kPondReach = 24 * kMetre;
/// In kHeightUnit: the most that a pond moves the ground, and the depth of a stream's bed.
inline constexpr int32_t kPondEarthworks = 2 << 16;
inline constexpr int32_t kStreamDepth = 5 << 12;

inline constexpr int64_t kMinStreamLength = 10 * kMetre;
inline constexpr int64_t kMaxStreamLength = 300 * kMetre;
inline constexpr int64_t kMaxMarshRadius = 14 * kMetre;
/// No stream or marsh shows further than this from its pond's centre.
inline constexpr int64_t kStreamReach = kMaxStreamLength + 8 * kMetre + kMaxMarshRadius;

struct Plot {
  int64_t i = 0, j = 0;
  bool operator==(const Plot&) const = default;
};

/// Where a pond lies if the ground there is dry and flat enough. Its water is all that is within
/// `radius` of the line from centre - half_axis to centre + half_axis.
struct PondSite {
  Position centre, half_axis;
  int64_t radius = 0, marsh_radius = 0;
};

/// Real-time.
std::optional<PondSite> pond_site(const Recipe& recipe, Plot plot) noexcept;

enum class StreamEnd : uint8_t { dropped, lake, marsh };

struct Pond {
  /// A step is 3 m to 6 m long.
  static constexpr int kMaxPoints = kMaxStreamLength / (3 * kMetre) + 1;

  PondSite site;
  int32_t height = 0;  ///< Of its water.
  StreamEnd end = StreamEnd::dropped;
  int points = 0;  ///< Of its stream, starting at the centre; 0 if that was dropped.
  std::array<std::array<int16_t, 2>, kMaxPoints> offsets{};

  Position point(int k) const {
    return {site.centre.x + offsets[k][0], site.centre.y + offsets[k][1]};
  }
};

/// The pond of a plot, with its stream traced. Takes up to a few hundred microseconds.
std::optional<Pond> find_pond(const Recipe& recipe, Plot plot);

/// Caches find_pond() for a fixed number of plots. A hit and a miss give the same pond.
class PondCache {
 public:
  PondCache(const Recipe& recipe, size_t plots) : recipe_(recipe), entries_(plots) {}

  /// Valid until the next call.
  const std::optional<Pond>& pond(Plot plot);

 private:
  struct Entry {
    std::optional<Plot> plot;
    std::optional<Pond> pond;
  };

  Recipe recipe_;
  std::vector<Entry> entries_;
};

}  // namespace underfoot::world
