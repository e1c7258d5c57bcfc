// Rivers from the lines, polygons and masks of a layout.
#include <fmt/core.h>

#include <cmath>

#include "compiler/derive/rivers.hpp"
#include "compiler/readers/landcover/cover_layers.hpp"
#include "compiler/readers/landcover/polygon_set.hpp"
#include "compiler/readers/landcover/vector_layer.hpp"
#include "compiler/readers/raster/raster_file.hpp"

namespace underfoot {
namespace {

/// In leaves. A polygon that reaches less far into a leaf only touches it.
constexpr double kTouch = 1e-3;
/// The most samples of a mask along a leaf's side.
constexpr double kMostSamples = 64;

/// Marks leaves. Coordinates count leaves from the grid's corner.
class Canvas {
 public:
  Canvas(const Lattice& lattice, const LeafGrid& grid, RiverMarks& marks)
      : area_(lattice.box(grid.level, grid.cells)),
        spacing_(lattice.spacing(grid.level)),
        columns_(grid.columns()),
        rows_(grid.rows()),
        marks_(marks) {}

  const Box& area() const { return area_; }
  double spacing() const { return spacing_; }
  Point in_leaves(Point p) const {
    return {(p.x - area_.xmin) / spacing_, (p.y - area_.ymin) / spacing_};
  }

  /// The leaves that it passes through, each sharing an edge with the next.
  void line(const std::vector<Point>& points) {
    const auto span = [](double low, double high, double count) {
      // The far edges of the grid belong to it.
      const double first = low == count ? count - 1 : std::floor(low);
      return Span{first, std::floor(high) + 1};
    };
    for (size_t k = 1; k < points.size(); ++k) {
      segment(points[k - 1], points[k], span);
    }
  }

  /// The leaves that it overlaps.
  void polygon(const Rings& rings) {
    const auto span = [](double low, double high, double /*count*/) {
      return Span{std::floor(low + kTouch), std::ceil(high - kTouch)};
    };
    std::vector<std::pair<double, double>> crossings;
    for (const std::vector<Point>& ring : rings) {
      for (size_t k = 0; k < ring.size(); ++k) {
        const Point a = ring[k], b = ring[(k + 1) % ring.size()];
        segment(a, b, span);
        const Span rows{std::ceil(std::min(a.y, b.y) - 0.5), std::ceil(std::max(a.y, b.y) - 0.5)};
        each(rows, rows_, [&](uint32_t y) { crossings.emplace_back(y, x_at(a, b, y + 0.5)); });
      }
    }
    std::sort(crossings.begin(), crossings.end());
    for (size_t k = 0; k + 1 < crossings.size(); k += 2) {
      fill(static_cast<uint32_t>(crossings[k].first),
           {std::ceil(crossings[k].second - 0.5), std::ceil(crossings[k + 1].second - 0.5)});
    }
  }

  /// The leaves in which the mask is set at one of `samples` x `samples` points.
  void mask(const CoverLayer& layer, int samples) {
    tbb::parallel_for(0U, rows_, [&](uint32_t y) {
      std::vector<Point> points(columns_);
      std::vector<Cover> covers(columns_);
      for (int k = 0; k < samples * samples; ++k) {
        const int across = k % samples, up = k / samples;
        for (uint32_t x = 0; x < columns_; ++x) {
          points[x] = {area_.xmin + (x + (across + 0.5) / samples) * spacing_,
                       area_.ymin + (y + (up + 0.5) / samples) * spacing_};
        }
        layer.paint(points, covers);
      }
      for (uint32_t x = 0; x < columns_; ++x) {
        if (covers[x].material != kNoMaterial) marks_(int32_t(x), int32_t(y)) = 1;
      }
    });
  }

 private:
  /// Whole numbers, half open, which may lie far beyond the grid.
  struct Span {
    double first, end;
  };

  static double x_at(Point a, Point b, double y) {
    return a.x + (b.x - a.x) * std::clamp((y - a.y) / (b.y - a.y), 0.0, 1.0);
  }

  template <class Visit>
  static void each(Span span, double count, Visit&& visit) {
    const auto end = static_cast<uint32_t>(std::clamp(span.end, 0.0, count));
    for (auto k = static_cast<uint32_t>(std::clamp(span.first, 0.0, count)); k < end; ++k) visit(k);
  }

  void fill(uint32_t y, Span columns) {
    each(columns, columns_, [&](uint32_t x) { marks_(int32_t(x), int32_t(y)) = 1; });
  }

  template <class SpanOf>
  void segment(Point a, Point b, SpanOf span_of) {
    each(span_of(std::min(a.y, b.y), std::max(a.y, b.y), rows_), rows_, [&](uint32_t y) {
      const double from = a.y == b.y ? a.x : x_at(a, b, y),
                   to = a.y == b.y ? b.x : x_at(a, b, y + 1);
      fill(y, span_of(std::min(from, to), std::max(from, to), columns_));
    });
  }

