#include "compiler/generate/waters.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "format/world/random.hpp"

namespace underfoot {
namespace {

constexpr uint32_t kNoBasin = UINT32_MAX;
constexpr size_t kLeastLakePosts = 24;
/// A stream counts for this share of its flow on a flat bank beside it.
constexpr float kBankShare = 0.12F;

struct Basin {
  size_t posts = 0;
  double volume = 0;
  bool is_lake = false;
};

/// Gives each post that filling raised the number of its basin. A pass has its basin's number too.
Grid<uint32_t> label_basins(const Grid<float>& before, const Grid<float>& filled,
                            const Drainage& drainage, std::vector<Basin>& basins) {
  Grid<uint32_t> labels(before.width(), before.height(), kNoBasin);
  for (const uint32_t post : drainage.order) {
    if (filled[post] == before[post]) continue;
    uint32_t& below = labels[drainage.receiver(post)];
    if (below == kNoBasin) {
      below = static_cast<uint32_t>(basins.size());
      basins.emplace_back();
    }
    labels[post] = below;
    ++basins[below].posts;
    basins[below].volume += filled[post] - before[post];
  }
  return labels;
}

/// Returns how many posts the chosen basins have.
size_t choose_lakes(std::vector<Basin>& basins, size_t most_posts) {
  std::vector<Basin*> by_volume;
  for (Basin& basin : basins) {
    if (basin.posts >= kLeastLakePosts) by_volume.push_back(&basin);
  }
  std::stable_sort(by_volume.begin(), by_volume.end(),
                   [](const Basin* a, const Basin* b) { return a->volume > b->volume; });
  constexpr size_t kPostsOfAllowanceForALake = 2000;
  by_volume.resize(std::min(by_volume.size(), 1 + most_posts / kPostsOfAllowanceForALake));
  size_t posts = 0;
  for (Basin* basin : by_volume) {
    basin->is_lake = posts + basin->posts <= most_posts;
    if (basin->is_lake) posts += basin->posts;
  }
  return posts;
}

float mean_fall(const Grid<float>& heights, const Drainage& drainage) {
  double sum = 0;
  for (uint32_t post = 0; post < heights.size(); ++post) {
    sum += heights[post] - heights[drainage.receiver(post)];
  }
  return static_cast<float>(std::max(1e-9, sum / heights.size()));
}

/// Where a stream crosses a corner, the lower post beside it joins it.
Grid<float> joined_at_corners(const Grid<float>& strength, const Grid<float>& heights,
                              const Drainage& drainage) {
  Grid<float> joined = strength;
  for (uint32_t post = 0; post < strength.size(); ++post) {
    const uint8_t way = drainage.ways[post];
    if (way < 4 || way == kOutlet) continue;
    const uint32_t a = post + kWayEast[way], b = post + kWayNorth[way] * heights.width();
    float& corner = joined[heights[a] <= heights[b] ? a : b];
    corner = std::max(corner, strength[post]);
  }
  return joined;
}

}  // namespace

Grid<uint8_t> settle_lakes(Grid<float>& heights, const Drainage& drainage, size_t posts) {
  const Grid<float> before = heights;
  fill_depressions(heights, drainage);
  std::vector<Basin> basins;
  const Grid<uint32_t> labels = label_basins(before, heights, drainage, basins);
  const size_t left = posts - choose_lakes(basins, posts / 6);

  Grid<uint8_t> lakes(heights.width(), heights.height());
  for (uint32_t post = 0; post < lakes.size(); ++post) {
    lakes[post] = heights[post] > before[post] && basins[labels[post]].is_lake ? 1 : 0;
  }
  if (left == 0) return lakes;

  // The rest of the water covers the lowest dry posts. On a filled plain those are the ones that
  // lay deepest, so that the shore follows a contour of the old ground.
  std::vector<uint32_t> dry;
  for (uint32_t post = 0; post < lakes.size(); ++post) {
    if (lakes[post] == 0) dry.push_back(post);
  }
  std::ranges::nth_element(dry, dry.begin() + (left - 1), {}, [&](uint32_t post) {
    return std::tuple(heights[post], before[post], post);
  });
  for (size_t k = 0; k < left; ++k) lakes[dry[k]] = 1;
  const float surface = heights[dry[left - 1]];
  for (float& height : heights) height = std::max(height, surface);
  return lakes;
}

Grid<uint8_t> find_rivers(const Grid<float>& heights, const Drainage& drainage,
                          const Grid<uint32_t>& flow, const Grid<uint8_t>& lakes, size_t posts,
                          uint64_t key) {
  Grid<uint8_t> rivers(heights.width(), heights.height());
  if (posts == 0) return rivers;
  // Strength never falls downstream, so whatever is above a threshold reaches a mouth.
  const float usual_fall = mean_fall(heights, drainage);
  Grid<float> strength(heights.width(), heights.height());
  for (const uint32_t post : drainage.order) {
    if (lakes[post] != 0 && drainage.ways[post] == kOutlet) continue;
    const uint32_t below = drainage.receiver(post);
    const auto tie_break = static_cast<float>(world::Random(key + post).unit() / 2);
    const float rise = (heights[post] - heights[below]) / usual_fall;
    strength[post] = std::max(static_cast<float>(flow[post]) + tie_break,
                              strength[below] * kBankShare / (1 + rise));
  }
  strength = joined_at_corners(strength, heights, drainage);
  for (uint32_t post = 0; post < lakes.size(); ++post) {
    if (lakes[post] != 0) strength[post] = 0;
  }
  const float least = ranked(strength, strength.size() - posts);
  for (uint32_t post = 0; post < lakes.size(); ++post) {
    rivers[post] = lakes[post] == 0 && strength[post] >= least ? 1 : 0;
  }
  return rivers;
}

}  // namespace underfoot
