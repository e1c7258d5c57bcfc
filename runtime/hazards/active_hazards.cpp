#include "runtime/hazards/active_hazards.hpp"

#include <algorithm>

namespace underfoot {
namespace {

template <class Part>
ContentHash hash_of(const std::vector<Part>& parts) {
  return content_hash_of(parts.data(), parts.size() * sizeof(Part));
}

ContentHash hash_in_any_order(std::vector<ContentHash> parts) {
  std::ranges::sort(parts);
  return hash_of(parts);
}

ContentHash hash_of(const ActiveFlood& flood) {
  const FloodSource& source = *flood.source;
  const std::vector<double> numbers{source.height, source.is_stage ? 1.0 : 0.0,
                                    source.leaf ? source.leaf->x : -1.0,
                                    source.leaf ? source.leaf->y : -1.0};
  return hash_of(std::vector{content_hash_of(source.id.data(), source.id.size()), hash_of(numbers),
                             flood.wet->hash(), hash_of(flood.shore->divided)});
}

}  // namespace

void ActiveHazards::view_floods() {
  flood_views.clear();
  for (const ActiveFlood& flood : floods) {
    flood_views.push_back({flood.source->height, flood.source->is_stage, flood.wet->view(),
                           flood.shore->divided, flood.river_heights});
  }
}

HazardTotals ActiveHazards::totals() const {
  return {.floods = static_cast<uint32_t>(floods.size()),
          .fires = fires,
          .patches = static_cast<uint32_t>(patches.size()),
          .barriers = static_cast<uint32_t>(barriers.size()),
          .craters = earthworks ? earthworks->craters() : 0,
          .berms = earthworks ? earthworks->berms() : 0,
          .wetness = wetness,
          .burned_leaves = burned->count()};
}

std::string ActiveHazards::hash() const {
  std::vector<ContentHash> of_floods(floods.size()), of_barriers(barriers.size());
  std::ranges::transform(floods, of_floods.begin(),
                         [](const auto& flood) { return hash_of(flood); });
  std::ranges::transform(barriers, of_barriers.begin(), &Barrier::hash);
  std::vector<double> numbers{wetness};
  for (const SurfacePatch& p : patches) {
    for (const double number :
         {p.bounds.xmin, p.bounds.ymin, p.bounds.xmax, p.bounds.ymax, p.centre.x, p.centre.y,
          p.radius, p.z_low, p.z_high, double{p.friction}, static_cast<double>(p.material)}) {
      numbers.push_back(number + 0.0);
    }
  }
  std::vector parts{hash_in_any_order(of_floods), hash_in_any_order(of_barriers), burned->hash(),
                    hash_of(numbers)};
  if (earthworks) parts.push_back(earthworks->hash());
  return hex_text(hash_of(parts));
}

}  // namespace underfoot
