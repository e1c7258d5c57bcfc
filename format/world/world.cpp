#include "format/world/world.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

#include "format/world/chunk.hpp"
#include "format/world/cover.hpp"
#include "format/world/ground.hpp"

namespace underfoot::world {
namespace {

int64_t step_of(const Recipe& recipe) {
  return int64_t{1} << (kTickShift + recipe.spacing_level);
}

/// Whether a pond may have moved a post of the cell at `corner`, which lies in one plot.
bool may_touch_pond(const Recipe& recipe, Position corner, int64_t step) {
  const auto site = pond_site(recipe, {corner.x >> kPlotShift, corner.y >> kPlotShift});
  return site && std::abs(corner.x - site->centre.x) <= kPondReach + step &&
         std::abs(corner.y - site->centre.y) <= kPondReach + step;
}

/// The value that has `count` others below it. Returns `none` if `count` is under 1, and `all` if
/// there are not that many.
int32_t value_at_rank(std::vector<int32_t> values, double count, int32_t none, int32_t all) {
  if (count < 1) return none;
  if (count >= static_cast<double>(values.size())) return all;
  const auto nth = values.begin() + static_cast<ptrdiff_t>(count);
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

bool origin_is_dry(const Recipe& recipe) {
  Square<5> heights;
  sample_ground<5>(recipe, {-100 * kMetre, -100 * kMetre}, 50 * kMetre, heights);
  return *std::min_element(heights.begin(), heights.end()) > recipe.lake_height;
}

}  // namespace

void World::generate(PageKey key, Page& out) {
  const int64_t step = step_of(recipe_);
  const CellRect cells = key.cells();
  const auto chunk = std::make_unique<const Chunk<kPageCells>>(
      recipe_, ponds_, Position{cells.x0 * step, cells.y0 * step}, step);
  out.key = key;
  out.sheets.resize(1);
  Sheet& sheet = out.sheets[0];
  sheet.posts.fill(0);
  for (int j = 0; j <= kPageCells; ++j) {
    for (int i = 0; i <= kPageCells; ++i) sheet.post(i, j) = chunk->post(i, j);
  }
  for (int j = 0; j < kPageCells; ++j) {
    for (int i = 0; i < kPageCells; ++i) sheet.cell(i, j) = chunk->material(i, j);
  }
}

WorldCell World::cell(int32_t i, int32_t j) {
  const int64_t step = step_of(recipe_);
  const Chunk<1> chunk(recipe_, ponds_, {i * step, j * step}, step);
  return {{chunk.post(0, 0), chunk.post(1, 0), chunk.post(0, 1), chunk.post(1, 1)},
          chunk.material(0, 0),
          static_cast<float>(chunk.vegetation(0, 0)) / 100};
}

CoarseCell coarse_cell(const Recipe& recipe, int32_t i, int32_t j) noexcept {
  const int64_t step = step_of(recipe);
  const Position corner{i * step, j * step};
  CoarseCell cell{};
  Square<2> roughness;
  sample_coarse_ground<2>(recipe, corner, step, cell.posts, roughness);
  // Raising both surfaces to the lake's height cannot move them further apart.
  for (int32_t& post : cell.posts) post = std::max(post, recipe.lake_height);
  cell.error = detail_bound(recipe, *std::max_element(roughness.begin(), roughness.end())) +
               kStreamDepth + (may_touch_pond(recipe, corner, step) ? kPondEarthworks : 0);
  if (*std::max_element(cell.posts.begin(), cell.posts.end()) == recipe.lake_height) {
    cell.material = kWater;
  } else {
    Square<1> cover;
    sample_cover<1>(recipe, {corner.x + step / 2, corner.y + step / 2}, step, cover);
    cell.material = plants_of(recipe, cover[0]);
  }
  return cell;
}

Recipe make_recipe(const WorldOptions& options) {
  Recipe recipe{options.seed, options.spacing_level, to_height_units(options.relief), 0, 0};
  constexpr int kPlaces = 16384;
  constexpr int32_t kRange = 1 << 29;
  Random random(derive_key(options.seed, kSurvey));
  std::vector<int32_t> heights, covers;
  for (int k = 0; k < kPlaces; ++k) {
    const Position place{random.between(-kRange, kRange), random.between(-kRange, kRange)};
    Square<1> value;
    sample_ground<1>(recipe, place, 1, value);
    heights.push_back(value[0]);
    sample_cover<1>(recipe, place, 1, value);
    covers.push_back(value[0]);
  }
  const int32_t furthest = to_height_units(kMaxHeight / 2);
  recipe.lake_height = value_at_rank(heights, options.water * kPlaces, -furthest, furthest);
  const double unwooded = 1 - options.forest / (1 - options.water);
  recipe.forest_threshold = value_at_rank(covers, unwooded * kPlaces, -kCoverLimit, kCoverLimit);
  // The shares hold for any seed, so take one that gives a vehicle at the origin dry ground.
  for (int attempt = 0; attempt < 64; ++attempt) {
    recipe.seed = derive_key(options.seed, kSurvey + 1 + attempt);
    if (origin_is_dry(recipe)) break;
  }
  return recipe;
}

}  // namespace underfoot::world
