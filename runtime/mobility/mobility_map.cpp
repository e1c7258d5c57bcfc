#include "runtime/mobility/mobility_map.hpp"

#include <thread>

#include "base/error.hpp"
#include "base/os/background.hpp"
#include "base/text/strings.hpp"
#include "format/database.hpp"
#include "runtime/hazards/hazards.hpp"
#include "runtime/mobility/speed_field.hpp"
#include "runtime/mobility/vehicle.hpp"

namespace underfoot {
namespace {

/// On terrain with detail smaller than its leaves, pixels are by default halved down to this many
/// metres, while there are no more than so many.
constexpr double kUsualPixel = 1;
constexpr int64_t kUsualPixels = 1 << 24;
/// A leaf has at most 2^this pixels along a side, which keeps their places within 31 bits.
constexpr int kMostPixelShift = 10;
/// A server's processors are its loader's too.
constexpr uint32_t kMostMapThreads = 4;

/// Pixels are counted from the south-west corner of the leaves, and a leaf is 2^shift of them wide.
struct Pixels {
  int shift = 0;
  CellRect rect;
};

Pixels pixels_over(const LeafSpace& space, const Box& box, int shift) {
  const Point low = space.in_leaves({box.xmin, box.ymin}),
              high = space.in_leaves({box.xmax, box.ymax});
  const auto first = [&](double leaves) { return int32_t(std::ldexp(leaves, shift) + 1e-3); };
  const auto end = [&](double leaves) {
    return int32_t(std::ceil(std::ldexp(leaves, shift) - 1e-3));
  };
  const int32_t x = first(low.x), y = first(low.y);
  return {shift, {x, y, std::max(end(high.x), x + 1), std::max(end(high.y), y + 1)}};
}

Box box_to_map(const TerrainDescription& terrain, const Box& asked) {
  const Box all = terrain.bounds();
  if (asked.xmin == 0 && asked.ymin == 0 && asked.xmax == 0 && asked.ymax == 0) return all;
  const Box box{std::max(asked.xmin, all.xmin), std::max(asked.ymin, all.ymin),
                std::min(asked.xmax, all.xmax), std::min(asked.ymax, all.ymax)};
  if (!(box.width() > 0 && box.height() > 0)) {
    throw Error("mobility: the bounds hold no terrain; give xmin,ymin,xmax,ymax within " +
                exact_text(all.xmin) + "," + exact_text(all.ymin) + "," + exact_text(all.xmax) +
                "," + exact_text(all.ymax));
  }
  return box;
}

/// The choice does not depend on the vehicle or the events, so that their maps can be compared.
Pixels choose_pixels(const RouteMap& map, const Database& database,
                     const MobilityRequest& request) {
  const LeafSpace& space = map.space();
  const Box box = box_to_map(database.terrain(), request.bounds);
  if (!(request.spacing >= 0)) {
    throw Error("mobility: the spacing is " + exact_text(request.spacing) + "; give metres");
  }
  const bool has_detail = database.has_cuts() || map.has_nodes() ||
                          database.terrain().finest_level < space.grid().level;
  const auto is_too_coarse = [&](int shift) {
    const double metres = std::ldexp(space.spacing(), -shift);
    if (request.spacing > 0) return metres > request.spacing * (1 + 1e-5);
    return has_detail && metres > kUsualPixel &&
           pixels_over(space, box, shift + 1).rect.area() <= kUsualPixels;
  };
  int shift = 0;
  while (shift < kMostPixelShift && is_too_coarse(shift)) ++shift;
  const Pixels pixels = pixels_over(space, box, shift);
  if (uint64_t(pixels.rect.area()) > kMaxMobilityPixels) {
    throw Error(Fault::limit, "mobility: a spacing of " + exact_text(request.spacing) +
                                  " m makes " + std::to_string(pixels.rect.area()) +
                                  " pixels, and the limit is " +
                                  std::to_string(kMaxMobilityPixels) +
                                  "; give a larger spacing or smaller bounds");
  }
  return pixels;
}

/// Fills the pixels of some rows of the field's tiles.
class MapPainter {
 public:
  MapPainter(SpeedField& field, const Pixels& pixels, std::vector<Rating>& out)
      : field_(field), pixels_(pixels), cell_shift_(pixels.shift + field.cell_shift()), out_(out) {}

  /// The tiles that the pixels overlap.
  CellRect tiles() const { return pixels_.rect.coarsened(cell_shift_ + kLeafTileShift); }

  void paint_rows(int32_t first, int32_t end) {
    for (int32_t row = first; row < end; ++row) {
      for (int32_t column = tiles().x0; column < tiles().x1; ++column) paint_tile(column, row);
      if (row > 0) field_.forget(row - 1);
    }
  }

 private:
  Rating& pixel(int32_t x, int32_t y) {
    const CellRect& all = pixels_.rect;
    return out_[size_t(y - all.y0) * (all.x1 - all.x0) + (x - all.x0)];
  }

