#include "compiler/compile.hpp"

#include <fmt/core.h>
#include <tbb/global_control.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>
#include <vector>

#include "compiler/derive/hazard_builder.hpp"
#include "compiler/layout/recorded_layout.hpp"
#include "compiler/pages/page_builder.hpp"
#include "compiler/plan/scanner.hpp"
#include "format/database_writer.hpp"
#include "format/terrain_codec.hpp"

namespace underfoot {
namespace {

/// Pages go through the pipeline in runs, so that a thread works on neighbours.
constexpr size_t kLongestRun = 16;
constexpr size_t kRunsPerThread = 8;

struct WrittenPages {
  std::vector<PageKey> layered;  ///< Those that may have a deck or a tunnel.
  Misfit misfit;
};

bool may_be_layered(const Page& page) {
  return page.sheets.size() > 1 ||
         std::ranges::any_of(page.cuts.surfaces, [](const CutSurface& surface) {
           return (surface.cell & (cell::kDeck | cell::kUnderground)) != 0;
         });
}

WrittenPages write_pages(const Scene& scene, const TerrainDescription& plan, DatabaseWriter& writer,
                         Reporter& reporter) {
  struct Run {
    std::span<const PageKey> keys;
    std::vector<EncodedPage> pages;
    WrittenPages found;
  };
  const PageBuilder builder(scene, plan);
  const std::vector<PageKey> keys = plan.page_keys();
  const size_t in_flight = kRunsPerThread * tbb::this_task_arena::max_concurrency();
  const size_t run_length = std::clamp<size_t>(keys.size() / in_flight, 1, kLongestRun);
  size_t started = 0, written = 0;
  WrittenPages all;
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
    run->found = {};
    for (const PageKey key : run->keys) {
      const Page page = builder.build(key, &run->found.misfit);
      run->pages.push_back(encode_page(page, plan));
      if (may_be_layered(page)) run->found.layered.push_back(key);
    }
    return run;
  };
  const auto write = [&](const Run* run) {
    for (const EncodedPage& page : run->pages) writer.add(page);
    all.layered.insert(all.layered.end(), run->found.layered.begin(), run->found.layered.end());
    all.misfit.merge(run->found.misfit);
    written += run->pages.size();
    reporter.progress("Building pages", written, keys.size());
  };
  reporter.progress("Building pages", 0, keys.size());
  tbb::parallel_pipeline(
      in_flight, tbb::make_filter<void, Run*>(tbb::filter_mode::serial_in_order, take) &
                     tbb::make_filter<Run*, Run*>(tbb::filter_mode::parallel, build) &
                     tbb::make_filter<Run*, void>(tbb::filter_mode::serial_in_order, write));
  return all;
}

/// Tells the user where the pages fall short, and returns the database's tolerance.
double report_misfit(const Layout& layout, const Misfit& misfit, Reporter& reporter) {
  const std::string file = layout.file.string();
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
  const double wanted = layout.tolerance.value_or(kLeastTolerance);
  if (error <= wanted) return wanted;
  // The search may stop just short of a peak, so the figure is raised, to two significant digits.
  const double raised = 1.1 * error, scale = std::pow(10.0, 1 - std::floor(std::log10(raised)));
  const double tolerance = std::ceil(raised * scale) / scale;
  const std::string text = fmt::format(
      "{}: its posts miss the sources by up to {:.4f} m, at ({:.3f}, {:.3f}), so its tolerance is "
      "{:g} m; {}",
      file, error, at.x, at.y, tolerance,
      layout.tolerance ? "a finer [[zone]] or min_spacing there would lower that"
                       : "set `tolerance` to hold a smaller one");
  layout.tolerance ? reporter.warn(text) : reporter.note(text);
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
    const TerrainDescription plan = plan_scene(scene, scan_source(scene, reporter).zones);
    warn_if_huge(scene, plan, reporter);
    DatabaseWriter writer(output, plan);
    CompileResult result;
    result.fitted = scene.fitted;
    std::optional<HazardBuilder> hazards;
    const auto for_hazards = [&](auto&& work) {
      if (!scene.layout.hazards) return;
      const auto start = std::chrono::steady_clock::now();
      work();
      result.hazard_seconds +=
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    for_hazards([&] { hazards.emplace(*scene.surfaces, scene.layout, plan, reporter); });
    const WrittenPages pages = write_pages(scene, plan, writer, reporter);
    result.tolerance = report_misfit(scene.layout, pages.misfit, reporter);
    writer.add_optional_part(
        kProvenancePart, encode_provenance({result.tolerance, recorded_layout_text(scene.layout)}));
    for_hazards([&] {
      result.hazard_bytes = hazards->write(writer);
      result.hazard_bytes += hazards->write_decks(writer, pages.layered);
    });
    // This is the last chance to cancel: nothing after it may throw once the file is replaced.
    reporter.progress("Writing the database", 0, 0);
    const WrittenDatabase written = writer.commit();
    result.content_hash = written.content_hash;
    result.bytes = written.bytes, result.pages = written.pages;
    result.zones = plan.zones.size(), result.posts = plan.count_posts();
    return result;
  });
}

}  // namespace underfoot
