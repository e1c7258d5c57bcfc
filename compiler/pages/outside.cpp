#include "compiler/pages/outside.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compiler/pages/limits.hpp"
#include "compiler/pages/seams.hpp"

namespace underfoot {
namespace {

constexpr int kFarCells = 64;
constexpr size_t kFarDetails = 4096;
constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

/// The height of the lowest shown facet at each of `posts` that is a corner of one.
Grid<double> shown_heights(const NodeGraph& graph, const CellRect& posts) {
  Grid<double> heights(posts, kUnknown);
  for_each_in(graph.cells.grid.rect(), [&](int32_t i, int32_t j) {
    const SampledColumn& sampled = graph.cells.grid(i, j);
    if (sampled.count == 0 || sampled.shown == Shown::none) return;
    for_each_in(CellRect{0, 0, 2, 2}, [&](int x, int y) {
      const uint32_t node = graph.node_of(sampled.first, x, y);
      if (node != NodeGraph::kNoNode) heights(i + x, j + y) = graph.nodes[node].z;
    });
  });
  return heights;
}

double interpolate(const Grid<double>& grid, Point place) {
  const int i = std::min(static_cast<int>(place.x), kFarCells - 1);
  const int j = std::min(static_cast<int>(place.y), kFarCells - 1);
  return std::lerp(std::lerp(grid(i, j), grid(i + 1, j), place.x - i),
                   std::lerp(grid(i, j + 1), grid(i + 1, j + 1), place.x - i), place.y - j);
}

}  // namespace

void OutsideHeights::fill(PageKey key, const NodeGraph& graph, Sheet& sheet) const {
  const CellRect cells = key.cells();
  const CellRect posts = widened(cells, graph.apron, 1 + graph.apron);
  Grid<double> heights = shown_heights(graph, posts);
  if (!fill_from_nearest(heights)) {
    const Grid<double>& far = far_heights();
    const Rounding rounding(input_.lattice.spacing(key.level));
    for_each_in(posts, [&](int32_t i, int32_t j) {
      const double z = interpolate(far, in_far_cells(input_.lattice.post(key.level, i, j)));
      heights(i, j) = rounding.units(z) * kHeightUnit;
    });
  }
  const PostMask used = used_posts(sheet, input_.settings.surface);
  for_each_in(posts, [&](int32_t i, int32_t j) {
    const int post = Sheet::post_index(i - cells.x0, j - cells.y0);
    if (used[post] == 0) sheet.posts[post] = to_height_units(heights(i, j));
  });
}

Point OutsideHeights::in_far_cells(Point point) const {
  return {std::clamp((point.x - bounds_.xmin) / bounds_.width(), 0.0, 1.0) * kFarCells,
          std::clamp((point.y - bounds_.ymin) / bounds_.height(), 0.0, 1.0) * kFarCells};
}

const Grid<double>& OutsideHeights::far_heights() const {
  const std::lock_guard lock(mutex_);
  if (far_.rect().empty()) far_ = sample_far_heights();
  return far_;
}

Grid<double> OutsideHeights::sample_far_heights() const {
  Grid<double> heights({0, 0, kFarCells + 1, kFarCells + 1}, kUnknown);
  // A road or a small mesh can lie wholly between the posts of this grid, so it is sampled too.
  std::vector<Point> points;
  const std::vector<Detail> details = input_.source.details();
  for (size_t k = 0; k < details.size(); k += 1 + details.size() / kFarDetails) {
    const Box& box = details[k].box;
    points.push_back({(box.xmin + box.xmax) / 2, (box.ymin + box.ymax) / 2});
  }
  input_.source.add_landmarks(bounds_, kFarDetails, points);
  for_each_in(heights.rect(), [&](int i, int j) {
    points.push_back({bounds_.xmin + bounds_.width() * i / kFarCells,
                      bounds_.ymin + bounds_.height() * j / kFarCells});
  });

  Columns columns;
  input_.source.sample(points, columns);
  for (size_t k = 0; k < points.size(); ++k) {
    if (columns[k].empty()) continue;
    check_height(input_, points[k], columns[k].front().z);
    const Point place = in_far_cells(points[k]);
    heights(static_cast<int>(std::lround(place.x)), static_cast<int>(std::lround(place.y))) =
        columns[k].front().z;
  }
  return fill_from_nearest(heights) ? heights : Grid<double>(heights.rect(), 0);
}

}  // namespace underfoot
