#include "compiler/pages/surroundings.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/geo/hull.hpp"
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
    : level_(level), apron_(apron_of(plan.surface)) {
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
    if (r.clipped(window).empty() || zone.level < level) continue;
    zones_.push_back(
        {zone.level, r.coarsened(shift), {r.x0 * scale, r.y0 * scale, r.x1 * scale, r.y1 * scale}});
  }
}

int Surroundings::coarsest_level() const {
  return zones_.empty() ? level_ : std::ranges::max(zones_, {}, &Showing::level).level;
}

std::vector<Box> Surroundings::own_parts(const CellRect& cells) const {
  std::vector<Box> parts;
  for (const Showing& zone : zones_) {
    if (zone.level != level_ || zone.cells.clipped(cells).empty()) continue;
    const Box& own = zone.exact;
    parts.push_back(overlap_of(
        {own.xmin - cells.x0, own.ymin - cells.y0, own.xmax - cells.x0, own.ymax - cells.y0},
        {0, 0, 1.0 * (cells.x1 - cells.x0), 1.0 * (cells.y1 - cells.y0)}));
  }
  return parts;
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

}  // namespace underfoot
