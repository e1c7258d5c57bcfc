// A square of an endless world with everything on it: ground, lakes, ponds, streams and plants.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "format/world/cover.hpp"
#include "format/world/ground.hpp"
#include "format/world/streams.hpp"

namespace underfoot::world {

struct Segment {
  Position from, to;

  int64_t squared_distance(Position p) const {
    const int64_t dx = to.x - from.x, dy = to.y - from.y;
    const int64_t px = p.x - from.x, py = p.y - from.y;
    const int64_t along = px * dx + py * dy, squared_length = dx * dx + dy * dy;
    if (along <= 0) return px * px + py * py;
    if (along >= squared_length) return (px - dx) * (px - dx) + (py - dy) * (py - dy);
    const int64_t across = px * dy - py * dx;
    return across * across / squared_length;
  }
};

/// Falls smoothly from kOne at the distance `inner` to 0 at `outer`.
constexpr int64_t falloff(int64_t squared_distance, int64_t inner, int64_t outer) {
  const int64_t span = outer * outer - inner * inner;
  const int64_t t = std::clamp<int64_t>(outer * outer - squared_distance, 0, span) * kOne / span;
  return std::min(kOne, (t * t >> kOneShift) * (3 * kOne - 2 * t) >> kOneShift);
}

/// Cells x Cells cells. Where streams overlap, the deepest and wettest wins, and ponds never
/// overlap. So the result depends neither on the order of the features nor on the size of the
/// chunk.
template <int Cells>
class Chunk {
 public:
  Chunk(const Recipe& recipe, PondCache& ponds, Position corner, int64_t step)
      : recipe_(recipe), corner_(corner), step_(step) {
    sample_ground<kPosts>(recipe, corner, step, heights_);
    sample_cover<Cells>(recipe, first_centre(), step, cover_);
    for_ponds_within(kStreamReach, ponds, [&](const Pond& pond) { add_stream(pond); });
    for (size_t k = 0; k < heights_.size(); ++k) heights_[k] -= beds_[k];
    for_ponds_within(kPondReach, ponds, [&](const Pond& pond) { add_pond(pond); });
    for (int32_t& height : heights_) height = std::max(height, recipe.lake_height);
  }

  int32_t post(int i, int j) const { return heights_[j * kPosts + i]; }

  Ground material(int i, int j) const {
    const int64_t sw = post(i, j), se = post(i + 1, j), nw = post(i, j + 1);
    const int64_t ne = post(i + 1, j + 1);
    const int64_t above_lake = sw + se + nw + ne - 4 * int64_t{recipe_.lake_height};
    const Wetness wetness = wetness_[j * Cells + i];
    if (above_lake == 0 || wetness == kOpenWater) return kWater;
    if (wetness == kSodden) return kMud;
    if (above_lake < 4 * kBeachHeight) return kSand;
    // Ground steeper than 5 in 8 is rock. These three are each twice a rise across the cell.
    const int64_t east = se + ne - sw - nw, north = nw + ne - sw - se;
    const int64_t steep = (step_ << (16 - kTickShift)) * 5 / 4;
    if (east * east + north * north > steep * steep) return kRock;
    return plants_of(recipe_, cover_[j * Cells + i]);
  }

  /// In hundredths.
  int vegetation(int i, int j) const {
    return vegetation_of(recipe_, material(i, j), cover_[j * Cells + i]);
  }

 private:
  static constexpr int kPosts = Cells + 1;
  static constexpr int64_t kBeachHeight = 1 << 14;
  /// Half-widths. The water is wide enough to be unbroken on the coarsest lattice.
  static constexpr int64_t kStreamWater = 23, kStreamBank = 36, kStreamBed = 56;
  enum Wetness : uint8_t { kDry, kSodden, kOpenWater };

  Position first_centre() const { return {corner_.x + step_ / 2, corner_.y + step_ / 2}; }

