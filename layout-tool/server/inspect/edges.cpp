#include "layout-tool/server/inspect/edges.hpp"

#include <cmath>

#include "compiler/geo/hull.hpp"
#include "compiler/pages/draft.hpp"
#include "format/pieces.hpp"

namespace underfoot::tool {
namespace {

/// Beyond either, the edges of a box take more than about a second to find.
constexpr size_t kMostEdgePages = 1000, kMostEdgeBytes = 8 << 20;

/// From the least to the greatest.
enum class Change { none, material, step };

template <class Column>
bool has_step(const Column& a, const Column& b) {
  return !std::ranges::equal(
      a, b, [](const auto& p, const auto& q) { return std::abs(p.z - q.z) <= kLeastStep; });
}

Change change_between(CutCells& cuts, Point a, Point b) {
  const std::span<const StoredSurface> at_a = cuts.surfaces_at(a);
  const std::vector<StoredSurface> first(at_a.begin(), at_a.end());
  const std::span<const StoredSurface> second = cuts.surfaces_at(b);
  if (has_step(std::span(first), second)) return Change::step;
  const auto material = [](const StoredSurface& s) { return s.cell & cell::kMaterialMask; };
  return std::ranges::equal(first, second, {}, material, material) ? Change::none
                                                                   : Change::material;
}

/// The part of `line` that lies in a convex outline or on its border, if it has any length.
std::optional<Edge> chord_of(const Outline& outline, const CutLine& line) {
  constexpr double kOnLine = 1e-4;
  std::vector<Point> found;
  for (size_t k = 0; k < outline.size(); ++k) {
    const Point a = outline[k], b = outline[(k + 1) % outline.size()];
    const double before = line.distance_to(a), after = line.distance_to(b);
    if (std::abs(before) < kOnLine) {
      found.push_back({a.x - before * line.a, a.y - before * line.b});
    } else if (before * after < 0) {
      found.push_back(along(a, b, before / (before - after)));
    }
  }
  if (found.size() < 2) return {};
  const auto [first, last] =
      std::ranges::minmax(found, {}, [&](Point p) { return line.a * p.y - line.b * p.x; });
  return Edge{first, last};
}

/// Whether two cells of a page are whole and on the same sheets, so that no step lies between them.
bool are_joined(const Page& page, int i, int j, int other_i, int other_j) {
  if (page.cut_cell(i, j) != nullptr || page.cut_cell(other_i, other_j) != nullptr) return false;
  return std::ranges::all_of(page.sheets, [&](const Sheet& sheet) {
    const int differing = sheet.cell(i, j) ^ sheet.cell(other_i, other_j);
    return (differing & (cell::kAbsent | cell::kOutside)) == 0;
  });
}

class EdgeFinder {
 public:
  explicit EdgeFinder(const OpenTerrain& terrain) : terrain_(terrain), cuts_(terrain) {}

  void add_cell(const Page& page, const PageFrame& frame, int i, int j) {
    if (const CutCell* cut = page.cut_cell(i, j)) {
      add_tree(page.cuts, frame, cut->root, outline_of(box_of_cell(i, j)));
    }
    add_sides(page, frame.in_metres(box_of_cell(i, j)), i, j);
  }

  Edges take() { return std::move(edges_); }

 private:
  /// A step that runs along the lattice cuts no cell. Each cell answers for its west and south
  /// sides, and for the others at the terrain's rim. Land cover changes from cell to cell all over,
  /// so a change of material does not count here.
  void add_sides(const Page& page, const Box& cell, int i, int j) {
    const TerrainDescription& description = terrain_.description();
    const Point middle{(cell.xmin + cell.xmax) / 2, (cell.ymin + cell.ymax) / 2};
    const bool west =
        i == 0 || middle.x - cell.width() < all_.xmin || !are_joined(page, i, j, i - 1, j);
    const bool south =
        j == 0 || middle.y - cell.height() < all_.ymin || !are_joined(page, i, j, i, j - 1);
    const bool east = cell.xmax + kBesideLine > all_.xmax,
               north = cell.ymax + kBesideLine > all_.ymax;
    if (!(west || south || east || north) || !all_.contains(middle)) return;
    if (description.zones[terrain_.zone_at(middle)].level != page.key.level) return;
    if (west) add_line({cell.xmin, cell.ymin}, {cell.xmin, cell.ymax}, {1, 0}, Change::step);
    if (east) add_line({cell.xmax, cell.ymin}, {cell.xmax, cell.ymax}, {1, 0}, Change::step);
    if (south) add_line({cell.xmin, cell.ymin}, {cell.xmax, cell.ymin}, {0, 1}, Change::step);
    if (north) add_line({cell.xmin, cell.ymax}, {cell.xmax, cell.ymax}, {0, 1}, Change::step);
  }

  /// Follows each line of a cell's tree through the part of the cell that it divides.
  void add_tree(const Cuts& cuts, const PageFrame& frame, CutLink link, const Outline& within) {
    if (is_piece(link) || within.empty()) return;
    const CutNode& node = cuts.nodes[link];
    const CutLine& line = cuts.lines[node.line];
    if (const std::optional<Edge> chord = chord_of(within, line)) {
      add_line(frame.in_metres(chord->from), frame.in_metres(chord->to), {line.a, line.b},
               Change::material);
    }
    if (node.ahead == node.behind) return add_tree(cuts, frame, node.ahead, within);
    add_tree(cuts, frame, node.behind,
             part_where(within, [&](Point p) { return -line.distance_to(p); }));
    add_tree(cuts, frame, node.ahead,
             part_where(within, [&](Point p) { return line.distance_to(p); }));
  }

