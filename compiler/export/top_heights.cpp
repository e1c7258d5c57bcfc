#include "compiler/export/top_heights.hpp"

#include <tbb/parallel_for.h>

#include <atomic>
#include <cmath>

namespace underfoot {

TopHeights::TopHeights(const ExportJob& job, const RasterGrid& posts)
    : grid(posts),
      datum(job.terrain.cursor().query(posts.north_west.x, posts.north_west.y).z),
      heights(posts.pixels()) {
  if (grid.columns < 2 || grid.rows < 2) {
    job.refuse("fewer than 2 x 2 posts lie within the bounds; give larger --bounds, or --pixels");
  }
  std::atomic<uint64_t> done = 0;
  tbb::parallel_for(0, grid.rows, kStripRows, [&](int row) {
    const RasterGrid strip = grid.window(0, row, grid.columns, kStripRows);
    job.terrain.read_top(strip, std::span(heights).subspan(grid.index(0, row), strip.pixels()),
                         {.datum = datum});
    job.reporter.progress("reading", done += strip.rows, grid.rows);
  });
  low = INFINITY, high = -INFINITY;
  for (const double height : heights) {
    if (std::isnan(height)) {
      ++voids;
    } else {
      low = std::min(low, height), high = std::max(high, height);
    }
  }
  if (voids == heights.size())
    job.refuse("no post within the bounds has terrain; give other --bounds");
}

}  // namespace underfoot
