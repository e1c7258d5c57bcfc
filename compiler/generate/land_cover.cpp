#include "compiler/generate/land_cover.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/generate/fields.hpp"
#include "format/world/cover.hpp"

namespace underfoot {
namespace {

using world::Ground;

constexpr float kRockSlope = 0.65F, kFlatSlope = 0.02F;
constexpr float kSnowLine = 2500;
/// On the scale of wetness(), where a ridge has 1.
constexpr float kSodden = 2.6F;
/// On the scale of fertility(), which spreads by about 1.
constexpr float kShrubMargin = 0.3F, kBarren = -2.2F;

float slope_at(const Landscape& land, int i, int j) {
  const Grid<float>& z = land.heights;
  const int west = std::max(i - 1, 0), east = std::min(i + 1, z.width() - 1);
  const int south = std::max(j - 1, 0), north = std::min(j + 1, z.height() - 1);
  const double dx = double{z(east, j) - z(west, j)} / (east - west);
  const double dy = double{z(i, north) - z(i, south)} / (north - south);
  return static_cast<float>(std::sqrt(dx * dx + dy * dy) / land.spacing);
}

bool touches(const Grid<uint8_t>& mask, int i, int j) {
  return (i > 0 && mask(i - 1, j) != 0) || (i + 1 < mask.width() && mask(i + 1, j) != 0) ||
         (j > 0 && mask(i, j - 1) != 0) || (j + 1 < mask.height() && mask(i, j + 1) != 0);
}

/// The fourth root of the flow, averaged over the neighbourhood.
Grid<float> wetness(const Grid<uint32_t>& flow) {
  Grid<float> wet(flow.width(), flow.height());
  for (uint32_t k = 0; k < wet.size(); ++k)
    wet[k] = std::sqrt(std::sqrt(static_cast<float>(flow[k])));
  average(wet, 5, 2);
  return wet;
}

Grid<float> fertility(const Landscape& land, const Grid<float>& wet, uint64_t key) {
  const int posts = land.heights.width();
  Grid<float> fertile = autoregressive_field(posts, std::min(24.0, posts / 12.0), key);
  const Grid<float> fringes = autoregressive_field(posts, 3, key + 1);
  const float summit = std::max(1e-3F, *std::max_element(land.heights.begin(), land.heights.end()));
  for (int j = 0; j < posts; ++j) {
    for (int i = 0; i < posts; ++i) {
      const float height = land.heights(i, j), slope = slope_at(land, i, j);
      const bool hostile = slope > kRockSlope || height > kSnowLine;
      fertile(i, j) = 0.7F * fertile(i, j) + 0.2F * fringes(i, j) +
                      1.5F * (std::min(wet(i, j), 2.0F) - 1.5F) - 1.5F * height / summit -
                      (hostile              ? 10.0F
                       : slope < kFlatSlope ? 1.0F
                                            : 0.0F);
    }
  }
  return fertile;
}

}  // namespace

Grid<uint8_t> choose_land_cover(const Landscape& land, const Grid<uint8_t>& lakes,
                                const Grid<uint32_t>& flow, size_t forest_posts, uint64_t key) {
  const Grid<float> wet = wetness(flow);
  Grid<float> fertile = fertility(land, wet, key);
  for (uint32_t k = 0; k < fertile.size(); ++k) {
    if (lakes[k] != 0 || land.rivers[k] != 0) fertile[k] = -INFINITY;
  }
  const float tree_line =
      forest_posts == 0 ? INFINITY : ranked(fertile, fertile.size() - forest_posts);

  const auto ground_at = [&](int i, int j) -> Ground {
    const float here = fertile(i, j), slope = slope_at(land, i, j);
    if (std::isinf(here)) return world::kWater;
    if (here >= tree_line) return world::kForest;
    if (slope > kRockSlope) return world::kRock;
    if (land.heights(i, j) > kSnowLine) return world::kSnow;
    if (touches(lakes, i, j)) return world::kSand;
    if (slope < kFlatSlope && wet(i, j) > kSodden) return world::kMud;
    if (here >= tree_line - kShrubMargin) return world::kShrub;
    return here > kBarren ? world::kGrass : world::kDirt;
  };
  Grid<uint8_t> cover(lakes.width(), lakes.height());
  for (int j = 0; j < cover.height(); ++j) {
    for (int i = 0; i < cover.width(); ++i) cover(i, j) = ground_at(i, j);
  }
  return cover;
}

}  // namespace underfoot
