#include "compiler/recommendation.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numbers>

#include "compiler/compile.hpp"
#include "compiler/derive/leaf_plan.hpp"
#include "compiler/pages/page_builder.hpp"
#include "format/database.hpp"
#include "format/database_writer.hpp"
#include "format/file_layout.hpp"
#include "format/terrain_codec.hpp"

namespace underfoot {
namespace {

/// The file's size is estimated from this many built pages, and from a sample of the hazard tree.
constexpr size_t kSampledPages = 256;

/// The mean size of a page, counting its row of the index and its summary.
double mean_page_bytes(const PageBuilder& builder, const TerrainDescription& plan,
                       const std::vector<PageKey>& keys) {
  const size_t count = std::min(keys.size(), kSampledPages);
  std::atomic<uint64_t> bytes{0};
  tbb::parallel_for(size_t{0}, count, [&](size_t k) {
    // One page is taken from each run of keys. The golden ratio varies its place in the run, so
    // that the samples do not all fall in one column of pages.
    const size_t first = k * keys.size() / count, end = (k + 1) * keys.size() / count;
    const double place = std::fmod(static_cast<double>(k) * std::numbers::phi, 1.0);
    const PageKey key = keys[first + static_cast<size_t>(place * static_cast<double>(end - first))];
    const EncodedPage page = encode_page(builder.build(key), plan);
    bytes += page.bytes.size() + page.summary.size() * sizeof(uint32_t) + sizeof(PageEntry);
  });
  return static_cast<double>(bytes) / static_cast<double>(count);
}

uint64_t table_bytes(const TerrainDescription& plan) {
  constexpr size_t kParts = 6;
  return sizeof(FileHeader) + kParts * sizeof(PartEntry) + encode_space(plan, {}).size() +
         encode_zones(plan.zones).size() + encode_materials(plan.materials).size();
}

}  // namespace

Layout recommended_layout(const Scene& scene, const Scan& scan) {
  Layout layout = scene.layout;
  layout.zones.clear();
  for (const ZoneRequest& request : scan.zones) {
    layout.zones.push_back(
        {layout.file.string(), request.name, request.box, scene.lattice.spacing(request.level)});
  }
  // Of two zones with one spacing, the later keeps its name.
  layout.zones.insert(layout.zones.end(), scene.layout.zones.begin(), scene.layout.zones.end());
  return layout;
}

Forecast forecast_database(const Scene& scene, const std::vector<ZoneRequest>& automatic) {
  const TerrainDescription plan = plan_scene(scene, automatic);
  const std::vector<PageKey> keys = plan.page_keys();
  Forecast forecast;
  forecast.zones = plan.zones.size();
  forecast.pages = keys.size();
  forecast.posts = plan.count_posts();
  const PageBuilder builder(scene, plan);
  const double page_bytes = mean_page_bytes(builder, plan, keys);
  const auto build = [&](PageKey key, Page& out) { out = builder.build(key); };
  forecast.bytes =
      table_bytes(plan) +
      std::llround(page_bytes * static_cast<double>(keys.size()) +
                   forecast_hazard_bytes(*scene.surfaces, scene.layout, plan, build, page_bytes));
  for (const Zone& zone : plan.zones) {
    const Box box = plan.bounds(zone);
    ++forecast.levels[zone.level].zones;
    forecast.levels[zone.level].area += box.width() * box.height();
  }
  return forecast;
}

}  // namespace underfoot
