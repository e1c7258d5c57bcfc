#include "compiler/scan/scanner.hpp"

#include <fmt/format.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "compiler/scan/cover.hpp"
#include "compiler/scan/patch_judge.hpp"
#include "compiler/scan/refinement.hpp"
#include "format/error.hpp"
#include "format/zone.hpp"

namespace underfoot {
namespace {

/// The cells around a zone in which it is blended into the coarser surface.
constexpr int kJudgedMargin = 4;
/// The most cells that are examined at one level.
constexpr int64_t kMaxCellsExamined = int64_t{1} << 31;
/// The coarsest level has about this many cells across the scanned sources.
constexpr double kRootCells = 16;

/// One level of the subdivision, which works from coarse to fine.
struct Tier {
  int level = 0;
  std::vector<CellRect> rects;
  CellSet needed;  ///< The cells of the next coarser level that this one must replace.
};

class Subdivision {
 public:
  Subdivision(const Scene& scene, double tolerance, Reporter& reporter)
      : scene_(scene),
        tolerance_(tolerance),
        reporter_(reporter),
        refinements_(refinements_of(scene)),
        steps_(step_gap()) {}

  void run(Scan& scan) {
    std::vector<Tier> tiers{root()};
    if (tiers[0].rects.empty()) return;
    while (!is_exact(tiers.back().level)) {
      CellSet wrong = judge(tiers.back());
      if (wrong.empty()) break;
      const int level = tiers.back().level - 1;
      tiers.push_back({level, cover(wrong, level), std::move(wrong)});
    }
    drop_hidden(tiers);
    for (const Tier& tier : tiers) {
      for (const CellRect& rect : tier.rects) {
        scan.zones.push_back({"scanned", scene_.lattice.box(tier.level, rect), tier.level});
      }
    }
    scan.steps = steps_.clusters();
  }

 private:
  double step_gap() const {
    int level = kMaxLevel;
    for (const Refinement& limits : refinements_) level = std::min(level, limits.for_step);
    return 4 * scene_.lattice.spacing(level);
  }

  bool is_exact(int level) const {
    return scene_.layout.surface == SurfaceKind::linear && refinements_.size() == 1 &&
           level <= refinements_[0].pixel_level.value_or(INT32_MIN);
  }

  Tier root() const {
    std::vector<Box> boxes;
    int finest = kMaxLevel, coarsest = kMinLevel;
    for (size_t s = 0; s < scene_.sources.size(); ++s) {
      if (!refinements_[s].scanned) continue;
      for (const Detail& detail : scene_.sources[s].details) boxes.push_back(detail.box);
      finest = std::min(finest, refinements_[s].for_error);
      coarsest = std::max(coarsest, refinements_[s].for_material);
    }
    if (boxes.empty()) return {};
    Box whole = boxes[0];
    for (const Box& box : boxes) whole = whole.joined(box);
    const double across = std::max({whole.width(), whole.height(), 1e-3}) / kRootCells;
    const int level = std::min(scene_.lattice.level_for(across), finest + kMaxLevelSpan - 4);

    Tier tier;
    tier.level = std::max(level, coarsest);
    if (scene_.layout.tolerance) boxes = {whole};
    for (const Box& box : boxes) {
      const CellRect rect = cells_over(scene_.lattice, tier.level, box).clipped(extent(tier.level));
      if (!rect.empty()) tier.rects.push_back(rect);
    }
    std::sort(tier.rects.begin(), tier.rects.end(), [](const CellRect& a, const CellRect& b) {
      return std::tie(a.y0, a.x0, a.y1, a.x1) < std::tie(b.y0, b.x0, b.y1, b.x1);
    });
    tier.rects.erase(std::unique(tier.rects.begin(), tier.rects.end()), tier.rects.end());
    return tier;
  }

  CellRect extent(int level) const {
    return cells_over(scene_.lattice, level, scene_.surfaces->bounds());
  }

  std::vector<CellRect> cover(const CellSet& coarser_cells, int level) const {
    std::vector<CellRect> rects = cover_with_finer_cells(coarser_cells);
    const CellRect all = extent(level);
    for (CellRect& rect : rects) rect = rect.clipped(all);
    std::erase_if(rects, [](const CellRect& rect) { return rect.empty(); });
    return rects;
  }

  /// Every cell that the tier would give heights to, since a finer level is not always the better.
  CellSet cells_to_judge(const Tier& tier) const {
    const CellRect all = extent(tier.level);
    std::vector<CellRect> grown;
    int64_t cells = 0;
    for (const CellRect& r : tier.rects) {
      constexpr int m = kJudgedMargin;
      grown.push_back(CellRect{r.x0 - m, r.y0 - m, r.x1 + m, r.y1 + m}.clipped(all));
      cells += grown.back().area();
    }
    if (cells > kMaxCellsExamined || tier.rects.size() > kMaxZones / 4) {
      throw Error(fmt::format(
          "{}: tolerance: holding {} m would take {} posts in {} zones at a spacing of {:.4g} m, "
          "or more; give a larger tolerance, or a min_spacing above that spacing",
          scene_.layout.file.string(), tolerance_, cells, tier.rects.size(),
          scene_.lattice.spacing(tier.level)));
    }
    return without_users_zones(CellSet(grown), tier.level);
  }

  CellSet without_users_zones(const CellSet& cells, int level) const {
    const Lattice& lattice = scene_.lattice;
    const double spacing = lattice.spacing(level);
    std::vector<CellPatch> taken;
    for (const ZoneSpec& zone : scene_.layout.zones) {
      const Box inner = zone.bounds.grown(-spacing * (1 - 1e-4));
      const CellRect rect = cells_over(lattice, level, inner).clipped(extent(level));
      if (zone.bounds.width() < 2 * spacing || zone.bounds.height() < 2 * spacing) continue;
      const CellSet inside = cells.clipped(rect);
      taken.insert(taken.end(), inside.patches().begin(), inside.patches().end());
    }
    return cells.without(CellSet(std::move(taken)));
  }

