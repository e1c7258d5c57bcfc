#include "compiler/derive/leaf_survey.hpp"

#include <tbb/parallel_invoke.h>

#include <map>
#include <numbers>
#include <optional>

#include "compiler/derive/cell_vegetation.hpp"
#include "compiler/derive/cut_ground.hpp"
#include "compiler/derive/facet.hpp"
#include "format/world/cover.hpp"

namespace underfoot {
namespace {

/// Slopes are measured over at least this many metres, so that cobbles and kerbs are not cliffs.
constexpr double kSlopeLength = 1;
/// A tile with more is shared between threads.
constexpr size_t kMostPartsInAJob = 64;
constexpr auto kUpright = static_cast<uint8_t>(90 / kLeafSlopeUnit);

/// From the square of a gradient to Leaf::slope, without an arc tangent.
class SlopeCodes {
 public:
  SlopeCodes() {
    for (int code = 0; code < kUpright; ++code) {
      const double gradient = std::tan(code * kLeafSlopeUnit * std::numbers::pi / 180);
      limits_[code] = static_cast<float>(gradient * gradient * (1 + 1e-6) + 1e-12);
    }
    limits_[kUpright] = INFINITY;
    for (uint32_t range = 0; range < least_.size(); ++range) {
      const auto first = std::bit_cast<float>(range << 16);
      least_[range] = std::ranges::lower_bound(limits_, first) - limits_.begin();
    }
  }

  /// Looks up the float's top 16 bits. At most one limit lies among the floats that share them, so
  /// one comparison then gives the exact code.
  uint8_t operator()(float square) const {
    const uint8_t code = least_[std::bit_cast<uint32_t>(square) >> 16];
    return code + (square > limits_[code] ? 1 : 0);
  }

 private:
  std::array<float, kUpright + 1> limits_{};
  std::array<uint8_t, (std::bit_cast<uint32_t>(INFINITY) >> 16) + 1> least_{};
};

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
            static_cast<uint8_t>(vegetation / ground * 255 + 0.5001),
            ground < 1 - 1e-9 ? kUpright : slope_of(steepest),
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
        terrain_(survey.terrain_),
        level_(survey.grid_.level),
        window_level_(std::min(level_, terrain_.lattice.level_for(1.999 * kSlopeLength))),
        leaves_(leaves),
        sums_(leaves.area()),
        vegetation_(survey.source_, survey.terrain_),
        cut_ground_(terrain_, survey.index_, survey.read_page_) {}

  void add(const PagePart& part) {
    if (page_.sheets.empty() || page_.key != part.key) survey_.read_page_(part.key, page_);
    if (!has_terrain(page_)) return;
    const int level = part.key.level;
    vegetation_.prepare(level, part.rect.coarsened(level - terrain_.finest_level),
                        std::clamp(level_ - level - 2, 0, kPageShift));
    terrain_.surface == SurfaceKind::smooth ? add_cells<smooth_facet>(part)
                                            : add_cells<linear_facet>(part);
    if (!page_.cuts.empty()) add_cut_cells(part);
  }

  void finish(LeafTile& out) {
    static const SlopeCodes kSlopeOf;
    const int shift = level_ - window_level_;
    for (const auto& [place, window] : windows_) {
      // A sliver of a finer zone says little of the slope.
      const double area = std::max(window.area, std::ldexp(0.5, -2 * shift));
      const double x = window.rise.x / area, y = window.rise.y / area;
      float& steepest = sum_at(place.first >> shift, place.second >> shift).steepest;
      steepest = std::max(steepest, static_cast<float>(x * x + y * y));
    }
    const CellRect& grid = survey_.grid_.cells;
    for (int32_t y = leaves_.y0; y < leaves_.y1; ++y) {
      Leaf* row = &out[(y - grid.y0) % kLeafTileSide * kLeafTileSide +
                       (leaves_.x0 - grid.x0) % kLeafTileSide];
      for (int32_t x = leaves_.x0; x < leaves_.x1; ++x) *row++ = sum_at(x, y).leaf(kSlopeOf);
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

LeafSurvey::LeafSurvey(const Source& source, const TerrainDescription& terrain,
                       const LeafGrid& grid, SurfaceReader::PageSource read_page)
    : source_(source),
      terrain_(terrain),
      grid_(grid),
      read_page_(std::move(read_page)),
      index_(build_zone_index(terrain.zones)),
      extent_(terrain.extent()) {}

std::vector<PagePart> LeafSurvey::parts_in(const CellRect& leaves, size_t most) const {
  // Saturating, because a leaf or a page may be far wider than the terrain.
  const auto refined = [&](const CellRect& cells, int level) {
    const auto edge = [&](int64_t at) {
      return int32_t(
          std::clamp<int64_t>(at << (level - terrain_.finest_level), -INT32_MAX, INT32_MAX));
    };
    return CellRect{edge(cells.x0), edge(cells.y0), edge(cells.x1), edge(cells.y1)};
  };
  std::vector<PagePart> parts;
  std::vector<std::pair<uint32_t, CellRect>> waiting{
      {0, refined(leaves, grid_.level).clipped(extent_)}};
  while (!waiting.empty() && parts.size() <= most) {
    const auto [place, rect] = waiting.back();
    waiting.pop_back();
    const ZoneNode node = index_[place];
    if (rect.empty()) continue;
    if ((node.link & ZoneNode::kLeaf) == 0) {
      CellRect before = rect, after = rect;
      const bool by_y = (node.link & ZoneNode::kSplitY) != 0;
      (by_y ? before.y1 : before.x1) = (by_y ? after.y0 : after.x0) = node.split;
      waiting.emplace_back((node.link >> 2) + 1, after.clipped(rect));
      waiting.emplace_back(node.link >> 2, before.clipped(rect));
      continue;
    }
    const int level = terrain_.zones[node.link >> 2].level;
    const CellRect pages = rect.coarsened(level - terrain_.finest_level + kPageShift);
    for (int32_t j = pages.y0; j < pages.y1 && parts.size() <= most; ++j) {
      for (int32_t i = pages.x0; i < pages.x1; ++i) {
        const PageKey key{level, i, j};
        parts.push_back({key, refined(key.cells(), level).clipped(rect)});
      }
    }
  }
  return parts;
}

void LeafSurvey::measure(const CellRect& leaves, LeafTile& out) const {
  std::vector<PagePart> parts = parts_in(leaves, leaves.area() > 1 ? kMostPartsInAJob : SIZE_MAX);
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

void LeafSurvey::measure(uint32_t tile, LeafTile& out) const {
  measure(cells_of_tile(grid_, tile), out);
}

CellRect cells_of_tile(const LeafGrid& grid, uint32_t tile) {
  const int32_t x = grid.cells.x0 + int32_t(tile % grid.tile_columns() * kLeafTileSide);
  const int32_t y = grid.cells.y0 + int32_t(tile / grid.tile_columns() * kLeafTileSide);
  const auto side = static_cast<int32_t>(kLeafTileSide);
  return CellRect{x, y, x + side, y + side}.clipped(grid.cells);
}

}  // namespace underfoot
