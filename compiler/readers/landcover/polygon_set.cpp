#include "compiler/readers/landcover/polygon_set.hpp"

#include "compiler/geo/hull.hpp"

namespace underfoot {
namespace {

/// An index is made coarser until it lists each thing no more often than this, on average.
constexpr size_t kMostCopies = 16;

}  // namespace

PolygonSet::Polygon::Polygon(const Rings& rings) : box(kNoBox) {
  std::vector<Edge> all;
  for (const std::vector<Point>& ring : rings) {
    for (size_t i = 0; i < ring.size(); ++i) {
      const Point a = ring[i], b = ring[(i + 1) % ring.size()];
      box = box.joined({a.x, a.y, a.x, a.y});
      if (a.y != b.y) all.push_back(a.y < b.y ? Edge{a, b} : Edge{b, a});
    }
  }
  for (int count = static_cast<int>(all.size() / 8) + 1;; count /= 2) {
    bands = Steps(box.ymin, box.ymax, count);
    size_t copies = 0;
    for (const Edge& edge : all) copies += bands.of(edge.high.y) - bands.of(edge.low.y) + 1;
    if (copies <= kMostCopies * all.size()) break;
  }
  edges.resize(bands.count);
  for (const Edge& edge : all) {
    for (int k = bands.of(edge.low.y); k <= bands.of(edge.high.y); ++k) edges[k].push_back(edge);
  }
}

bool PolygonSet::Polygon::holds(Point p) const {
  if (!box.contains(p)) return false;
  bool inside = false;
  for (const Edge& e : edges[bands.of(p.y)]) {
    inside ^= p.y >= e.low.y && p.y < e.high.y &&
              (p.x - e.low.x) * (e.high.y - e.low.y) < (p.y - e.low.y) * (e.high.x - e.low.x);
  }
  return inside;
}

PolygonSet::PolygonSet(const std::vector<Rings>& polygons) : box_(kNoBox) {
  polygons_.reserve(polygons.size());
  for (const Rings& rings : polygons) box_ = box_.joined(polygons_.emplace_back(rings).box);
  const auto cells_of = [&](const Box& b) {
    if (b.xmin > b.xmax) return CellRect{};
    return CellRect{across_.of(b.xmin), up_.of(b.ymin), across_.of(b.xmax) + 1, up_.of(b.ymax) + 1};
  };
  for (int side = static_cast<int>(std::sqrt(polygons.size())) + 1;; side /= 2) {
    across_ = Steps(box_.xmin, box_.xmax, side);
    up_ = Steps(box_.ymin, box_.ymax, side);
    size_t copies = 0;
    for (const Polygon& polygon : polygons_) copies += cells_of(polygon.box).area();
    if (copies <= kMostCopies * polygons.size()) break;
  }
  cells_.resize(static_cast<size_t>(across_.count) * up_.count);
  for (auto k = static_cast<uint32_t>(polygons_.size()); k-- > 0;) {
    const CellRect cells = cells_of(polygons_[k].box);
    for (int j = cells.y0; j < cells.y1; ++j) {
      for (int i = cells.x0; i < cells.x1; ++i) cells_[j * across_.count + i].push_back(k);
    }
  }
}

std::optional<size_t> PolygonSet::find(Point p) const {
  if (!box_.contains(p)) return std::nullopt;
  for (const uint32_t k : cells_[up_.of(p.y) * across_.count + across_.of(p.x)]) {
    if (polygons_[k].holds(p)) return k;
  }
  return std::nullopt;
}

}  // namespace underfoot
