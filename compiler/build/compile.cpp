#include "compiler/build/compile.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "compiler/build/page_builder.hpp"
#include "compiler/layout/zoning.hpp"
#include "compiler/scan/scanner.hpp"
#include "format/database_writer.hpp"

namespace underfoot {
namespace {

/// Pages go through the pipeline in runs, so that a thread works on neighbours.
constexpr size_t kLongestRun = 16;
constexpr size_t kRunsPerThread = 8;

void write_pages(const Scene& scene, const TerrainDescription& plan, DatabaseWriter& writer,
                 Reporter& reporter) {
  using Keys = std::span<const PageKey>;
  using Run = std::vector<EncodedPage>;
  const PageBuilder builder(scene, plan);
  const std::vector<PageKey> keys = plan.page_keys();
  const size_t in_flight = kRunsPerThread * tbb::this_task_arena::max_concurrency();
  const size_t run_length = std::clamp<size_t>(keys.size() / in_flight, 1, kLongestRun);
  size_t started = 0, written = 0;

  const auto take = [&](tbb::flow_control& flow) {
    const Keys run = Keys(keys).subspan(started, std::min(run_length, keys.size() - started));
    if (run.empty()) flow.stop();
    started += run.size();
    return run;
  };
  const auto build = [&](Keys run) {
    Run pages;
    pages.reserve(run.size());
    for (const PageKey key : run) pages.push_back(encode_page(builder.build(key), plan.surface));
    return pages;
  };
  const auto write = [&](const Run& pages) {
    for (const EncodedPage& page : pages) writer.add(page);
    written += pages.size();
    reporter.progress("Building pages", written, keys.size());
  };
  reporter.progress("Building pages", 0, keys.size());
  tbb::parallel_pipeline(in_flight,
                         tbb::make_filter<void, Keys>(tbb::filter_mode::serial_in_order, take) &
                             tbb::make_filter<Keys, Run>(tbb::filter_mode::parallel, build) &
                             tbb::make_filter<Run, void>(tbb::filter_mode::serial_in_order, write));
}

}  // namespace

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
    const TerrainDescription plan = plan_terrain(scene, automatic_zones(scene, reporter));
    DatabaseWriter writer(output, plan);
    write_pages(scene, plan, writer, reporter);
    const WrittenDatabase written = writer.commit();
    return CompileResult{written.content_hash, written.bytes, plan.zones.size(), written.pages,
                         plan.count_posts()};
  });
}

}  // namespace underfoot
