// Land cover from a raster of class codes. A point takes the code of the pixel that it is in.
#include <fmt/core.h>
#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <list>
#include <mutex>

#include "base/error.hpp"
#include "compiler/readers/landcover/cover_layers.hpp"
#include "compiler/readers/raster/block_store.hpp"

namespace underfoot {
namespace {

constexpr size_t kMaxClasses = 4096;
/// In pixels. A point on the edge of two pixels gets the same one whatever the rounding.
constexpr double kEdge = 1e-7;

/// The pixels over the terrain. A worldwide raster has two such pieces where its ends meet.
struct Piece {
  std::unique_ptr<BlockStore> store;
  Point corner;
  mutable tbb::enumerable_thread_specific<BlockStore::Reader> readers;
};

class RasterCover final : public CoverLayer {
 public:
  RasterCover(std::list<Piece> pieces, const Box& area, std::unique_ptr<GridMap> map,
              std::vector<double> codes, std::vector<Cover> covers)
      : pieces_(std::move(pieces)),
        area_(area),
        map_(std::move(map)),
        codes_(std::move(codes)),
        covers_(std::move(covers)) {}

  void paint(std::span<const Point> points, std::span<Cover> covers) const override {
    for (const Piece& piece : pieces_) paint_piece(piece, points, covers);
  }

 private:
  void paint_piece(const Piece& piece, std::span<const Point> points,
                   std::span<Cover> covers) const {
    const BlockStore& store = *piece.store;
    auto& reader = piece.readers.local();
    size_t found = 0;
    for (size_t i = 0; i < points.size(); ++i) {
      if (!area_.contains(points[i])) continue;
      const Point at = map_->to_grid(points[i]).at;
      const double u = at.x - piece.corner.x, v = at.y - piece.corner.y;
      if (!(u >= 0 && u < store.columns() && v >= 0 && v < store.rows())) continue;
      const double code = reader.value(store, static_cast<int>(u), static_cast<int>(v));
      if (std::isnan(code)) continue;
      if (codes_[found] != code) {
        found = std::lower_bound(codes_.begin(), codes_.end(), code) - codes_.begin();
      }
      covers_[found].lay_over(covers[i]);
    }
  }

  std::list<Piece> pieces_;
  Box area_;
  std::unique_ptr<GridMap> map_;
  std::vector<double> codes_;  ///< All that occur, in order.
  std::vector<Cover> covers_;
};

Mosaic describe(const LandCoverSpec& spec, const Opening& opening) {
  const std::string name = spec.path;
  if (spec.field || spec.layer) {
    throw Error(fmt::format("{}: {} is a raster, which has no field or layer; leave it out",
                            spec.where, name));
  }
  if (!spec.legend && spec.classes.empty() && !spec.material) {
    throw Error(fmt::format(
        "{}: {} has no legend, and legends give the same codes different meanings; set legend to "
        "nlcd, worldcover, landfire-evc, or a table such as {{ 1 = \"asphalt\" }}",
        spec.where, name));
  }
  std::vector<RasterFile> files;
  for (const std::filesystem::path& path : expand_tiles(spec.path)) {
    RasterFile& file = files.emplace_back(describe_raster(path, spec.band.value_or(1)));
    if (!file.grid) {
      throw Error(path.string() + ": has no georeference; give it one, such as a world file");
    }
    if (file.in_colour && !file.has_palette && !spec.band) {
      throw Error(path.string() +
                  ": is a colour picture, not class codes; set band if one holds them");
    }
    file.crs = cover_crs(spec, file.crs, opening);
    // With one material the raster is a mask.
    if (spec.material) file.voids.push_back(0);
  }
  return {std::move(files), Mosaic::Resampling::nearest, name};
}

std::vector<double> codes_in(const Block& block) {
  std::vector<double> codes;
  double last = kVoid;
  for (const double code : block) {
    if (code == last || std::isnan(code)) continue;
    last = code;
    const auto place = std::lower_bound(codes.begin(), codes.end(), code);
    if (place == codes.end() || *place != code) codes.insert(place, code);
  }
  return codes;
}

}  // namespace

CoverLayerPtr open_raster_cover(const LandCoverSpec& spec, const Box& area,
                                const Opening& opening) {
  const Mosaic mosaic = describe(spec, opening);
  auto map = std::make_unique<GridMap>(mosaic.grid(), mosaic.crs(), opening.crs, mosaic.centre(),
                                       mosaic.name());
  map->centre_on(area);
  const Box box = map->to_grid_exactly(area);
  std::set<double> codes;
  std::list<Piece> pieces;
  for (const Point wrap : map->wraps()) {
    const Box moved{box.xmin + wrap.x, box.ymin + wrap.y, box.xmax + wrap.x, box.ymax + wrap.y};
    const CellRect window = pixels_around(moved, 1).clipped(mosaic.extent());
    if (window.empty()) continue;
    check_raster_size(window, mosaic.name());
    std::mutex mutex;
    const auto inspect = [&](int, int, const Block& block) {
      const std::vector<double> found = codes_in(block);
      const std::lock_guard lock(mutex);
      codes.insert(found.begin(), found.end());
      if (codes.size() > kMaxClasses) {
        throw Error(
            fmt::format("{}: has more than {} different values, so they are not classes; "
                        "check the file and band, and resample it by nearest neighbour",
                        mosaic.name(), kMaxClasses));
      }
      return !found.empty();
    };
    Piece& piece = pieces.emplace_back();
    piece.store = load_raster(mosaic, window, inspect, opening.reporter).store;
    piece.corner = {window.x0 - 0.5 - kEdge - wrap.x, window.y0 - 0.5 - kEdge - wrap.y};
  }

  std::vector<std::string> classes;
  classes.reserve(codes.size());
  for (const double code : codes) classes.push_back(fmt::format("{}", code));
  std::vector<Cover> covers = covers_of(classes, spec, opening.materials, opening.reporter);
  if (codes.empty()) return nullptr;
  map->cover(area);
  return std::make_unique<RasterCover>(std::move(pieces), area, std::move(map),
                                       std::vector(codes.begin(), codes.end()), std::move(covers));
}

}  // namespace underfoot