  CellSet judge(const Tier& tier) {
    struct Worker {
      PatchJudge judge;
      StepMap steps;
    };
    tbb::enumerable_thread_specific<Worker> workers([&] {
      return Worker{{scene_, refinements_, tolerance_}, StepMap(step_gap())};
    });
    std::vector<CellPatch> patches = cells_to_judge(tier).patches();
    const std::string stage =
        fmt::format("scanning at {:.4g} m", scene_.lattice.spacing(tier.level));
    constexpr size_t kBatch = 4096;
    for (size_t first = 0; first < patches.size(); first += kBatch) {
      const size_t end = std::min(first + kBatch, patches.size());
      tbb::parallel_for(first, end, [&](size_t k) {
        Worker& worker = workers.local();
        patches[k].mask = worker.judge.cells_to_refine(tier.level, patches[k], worker.steps);
      });
      reporter_.progress(stage, end, patches.size());
    }
    for (const Worker& worker : workers) steps_.merge(worker.steps);
    return CellSet(std::move(patches));
  }

  /// Shrinks each tier to what the finer ones leave for it, so that a step is not wrapped in a thin
  /// zone of every level. It stays within the cells that were judged.
  void drop_hidden(std::vector<Tier>& tiers) const {
    CellSet hidden;  // Cells of the tier's own level.
    for (size_t t = tiers.size() - 1; t > 0; --t) {
      Tier& tier = tiers[t];
      hidden = hidden.whole_parents();
      if (!hidden.empty()) {
        const CellSet left = tier.needed.without(hidden);
        std::vector<CellRect> kept;
        for (const CellRect& rect : tier.rects) {
          for (const CellRect& part : cover(left.clipped(rect.coarsened(1)), tier.level)) {
            kept.push_back(part);
          }
        }
        tier.rects = std::move(kept);
      }
      // The corners of rectangles lie on coarser cells, except on the rim, where nothing is beyond.
      std::vector<CellRect> coarser;
      coarser.reserve(tier.rects.size());
      for (const CellRect& rect : tier.rects) coarser.push_back(rect.coarsened(1));
      hidden = hidden.joined(CellSet(coarser));
    }
  }

  const Scene& scene_;
  double tolerance_;
  Reporter& reporter_;
  std::vector<Refinement> refinements_;
  StepMap steps_;
};

void warn_of_rough_ground(const Scene& scene, const Scan& scan, Reporter& reporter) {
  const Step* worst = nullptr;
  double area = 0;
  for (const StepCluster& cluster : scan.steps) {
    if (cluster.highest.kind != StepKind::rough) continue;
    area += cluster.area;
    if (worst == nullptr || cluster.highest.height > worst->height) worst = &cluster.highest;
  }
  if (worst == nullptr) return;
  reporter.warn(fmt::format(
      "{}: {:.6g} m2 stay over the tolerance of {} m at the finest spacing allowed, by up to "
      "{:.4f} m at ({:.3f}, {:.3f}); give a larger tolerance or a smaller min_spacing{}",
      scene.layout.file.string(), area, scan.tolerance, worst->height - scan.tolerance, worst->at.x,
      worst->at.y,
      scene.layout.surface == SurfaceKind::smooth
          ? ", or surface = \"linear\", which passes through a raster's own pixels"
          : ""));
}

void warn_of_coarse_land_cover(const Scene& scene, const Scan& scan, Reporter& reporter) {
  if (scene.layout.landcover.empty() || !scene.layout.tolerance || scan.zones.empty()) return;
  if (scan.zones.front().level <= 0) return;
  reporter.warn(fmt::format(
      "{}: the scanner follows heights, not land cover, so flat ground gets one material for each "
      "cell of up to {:.4g} m; draw a [[zone]] where the edges of land cover matter",
      scene.layout.file.string(), scene.lattice.spacing(scan.zones.front().level)));
}

}  // namespace

Scan scan_scene(const Scene& scene, Reporter& reporter) {
  Scan scan;
  scan.tolerance = scene.layout.tolerance.value_or(kMeshTolerance);
  Subdivision(scene, scan.tolerance, reporter).run(scan);
  warn_of_rough_ground(scene, scan, reporter);
  warn_of_coarse_land_cover(scene, scan, reporter);
  if (scene.layout.tolerance) return scan;
  for (const SceneSource& source : scene.sources) {
    for (const Detail& detail : source.details) {
      if (detail.spacing == 0) continue;
      scan.zones.push_back({source.name, detail.box, scene.lattice.level_for(detail.spacing)});
    }
  }
  return scan;
}

std::vector<ZoneRequest> automatic_zones(const Scene& scene, Reporter& reporter) {
  Scan scan = scan_scene(scene, reporter);
  const Step* highest = nullptr;
  size_t count = 0;
  for (const StepCluster& cluster : scan.steps) {
    if (cluster.highest.kind == StepKind::rough) continue;
    ++count;
    if (highest == nullptr || cluster.highest.height > highest->height) highest = &cluster.highest;
  }
  if (highest != nullptr) {
    reporter.note(fmt::format(
        "{}: {} true step{} drawn within one cell, such as a {} at ({:.3f}, {:.3f}); `underfoot "
        "scan` lists them, and min_spacing sets that cell's size",
        scene.layout.file.string(), count, count == 1 ? " is" : "s are", name_of(highest->kind),
        highest->at.x, highest->at.y));
  }
  return std::move(scan.zones);
}

}  // namespace underfoot
