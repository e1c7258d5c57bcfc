#include "format/world/streams.hpp"

#include <algorithm>
#include <cstdlib>

#include "format/world/ground.hpp"

namespace underfoot::world {
namespace {

constexpr int kAround = 5;
constexpr int kMiddle = kAround * kAround / 2;

Square<kAround> ground_around(const Recipe& recipe, Position centre, int64_t step) {
  Square<kAround> heights;
  sample_ground<kAround>(recipe, {centre.x - 2 * step, centre.y - 2 * step}, step, heights);
  return heights;
}

/// The twelve points nearby that a stream may step to, in units of kStride.
constexpr int64_t kStride = 2 * kMetre;
constexpr std::array<Position, 12> kSteps{{{2, 0},
                                           {2, 1},
                                           {1, 2},
                                           {0, 2},
                                           {-1, 2},
                                           {-2, 1},
                                           {-2, 0},
                                           {-2, -1},
                                           {-1, -2},
                                           {0, -2},
                                           {1, -2},
                                           {2, -1}}};

/// The ring of points is off centre by a drift that wanders up to this far on each axis, so that
/// a stream on an even slope meanders.
constexpr int32_t kMaxDrift = kMetre;

int64_t length_of(Position step) {
  int64_t length = 0;
  while (length * length < step.x * step.x + step.y * step.y) ++length;
  return length;
}

void trace_stream(const Recipe& recipe, Plot plot, Pond& pond) {
  Random random(hash_place(derive_key(recipe.seed, kMeanders), plot.i, plot.j));
  const auto wander = [&](int64_t drift) {
    return std::clamp<int64_t>(drift + random.between(-kMaxDrift, kMaxDrift), -kMaxDrift,
                               kMaxDrift);
  };
  Position drift;
  int64_t length = 0;
  int32_t height = pond.height;
  pond.points = 1;
  while (length < kMaxStreamLength && height > recipe.lake_height) {
    drift = {wander(drift.x), wander(drift.y)};
    const Position from = pond.point(pond.points - 1);
    const Square<kAround> heights =
        ground_around(recipe, {from.x + drift.x, from.y + drift.y}, kStride);
    const auto height_at = [&](Position step) {
      return heights[kMiddle + step.y * kAround + step.x];
    };
    const Position best = *std::min_element(
        kSteps.begin(), kSteps.end(), [&](auto a, auto b) { return height_at(a) < height_at(b); });
    if (height_at(best) >= height) break;
    height = height_at(best);
    const Position step{drift.x + best.x * kStride, drift.y + best.y * kStride};
    const auto& last = pond.offsets[pond.points - 1];
    pond.offsets[pond.points++] = {static_cast<int16_t>(last[0] + step.x),
                                   static_cast<int16_t>(last[1] + step.y)};
    length += length_of(step);
  }
  pond.end = height > recipe.lake_height ? StreamEnd::marsh : StreamEnd::lake;
  // A stream under 10 m long is dropped, which leaves its pond with no outflow.
  if (length < kMinStreamLength) {
    pond.points = 0;
    pond.end = StreamEnd::dropped;
  }
}

}  // namespace

std::optional<PondSite> pond_site(const Recipe& recipe, Plot plot) noexcept {
  Random random(hash_place(derive_key(recipe.seed, kPonds), plot.i, plot.j));
  if (random.below(8) >= 5) return std::nullopt;
  constexpr int32_t kFurthest = (1 << kPlotShift) - kPondReach - 1;
  PondSite site;
  site.centre.x = (plot.i << kPlotShift) + random.between(kPondReach, kFurthest);
  site.centre.y = (plot.j << kPlotShift) + random.between(kPondReach, kFurthest);
  site.half_axis.x = random.between(-3 * kMetre, 3 * kMetre);
  site.half_axis.y = random.between(-3 * kMetre, 3 * kMetre);
  site.radius = random.between(3 * kMetre, 7 * kMetre);
  site.marsh_radius = random.between(6 * kMetre, kMaxMarshRadius);
  return site;
}

std::optional<Pond> find_pond(const Recipe& recipe, Plot plot) {
  const std::optional<PondSite> site = pond_site(recipe, plot);
  if (!site) return std::nullopt;
  const Square<kAround> heights = ground_around(recipe, site->centre, 6 * kMetre);
  for (const int32_t height : heights) {
    if (height <= recipe.lake_height) return std::nullopt;
    if (std::abs(height - heights[kMiddle]) > kPondEarthworks * 3 / 4) return std::nullopt;
  }
  Pond pond;
  pond.site = *site;
  pond.height = heights[kMiddle];
  trace_stream(recipe, plot, pond);
  return pond;
}

const std::optional<Pond>& PondCache::pond(Plot plot) {
  Entry& entry = entries_[hash_place(0, plot.i, plot.j) % entries_.size()];
  if (entry.plot != plot) {
    entry.plot = plot;
    entry.pond = find_pond(recipe_, plot);
  }
  return entry.pond;
}

}  // namespace underfoot::world
