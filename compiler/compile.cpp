#include "compiler/compile.hpp"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <optional>

#include "compiler/stages.hpp"

namespace underfoot {

TerrainDescription plan_scene(const Scene& scene, const std::vector<ZoneRequest>& automatic) {
  TerrainDescription plan = plan_terrain(scene, automatic);
  plan.crs = scene.crs;
  plan.materials = scene.materials;
  return plan;
}

void run_with(const CompileOptions& options, const std::function<void()>& work) {
  // TBB gives an arena no more threads than there are cores, unless it is told to.
  std::optional<tbb::global_control> allowance;
  if (options.threads > tbb::this_task_arena::max_concurrency()) {
    allowance.emplace(tbb::global_control::max_allowed_parallelism, options.threads);
  }
  tbb::task_arena arena(options.threads > 0 ? options.threads : tbb::task_arena::automatic);
  arena.execute(work);
}

CompileResult compile(Scene scene, const std::filesystem::path& output,
                      const CompileOptions& options, Reporter& reporter) {
  CompileResult result;
  run_with(options, [&] {
    const CompilePlan plan = plan_compile(scene, reporter);
    Assembler assembler(output, plan);
    build_pages(
        PageBuilder(scene, plan.terrain), plan.terrain, plan.terrain.page_keys(), nullptr,
        [&](const BuiltPage& page) { assembler.add(page); }, reporter);
    const CoverSampler cover = cover_sampler(*scene.surfaces, plan.terrain);
    // The sources' caches and the hazard tree can each take hundreds of megabytes.
    if (!cover) scene.surfaces.reset();
    result = assembler.finish(cover, {}, reporter);
  });
  return result;
}

}  // namespace underfoot
