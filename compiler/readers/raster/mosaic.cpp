#include "compiler/readers/raster/mosaic.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "compiler/geo/grid.hpp"
#include "compiler/readers/raster/memory_watch.hpp"

namespace underfoot {
namespace {

/// In pixels: tiles' headers round their corners differently.
constexpr double kOnGrid = 1e-3;
constexpr double kFurthestPixel = 1 << 29;
constexpr size_t kOpenFiles = 8;
constexpr int kResampledSide = 512;

double pixel_area(const RasterFile& file) {
  return std::abs(file.grid->determinant()) * file.crs.unit() * file.crs.unit();
}

/// Where the file's pixels are among those of `grid`, if they are among them.
std::optional<CellRect> place_on(const Affine& grid, const RasterFile& file) {
  const Point first = grid.inverse(file.grid->origin);
  const Point shift{std::round(first.x), std::round(first.y)};
  const double right = file.columns, bottom = file.rows;
  for (const Point corner : {Point{0, 0}, Point{right, 0}, Point{0, bottom}}) {
    const Point at = grid.inverse((*file.grid)(corner));
    if (std::hypot(at.x - shift.x - corner.x, at.y - shift.y - corner.y) > kOnGrid) return {};
  }
  return pixels_around({shift.x, shift.y, shift.x + right - 1, shift.y + bottom - 1}, 0);
}

CellRect moved_by(const CellRect& rect, int columns, int rows) {
  return {rect.x0 + columns, rect.y0 + rows, rect.x1 + columns, rect.y1 + rows};
}

GDALDatasetH dataset_of(const RasterFile& file, Mosaic::Reader& reader) {
  if (file.cells) return nullptr;
  for (const auto& entry : reader.open) {
    if (entry.first == &file) return entry.second.get();
  }
  if (reader.open.size() == kOpenFiles) reader.open.pop_front();
  return reader.open.emplace_back(&file, open_pixels(file)).second.get();
}

size_t index_in(const CellRect& window, int column, int row) {
  return static_cast<size_t>(row - window.y0) * (window.x1 - window.x0) + (column - window.x0);
}

/// Reaches to the outer edge of the outer pixels, so that tiles that abut leave no gap.
double value_at(Point at, const CellRect& window, const std::vector<double>& values, bool blend) {
  if (!(at.x >= window.x0 - 0.5 && at.x < window.x1 - 0.5 && at.y >= window.y0 - 0.5 &&
        at.y < window.y1 - 0.5)) {
    return kVoid;
  }
  const auto whole = [](double c) { return static_cast<int>(std::floor(c)); };
  const double nearest = values[index_in(window, whole(at.x + 0.5), whole(at.y + 0.5))];
  if (!blend || window.x1 - window.x0 < 2 || window.y1 - window.y0 < 2) return nearest;
  const int i = std::clamp(whole(at.x), window.x0, window.x1 - 2);
  const int j = std::clamp(whole(at.y), window.y0, window.y1 - 2);
  const auto along = [&](int row) {
    const double* pair = &values[index_in(window, i, row)];
    return pair[0] + (at.x - i) * (pair[1] - pair[0]);
  };
  const double blended = along(j) + (at.y - j) * (along(j + 1) - along(j));
  return std::isnan(blended) ? nearest : blended;
}

}  // namespace

CellRect pixels_around(const Box& box, double margin) {
  if (!(box.xmin <= box.xmax && box.ymin <= box.ymax)) return {};
  const auto whole = [](double c) {
    return static_cast<int32_t>(std::clamp(c, -kFurthestPixel, kFurthestPixel));
  };
  return {whole(std::ceil(box.xmin - margin)), whole(std::ceil(box.ymin - margin)),
          whole(std::floor(box.xmax + margin)) + 1, whole(std::floor(box.ymax + margin)) + 1};
}

Mosaic::Mosaic(std::vector<RasterFile> files, Resampling resampling, std::string name)
    : name_(std::move(name)), resampling_(resampling) {
  const RasterFile* finest = files.data();
  for (const RasterFile& file : files) {
    if (pixel_area(file) < 0.99 * pixel_area(*finest)) finest = &file;
  }
  crs_ = finest->crs;
  grid_ = *finest->grid;
  for (RasterFile& file : files) {
    if (file.crs.empty() != crs_.empty()) {
      throw Error(name_ + ": some tiles have a CRS and some have none; set crs for all of them");
    }
    Point& origin = file.grid->origin;
    if (file.crs.turn() == crs_.turn())
      origin.x = longitude_near(origin.x, grid_.origin.x, crs_.turn());
    Tile tile{std::move(file), {}, nullptr};
    const RasterFile& own = tile.file;
    if (const auto place = own.crs.same_as(crs_) ? place_on(grid_, own) : std::nullopt) {
      tile.place = *place;
      for (const CellRect& part : own.tiles)
        covered_.push_back(moved_by(part, place->x0, place->y0));
    } else {
      const Point middle{own.columns / 2.0, own.rows / 2.0};
      const GridMap onto(grid_, crs_, own.crs, {}, own.path);
      const GridMap outward(*own.grid, {}, {}, middle, own.path);
      const auto place_of = [&](const CellRect& r) {
        const Box pixels{r.x0 - 0.5, r.y0 - 0.5, r.x1 - 0.5, r.y1 - 0.5};
        return pixels_around(onto.to_grid_exactly(outward.to_database(pixels)), 0);
      };
      tile.place = place_of({0, 0, own.columns, own.rows});
      if (tile.place.empty()) continue;
      for (const CellRect& part : own.tiles) covered_.push_back(place_of(part));
      tile.map = std::make_unique<GridMap>(*own.grid, own.crs, crs_, middle, own.path);
    }
    if (own.tiles.empty()) covered_.push_back(tile.place);
    tiles_.push_back(std::move(tile));
  }
  std::stable_partition(tiles_.begin(), tiles_.end(),
                        [](const Tile& t) { return t.map != nullptr; });

  CellRect all = tiles_.front().place;
  for (const Tile& tile : tiles_) all = rect_around(all, tile.place);
  extent_ = {0, 0, all.x1 - all.x0, all.y1 - all.y0};
  grid_.origin = grid_({static_cast<double>(all.x0), static_cast<double>(all.y0)});
  for (CellRect& part : covered_) part = moved_by(part, -all.x0, -all.y0);
  const GridMap flat(grid_, {}, {}, {}, name_);
  for (Tile& tile : tiles_) {
    CellRect& p = tile.place;
    p = moved_by(p, -all.x0, -all.y0);
    if (tile.map)
      tile.map->cover(flat.to_database(Box{p.x0 - 1.0, p.y0 - 1.0, 1.0 * p.x1, 1.0 * p.y1}));
  }
}

std::vector<std::pair<const RasterFile*, CellRect>> Mosaic::places() const {
  std::vector<std::pair<const RasterFile*, CellRect>> all;
  all.reserve(tiles_.size());
  for (const Tile& tile : tiles_) all.emplace_back(&tile.file, tile.place);
  return all;
}

size_t Mosaic::misfits() const {
  return std::count_if(tiles_.begin(), tiles_.end(),
                       [](const Tile& t) { return t.map != nullptr; });
}

bool Mosaic::seekable() const {
  return std::all_of(tiles_.begin(), tiles_.end(), [](const Tile& t) { return t.file.seekable; });
}

int64_t Mosaic::pixels_in(const CellRect& window) const {
  int64_t sum = 0;
  for (const Tile& tile : tiles_)
    sum = std::min(window.area(), sum + tile.place.clipped(window).area());
  return sum;
}

bool Mosaic::read(const CellRect& window, std::vector<double>& values, Reader& reader) const {
  return watching_memory(name_, [&] { return read_tiles(window, values, reader); });
}

bool Mosaic::read_tiles(const CellRect& window, std::vector<double>& values, Reader& reader) const {
  bool any = false;
  for (const Tile& tile : tiles_) {
    const CellRect part = tile.place.clipped(window);
    if (part.empty()) continue;
    const bool first = !std::exchange(any, true);
    if (first && part == window && !tile.map) {
      const CellRect& at = tile.place;
      read_raster(tile.file, dataset_of(tile.file, reader), moved_by(part, -at.x0, -at.y0), values,
                  reader.likely_voids);
      continue;
    }
    if (first) values.assign(window.area(), kVoid);
    tile.map ? paint_resampled(tile, window, values, reader) : paint(tile, window, values, reader);
  }
  return any;
}

void Mosaic::paint(const Tile& tile, const CellRect& window, std::vector<double>& values,
                   Reader& reader) const {
  const CellRect part = tile.place.clipped(window);
  const CellRect& at = tile.place;
  read_raster(tile.file, dataset_of(tile.file, reader), moved_by(part, -at.x0, -at.y0),
              reader.buffer, reader.likely_voids);
  const double* value = reader.buffer.data();
  for (int row = part.y0; row < part.y1; ++row) {
    double* out = &values[index_in(window, part.x0, row)];
    for (int column = part.x0; column < part.x1; ++column, ++value, ++out) {
      if (!std::isnan(*value)) *out = *value;
    }
  }
}

void Mosaic::paint_resampled(const Tile& tile, const CellRect& window, std::vector<double>& values,
                             Reader& reader) const {
  const CellRect whole = tile.place.clipped(window);
  std::vector<Point> points;
  // In pieces, because a long strip of a turned tile has a large box around it.
  for (int left = whole.x0; left < whole.x1; left += kResampledSide) {
    const CellRect part = whole.clipped({left, whole.y0, left + kResampledSide, whole.y1});
    points.clear();
    Box box{kFurthestPixel, kFurthestPixel, -kFurthestPixel, -kFurthestPixel};
    for (int row = part.y0; row < part.y1; ++row) {
      for (int column = part.x0; column < part.x1; ++column) {
        const Point p = points.emplace_back(tile.map->to_grid(grid_({1.0 * column, 1.0 * row})).at);
        box = box.joined({p.x, p.y, p.x, p.y});
      }
    }
    const CellRect own = pixels_around(box, 2).clipped({0, 0, tile.file.columns, tile.file.rows});
    if (own.empty()) continue;
    read_raster(tile.file, dataset_of(tile.file, reader), own, reader.buffer, reader.likely_voids);
    auto point = points.begin();
    for (int row = part.y0; row < part.y1; ++row) {
      for (int column = part.x0; column < part.x1; ++column) {
        const double v =
            value_at(*point++, own, reader.buffer, resampling_ == Resampling::bilinear);
        if (!std::isnan(v)) values[index_in(window, column, row)] = v;
      }
    }
  }
}

}  // namespace underfoot
