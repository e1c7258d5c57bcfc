#include "compiler/source/landmarks.hpp"

#include <vector>

namespace underfoot {

void visit_landmarks(const Source& source, const Box& box, double resolution,
                     const std::function<bool(const Box&)>& wanted,
                     const std::function<void(std::span<Point>)>& visit) {
  constexpr size_t kLimit = 1 << 15;
  constexpr double kSmallestSide = 16;
  if (!wanted(box)) return;
  std::vector<Point> points;
  source.add_landmarks(box, kLimit, points);
  // A grid is thinned by whole strides on both axes, so even a quarter of the limit may be thinned.
  if (points.size() < kLimit / 5 || box.width() <= kSmallestSide * resolution) {
    if (!points.empty()) visit(points);
    return;
  }
  points = {};
  const double x = (box.xmin + box.xmax) / 2, y = (box.ymin + box.ymax) / 2;
  for (const Box& quarter : {Box{box.xmin, box.ymin, x, y}, Box{x, box.ymin, box.xmax, y},
                             Box{box.xmin, y, x, box.ymax}, Box{x, y, box.xmax, box.ymax}}) {
    visit_landmarks(source, quarter, resolution, wanted, visit);
  }
}

void nudge_off_edges(std::span<Point> points, double by) {
  for (size_t k = 0; k < points.size(); ++k) {
    points[k].x += (k & 1) != 0 ? by : -by;
    points[k].y += ((k + 1) & 2) != 0 ? 0.7 * by : -0.7 * by;
  }
}

}  // namespace underfoot
