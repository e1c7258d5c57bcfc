#include "layout-tool/server/edit/river_map.hpp"

#include <cmath>

#include "compiler/readers/landcover/vector_layer.hpp"
#include "format/hazard_parts.hpp"

namespace underfoot::tool {
namespace {

constexpr size_t kMostPoints = 1'000'000;
/// Along a pixel's side, so that a narrow river does not fall between the pixels.
constexpr int kSamples = 3;

}  // namespace

class RiverMap::Tracer {
 public:
  explicit Tracer(RiverMap& out) : out_(out) {}

  bool is_full() const { return points_ > kMostPoints; }

  void add(OGRGeometryH geometry, const GridMap& map) {
    if (is_full()) return;
    const OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(geometry));
    if (type == wkbLineString) return out_.lines_.push(coordinates(geometry, map));
    Json rings = Json::array();
    for (int k = 0; k < OGR_G_GetGeometryCount(geometry); ++k) {
      OGRGeometryH part = OGR_G_GetGeometryRef(geometry, k);
      type == wkbPolygon ? rings.push(coordinates(part, map)) : add(part, map);
    }
    if (type == wkbPolygon) out_.lakes_.push(std::move(rings));
  }

 private:
  Json coordinates(OGRGeometryH line, const GridMap& map) {
    std::vector<Point> points(OGR_G_GetPointCount(line));
    for (size_t k = 0; k < points.size(); ++k) {
      points[k] = {OGR_G_GetX(line, static_cast<int>(k)), OGR_G_GetY(line, static_cast<int>(k))};
    }
    map.to_database(points);
    points_ += points.size();
    Json numbers = Json::array();
    for (const Point p : points) {
      if (!std::isfinite(p.x + p.y)) continue;
      for (const double each : {p.x, p.y}) numbers.push(std::round(each * 100) / 100);
    }
    return numbers;
  }

  RiverMap& out_;
  size_t points_ = 0;
};

RiverMap::RiverMap(const Scene& scene, Reporter& reporter) {
  const Opening opening{scene.layout, scene.materials, reporter,
                        scene.crs.empty() ? Crs() : Crs::parse(scene.crs, scene.layout.file)};
  const Box area = scene.surfaces->bounds();
  Tracer tracer(*this);
  for (const RiverSpec& river : scene.layout.rivers) {
    const LandCoverSpec spec = river_as_cover(river, scene.materials);
    bool any = false;
    if (has_features(spec)) {
      const VectorLayer layer(spec, area, opening);
      layer.for_each([&](OGRFeatureH /*feature*/, OGRGeometryH geometry) {
        reporter.progress("Reading the rivers", 0, 0);
        tracer.add(geometry, *layer.map);
        any = true;
      });
    } else if (CoverLayerPtr mask = open_raster_cover(spec, area, opening)) {
      masks_.push_back(std::move(mask));
      any = true;
    }
    const std::string name = river.path;
    if (!any) reporter.warn(name + ": has no river over the terrain; check its crs");
    if (tracer.is_full()) reporter.warn(name + ": is too large for the map to show all of it");
  }
}

RiverMap::RiverMap(const Database& database) : lattice_(database.terrain().lattice) {
  const HazardHead head = read_hazard_head(database);
  if (head.river_leaves == 0) return;
  grid_ = head.grid;
  read_leaf_tiles(database, [this](uint32_t /*tile*/, const LeafTile& leaves) {
    for (const Leaf& leaf : leaves) leaves_.push_back((leaf.flags & Leaf::kRiver) != 0);
  });
}

Json RiverMap::shapes() const {
  return Json::object(
      {{"lines", lines_}, {"lakes", lakes_}, {"has_cells", !masks_.empty() || !leaves_.empty()}});
}

bool RiverMap::is_river_leaf(Point p) const {
  const double x = (p.x - lattice_.origin.x) / lattice_.spacing(grid_.level) - grid_.cells.x0;
  const double y = (p.y - lattice_.origin.y) / lattice_.spacing(grid_.level) - grid_.cells.y0;
  if (!(x >= 0 && y >= 0 && x < grid_.columns() && y < grid_.rows())) return false;
  const LeafIndex leaf{static_cast<uint32_t>(x), static_cast<uint32_t>(y)};
  return leaves_[size_t{grid_.tile_of(leaf)} * kLeavesPerTile +
                 leaf.y % kLeafTileSide * kLeafTileSide + leaf.x % kLeafTileSide];
}

std::vector<uint8_t> RiverMap::cells(const RasterGrid& tile) const {
  const double step = tile.spacing / kSamples, first = (step - tile.spacing) / 2;
  std::vector<uint8_t> shares(tile.pixels());
  std::vector<Point> points(size_t{kSamples} * tile.columns);
  for (int line = 0; line < kSamples * tile.rows; ++line) {
    for (size_t k = 0; k < points.size(); ++k) {
      points[k] = {tile.north_west.x + first + static_cast<double>(k) * step,
                   tile.north_west.y - first - line * step};
    }
    std::vector<Cover> covers(points.size());
    for (const CoverLayerPtr& mask : masks_) mask->paint(points, covers);
    for (size_t k = 0; k < points.size(); ++k) {
      if (covers[k].material == kNoMaterial && !is_river_leaf(points[k])) continue;
      shares[tile.index(static_cast<int>(k) / kSamples, line / kSamples)] +=
          255 / (kSamples * kSamples);
    }
  }
  return shares;
}

}  // namespace underfoot::tool
