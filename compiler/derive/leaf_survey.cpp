#include "compiler/derive/leaf_survey.hpp"

#include <tbb/parallel_invoke.h>

#include <map>

#include "format/cut_ground.hpp"
#include "format/facet.hpp"
#include "format/slope_codes.hpp"
#include "format/world/cover.hpp"

namespace underfoot {
namespace {

/// Slopes are measured over at least this many metres, so that cobbles and kerbs are not cliffs.
constexpr double kSlopeLength = 1;
/// A tile that spans more parts of pages than this is shared between threads.
constexpr size_t kMostPartsInAJob = 64;

/// What is known of a leaf so far. Areas are shares of the leaf.
struct Sum {
  double low = INFINITY, high = -INFINITY;
  double ground = 0, vegetation = 0, water = 0;
  float steepest = 0;

  void add(const Facet& facet, double area, double density, uint16_t material) {
    low = std::min(low, facet.low), high = std::max(high, facet.high);
    ground += area;
    vegetation += area * density;
    water += material == world::kWater ? area : 0;
  }

  Leaf leaf(const SlopeCodes& slope_of) const {
    // The slack keeps a smooth surface's rounding errors from widening the range by a whole unit.
    // Adding `kUp` makes the values positive, so that casts round down.
    constexpr double kScale = kHeightUnit / kLeafHeightUnit, kUp = 1 << 25, kSlack = 1e-6;
    constexpr double kLimit = kMaxHeight / kHeightUnit;
    if (ground == 0) return {};
    return {int32_t(std::max(low, -kLimit) * kScale + (kUp + kSlack)) - int32_t(kUp),
            int32_t(kUp) - int32_t((kUp + kSlack) - std::min(high, kLimit) * kScale),
            0,
            leaf_vegetation(vegetation / ground),
            ground < 1 - 1e-9 ? kUprightSlope : slope_of(steepest),
            static_cast<uint8_t>(Leaf::kGround | (2 * water > ground ? Leaf::kWater : 0))};
  }
};

/// A square over which the slope of finer cells is averaged. Its area is in cells of the leaves.
struct Window {
  Point rise;
  double area = 0;

  void add(Point gradient, double more) {
    rise = {rise.x + gradient.x * more, rise.y + gradient.y * more};
    area += more;
  }
};

}  // namespace

/// The measuring of a rectangle of leaves.
class LeafSurvey::Job {
 public:
  Job(const LeafSurvey& survey, const CellRect& leaves)
      : survey_(survey),
        terrain_(survey.pages_.terrain),
        level_(survey.pages_.grid.level),
        window_level_(std::min(level_, terrain_.lattice.level_for(1.999 * kSlopeLength))),
        leaves_(leaves),
        sums_(leaves.area()),
        vegetation_(survey.cover_, survey.pages_.terrain),
        cut_ground_(terrain_, survey.pages_.zone_index, survey.pages_.read) {}

  void add(const PagePart& part) {
    if (page_.sheets.empty() || page_.key != part.key) survey_.pages_.read(part.key, page_);
    if (!has_terrain(page_)) return;
    const int level = part.key.level;
    vegetation_.prepare(part.key, part.rect.coarsened(level - terrain_.finest_level),
                        cover_shift(level_, part.key));
    terrain_.surface == SurfaceKind::smooth ? add_cells<smooth_facet>(part)
                                            : add_cells<linear_facet>(part);
    if (!page_.cuts.empty()) add_cut_cells(part);
  }

  void finish(LeafTile& out) {
    const SlopeCodes& slope_of = SlopeCodes::shared();
    const int shift = level_ - window_level_;
    for (const auto& [place, window] : windows_) {
      // A sliver of a finer zone says little of the slope.
      const double area = std::max(window.area, std::ldexp(0.5, -2 * shift));
      const double x = window.rise.x / area, y = window.rise.y / area;
      float& steepest = sum_at(place.first >> shift, place.second >> shift).steepest;
      steepest = std::max(steepest, static_cast<float>(x * x + y * y));
    }
    const CellRect& grid = survey_.pages_.grid.cells;
    for (int32_t y = leaves_.y0; y < leaves_.y1; ++y) {
      Leaf* row = &out[(y - grid.y0) % kLeafTileSide * kLeafTileSide +
                       (leaves_.x0 - grid.x0) % kLeafTileSide];
      for (int32_t x = leaves_.x0; x < leaves_.x1; ++x) *row++ = sum_at(x, y).leaf(slope_of);
    }
  }

 private:
  /// How a cell or a leaf, whichever is smaller, is cut by a part's edges along one axis.
  struct Strip {
    int32_t cell, leaf, window;
    double from, to;  ///< In the cell, 0 to 1.
    double share;     ///< Of the leaf.
  };

  static bool has_terrain(const Page& page) {
    return page.sheets.size() > 1 || !page.cuts.empty() ||
           std::ranges::any_of(page.sheets[0].cells, is_outdoor_ground);
  }

  Sum& sum_at(int32_t x, int32_t y) {
    return sums_[(y - leaves_.y0) * (leaves_.x1 - leaves_.x0) + (x - leaves_.x0)];
  }

  std::vector<Strip> strips(int64_t first, int64_t end, int level) const {
    const int finest = terrain_.finest_level, shift = std::min(level, level_) - finest;
    const double per_cell = std::ldexp(1, finest - level),
                 per_leaf = std::ldexp(1, finest - level_);
    std::vector<Strip> all;
    for (int64_t from = first, to = 0; from < end; from = to) {
      to = std::min(end, ((from >> shift) + 1) << shift);
      const auto cell = static_cast<int32_t>(from >> (level - finest));
      all.push_back({cell, int32_t(from >> (level_ - finest)),
                     int32_t(from >> std::max(0, window_level_ - finest)), from * per_cell - cell,
                     to * per_cell - cell, (to - from) * per_leaf});
    }
    return all;
  }

