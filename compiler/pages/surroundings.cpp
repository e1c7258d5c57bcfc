#include "compiler/pages/surroundings.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/plan/zoning.hpp"

namespace underfoot {
namespace {

/// No question about a cell looks further from it than this.
constexpr int kReach = margin_cells(SurfaceKind::smooth) + 2;

/// `cells` in units 2^shift times as small, cut to what a terrain can span.
CellRect refined(const CellRect& cells, int shift) {
  const auto scale = [&](int32_t edge) {
    constexpr int64_t kFar = 2 * int64_t{kMaxCellsFromOrigin};
    return static_cast<int32_t>(std::clamp(edge * (int64_t{1} << shift), -kFar, kFar));
  };
  return {scale(cells.x0), scale(cells.y0), scale(cells.x1), scale(cells.y1)};
}

/// Adds the zones that `rect` may overlap, some of them twice.
void collect(std::span<const ZoneNode> index, uint32_t at, const CellRect& rect,
             std::vector<uint32_t>& ids) {
  const ZoneNode node = index[at];
  if ((node.link & ZoneNode::kLeaf) != 0) return ids.push_back(node.link >> 2);
  const bool by_y = (node.link & ZoneNode::kSplitY) != 0;
  if ((by_y ? rect.y0 : rect.x0) < node.split) collect(index, node.link >> 2, rect, ids);
  if ((by_y ? rect.y1 : rect.x1) > node.split) collect(index, (node.link >> 2) + 1, rect, ids);
}

}  // namespace

Surroundings::Surroundings(const TerrainDescription& plan, std::span<const ZoneNode> index,
                           int level, const CellRect& cells)
    : lattice_(plan.lattice), level_(level), apron_(apron_of(plan.surface)) {
  const int shift = level - plan.finest_level;
  const CellRect window = refined(widened(cells, kReach, kReach), shift);
  std::vector<uint32_t> ids;
  collect(index, 0, window, ids);
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());

  const double scale = std::ldexp(1.0, -shift);
  for (const uint32_t id : ids) {
    const Zone& zone = plan.zones[id];
    const CellRect& r = zone.rect;
    if (r.clipped(window).empty()) continue;
    if (zone.level < level) {
      has_finer_ = true;
    } else {
      zones_.push_back({zone.level,
                        r.coarsened(shift),
                        {r.x0 * scale, r.y0 * scale, r.x1 * scale, r.y1 * scale}});
    }
  }
}

Mask Surroundings::own_cells(const CellRect& cells) const {
  std::vector<CellRect> parts;
  CellRect least{cells.x1, cells.y1, cells.x0, cells.y0};
  for (const Showing& zone : zones_) {
    const CellRect part = zone.cells.clipped(cells);
    if (zone.level != level_ || part.empty()) continue;
    parts.push_back(part);
    least = {std::min(least.x0, part.x0), std::min(least.y0, part.y0), std::max(least.x1, part.x1),
             std::max(least.y1, part.y1)};
  }
  Mask mask(least);
  for (const CellRect& part : parts) {
    for (int32_t j = part.y0; j < part.y1; ++j)
      std::fill_n(&mask(part.x0, j), part.x1 - part.x0, 1);
  }
  return mask;
}

Grid<Probe> Surroundings::probes(const CellRect& cells) const {
  struct Pieces {
    double total = 0, largest = 0;
  };
  Grid<Pieces> areas(cells);
  Grid<Probe> probes(cells);
  for (const Showing& zone : zones_) {
    for_each_in(zone.cells.clipped(cells), [&](int32_t i, int32_t j) {
      const Box piece{std::max<double>(zone.exact.xmin, i), std::max<double>(zone.exact.ymin, j),
                      std::min<double>(zone.exact.xmax, i + 1),
                      std::min<double>(zone.exact.ymax, j + 1)};
      const double area = piece.width() * piece.height();
      areas(i, j).total += area;
      if (area <= areas(i, j).largest) return;
      areas(i, j).largest = area;
      probes(i, j).at = {(piece.xmin + piece.xmax) / 2, (piece.ymin + piece.ymax) / 2};
    });
  }
  const double step = lattice_.spacing(level_);
  for_each_in(cells, [&](int32_t i, int32_t j) {
    Probe& probe = probes(i, j);
    const double total = areas(i, j).total;
    probe.shown = total == 0 ? Shown::none : total < 1 ? Shown::part : Shown::whole;
    const Point place = probe.shown == Shown::part ? probe.at : Point{i + 0.5, j + 0.5};
    probe.at = {lattice_.origin.x + place.x * step, lattice_.origin.y + place.y * step};
  });
  return probes;
}

bool Surroundings::shows(Point point) const {
  const double step = lattice_.spacing(level_);
  const Point place{(point.x - lattice_.origin.x) / step, (point.y - lattice_.origin.y) / step};
  return std::any_of(zones_.begin(), zones_.end(),
                     [&](const Showing& zone) { return zone.exact.contains(place); });
}

Mask Surroundings::shown_posts(const CellRect& posts) const {
  Mask mask(posts);
  for (const Showing& zone : zones_) {
    const CellRect within{static_cast<int32_t>(std::ceil(zone.exact.xmin)),
                          static_cast<int32_t>(std::ceil(zone.exact.ymin)),
                          static_cast<int32_t>(std::floor(zone.exact.xmax)) + 1,
                          static_cast<int32_t>(std::floor(zone.exact.ymax)) + 1};
    for_each_in(within.clipped(posts), [&](int32_t i, int32_t j) { mask(i, j) = 1; });
  }
  return mask;
}

Grid<Tie> Surroundings::ties(const CellRect& posts) const {
  Grid<Tie> ties(posts);
  for (const Showing& zone : zones_) {
    if (zone.level == level_) continue;
    const CellRect read = widened(zone.cells, apron_, apron_ + 1);
    const CellRect feather = widened(read, kFeatherCells - 1, kFeatherCells - 1);
    for_each_in(feather.clipped(posts), [&](int32_t i, int32_t j) {
      const int distance =
          std::max({0, read.x0 - i, i + 1 - read.x1, read.y0 - j, j + 1 - read.y1});
      Tie& tie = ties(i, j);
      tie = {std::min(tie.level, static_cast<int8_t>(zone.level)),
             std::min(tie.distance, static_cast<int8_t>(distance))};
    });
  }
  return ties;
}

Grid<int8_t> Surroundings::coarser_levels(const CellRect& cells) const {
  Grid<int8_t> levels(cells, Tie::kFree);
  for (const Showing& zone : zones_) {
    if (zone.level == level_) continue;
    for_each_in(zone.cells.clipped(cells), [&](int32_t i, int32_t j) {
      levels(i, j) = std::min(levels(i, j), static_cast<int8_t>(zone.level));
    });
  }
  return levels;
}

}  // namespace underfoot