  /// Several pieces may lie along each side, and only some of them differ from those opposite.
  void add_line(Point from, Point to, Point normal, Change least) {
    const auto beside = [&](Point p, double side) {
      return Point{p.x + side * kBesideLine * normal.x, p.y + side * kBesideLine * normal.y};
    };
    std::vector<double> shares = cuts_.crossings(beside(from, 1), beside(to, 1));
    const std::vector<double> opposite = cuts_.crossings(beside(from, -1), beside(to, -1));
    shares.insert(shares.end(), opposite.begin(), opposite.end());
    std::ranges::sort(shares);
    const double length = std::hypot(to.x - from.x, to.y - from.y);
    for (size_t k = 1; k < shares.size(); ++k) {
      if ((shares[k] - shares[k - 1]) * length < 10 * kBesideLine) continue;
      const Edge edge{along(from, to, shares[k - 1]), along(from, to, shares[k])};
      const Point middle = along(edge.from, edge.to, 0.5);
      const Change change = change_between(cuts_, beside(middle, 1), beside(middle, -1));
      if (change >= least) (change == Change::step ? edges_.steps : edges_.borders).push_back(edge);
    }
  }

  const OpenTerrain& terrain_;
  Box all_ = terrain_.description().bounds();
  CutCells cuts_;
  Edges edges_;
};

bool has_too_many_edges(const Database& database, const Box& box) {
  size_t pages = 0;
  double bytes = 0;
  for (const PageEntry& entry : database.pages()) {
    const PageKey key = PageKey::unpack(entry.key);
    const Box whole = database.terrain().lattice.box(key.level, key.cells());
    if (!whole.touches(box)) continue;
    const Box seen = overlap_of(whole, box);
    ++pages;
    bytes += database.cuts_of(entry).bytes * (seen.width() / whole.width()) *
             (seen.height() / whole.height());
  }
  return pages > kMostEdgePages || bytes > kMostEdgeBytes;
}

}  // namespace

std::optional<Edges> edges_in(const OpenTerrain& terrain, const Box& box) {
  if (has_too_many_edges(terrain.database(), box)) return {};
  EdgeFinder finder(terrain);
  const Lattice& lattice = terrain.description().lattice;
  Page page;
  for (const PageEntry& entry : terrain.database().pages()) {
    const PageKey key = PageKey::unpack(entry.key);
    if (!lattice.box(key.level, key.cells()).touches(box)) continue;
    terrain.database().read_page(entry, page);
    const PageFrame frame(lattice, key);
    for (int j = 0; j < kPageCells; ++j) {
      for (int i = 0; i < kPageCells; ++i) {
        if (frame.in_metres(box_of_cell(i, j)).touches(box)) finder.add_cell(page, frame, i, j);
      }
    }
  }
  return finder.take();
}

std::vector<double> edges_along(const OpenTerrain& terrain, Point from, Point to) {
  const double beside = kBesideLine / std::hypot(to.x - from.x, to.y - from.y);
  CutCells cuts(terrain);
  std::vector<double> edges;
  const auto add = [&](const std::vector<double>& shares, Change least) {
    for (const double share : shares) {
      if (share < beside || share > 1 - beside) continue;
      const Point before = along(from, to, share - beside), after = along(from, to, share + beside);
      if (change_between(cuts, before, after) >= least) edges.push_back(share);
    }
  };
  add(cuts.crossings(from, to), Change::material);
  add(cuts.cell_borders(from, to), Change::step);
  std::ranges::sort(edges);
  const auto are_one = [&](double first, double next) { return next < first + 2 * beside; };
  edges.erase(std::unique(edges.begin(), edges.end(), are_one), edges.end());
  return edges;
}

std::vector<double> steps_along(const Source& source, Point from, Point to) {
  // In parts, because the box around a whole slanting line holds far more than the line crosses.
  constexpr int kParts = 64;
  const Point way{to.x - from.x, to.y - from.y};
  const auto side = [&](Point p) { return way.x * (p.y - from.y) - way.y * (p.x - from.x); };
  const double length = std::hypot(way.x, way.y), beside = kBesideLine / length;
  std::vector<double> steps;
  for (int part = 0; part < kParts; ++part) {
    const double start = 1.0 * part / kParts, end = (part + 1.0) / kParts;
    const Point a = along(from, to, start), b = along(from, to, end);
    const Box box = Box{a.x, a.y, a.x, a.y}.joined({b.x, b.y, b.x, b.y}).grown(kBesideLine);
    if (!box.touches(source.bounds())) continue;
    std::vector<BreakLine> lines;
    source.add_break_lines(overlap_of(box, source.bounds().grown(kBesideLine)), lines);
    for (const BreakLine& line : lines) {
      const double first = side(line.from), second = side(line.to);
      if (first * second > 0 || first == second) continue;
      const Point p = along(line.from, line.to, first / (first - second));
      const double share = ((p.x - from.x) * way.x + (p.y - from.y) * way.y) / length / length;
      if (share < std::max(start, beside) || share > std::min(end, 1 - beside)) continue;
      Columns sides;
      source.sample(std::array{along(from, to, share - beside), along(from, to, share + beside)},
                    sides);
      if (has_step(sides[0], sides[1])) steps.push_back(share);
    }
  }
  std::ranges::sort(steps);
  return steps;
}

}  // namespace underfoot::tool
