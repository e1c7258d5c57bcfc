#include "layout-tool/server/inspect/cut_cells.hpp"

#include <cmath>

#include "compiler/pages/draft.hpp"
#include "format/pieces.hpp"

namespace underfoot::tool {
namespace {

/// In metres: far enough past a border to be in the next cell.
constexpr double kPastBorder = 1e-6;

/// Appends, in order, where the lines under `link` cross that `part` of the way. Places are in
/// cells.
void add_crossings(const Cuts& cuts, CutLink link, Point from, Point to, Interval part,
                   std::vector<double>& shares) {
  if (is_piece(link)) return;
  const CutNode& node = cuts.nodes[link];
  const double before = cuts.lines[node.line].distance_to(along(from, to, part.low));
  const double after = cuts.lines[node.line].distance_to(along(from, to, part.high));
  const auto side = [&](double distance) { return distance >= 0 ? node.ahead : node.behind; };
  if (side(before) == side(after)) return add_crossings(cuts, side(before), from, to, part, shares);
  const double share = std::lerp(part.low, part.high, before / (before - after));
  add_crossings(cuts, side(before), from, to, {part.low, share}, shares);
  shares.push_back(share);
  add_crossings(cuts, side(after), from, to, {share, part.high}, shares);
}

}  // namespace

CutCells::CutCells(const OpenTerrain& terrain)
    : terrain_(terrain),
      reader_(terrain.description(), terrain.database().zone_index(),
              pages_of(terrain.database())) {}

CutCells::Spot CutCells::spot_at(Point p, Stride stride) const {
  const TerrainDescription& description = terrain_.description();
  const Lattice& lattice = description.lattice;
  const Zone& zone = description.zones[terrain_.zone_at(p)];
  const CellRect own = description.own_cells(zone);
  const auto cell = [&](double offset, int32_t first, int32_t end) {
    return std::clamp(int32_t(std::floor(offset / lattice.spacing(zone.level))), first, end - 1);
  };
  const int32_t x = cell(p.x - lattice.origin.x, own.x0, own.x1);
  const int32_t y = cell(p.y - lattice.origin.y, own.y0, own.y1);
  const PageKey key{zone.level, x >> kPageShift, y >> kPageShift};
  const bool has_cuts = terrain_.database().cuts_of(*terrain_.database().find_page(key)).bytes > 0;
  const bool is_cell = has_cuts || stride == Stride::cell;
  const Box box = lattice.box(zone.level, is_cell ? CellRect{x, y, x + 1, y + 1} : key.cells());
  return {overlap_of(box, description.bounds(zone)), key, has_cuts, x & (kPageCells - 1),
          y & (kPageCells - 1)};
}

template <class Visit>
void CutCells::walk(Point from, Point to, Interval inside, Stride stride, Visit visit) const {
  const double least = std::max(kPastBorder / std::hypot(to.x - from.x, to.y - from.y), 1e-12);
  for (double start = inside.low, end = 0; start + least < inside.high; start = end) {
    const Spot spot = spot_at(along(from, to, start + least), stride);
    // Grown, so that a line along its border is in it however that was rounded.
    const Interval within = clip_segment(from, to, spot.box.grown(kPastBorder / 10));
    end = std::clamp(within.high, start + least, inside.high);
    visit(spot, Interval{start, end});
  }
}

std::vector<double> CutCells::crossings(Point from, Point to) {
  std::vector<double> shares{0};
  const Interval inside = clip_segment(from, to, terrain_.description().bounds());
  if (!inside.empty()) shares.push_back(inside.low);
  walk(from, to, inside, Stride::uncut_page, [&](const Spot& spot, Interval part) {
    if (!spot.has_cuts) return;
    const Page& page = reader_.page(spot.key);
    const CutCell* cut = page.cut_cell(spot.i, spot.j);
    if (cut == nullptr) return;
    const PageFrame frame(terrain_.description().lattice, spot.key);
    shares.push_back(part.low);
    add_crossings(page.cuts, cut->root, frame.in_cells(from), frame.in_cells(to), part, shares);
    shares.push_back(part.high);
  });
  if (!inside.empty()) shares.push_back(inside.high);
  shares.push_back(1);
  shares.erase(std::unique(shares.begin(), shares.end()), shares.end());
  return shares;
}

std::vector<double> CutCells::cell_borders(Point from, Point to) const {
  std::vector<double> shares;
  walk(from, to, clip_segment(from, to, terrain_.description().bounds()), Stride::cell,
       [&](const Spot&, Interval part) { shares.push_back(part.high); });
  return shares;
}

std::vector<Outline> CutCells::pieces(const Box& box, int finest) {
  std::vector<Outline> found;
  bool is_divided = false;
  for (std::vector<Box> open{box}; !open.empty();) {
    const Box rest = open.back();
    open.pop_back();
    if (std::min(rest.width(), rest.height()) < 2 * kPastBorder) continue;
    const Point corner{rest.xmin + kPastBorder, rest.ymin + kPastBorder};
    const Spot spot = spot_at(corner);
    const Box part{rest.xmin, rest.ymin, std::clamp(spot.box.xmax, corner.x, rest.xmax),
                   std::clamp(spot.box.ymax, corner.y, rest.ymax)};
    open.push_back({part.xmax, rest.ymin, rest.xmax, part.ymax});
    open.push_back({rest.xmin, part.ymax, rest.xmax, rest.ymax});
    if (spot.has_cuts && spot.key.level < finest) return {};
    const Page* page = spot.has_cuts ? &reader_.page(spot.key) : nullptr;
    const CutCell* cut = page != nullptr ? page->cut_cell(spot.i, spot.j) : nullptr;
    if (cut == nullptr || is_piece(cut->root)) {
      found.push_back(outline_of(part));
      continue;
    }
    is_divided = true;
    const PageFrame frame(terrain_.description().lattice, spot.key);
    Outline cell = outline_of(part);
    for (Point& p : cell) p = frame.in_cells(p);
    for_each_piece(page->cuts, cut->root, cell, [&](const Outline& piece, auto /*column*/) {
      for (Point& p : found.emplace_back(piece)) p = frame.in_metres(p);
    });
  }
  if (!is_divided) found.clear();
  return found;
}

}  // namespace underfoot::tool
