#include "compiler/pages/outside.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compiler/pages/limits.hpp"
#include "compiler/pages/seams.hpp"
#include "format/pieces.hpp"

namespace underfoot {
namespace {

constexpr size_t kFarDetails = 4096;
constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

/// The lowest surface at each of `posts` that is a corner of a cell with terrain.
Grid<double> known_heights(const Page& page, SurfaceKind surface, const CellRect& posts) {
  Grid<double> heights(posts, kUnknown);
  for_each_in(CellRect{0, 0, kPageCells, kPageCells}, [&](int i, int j) {
    const CutCell* cut = page.cut_cell(i, j);
    for_each_in(CellRect{i, j, i + 2, j + 2}, [&](int x, int y) {
      const Point corner{1.0 * x, 1.0 * y};
      double& z = heights(x, y);
      if (cut != nullptr) {
        const CutSurface& lowest = page.cuts.column(page.cuts.piece_at(cut->root, corner)).front();
        z = std::fmin(
            z, std::clamp(height_of(page, surface, lowest, i, j, corner), -kMaxHeight, kMaxHeight));
        return;
      }
      for (const Sheet& sheet : page.sheets) {
        if (sheet.has(i, j)) z = std::fmin(z, sheet.post(x, y) * kHeightUnit);
      }
    });
  });
  return heights;
}

/// Bilinear between the ground that is nearest to the page's corners, if the first source can tell.
bool fill_from_source(const Source& source, const PageFrame& frame, Grid<double>& heights) {
  std::array<double, 4> corners{};
  for (size_t k = 0; k < corners.size(); ++k) {
    const Point corner{k % 2 == 0 ? 0.0 : kPageCells, k < 2 ? 0.0 : kPageCells};
    const std::optional<double> z = source.parts().front()->nearest_height(frame.in_metres(corner));
    if (!z) return false;
    corners[k] = *z;
  }
  for_each_in(heights.rect(), [&](int i, int j) {
    const double u = std::clamp(1.0 * i / kPageCells, 0.0, 1.0),
                 v = std::clamp(1.0 * j / kPageCells, 0.0, 1.0);
    heights(i, j) =
        std::lerp(std::lerp(corners[0], corners[1], u), std::lerp(corners[2], corners[3], u), v);
  });
  return true;
}

double interpolate(const Grid<double>& grid, Point place) {
  const int i = std::min(static_cast<int>(place.x), kFarCells - 1);
  const int j = std::min(static_cast<int>(place.y), kFarCells - 1);
  return std::lerp(std::lerp(grid(i, j), grid(i + 1, j), place.x - i),
                   std::lerp(grid(i, j + 1), grid(i + 1, j + 1), place.x - i), place.y - j);
}

Point in_far_cells(const Box& bounds, Point point) {
  return {std::clamp((point.x - bounds.xmin) / bounds.width(), 0.0, 1.0) * kFarCells,
          std::clamp((point.y - bounds.ymin) / bounds.height(), 0.0, 1.0) * kFarCells};
}

}  // namespace

void OutsideHeights::fill(const Draft& draft, Page& page) const {
  if (std::ranges::count(draft.roots, Draft::kNoTerrain) == 0) return;
  const PageFrame frame(input_.lattice, page.key);
  const SurfaceKind surface = input_.settings.surface;
  const CellRect cells{0, 0, kPageCells, kPageCells};
  const CellRect posts = widened(cells, apron_of(surface), 1 + apron_of(surface));
  Grid<double> heights = known_heights(page, surface, posts);
  if (!fill_from_nearest(heights) && !fill_from_source(input_.source, frame, heights)) {
    const Grid<double>& far = far_heights();
    for_each_in(posts, [&](int i, int j) {
      heights(i, j) =
          interpolate(far, in_far_cells(bounds_, frame.in_metres(Point{1.0 * i, 1.0 * j})));
    });
  }
  Sheet& sheet = page.sheets.front();
  const PostMask used = used_posts(sheet, surface);
  const Rounding rounding(frame.spacing());
  for_each_in(posts, [&](int i, int j) {
    if (used[Sheet::post_index(i, j)] == 0) sheet.post(i, j) = rounding.units(heights(i, j));
  });

  std::vector<Point> centres;
  std::vector<uint16_t*> codes;
  for_each_in(cells, [&](int i, int j) {
    if (draft.roots[j * kPageCells + i] != Draft::kNoTerrain || page.cut_cell(i, j) != nullptr)
      return;
    centres.push_back(frame.in_metres(Point{i + 0.5, j + 0.5}));
    codes.push_back(&sheet.cell(i, j));
  });
  std::vector<uint16_t> materials(centres.size());
  input_.source.land_cover().sample(centres, materials);
  for (size_t k = 0; k < codes.size(); ++k) *codes[k] = materials[k] | cell::kOutside;
}

const FarHeights& OutsideHeights::far_heights() const {
  const std::lock_guard lock(mutex_);
  if (far_.rect().empty()) far_ = find_far_();
  return far_;
}

FarHeights sample_far_heights(BuildInput input) {
  const Box bounds = input.source.bounds();
  Grid<double> heights({0, 0, kFarCells + 1, kFarCells + 1}, kUnknown);
  // A road or a small mesh can lie wholly between the posts of this grid, so it is sampled too.
  std::vector<Point> points;
  const std::vector<Detail> details = input.source.details();
  for (size_t k = 0; k < details.size(); k += 1 + details.size() / kFarDetails) {
    const Box& box = details[k].box;
    points.push_back({(box.xmin + box.xmax) / 2, (box.ymin + box.ymax) / 2});
  }
  input.source.add_landmarks(bounds, kFarDetails, points);
  for_each_in(heights.rect(), [&](int i, int j) {
    points.push_back({bounds.xmin + bounds.width() * i / kFarCells,
                      bounds.ymin + bounds.height() * j / kFarCells});
  });

  Columns columns;
  input.source.sample(points, columns);
  for (size_t k = 0; k < points.size(); ++k) {
    if (columns[k].empty()) continue;
    check_height(input, points[k], columns[k].front().z);
    const Point place = in_far_cells(bounds, points[k]);
    heights(static_cast<int>(std::lround(place.x)), static_cast<int>(std::lround(place.y))) =
        columns[k].front().z;
  }
  return fill_from_nearest(heights) ? heights : Grid<double>(heights.rect(), 0);
}

}  // namespace underfoot
