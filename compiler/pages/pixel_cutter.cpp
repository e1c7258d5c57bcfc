#include "compiler/pages/pixel_cutter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "compiler/geo/grid_map.hpp"
#include "compiler/geo/hull.hpp"
#include "compiler/pages/piece_probe.hpp"

namespace underfoot {
namespace {

/// In metres. In another projection a row of pixels bends, and a line keeps this close to it.
constexpr double kMostPixelBend = 3e-4;
/// In metres. Lines are moved by this much, so that a point on the side of two pixels gets the
/// later one, as in GDAL.
constexpr double kPixelTie = 1e-5;
constexpr double kMostPixelsAcrossTile = 1024;

/// From a page's cells to a raster's pixels, true at the middle of `square`.
Affine tangent_to(const CoverRaster& raster, const PageFrame& frame, const Box& square) {
  const auto at = [&](double x, double y) {
    return raster.to_pixels(frame.in_metres(Point{x, y}));
  };
  const double x = (square.xmin + square.xmax) / 2, y = (square.ymin + square.ymax) / 2;
  const auto rate = [&](Point from, Point to) {
    return Point{(to.x - from.x) / square.width(), (to.y - from.y) / square.width()};
  };
  Affine map{at(x, y), rate(at(square.xmin, y), at(square.xmax, y)),
             rate(at(x, square.ymin), at(x, square.ymax))};
  map.origin = map({-x, -y});
  return map;
}

double straight_tile_of(const CoverRaster& raster, const PageFrame& frame, Point near) {
  const double pixel = raster.pixel_size();
  for (double side = kPageCells;; side /= 2) {
    const Box square = Box{near.x, near.y, near.x, near.y}.grown(side / 2);
    const Affine map = tangent_to(raster, frame, square);
    const auto is_straight = [&](Point p) {
      const Point back = map.inverse(raster.to_pixels(frame.in_metres(p)));
      return (std::abs(back.x - p.x) + std::abs(back.y - p.y)) * frame.spacing() <= kMostPixelBend;
    };
    const double across = side * frame.spacing() / pixel;
    if (across <= 2 ||
        (across <= kMostPixelsAcrossTile && std::ranges::all_of(outline_of(square), is_straight)))
      return side;
  }
}

/// The whole squares of side 1 that `box` reaches into by more than `least`.
CellRect squares_under(const Box& box, double least) {
  const auto down = [](double edge) { return static_cast<int32_t>(std::floor(edge)); };
  const int32_t x = down(box.xmin + least), y = down(box.ymin + least);
  return {x, y, std::max(x + 1, -down(least - box.xmax)), std::max(y + 1, -down(least - box.ymax))};
}

/// The halves of `rect` before and after a column, or else a row.
std::array<CellRect, 2> halves_of(const CellRect& rect, bool by_column, int32_t at) {
  std::array halves{rect, rect};
  (by_column ? halves[0].x1 : halves[0].y1) = (by_column ? halves[1].x0 : halves[1].y0) = at;
  return halves;
}

}  // namespace

/// The pixels under one piece, with sums that count the borders in any rectangle of them at once.
class PixelCutter::Window {
 public:
  struct Split {
    bool by_column;
    int32_t at;
  };

  Window(const CoverRaster& raster, const Affine& its_map, const CellRect& rect)
      : map(its_map), least(kLeastCut / raster.pixel_size()), sums_(widened(rect, 0, 1)) {
    Grid<uint16_t> pixels(rect);
    raster.read(pixels);
    for (int32_t j = rect.y0; j < rect.y1; ++j) {
      Sums row;
      for (int32_t i = rect.x0; i < rect.x1; ++i) {
        row.by_columns += i > rect.x0 && pixels(i, j) != pixels(i - 1, j) ? 1 : 0;
        row.by_rows += j > rect.y0 && pixels(i, j) != pixels(i, j - 1) ? 1 : 0;
        sums_(i + 1, j + 1) = {sums_(i + 1, j).by_columns + row.by_columns,
                               sums_(i + 1, j).by_rows + row.by_rows};
      }
    }
  }

