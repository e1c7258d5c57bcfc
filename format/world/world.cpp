#include "format/world/world.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "format/world/cover.hpp"
#include "format/world/ground.hpp"
#include "format/world/patch.hpp"

namespace underfoot::procedural {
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

/// The value with `count` of the others below it; `none` or `all` beyond the ends.
int32_t level_above(std::vector<int32_t> values, double count, int32_t none, int32_t all) {
  if (count < 1) return none;
  if (count >= static_cast<double>(values.size())) return all;
  const auto nth = values.begin() + static_cast<ptrdiff_t>(count);
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

bool origin_is_dry(const Recipe& recipe) {
  Square<5> heights;
  sample_ground<5>(recipe, {-100 * kMetre, -100 * kMetre}, 50 * kMetre, heights);
  return *std::min_element(heights.begin(), heights.end()) > recipe.lake_level;
}

}  // namespace

void World::generate(PageKey key, Page& out) {
  const int64_t step = step_of(recipe_);
  const CellRect cells = key.cells();
  const Patch<kPageCells> patch(recipe_, ponds_, {cells.x0 * step, cells.y0 * step}, step);
  out.key = key;
  out.sheets.resize(1);
  Sheet& sheet = out.sheets[0];
  sheet.posts.fill(0);
  for (int j = 0; j <= kPageCells; ++j) {
    for (int i = 0; i <= kPageCells; ++i) sheet.post(i, j) = patch.post(i, j);
  }
  for (int j = 0; j < kPageCells; ++j) {
    for (int i = 0; i < kPageCells; ++i) sheet.cell(i, j) = patch.material(i, j);
  }
}

WorldCell World::cell(int32_t i, int32_t j) {
  const int64_t step = step_of(recipe_);
  const Patch<1> patch(recipe_, ponds_, {i * step, j * step}, step);
  return {{patch.post(0, 0), patch.post(1, 0), patch.post(0, 1), patch.post(1, 1)},
          patch.material(0, 0),
          static_cast<float>(patch.vegetation(0, 0)) / 100};
}

CoarseCell coarse_cell(const Recipe& recipe, int32_t i, int32_t j) noexcept {
  const int64_t step = step_of(recipe);
  const Position corner{i * step, j * step};
  CoarseCell cell{};
  Square<2> roughness;
  sample_coarse_ground<2>(recipe, corner, step, cell.posts, roughness);
  // Raising both surfaces to the lake's level cannot move them further apart.
  for (int32_t& post : cell.posts) post = std::max(post, recipe.lake_level);
  cell.error = detail_bound(recipe, *std::max_element(roughness.begin(), roughness.end())) +
               kStreamDepth + (may_touch_pond(recipe, corner, step) ? kPondEarthworks : 0);
  if (*std::max_element(cell.posts.begin(), cell.posts.end()) == recipe.lake_level) {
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
  recipe.lake_level = level_above(heights, options.water * kPlaces, -furthest, furthest);
  const double unwooded = 1 - options.forest / (1 - options.water);
  recipe.forest_level = level_above(covers, unwooded * kPlaces, -kCoverLimit, kCoverLimit);
  // The shares hold for any seed, so take one that gives a vehicle at the origin dry ground.
  for (int attempt = 0; attempt < 64; ++attempt) {
    recipe.seed = derive_key(options.seed, kSurvey + 1 + attempt);
    if (origin_is_dry(recipe)) break;
  }
  return recipe;
}

}  // namespace underfoot::procedural