  Box area_;
  double spacing_;
  uint32_t columns_, rows_;
  RiverMarks& marks_;
};

/// Draws the features of a vector layer.
class Tracer {
 public:
  Tracer(const VectorLayer& layer, Canvas& canvas) : layer_(layer), canvas_(canvas) {}

  /// Returns false if it has only points.
  bool draw(OGRGeometryH geometry) {
    const OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(geometry));
    if (type == wkbLineString) return canvas_.line(traced(geometry)), true;
    Rings rings;
    bool any = false;
    for (int k = 0; k < OGR_G_GetGeometryCount(geometry); ++k) {
      OGRGeometryH part = OGR_G_GetGeometryRef(geometry, k);
      if (type == wkbPolygon) rings.push_back(traced(part));
      any |= type == wkbPolygon || draw(part);
    }
    canvas_.polygon(rings);
    return any;
  }

 private:
  /// An edge is straight in the layer's own CRS, so a long one is cut up before it is converted.
  std::vector<Point> traced(OGRGeometryH line) const {
    constexpr double kPieces = 256, kFarthest = 1e15;
    const double longest = std::max(layer_.window.width(), layer_.window.height()) / kPieces;
    std::vector<Point> points;
    for (int k = 0; k < OGR_G_GetPointCount(line); ++k) {
      const Point to{OGR_G_GetX(line, k), OGR_G_GetY(line, k)};
      if (!std::isfinite(to.x + to.y)) continue;
      if (!points.empty() && !layer_.map->is_affine()) {
        const Point from = points.back();
        const double pieces = std::ceil(std::hypot(to.x - from.x, to.y - from.y) / longest);
        const int count = static_cast<int>(std::min(4 * kPieces, pieces));
        for (int piece = 1; piece < count; ++piece) {
          const double along = 1.0 * piece / count;
          points.push_back({std::lerp(from.x, to.x, along), std::lerp(from.y, to.y, along)});
        }
      }
      points.push_back(to);
    }
    layer_.map->to_database(points);
    for (Point& p : points) p = canvas_.in_leaves(p);
    std::erase_if(points, [](Point p) { return !(std::abs(p.x) + std::abs(p.y) < kFarthest); });
    return points;
  }

  const VectorLayer& layer_;
  Canvas& canvas_;
};

/// Both say whether the file has anything over the terrain.
bool draw_features(const LandCoverSpec& spec, const Opening& opening, Canvas& canvas) {
  const VectorLayer layer(spec, canvas.area().grown(canvas.spacing()), opening);
  Tracer tracer(layer, canvas);
  size_t drawn = 0, points = 0;
  layer.for_each(
      [&](OGRFeatureH, OGRGeometryH geometry) { ++(tracer.draw(geometry) ? drawn : points); });
  if (points > 0) {
    opening.reporter.warn(
        fmt::format("{}: {} of its features are neither lines nor polygons, and "
                    "are left out of the rivers",
                    spec.path.string(), points));
  }
  return drawn > 0;
}

bool draw_mask(const LandCoverSpec& spec, const Opening& opening, Canvas& canvas) {
  const CoverLayerPtr layer = open_raster_cover(spec, canvas.area(), opening);
  if (!layer) return false;
  // Samples must be as close as the pixels, or a thin river would fall between them.
  const RasterFile file = describe_raster(expand_tiles(spec.path).front(), 1);
  const GridMap map(file.grid.value_or(Affine{}), cover_crs(spec, file.crs, opening), opening.crs,
                    {file.columns / 2.0, file.rows / 2.0}, spec.path);
  const Point at{canvas.area().xmin + canvas.area().width() / 2,
                 canvas.area().ymin + canvas.area().height() / 2};
  std::array corners{at, Point{at.x + canvas.spacing(), at.y},
                     Point{at.x, at.y + canvas.spacing()}};
  map.to_grid_exactly(corners);
  const auto pixels_to = [&](Point p) {
    return std::hypot(p.x - corners[0].x, p.y - corners[0].y);
  };
  const double pixels = std::max(pixels_to(corners[1]), pixels_to(corners[2]));
  canvas.mask(*layer, pixels > 1.01 ? int(std::min(kMostSamples, std::ceil(pixels - 0.01))) : 1);
  return true;
}

}  // namespace

void mark_mapped_rivers(const Layout& layout, const TerrainDescription& plan, const LeafGrid& grid,
                        RiverMarks& marks, Reporter& reporter) {
  const Opening opening{layout, plan.materials, reporter,
                        plan.crs.empty() ? Crs() : Crs::parse(plan.crs, layout.file)};
  Canvas canvas(plan.lattice, grid, marks);
  for (const RiverSpec& river : layout.rivers) {
    const LandCoverSpec spec = river_as_cover(river, plan.materials);
    if ((has_features(spec) ? draw_features : draw_mask)(spec, opening, canvas)) continue;
    reporter.warn(river.path.string() + ": has no river over the terrain; check its crs");
  }
}

}  // namespace underfoot