  template <class Visit>
  void for_ponds_within(int64_t reach, PondCache& ponds, Visit visit) const {
    const int64_t far = Cells * step_ + reach;
    for (int64_t j = (corner_.y - reach) >> kPlotShift; j <= (corner_.y + far) >> kPlotShift; ++j) {
      for (int64_t i = (corner_.x - reach) >> kPlotShift; i <= (corner_.x + far) >> kPlotShift;
           ++i) {
        if (const std::optional<Pond>& pond = ponds.pond({i, j})) visit(*pond);
      }
    }
  }

  /// Calls visit(index, squared distance) for those of the count x count positions from `first`
  /// that may lie within `reach` of a line.
  template <class Visit>
  void for_positions_near(const Segment& line, int64_t reach, Position first, int count,
                          Visit visit) const {
    const auto range = [&](int64_t a, int64_t b, int64_t start) {
      const int shift = kTickShift + recipe_.spacing_level;
      return std::pair{std::max<int64_t>(0, (std::min(a, b) - reach - start) >> shift),
                       std::min<int64_t>(count - 1, (std::max(a, b) + reach - start) >> shift)};
    };
    const auto [i0, i1] = range(line.from.x, line.to.x, first.x);
    const auto [j0, j1] = range(line.from.y, line.to.y, first.y);
    for (int64_t j = j0; j <= j1; ++j) {
      for (int64_t i = i0; i <= i1; ++i) {
        visit(j * count + i, line.squared_distance({first.x + i * step_, first.y + j * step_}));
      }
    }
  }

  void wet(const Segment& line, int64_t water, int64_t mud) {
    for_positions_near(line, mud, first_centre(), Cells, [&](int64_t k, int64_t squared) {
      const Wetness here = squared < water * water ? kOpenWater
                           : squared < mud * mud   ? kSodden
                                                   : kDry;
      wetness_[k] = std::max(wetness_[k], here);
    });
  }

  void add_stream(const Pond& pond) {
    for (int k = 1; k < pond.points; ++k) {
      const Segment line{pond.point(k - 1), pond.point(k)};
      for_positions_near(line, kStreamBed, corner_, kPosts, [&](int64_t at, int64_t squared) {
        const int64_t depth = kStreamDepth * falloff(squared, 0, kStreamBed) >> kOneShift;
        beds_[at] = std::max(beds_[at], static_cast<int32_t>(depth));
      });
      wet(line, kStreamWater, kStreamBank);
    }
    if (pond.end != StreamEnd::marsh) return;
    // A marsh widens along the last few steps.
    for (int back = 0; back < std::min(pond.points - 1, 6); ++back) {
      const int k = pond.points - 1 - back;
      wet({pond.point(k - 1), pond.point(k)}, 0, pond.site.marsh_radius * (7 - back) / 7);
    }
  }

  void add_pond(const Pond& pond) {
    const PondSite& site = pond.site;
    const Segment axis{{site.centre.x - site.half_axis.x, site.centre.y - site.half_axis.y},
                       {site.centre.x + site.half_axis.x, site.centre.y + site.half_axis.y}};
    // The flattened ground reaches past the water, so that every water cell is flat.
    const int64_t flat = site.radius + 3 * kMetre / 2, outer = kPondReach - 5 * kMetre;
    for_positions_near(axis, outer, corner_, kPosts, [&](int64_t k, int64_t squared) {
      const int64_t change =
          std::clamp(pond.height - heights_[k], -kPondEarthworks, kPondEarthworks);
      heights_[k] += change * falloff(squared, flat, outer) >> kOneShift;
    });
    wet(axis, site.radius, flat);
  }

  Recipe recipe_;
  Position corner_;
  int64_t step_;
  Square<kPosts> heights_{}, beds_{};
  Square<Cells> cover_{};
  std::array<Wetness, static_cast<size_t>(Cells) * Cells> wetness_{};
};

}  // namespace underfoot::world