  void paint_tile(int32_t column, int32_t row) {
    const uint32_t index = row * field_.tile_columns() + column;
    const RatedTile& tile = field_.tile(index);
    const auto edge = [&](int64_t tiles) {
      return int32_t(std::min<int64_t>(tiles << (cell_shift_ + kLeafTileShift), INT32_MAX));
    };
    const CellRect own =
        pixels_.rect.clipped({edge(column), edge(row), edge(column + 1), edge(row + 1)});
    for (int32_t y = own.y0; y < own.y1; ++y) {
      const uint32_t first_cell = (y >> cell_shift_) % kLeafTileSide * kLeafTileSide;
      Rating* next = &pixel(own.x0, y);
      for (int32_t x = own.x0; x < own.x1; ++x) {
        const uint32_t cell = first_cell + (x >> cell_shift_) % kLeafTileSide;
        const uint32_t first = tile.first_part(cell);
        *next++ =
            first == RatedTile::kWhole ? tile.cells[cell] : best_part(&tile.parts[first], x, y);
      }
    }
    for (const NodeId id : field_.nodes_over(index)) paint_node(id, own);
  }

  /// Of those that a pixel overlaps.
  Rating best_part(const Rating* parts, uint32_t x, uint32_t y) const {
    const int shift = field_.part_shift();
    const auto first = [&](uint32_t at) {
      return (at & ((1U << cell_shift_) - 1)) << shift >> cell_shift_;
    };
    const uint32_t side = 1U << std::max(0, shift - cell_shift_);
    Rating best = kNoTerrain;
    for (uint32_t j = first(y); j < first(y) + side; ++j) {
      const Rating* row = parts + (j << shift) + first(x);
      best = std::max(best, *std::max_element(row, row + side));
    }
    return best;
  }

  /// A node covers the ground up to its neighbours, so that every step from it is on the map.
  void paint_node(NodeId id, const CellRect& within) {
    if (field_.is_on_square(id)) return;
    const Rating rating = field_.node_rating(id);
    if (!is_go(rating)) return;
    const Point at = field_.map().point(id);
    const Box box = Box{at.x, at.y, at.x, at.y}.grown(kDeckSpacing);
    const CellRect rect =
        pixels_over(field_.map().space(), box, pixels_.shift).rect.clipped(within);
    for (int32_t y = rect.y0; y < rect.y1; ++y) {
      for (int32_t x = rect.x0; x < rect.x1; ++x) pixel(x, y) = std::max(pixel(x, y), rating);
    }
  }

  SpeedField& field_;
  Pixels pixels_;
  int cell_shift_;  ///< A cell is 2^this pixels wide.
  std::vector<Rating>& out_;
};

MobilityGrid grid_of(const Pixels& pixels, const LeafGrid& leaves, const Lattice& lattice) {
  const auto corner = [&](int32_t x, int32_t y) {
    return lattice.post(leaves.level, leaves.cells.x0 + std::ldexp(x, -pixels.shift),
                        leaves.cells.y0 + std::ldexp(y, -pixels.shift));
  };
  const CellRect& rect = pixels.rect;
  const Point low = corner(rect.x0, rect.y0), high = corner(rect.x1, rect.y1);
  return {{low.x, low.y, high.x, high.y},
          lattice.spacing(leaves.level - pixels.shift),
          uint32_t(rect.x1 - rect.x0),
          uint32_t(rect.y1 - rect.y0)};
}

MobilityMap paint_map(const RouteScene& scene, const uf_vehicle& vehicle, const Pixels& pixels) {
  MobilityMap map{
      grid_of(pixels, scene.map->space().grid(), scene.hazards->database().terrain().lattice),
      std::vector<Rating>(pixels.rect.area())};
  map.grid.generation = scene.hazards->generation();
  const auto threads =
      int32_t(std::clamp(std::thread::hardware_concurrency(), 1U, kMostMapThreads));
  const auto paint_share = [&](int32_t share) {
    SpeedField field(*scene.map, *scene.hazards, vehicle);
    MapPainter painter(field, pixels, map.ratings);
    const int32_t first = painter.tiles().y0, rows = painter.tiles().y1 - first;
    painter.paint_rows(first + rows * share / threads, first + rows * (share + 1) / threads);
  };
  std::vector<std::future<void>> others;
  for (int32_t share = 1; share < threads; ++share) {
    others.push_back(os::in_background([&, share] { paint_share(share); }));
  }
  paint_share(0);
  for (std::future<void>& other : others) other.get();
  return map;
}

}  // namespace

std::function<MobilityMap()> prepare_mobility_map(Router& router, MobilityRequest request) {
  request.vehicle = complete_vehicle(request.vehicle);
  const RouteScene scene = router.scene();
  const Pixels pixels = choose_pixels(*scene.map, scene.hazards->database(), request);
  return [=] { return paint_map(scene, request.vehicle, pixels); };
}

}  // namespace underfoot