  uint32_t borders_in(const CellRect& r) const {
    return sum(&Sums::by_columns, {r.x0 + 1, r.y0, r.x1, r.y1}) +
           sum(&Sums::by_rows, {r.x0, r.y0 + 1, r.x1, r.y1});
  }

  /// A line that is mostly a border makes few pieces, and one that halves the borders makes a
  /// shallow tree. `rect` has some.
  Split best_split(const CellRect& rect) const {
    const double all = borders_in(rect);
    Split best{};
    double best_score = -1;
    for (const bool by_column : {true, false}) {
      const double length = by_column ? rect.y1 - rect.y0 : rect.x1 - rect.x0;
      for (int32_t at = 1 + (by_column ? rect.x0 : rect.y0); at < (by_column ? rect.x1 : rect.y1);
           ++at) {
        const uint32_t on = by_column ? sum(&Sums::by_columns, {at, rect.y0, at + 1, rect.y1})
                                      : sum(&Sums::by_rows, {rect.x0, at, rect.x1, at + 1});
        if (on == 0) continue;
        const double before = borders_in(halves_of(rect, by_column, at)[0]);
        const double score = on / length + std::min(before, all - on - before) / all;
        if (score > best_score) best_score = score, best = {by_column, at};
      }
    }
    return best;
  }

  Affine map;    ///< From cells to pixels.
  double least;  ///< kLeastCut, in pixels.

 private:
  /// Of the pixels that differ from the one in the column before, and in the row before.
  struct Sums {
    uint32_t by_columns = 0, by_rows = 0;
  };

  uint32_t sum(uint32_t Sums::*of, const CellRect& r) const {
    return sums_(r.x1, r.y1).*of - sums_(r.x0, r.y1).*of - sums_(r.x1, r.y0).*of +
           sums_(r.x0, r.y0).*of;
  }

