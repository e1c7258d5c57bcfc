// Land cover from a raster of class codes. A point takes the code of the pixel that it is in.
#include <fmt/core.h>
#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>

#include "base/error.hpp"
#include "compiler/geo/hull.hpp"
#include "compiler/readers/byte_lists.hpp"
#include "compiler/readers/landcover/cover_layers.hpp"
#include "compiler/readers/raster/block_store.hpp"

namespace underfoot {
namespace {

constexpr size_t kMaxClasses = 4096;
/// In pixels. A point on the edge of two pixels gets the same one whatever the rounding.
constexpr double kEdge = 1e-7;

/// What a raster's pieces share.
struct Classes {
  Classes(const Box& its_area, const Mosaic& mosaic, const Crs& database)
      : area(its_area),
        map(mosaic.grid(), mosaic.crs(), database, mosaic.centre(), mosaic.name()) {}

  Box area;
  GridMap map;
  std::vector<double> codes;  ///< All that occur, in order.
  std::vector<Cover> covers;
  double pixel_size = 0;

  /// `place` is that of the last code, which is most often the same.
  const Cover& cover_of(double code, size_t& place) const {
    if (codes[place] != code) place = std::ranges::lower_bound(codes, code) - codes.begin();
    return covers[place];
  }
};

/// The pixels over the terrain. A worldwide raster has two such pieces where its ends meet.
class Piece final : public CoverRaster {
 public:
  Piece(const Classes& classes, std::unique_ptr<BlockStore> store, Point corner)
      : classes_(classes), store_(std::move(store)), corner_(corner), borders_(store_->blocks()) {}

  void paint(std::span<const Point> points, std::span<Cover> covers) const {
    auto& reader = readers_.local();
    size_t place = 0;
    for (size_t i = 0; i < points.size(); ++i) {
      if (!classes_.area.contains(points[i])) continue;
      const auto [u, v] = to_pixels(points[i]);
      if (!(u >= 0 && u < store_->columns() && v >= 0 && v < store_->rows())) continue;
      const double code = reader.value(*store_, static_cast<int>(u), static_cast<int>(v));
      if (!std::isnan(code)) classes_.cover_of(code, place).lay_over(covers[i]);
    }
  }

  Point to_pixels(Point p) const override {
    const Point at = classes_.map.to_grid(p).at;
    return {at.x - corner_.x, at.y - corner_.y};
  }

  double pixel_size() const override { return classes_.pixel_size; }

  void read(Grid<uint16_t>& pixels) const override {
    std::ranges::fill(pixels, kNoMaterial);
    auto& reader = readers_.local();
    size_t place = 0;
    for_each_in(pixels.rect().clipped({0, 0, store_->columns(), store_->rows()}),
                [&](int i, int j) {
                  const double code = reader.value(*store_, i, j);
                  if (!std::isnan(code)) pixels(i, j) = classes_.cover_of(code, place).material;
                });
  }

  size_t count_borders(const Box& box) const override {
    if (!box.touches(classes_.area)) return 0;
    const Box part = overlap_of(box, classes_.area);
    Hull hull = Hull::of(part);
    for (Point& corner : hull.corners) corner = to_pixels(corner);
    // In another projection the box's sides bend, by far less than on a circle of 100 km.
    const double side = std::max(part.width(), part.height());
    const double margin = 1 + side * side / 1e6 / pixel_size();
    const Box all{0, 0, 1.0 * store_->columns(), 1.0 * store_->rows()};
    if (!hull.box().grown(margin).touches(all)) return 0;
    size_t count = 0;
    CellGrid(all, kBlockSide).for_each_run(hull, margin, [&](int row, int first, int last) {
      for (int column = first; column <= last; ++column) count += borders_of_block(column, row);
    });
    return count;
  }

 private:
  /// Those around it count too. Threads that count a block at once find the same.
  size_t borders_of_block(int column, int row) const {
    std::atomic<uint16_t>& one_more = borders_[store_->index(column, row)];
    if (one_more != 0) return one_more - 1;
    const CellRect block = pixels_of_block(column, row);
    Grid<uint16_t> pixels(widened(block, 1, 1));
    read(pixels);
    uint16_t count = 0;
    for_each_in(widened(block, 0, 1), [&](int i, int j) {
      count +=
          (pixels(i, j) != pixels(i - 1, j) ? 1 : 0) + (pixels(i, j) != pixels(i, j - 1) ? 1 : 0);
    });
    one_more = count + 1;
    return count;
  }