  template <auto FacetOf>
  void add_cells(const PagePart& part) {
    const int level = part.key.level;
    const std::vector<Strip> columns = strips(part.rect.x0, part.rect.x1, level);
    const double scale = kHeightUnit / terrain_.lattice.spacing(level);
    const CellRect corner = part.key.cells();
    for (const Strip& y : strips(part.rect.y0, part.rect.y1, level)) {
      for (const Sheet& sheet : page_.sheets) {
        Window* window = nullptr;
        int32_t window_x = 0;
        for (const Strip& x : columns) {
          const int i = x.cell - corner.x0, j = y.cell - corner.y0;
          if (!is_outdoor_ground(sheet.cell(i, j))) continue;
          const uint16_t material = sheet.cell(i, j) & cell::kMaterialMask;
          const Facet facet = FacetOf(sheet, i, j, {x.from, y.from, x.to, y.to});
          const double area = x.share * y.share;
          Sum& sum = sum_at(x.leaf, y.leaf);
          sum.add(facet, area, vegetation_.density(x.cell, y.cell, material), material);
          if (level >= window_level_) {
            sum.steepest = std::max(sum.steepest, float(facet.steepest * (scale * scale)));
            continue;
          }
          if (window == nullptr || window_x != x.window) {
            window = &windows_[{window_x = x.window, y.window}];
          }
          window->add({facet.gradient.x * scale, facet.gradient.y * scale}, area);
        }
      }
    }
  }

  void add_cut_cells(const PagePart& part) {
    const int level = part.key.level;
    const std::vector<Strip> columns = strips(part.rect.x0, part.rect.x1, level);
    const CellRect corner = part.key.cells();
    for (const Strip& y : strips(part.rect.y0, part.rect.y1, level)) {
      for (const Strip& x : columns) {
        if (page_.cut_cell(x.cell - corner.x0, y.cell - corner.y0) == nullptr) continue;
        cut_ground_.read(page_, x.cell - corner.x0, y.cell - corner.y0,
                         {x.from, y.from, x.to, y.to});
        add_pieces(x, y, level);
      }
    }
  }

  /// A piece's own slope counts only if it is high enough to stop a vehicle, so that a kerb's face
  /// does not.
  void add_pieces(const Strip& x, const Strip& y, int level) {
    const double scale = kHeightUnit / terrain_.lattice.spacing(level), area = x.share * y.share;
    Sum& sum = sum_at(x.leaf, y.leaf);
    double steepest = cut_ground_.is_blocked() ? INFINITY : 0;
    Point mean;
    for (const auto& [facet, share, material] : cut_ground_.pieces()) {
      sum.add(facet, area * share, vegetation_.density(x.cell, y.cell, material), material);
      mean = {mean.x + facet.gradient.x * scale * share, mean.y + facet.gradient.y * scale * share};
      if ((facet.high - facet.low) * kHeightUnit > kLeastCliff)
        steepest = std::max(steepest, facet.steepest * (scale * scale));
    }
    if (level >= window_level_) {
      steepest = std::max(steepest, mean.x * mean.x + mean.y * mean.y);
    } else {
      windows_[{x.window, y.window}].add(mean, area);
    }
    sum.steepest = std::max(sum.steepest, static_cast<float>(steepest));
  }

  const LeafSurvey& survey_;
  const TerrainDescription& terrain_;
  const int level_, window_level_;
  const CellRect leaves_;
  std::vector<Sum> sums_;
  std::map<std::pair<int32_t, int32_t>, Window> windows_;
  Page page_;
  CellVegetation vegetation_;
  CutGround cut_ground_;
};

void LeafSurvey::measure(const CellRect& leaves, LeafTile& out) const {
  std::vector<PagePart> parts =
      pages_.parts_in(leaves, leaves.area() > 1 ? kMostPartsInAJob : SIZE_MAX);
  if (leaves.area() > 1 && parts.size() > kMostPartsInAJob) {
    CellRect first = leaves, second = leaves;
    if (leaves.x1 - leaves.x0 > leaves.y1 - leaves.y0) {
      first.x1 = second.x0 = leaves.x0 + (leaves.x1 - leaves.x0) / 2;
    } else {
      first.y1 = second.y0 = leaves.y0 + (leaves.y1 - leaves.y0) / 2;
    }
    return tbb::parallel_invoke([&] { measure(first, out); }, [&] { measure(second, out); });
  }
  std::ranges::stable_sort(parts, {}, [](const PagePart& part) { return part.key.packed(); });
  Job job(*this, leaves);
  for (const PagePart& part : parts) job.add(part);
  job.finish(out);
}

std::unique_ptr<LeafTile> LeafSurvey::measure(uint32_t tile, TileCorners& corners) const {
  const bool has_legend = cover_ != nullptr;
  if (measure_plain_leaves(pages_, tile, corners, nullptr) && !has_legend) return nullptr;
  auto leaves = std::make_unique<LeafTile>();
  measure(cells_of_tile(pages_.grid, tile), *leaves);
  for (uint32_t k = 0; k < kLeavesPerTile; ++k) {
    Leaf& leaf = (*leaves)[k];
    if ((corners.plain[k / kLeafTileSide] >> k % kLeafTileSide & 1) != 0) {
      leaf = has_legend ? Leaf{.vegetation = leaf.vegetation, .flags = Leaf::kGround} : Leaf{};
    } else if (leaf.flags != 0) {
      leaf.flags |= Leaf::kDetailed;
    }
  }
  return leaves;
}

}  // namespace underfoot
