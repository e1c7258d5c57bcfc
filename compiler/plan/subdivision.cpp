#include "compiler/plan/subdivision.hpp"

#include <fmt/format.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "compiler/geo/grid.hpp"
#include "compiler/geo/snapping.hpp"
#include "compiler/plan/cell_judge.hpp"
#include "compiler/plan/cover.hpp"
#include "compiler/plan/mesh_zones.hpp"
#include "compiler/plan/refinement.hpp"
#include "format/zone.hpp"

namespace underfoot {
namespace {

/// The most cells that are examined at one level.
constexpr int64_t kMaxCellsExamined = int64_t{1} << 31;
/// A level with more blocks than this takes over a second, so a sample first forecasts the work.
constexpr size_t kBlocksWorthAForecast = 1024, kBlocksInForecast = 48;
/// The coarsest level has about this many cells across the scanned sources.
constexpr double kRootCells = 16;

/// One level of the subdivision, which works from coarse to fine.
struct Tier {
  int level = 0;
  std::vector<CellRect> rects;
  CellSet needed;  ///< The cells of the next coarser level that this one must replace.
};

void append_difference(const CellRect& rect, const CellRect& hole, std::vector<CellRect>& out) {
  const CellRect cut = rect.clipped(hole);
  if (cut.empty()) return out.push_back(rect);
  for (const CellRect& part :
       {CellRect{rect.x0, rect.y0, rect.x1, cut.y0}, CellRect{rect.x0, cut.y0, cut.x0, cut.y1},
        CellRect{cut.x1, cut.y0, rect.x1, cut.y1}, CellRect{rect.x0, cut.y1, rect.x1, rect.y1}}) {
    if (!part.empty()) out.push_back(part);
  }
}

class Subdivision {
 public:
  Subdivision(BuildInput input, const Box& area, Reporter& reporter)
      : input_(input),
        area_(area),
        reporter_(reporter),
        refinements_(refinements_of(input)),
        rough_(rough_gap()) {
    for (const Refinement& own : refinements_)
      tolerance_ = std::max(tolerance_, own.scanned ? own.tolerance : 0);
  }

  Scan run() {
    Scan scan;
    scan.tolerance = tolerance_;
    std::vector<Tier> tiers = scanned_tiers();
    std::erase_if(tiers, [&](const Tier& tier) { return is_redundant(tier.level); });
    for (const auto& [level, cells] : mesh_zones(input_)) {
      const CellRect rect = cells.clipped(extent(level));
      if (!rect.empty()) tiers.push_back({level, {rect}, {}});
    }
    std::ranges::stable_sort(tiers, std::greater{}, &Tier::level);
    for (const Tier& tier : tiers) {
      for (const CellRect& rect : clear_of_coarser_zones(tier)) {
        scan.zones.push_back({kScannedZoneName, input_.lattice.box(tier.level, rect), tier.level});
      }
    }
    scan.rough = rough_.places();
    return scan;
  }

 private:
  std::vector<Tier> scanned_tiers() {
    std::vector<Tier> tiers{root()};
    if (tiers[0].rects.empty()) return {};
    while (!is_exact(tiers.back().level)) {
      CellSet wrong = judge(tiers.back());
      if (wrong.empty()) break;
      if (wrong.blocks().size() > kBlocksWorthAForecast) forecast(wrong, tiers.back().level);
      const int level = tiers.back().level - 1;
      tiers.push_back({level, cover(wrong, level), std::move(wrong)});
    }
    drop_hidden(tiers);
    return tiers;
  }

  /// Whether every scanned source has zones of its own that are as fine.
  bool is_redundant(int level) const {
    return std::ranges::all_of(refinements_, [&](const Refinement& own) {
      return !own.scanned || own.own_level.value_or(INT32_MAX) <= level;
    });
  }

  /// Rough cells that lie closer than this are reported as one place.
  double rough_gap() const { return std::max(0.5, 4 * finest_spacing(input_, refinements_)); }

  bool is_exact(int level) const {
    return input_.settings.surface == SurfaceKind::linear && refinements_.size() == 1 &&
           level <= refinements_[0].pixel_level.value_or(INT32_MIN);
  }

