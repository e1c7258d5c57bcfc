#include "compiler/stages.hpp"

#include <fmt/core.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "compiler/layout/recorded_layout.hpp"
#include "compiler/plan/scanner.hpp"
#include "format/terrain_codec.hpp"

namespace underfoot {
namespace {

/// Pages go through the pipeline in runs, so that a thread works on neighbours.
constexpr size_t kLongestRun = 16;
constexpr size_t kRunsPerThread = 8;

bool may_be_layered(const Page& page) {
  return page.sheets.size() > 1 ||
         std::ranges::any_of(page.cuts.surfaces, [](const CutSurface& surface) {
           return (surface.cell & kOffGround) != 0;
         });
}

/// Tells the user where the pages fall short, and returns the database's tolerance.
double report_misfit(const CompilePlan& plan, const Misfit& misfit, Reporter& reporter) {
  const std::string& file = plan.name;
  if (misfit.inexact_area > 0) {
    reporter.warn(fmt::format(
        "{}: {:.6g} m2 have more edges or faces than their cells can hold, so answers there are "
        "flagged `inexact` and may be off by up to {:.3f} m, as at ({:.3f}, {:.3f}); give that "
        "place a finer [[zone]], or `exclude` what nothing touches there",
        file, misfit.inexact_area, misfit.inexact.error, misfit.inexact.at.x, misfit.inexact.at.y));
  }
  if (misfit.coarse_cover_area > 0) {
    reporter.warn(fmt::format(
        "{}: {:.6g} m2 have more borders of land cover than their cells can hold, so materials "
        "there "
        "are coarser than its pixels, as at ({:.3f}, {:.3f}); give that place a finer [[zone]]",
        file, misfit.coarse_cover_area, misfit.first_coarse_cover.x, misfit.first_coarse_cover.y));
  }
  const auto [error, at] = misfit.resampling;
  const double wanted = plan.tolerance.value_or(kLeastTolerance);
  if (error <= wanted) return wanted;
  // The search may stop just short of a peak, so the figure is raised, to two significant digits.
  const double raised = 1.1 * error, scale = std::pow(10.0, 1 - std::floor(std::log10(raised)));
  const double tolerance = std::ceil(raised * scale) / scale;
  // The scanner does not go below a raster's pixels, where a smooth surface still misses them.
  const char* way_out = plan.terrain.surface == SurfaceKind::smooth
                            ? "a finer [[zone]] there, or surface = \"linear\", would lower that"
                        : plan.tolerance ? "a finer [[zone]] or min_spacing there would lower that"
                                         : "set `tolerance` to hold a smaller one";
  const std::string text = fmt::format(
      "{}: its posts miss the sources by up to {:.4f} m, at ({:.3f}, {:.3f}), so its tolerance is "
      "{:g} m; {}",
      file, error, at.x, at.y, tolerance, way_out);
  plan.tolerance ? reporter.warn(text) : reporter.note(text);
  return tolerance;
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

CompilePlan plan_compile(const Scene& scene, Reporter& reporter) {
  const Layout& layout = scene.layout;
  warn_of_idle_zones(scene, reporter);
  CompilePlan plan{plan_scene(scene, scan_source(scene, reporter).zones),
                   layout.file.string(),
                   layout.tolerance,
                   recorded_layout_text(layout),
                   scene.fitted,
                   {}};
  warn_if_huge(scene, plan.terrain, reporter);
  if (layout.hazards) plan.hazards = plan_hazards(layout, plan.terrain, reporter);
  return plan;
}

void build_pages(const PageBuilder& builder, const TerrainDescription& terrain,
                 std::span<const PageKey> keys,
                 const std::function<std::vector<uint8_t>(PageKey)>& annex_of,
                 const std::function<void(const BuiltPage&)>& take, Reporter& reporter) {
  struct Run {
    std::span<const PageKey> keys;
    std::vector<BuiltPage> pages;
  };
  const size_t in_flight = kRunsPerThread * tbb::this_task_arena::max_concurrency();
  const size_t run_length = std::clamp<size_t>(keys.size() / in_flight, 1, kLongestRun);
  size_t started = 0, taken = 0;
  // The runs live here, because TBB does not free the tokens of a pipeline that throws.
  std::vector<Run> runs(in_flight);

  const auto start = [&](tbb::flow_control& flow) -> Run* {
    if (started == keys.size()) return flow.stop(), nullptr;
    Run& run = runs[started / run_length % in_flight];
    run.keys = keys.subspan(started, std::min(run_length, keys.size() - started));
    started += run.keys.size();
    return &run;
  };
  const auto build = [&](Run* run) {
    run->pages.clear();
    for (const PageKey key : run->keys) {
      BuiltPage& built = run->pages.emplace_back();
      const Page page = builder.build(key, &built.misfit);
      built.stored = encode_page(page, terrain);
      built.may_be_layered = may_be_layered(page);
      if (annex_of) built.annex = annex_of(key);
    }
    return run;
  };
  const auto hand_over = [&](const Run* run) {
    for (const BuiltPage& page : run->pages) take(page);
    taken += run->pages.size();
    reporter.progress("Building pages", taken, keys.size());
  };
  reporter.progress("Building pages", 0, keys.size());
  tbb::parallel_pipeline(
      in_flight, tbb::make_filter<void, Run*>(tbb::filter_mode::serial_in_order, start) &
                     tbb::make_filter<Run*, Run*>(tbb::filter_mode::parallel, build) &
                     tbb::make_filter<Run*, void>(tbb::filter_mode::serial_in_order, hand_over));
}

void Assembler::add(const BuiltPage& page) {
  writer_.add(page.stored);
  if (page.may_be_layered) layered_.push_back(page.stored.key);
  misfit_.merge(page.misfit);
}

CompileResult Assembler::finish(const CoverSampler& cover, MeasuredTiles measured,
                                Reporter& reporter) {
  CompileResult result;
  result.fitted = plan_.fitted;
  result.tolerance = report_misfit(plan_, misfit_, reporter);
  writer_.add_optional_part(kProvenancePart,
                            encode_provenance({result.tolerance, plan_.recorded_layout}));
  if (plan_.hazards) {
    const auto start = std::chrono::steady_clock::now();
    result.hazard_bytes = write_hazards(*plan_.hazards, plan_.terrain, cover, layered_,
                                        std::move(measured), writer_, reporter);
    result.hazard_seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  // This is the last chance to cancel: nothing after it may throw once the file is replaced.
  reporter.progress("Writing the database", 0, 0);
  const WrittenDatabase written = writer_.commit();
  result.content_hash = written.content_hash;
  result.bytes = written.bytes, result.pages = written.pages;
  result.zones = plan_.terrain.zones.size(), result.posts = plan_.terrain.count_posts();
  return result;
}

}  // namespace underfoot
