#include "compiler/compile.hpp"

#include <fmt/core.h>
#include <tbb/global_control.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <vector>

#include "compiler/derive/hazard_builder.hpp"
#include "compiler/pages/page_builder.hpp"
#include "compiler/plan/scanner.hpp"
#include "format/database_writer.hpp"

namespace underfoot {
namespace {

/// Pages go through the pipeline in runs, so that a thread works on neighbours.
constexpr size_t kLongestRun = 16;
constexpr size_t kRunsPerThread = 8;

/// Returns the pages that have several sheets.
std::vector<PageKey> write_pages(const Scene& scene, const TerrainDescription& plan,
                                 DatabaseWriter& writer, Reporter& reporter) {
  struct Run {
    std::span<const PageKey> keys;
    std::vector<EncodedPage> pages;
  };
  const PageBuilder builder(scene, plan);
  const std::vector<PageKey> keys = plan.page_keys();
  const size_t in_flight = kRunsPerThread * tbb::this_task_arena::max_concurrency();
  const size_t run_length = std::clamp<size_t>(keys.size() / in_flight, 1, kLongestRun);
  size_t started = 0, written = 0;
  std::vector<PageKey> layered;
  // The runs live here, because TBB does not free the tokens of a pipeline that throws.
  std::vector<Run> runs(in_flight);

  const auto take = [&](tbb::flow_control& flow) -> Run* {
    if (started == keys.size()) return flow.stop(), nullptr;
    Run& run = runs[started / run_length % in_flight];
    run.keys = std::span(keys).subspan(started, std::min(run_length, keys.size() - started));
    started += run.keys.size();
    return &run;
  };
  const auto build = [&](Run* run) {
    run->pages.clear();
    for (const PageKey key : run->keys)
      run->pages.push_back(encode_page(builder.build(key), plan.surface));
    return run;
  };
  const auto write = [&](const Run* run) {
    for (const EncodedPage& page : run->pages) {
      writer.add(page);
      if (page.sheets > 1) layered.push_back(page.key);
    }
    written += run->pages.size();
    reporter.progress("Building pages", written, keys.size());
  };
  reporter.progress("Building pages", 0, keys.size());
  tbb::parallel_pipeline(
      in_flight, tbb::make_filter<void, Run*>(tbb::filter_mode::serial_in_order, take) &
                     tbb::make_filter<Run*, Run*>(tbb::filter_mode::parallel, build) &
                     tbb::make_filter<Run*, void>(tbb::filter_mode::serial_in_order, write));
  return layered;
}

/// A mistyped spacing can be within the limits and still take hours to compile.
void warn_if_huge(const Scene& scene, const TerrainDescription& plan, Reporter& reporter) {
  constexpr double kManyCells = 4e9;
  double cells = 0, most = 0, spacing = 0;
  for (const Zone& zone : plan.zones) {
    const auto own =
        static_cast<double>(zone.rect.coarsened(zone.level - plan.finest_level).area());
    cells += own;
    if (own > most) most = own, spacing = plan.lattice.spacing(zone.level);
  }
  if (cells <= kManyCells) return;
  reporter.warn(fmt::format(
      "{}: makes {:.3g} posts, which takes long; if that is not meant, raise the spacing of {:g} m",
      scene.layout.file.string(), cells, spacing));
}

}  // namespace

TerrainDescription plan_scene(const Scene& scene, const std::vector<ZoneRequest>& automatic) {
  TerrainDescription plan = plan_terrain(scene, automatic);
  plan.crs = scene.crs;
  plan.materials = scene.materials;
  return plan;
}

CompileResult compile(const Scene& scene, const std::filesystem::path& output,
                      const CompileOptions& options, Reporter& reporter) {
  // TBB gives an arena no more threads than there are cores, unless it is told to.
  std::optional<tbb::global_control> allowance;
  if (options.threads > tbb::this_task_arena::max_concurrency()) {
    allowance.emplace(tbb::global_control::max_allowed_parallelism, options.threads);
  }
  tbb::task_arena arena(options.threads > 0 ? options.threads : tbb::task_arena::automatic);
  return arena.execute([&] {
    warn_of_idle_zones(scene, reporter);
    const TerrainDescription plan = plan_scene(scene, automatic_zones(scene, reporter));
    warn_if_huge(scene, plan, reporter);
    DatabaseWriter writer(output, plan);
    CompileResult result;
    std::optional<HazardBuilder> hazards;
    const auto for_hazards = [&](auto&& work) {
      if (!scene.layout.hazards) return;
      const auto start = std::chrono::steady_clock::now();
      work();
      result.hazard_seconds +=
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    for_hazards([&] { hazards.emplace(*scene.surfaces, scene.layout, plan, reporter); });
    const std::vector<PageKey> layered = write_pages(scene, plan, writer, reporter);
    for_hazards([&] {
      result.hazard_bytes = hazards->write(writer);
      result.hazard_bytes += hazards->write_decks(writer, layered);
    });
    const WrittenDatabase written = writer.commit();
    result.content_hash = written.content_hash;
    result.bytes = written.bytes, result.pages = written.pages;
    result.zones = plan.zones.size(), result.posts = plan.count_posts();
    return result;
  });
}

}  // namespace underfoot