  Tier root() const {
    std::vector<Box> boxes;
    int finest = kMaxLevel, coarsest = kMinLevel, first = kMaxLevel;
    for (size_t s = 0; s < refinements_.size(); ++s) {
      if (!refinements_[s].scanned) continue;
      for (const Detail& detail : refinements_[s].source->details()) boxes.push_back(detail.box);
      finest = std::min(finest, refinements_[s].finest);
      coarsest = std::max(coarsest, refinements_[s].finest);
      if (!input_.settings.tolerance) first = std::min(first, refinements_[s].coarsest);
    }
    if (boxes.empty()) return {};
    if (input_.settings.tolerance) {
      // The root is one rectangle, at least as coarse as each zone of the layout, so that none of
      // them cuts it. A layout that lists the scanned zones then needs no more scanning.
      boxes = {area_};
      for (const ZoneSpec& zone : input_.settings.zones) {
        if (zone.bounds.touches(area_)) coarsest = std::max(coarsest, level_of(zone));
      }
    }
    Box whole = boxes[0];
    for (const Box& box : boxes) whole = whole.joined(box);
    const double across = std::max({whole.width(), whole.height(), 1e-3}) / kRootCells;
    const int level =
        std::min({input_.lattice.level_for(across), finest + kMaxLevelSpan - 4, first});

    Tier tier;
    tier.level = std::max(level, coarsest);
    for (const Box& box : boxes) {
      const CellRect rect = cells_over(input_.lattice, tier.level, box).clipped(extent(tier.level));
      if (!rect.empty()) tier.rects.push_back(rect);
    }
    std::sort(tier.rects.begin(), tier.rects.end(), [](const CellRect& a, const CellRect& b) {
      return std::tie(a.y0, a.x0, a.y1, a.x1) < std::tie(b.y0, b.x0, b.y1, b.x1);
    });
    tier.rects.erase(std::unique(tier.rects.begin(), tier.rects.end()), tier.rects.end());
    return tier;
  }

  CellRect extent(int level) const { return cells_over(input_.lattice, level, area_); }

  std::vector<CellRect> cover(const CellSet& coarser_cells, int level) const {
    std::vector<CellRect> rects = cover_with_finer_cells(coarser_cells);
    const CellRect all = extent(level);
    for (CellRect& rect : rects) rect = rect.clipped(all);
    std::erase_if(rects, [](const CellRect& rect) { return rect.empty(); });
    return rects;
  }

  /// Every cell that the tier would give heights to. A finer level can be worse than a coarser one,
  /// so cells that were good enough before are judged again.
  CellSet cells_to_judge(const Tier& tier) const {
    const CellRect all = extent(tier.level);
    std::vector<CellRect> grown;
    int64_t cells = 0;
    for (const CellRect& r : tier.rects) {
      grown.push_back(with_margin(r).clipped(all));
      cells += grown.back().area();
    }
    if (cells > kMaxCellsExamined || tier.rects.size() > kMaxZones / 4) {
      refuse(fmt::format("{} posts in {} zones", cells, tier.rects.size()), tier.level);
    }
    return without_users_zones(CellSet(grown), tier.level);
  }

  [[noreturn]] void refuse(const std::string& size, int level) const {
    throw Error(fmt::format(
        "{}: tolerance: holding {} m would take {} at a spacing of {:.4g} m, or more; "
        "give a larger "
        "tolerance, or a min_spacing above that spacing",
        input_.settings.file.string(), tolerance_, size, input_.lattice.spacing(level)));
  }