  Grid<Sums> sums_;  ///< Over the pixels before each corner.
};

PixelCutter::PixelCutter(const LandCover& cover, double base_spacing, const PageFrame& frame,
                         Draft& draft, std::function<CutLink(uint16_t)> piece_of)
    : cover_(cover), frame_(frame), draft_(draft), piece_of_(std::move(piece_of)) {
  const Box page = frame.in_metres(Box{0, 0, kPageCells, kPageCells});
  for (const CoverRaster* raster :
       cover.rasters_finer_than(std::max(frame.spacing(), base_spacing))) {
    if (raster->count_borders(page) == 0) continue;
    layers_.push_back(
        {raster, straight_tile_of(*raster, frame, {kPageCells / 2.0, kPageCells / 2.0})});
  }
}

bool PixelCutter::may_divide(const Box& box) const {
  constexpr double kFewPixels = 8, kMargin = 0.01;
  const Box place = frame_.in_metres(box);
  return std::ranges::any_of(layers_, [&](const Layer& layer) {
    const CoverRaster& raster = *layer.raster;
    if (raster.count_borders(place) == 0) return false;
    if (raster.is_finer_than(frame_.spacing())) return true;
    // That count takes in whole blocks of pixels, and here one pixel may hold thousands of cells.
    Outline corners = outline_of(place);
    for (Point& corner : corners) corner = raster.to_pixels(corner);
    const Box pixels = box_around(corners);
    if (!(pixels.width() + pixels.height() <= kFewPixels)) return true;
    const CellRect rect = squares_under(pixels.grown(kMargin * pixels.width()), 0);
    return Window(raster, {}, rect).borders_in(rect) > 0;
  });
}

void PixelCutter::begin_cell() {
  // Some splits are undone, because both sides turn out alike.
  splits_left_ = 4 * kMaxCellPieces;
  fell_short_ = false;
}

bool PixelCutter::may_split(int depth) {
  const bool may = depth > 0 && splits_left_ > 0;
  splits_left_ -= may ? 1 : 0;
  draft_.has_cut_pixels |= may;
  fell_short_ |= !may;
  return may;
}

CutLink PixelCutter::cut_from(size_t first, const Outline& outline, int depth) {
  if (first == layers_.size()) {
    const Point at = frame_.in_metres(middle_of(outline));
    uint16_t material = kDefaultMaterial;
    cover_.sample({&at, 1}, {&material, 1});
    return piece_of_(material);
  }
  const auto [raster, tile] = layers_[first];
  const Box box = box_around(outline);
  const CellRect tiles =
      squares_under({box.xmin / tile, box.ymin / tile, box.xmax / tile, box.ymax / tile},
                    kLeastCut / frame_.spacing() / tile);
  if (tiles.area() > 1) {
    if (raster->count_borders(frame_.in_metres(box)) == 0 || !may_split(depth))
      return cut_from(first + 1, outline, depth);
    const bool by_x = tiles.x1 - tiles.x0 > tiles.y1 - tiles.y0;
    const double at = tile * std::midpoint(by_x ? tiles.x0 : tiles.y0, by_x ? tiles.x1 : tiles.y1);
    const CutLine line = by_x ? CutLine{1, 0, -at} : CutLine{0, 1, -at};
    const auto side = [&](double sign) {
      return cut_from(first,
                      part_where(outline, [&](Point p) { return sign * line.distance_to(p); }),
                      depth - 1);
    };
    const CutLink behind = side(-1);
    return draft_.split(line, behind, side(1));
  }
  Affine map = tangent_to(*raster, frame_,
                          {tiles.x0 * tile, tiles.y0 * tile, tiles.x1 * tile, tiles.y1 * tile});
  const double tie = kPixelTie / raster->pixel_size();
  map.origin = {map.origin.x + tie, map.origin.y + tie};
  Outline in_pixels = outline;
  for (Point& corner : in_pixels) corner = map(corner);
  const CellRect rect = squares_under(box_around(in_pixels), kLeastCut / raster->pixel_size());
  return cut_in(Window(*raster, map, rect), first, in_pixels, rect, depth);
}

CutLink PixelCutter::cut_in(const Window& window, size_t layer, const Outline& outline,
                            CellRect rect, int depth) {
  rect = rect.clipped(squares_under(box_around(outline), window.least));
  if (rect.empty() || window.borders_in(rect) == 0 || !may_split(depth)) {
    Outline in_cells = outline;
    for (Point& corner : in_cells) corner = window.map.inverse(corner);
    return cut_from(layer + 1, in_cells, depth);
  }
  // Where depth runs short, halving is sure to reach every pixel soonest.
  const uint32_t columns = rect.x1 - rect.x0, rows = rect.y1 - rect.y0;
  const auto halvings = static_cast<int>(std::bit_width(columns - 1) + std::bit_width(rows - 1));
  const auto [by_column, at] =
      depth > halvings * static_cast<int>(layers_.size() - layer)
          ? window.best_split(rect)
          : Window::Split{columns > rows, columns > rows ? std::midpoint(rect.x0, rect.x1)
                                                         : std::midpoint(rect.y0, rect.y1)};
  const auto axis = by_column ? &Point::x : &Point::y;
  const double edge = at;
  const std::array<CellRect, 2> halves = halves_of(rect, by_column, at);
  std::array<CutLink, 2> trees{};
  for (const int side : {0, 1}) {
    const double sign = 2 * side - 1;
    trees[side] =
        cut_in(window, layer, part_where(outline, [&](Point p) { return sign * (p.*axis - edge); }),
               halves[side], depth - 1);
  }
  // The line depends on the tile alone, so that the cells along it share it.
  Point through = window.map({kPageCells / 2.0, kPageCells / 2.0});
  through.*axis = edge;
  const Point normal{window.map.along_u.*axis, window.map.along_v.*axis};
  const CutLine line = frame_.line(window.map.inverse(through), normal);
  const bool is_reversed = line.a * normal.x + line.b * normal.y < 0;
  return draft_.split(line, trees[is_reversed ? 1 : 0], trees[is_reversed ? 0 : 1]);
}

}  // namespace underfoot
