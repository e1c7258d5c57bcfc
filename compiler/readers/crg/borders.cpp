#include "compiler/readers/crg/borders.hpp"

#include <algorithm>

#include "format/convex.hpp"

namespace underfoot::crg {
namespace {

/// In metres. A rim has a corner at every row, and those that stray less than this are left out.
constexpr double kStraight = 3e-5;

/// Appends a rim as few lines, by the Douglas-Peucker algorithm.
void add_rim(std::span<const Point> corners, std::vector<BreakLine>& out) {
  const auto stray = [&](Point p) {
    return distance_to_segment(p, corners.front(), corners.back());
  };
  const auto furthest = std::ranges::max_element(corners, {}, stray);
  if (stray(*furthest) <= kStraight) return out.push_back({corners.front(), corners.back(), true});
  add_rim({corners.begin(), furthest + 1}, out);
  add_rim({furthest, corners.end()}, out);
}

void add_holes(const ReferenceLine& line, const Grid& grid, const std::vector<double>& v,
               size_t segment, Grid::Cache& cache, std::vector<BreakLine>& out) {
  const auto is_hole = [&](size_t row, size_t lane) { return grid.is_hole(row, lane, cache); };
  for (size_t lane = 0; lane + 1 < v.size(); ++lane) {
    const bool own = is_hole(segment, lane);
    const auto corner = [&](double t, size_t section) {
      return line.point(segment, t, v[section]);
    };
    if (lane > 0 && own != is_hole(segment, lane - 1))
      out.push_back({corner(0, lane), corner(1, lane)});
    if (segment > 0 && own != is_hole(segment - 1, lane))
      out.push_back({corner(0, lane), corner(0, lane + 1)});
  }
}

}  // namespace

void add_road_borders(const Corridor& corridor, const Grid& grid, const Sections& sections,
                      const Box& box, Grid::Cache& cache, std::vector<BreakLine>& out) {
  const ReferenceLine& line = corridor.line();
  for (const auto [first, last] : corridor.pieces_near(box)) {
    std::vector<Point> right, left;
    for (uint32_t node = first; node <= last; ++node) {
      const uint32_t segment = std::min(node, last - 1);
      right.push_back(line.point(segment, node - segment, sections.v().front()));
      left.push_back(line.point(segment, node - segment, sections.v().back()));
      if (node < last && grid.has_holes()) add_holes(line, grid, sections.v(), node, cache, out);
    }
    if (first == 0 || corridor.stretch_of(first) != corridor.stretch_of(first - 1)) {
      out.push_back({left.front(), right.front(), first == 0});
    }
    if (last + 1 == line.nodes.size()) out.push_back({right.back(), left.back(), true});
    std::ranges::reverse(left);
    add_rim(right, out);
    add_rim(left, out);
  }
}

}  // namespace underfoot::crg