  /// Follows a sample of the wrong cells down to the finest level, so that a tolerance that would
  /// pass the limit is refused at once, and not after all the levels before that one.
  void forecast(CellSet wrong, int level) {
    if (std::exchange(has_forecast_, true)) return;
    CellJudge judge{input_, refinements_};
    RoughMap rough(rough_gap());
    for (double weight = 1; !wrong.empty() && !is_exact(--level);) {
      const size_t all = wrong.blocks().size(), taken = std::min(all, kBlocksInForecast);
      weight *= static_cast<double>(all) / static_cast<double>(taken);
      std::vector<CellRect> finer;
      for (size_t k = 0; k < taken; ++k) {
        const CellBlock& block = wrong.blocks()[(2 * k + 1) * all / (2 * taken)];
        for_each_bit(block.mask, [&](int bit) {
          const CellRect cell = block.cell(bit);
          finer.push_back({2 * cell.x0, 2 * cell.y0, 2 * cell.x1, 2 * cell.y1});
        });
      }
      std::vector<CellBlock> blocks =
          without_users_zones(CellSet(finer).clipped(extent(level)), level).blocks();
      // Rectangles are made of whole blocks.
      const double cells =
          weight * static_cast<double>(blocks.size()) * kCellBlockSide * kCellBlockSide;
      if (cells > kMaxCellsExamined) refuse(fmt::format("about {:.2g} posts", cells), level);
      for (CellBlock& block : blocks) block.mask = judge.cells_to_refine(level, block, rough);
      wrong = CellSet(std::move(blocks));
    }
  }

  CellRect with_margin(const CellRect& r) const {
    const int margin = margin_cells(input_.settings.surface);
    return widened(r, margin, margin);
  }

  int level_of(const ZoneSpec& zone) const {
    const Lattice& lattice = input_.lattice;
    return lattice.level_for(
        std::clamp(zone.spacing, lattice.spacing(kMinLevel), lattice.spacing(kMaxLevel + 1)));
  }

  /// The bounds of a layout's zone, snapped outward to its own cells.
  Box ground_of(const ZoneSpec& zone) const {
    const int level = level_of(zone);
    return input_.lattice.box(level, cells_over(input_.lattice, level, zone.bounds));
  }

  CellSet without_users_zones(const CellSet& cells, int level) const {
    std::vector<CellBlock> taken;
    for (const ZoneSpec& zone : input_.settings.zones) {
      const CellRect rect = cells_within(input_.lattice, level, ground_of(zone));
      const CellSet inside = cells.clipped(rect.clipped(extent(level)));
      taken.insert(taken.end(), inside.blocks().begin(), inside.blocks().end());
    }
    return cells.without(CellSet(std::move(taken)));
  }

  /// Keeps rectangles and their margins out of the layout's coarser zones. They would lose to those
  /// anyway, but not once they are written into the layout beside them.
  std::vector<CellRect> clear_of_coarser_zones(const Tier& tier) const {
    std::vector<CellRect> rects = tier.rects, parts;
    for (const ZoneSpec& zone : input_.settings.zones) {
      if (level_of(zone) <= tier.level || !zone.bounds.touches(area_)) continue;
      const CellRect hole = with_margin(cells_over(input_.lattice, tier.level, ground_of(zone)));
      parts.clear();
      for (const CellRect& rect : rects) append_difference(rect, hole, parts);
      rects.swap(parts);
    }
    return rects;
  }

  CellSet judge(const Tier& tier) {
    struct Worker {
      CellJudge judge;
      RoughMap rough;
    };
    tbb::enumerable_thread_specific<Worker> workers([&] {
      return Worker{{input_, refinements_}, RoughMap(rough_gap())};
    });
    std::vector<CellBlock> blocks = cells_to_judge(tier).blocks();
    const std::string stage =
        fmt::format("scanning at {:.4g} m", input_.lattice.spacing(tier.level));
    constexpr size_t kBatch = 4096;
    for (size_t first = 0; first < blocks.size(); first += kBatch) {
      const size_t end = std::min(first + kBatch, blocks.size());
      tbb::parallel_for(first, end, [&](size_t k) {
        Worker& worker = workers.local();
        blocks[k].mask = worker.judge.cells_to_refine(tier.level, blocks[k], worker.rough);
      });
      reporter_.progress(stage, end, blocks.size());
    }
    for (const Worker& worker : workers) rough_.merge(worker.rough);
    return CellSet(std::move(blocks));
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

  BuildInput input_;
  Box area_;
  double tolerance_ = 0;
  Reporter& reporter_;
  std::vector<Refinement> refinements_;
  RoughMap rough_;
  bool has_forecast_ = false;
};

}  // namespace

Scan subdivide(BuildInput input, const Box& area, Reporter& reporter) {
  return Subdivision(input, area, reporter).run();
}

}  // namespace underfoot