  const Classes& classes_;
  std::unique_ptr<BlockStore> store_;
  Point corner_;
  mutable tbb::enumerable_thread_specific<BlockStore::Reader> readers_;
  /// For each block, one more than its borders, or 0 until they are counted.
  mutable std::vector<std::atomic<uint16_t>> borders_;
};

class RasterCover final : public CoverLayer {
 public:
  RasterCover(std::unique_ptr<Classes> classes, std::list<Piece> pieces)
      : classes_(std::move(classes)), pieces_(std::move(pieces)) {}

  void paint(std::span<const Point> points, std::span<Cover> covers) const override {
    for (const Piece& piece : pieces_) piece.paint(points, covers);
  }

  std::vector<const CoverRaster*> rasters() const override {
    const auto has_material = [](const Cover& cover) { return cover.material != kNoMaterial; };
    std::vector<const CoverRaster*> all;
    if (std::ranges::none_of(classes_->covers, has_material)) return all;
    for (const Piece& piece : pieces_) all.push_back(&piece);
    return all;
  }

 private:
  std::unique_ptr<Classes> classes_;
  std::list<Piece> pieces_;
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

double shorter_side_of_pixel(const GridPoint& at) {
  return 1 / std::sqrt(std::max(at.per_x.x * at.per_x.x + at.per_y.x * at.per_y.x,
                                at.per_x.y * at.per_x.y + at.per_y.y * at.per_y.y));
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

/// Adds the codes that occur in `window` to `codes`.
std::unique_ptr<BlockStore> read_codes(const Mosaic& mosaic, const CellRect& window,
                                       std::set<double>& codes, Reporter& reporter) {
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
  return load_raster(mosaic, window, inspect, reporter).store;
}

/// The same, but a shard recalls the codes, and reads only the pixels that it uses.
std::unique_ptr<BlockStore> codes_of(const std::shared_ptr<const Mosaic>& mosaic,
                                     const CellRect& window, std::set<double>& codes,
                                     const Opening& opening) {
  const std::shared_ptr<Findings>& findings = opening.findings;
  if (!findings || !mosaic->seekable()) return read_codes(*mosaic, window, codes, opening.reporter);
  const uint32_t topic = findings->next_topic();
  if (!findings->is_complete()) {
    auto store = read_codes(*mosaic, window, codes, opening.reporter);
    ByteWriter out;
    put_list(std::vector(codes.begin(), codes.end()), out);
    findings->keep(topic, 0, out.take());
    return store;
  }
  const std::vector<uint8_t> bytes = findings->recall(topic, 0);
  ByteReader in(bytes);
  const std::vector<double> known = get_list<double>(in);
  codes.insert(known.begin(), known.end());
  return load_raster_on_demand(mosaic, window, [=](int, int, const Block& block) {
    if (!std::ranges::includes(known, codes_in(block))) findings->refuse_change(mosaic->name());
  });
}

}  // namespace

CoverLayerPtr open_raster_cover(const LandCoverSpec& spec, const Box& area,
                                const Opening& opening) {
  const auto shared = std::make_shared<const Mosaic>(describe(spec, opening));
  const Mosaic& mosaic = *shared;
  auto classes = std::make_unique<Classes>(area, mosaic, opening.crs);
  GridMap& map = classes->map;
  map.centre_on(area);
  const Box box = map.to_grid_exactly(area);
  std::set<double> codes;
  std::list<Piece> pieces;
  for (const Point wrap : map.wraps()) {
    const Box moved{box.xmin + wrap.x, box.ymin + wrap.y, box.xmax + wrap.x, box.ymax + wrap.y};
    const CellRect window = pixels_around(moved, 1).clipped(mosaic.extent());
    if (window.empty()) continue;
    check_raster_size(window, mosaic.name());
    pieces.emplace_back(*classes, codes_of(shared, window, codes, opening),
                        Point{window.x0 - 0.5 - kEdge - wrap.x, window.y0 - 0.5 - kEdge - wrap.y});
  }

  std::vector<std::string> names;
  names.reserve(codes.size());
  for (const double code : codes) names.push_back(fmt::format("{}", code));
  classes->codes.assign(codes.begin(), codes.end());
  classes->covers = covers_of(names, spec, opening.materials, opening.reporter);
  if (codes.empty()) return nullptr;
  map.cover(area);
  classes->pixel_size = shorter_side_of_pixel(map.to_grid(middle_of(outline_of(area))));
  return std::make_unique<RasterCover>(std::move(classes), std::move(pieces));
}

}  // namespace underfoot
