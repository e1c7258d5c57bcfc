#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "base/error.hpp"
#include "compiler/readers/mesh/model.hpp"
#include "format/lattice.hpp"

namespace underfoot::mesh {
namespace {

double turn(Point a, Point b, Point c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// Cuts polygons by clipping ears. Keeps its working memory between them.
class EarClipper {
 public:
  EarClipper(const Model& model, std::vector<Triangle>& out) : model_(model), out_(out) {}

  void cut(std::span<const uint32_t> corners, uint32_t part) {
    ring_.resize(corners.size());
    std::iota(ring_.begin(), ring_.end(), 0);
    if (corners.size() > 3) flatten(corners);
    // With no ear left the polygon crosses itself or has no area, and any cut is as good.
    for (size_t tip = 1, refused = 0; ring_.size() >= 3; tip %= ring_.size()) {
      const size_t count = ring_.size();
      const uint32_t a = ring_[(tip + count - 1) % count], b = ring_[tip];
      const uint32_t c = ring_[(tip + 1) % count];
      if (count > 3 && refused < count && !is_ear(a, b, c)) {
        ++tip;
        ++refused;
        continue;
      }
      out_.push_back({{corners[a], corners[b], corners[c]}, part});
      ring_.erase(ring_.begin() + static_cast<ptrdiff_t>(tip));
      if (refused < count) refused = 0;
    }
  }

 private:
  /// Looks at the polygon along the axis nearest to its normal, from its front.
  void flatten(std::span<const uint32_t> corners) {
    const auto from_first = [&](size_t i) {
      return model_.vertices[corners[i]] - model_.vertices[corners[0]];
    };
    Vec3 n;
    for (size_t i = 2; i < corners.size(); ++i) n = n - cross(from_first(i), from_first(i - 1));
    const double most = std::max({std::abs(n.x), std::abs(n.y), std::abs(n.z)});
    flat_.clear();
    for (size_t i = 0; i < corners.size(); ++i) {
      const Vec3 v = from_first(i);
      flat_.push_back(std::abs(n.z) == most   ? Point{n.z < 0 ? -v.x : v.x, v.y}
                      : std::abs(n.y) == most ? Point{n.y < 0 ? -v.z : v.z, v.x}
                                              : Point{n.x < 0 ? -v.y : v.y, v.z});
    }
  }

  bool is_ear(uint32_t ia, uint32_t ib, uint32_t ic) const {
    const Point a = flat_[ia], b = flat_[ib], c = flat_[ic];
    if (turn(a, b, c) <= 0) return false;
    return std::none_of(ring_.begin(), ring_.end(), [&](uint32_t other) {
      const Point p = flat_[other];
      const auto is = [&](Point q) { return p.x == q.x && p.y == q.y; };
      return turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0 && !is(a) && !is(b) &&
             !is(c);
    });
  }

  const Model& model_;
  std::vector<Triangle>& out_;
  std::vector<uint32_t> ring_;
  std::vector<Point> flat_;
};

void check_corners(const Model& model, std::span<const uint32_t> corners, size_t face,
                   const std::string& file) {
  if (corners.size() > kMaxPolygonCorners) {
    throw Error(
        fmt::format("{}: face {}: {} corners are more than the limit of {}; export the "
                    "mesh as triangles",
                    file, face, corners.size(), kMaxPolygonCorners));
  }
  for (const uint32_t corner : corners) {
    if (corner >= model.vertices.size()) {
      throw Error(Fault::format,
                  fmt::format("{}: face {}: it uses a vertex that is not among the file's {}; "
                              "export the mesh again",
                              file, face, model.vertices.size()));
    }
    const Vec3& v = model.vertices[corner];
    if (!std::isfinite(v.x + v.y + v.z)) {
      throw Error(Fault::format,
                  fmt::format("{}: face {}: vertex ({}, {}, {}) is not finite; repair the mesh",
                              file, face, v.x, v.y, v.z));
    }
  }
}

}  // namespace

std::vector<Triangle> triangulate(const Model& model, const std::vector<bool>& wanted,
                                  const std::string& file) {
  std::vector<Triangle> triangles;
  triangles.reserve(model.polygons.size());
  EarClipper clipper(model, triangles);
  for (size_t i = 0, start = 0; i < model.polygons.size(); start = model.polygons[i++].end) {
    const Polygon& polygon = model.polygons[i];
    const std::span<const uint32_t> corners(model.corners.data() + start, polygon.end - start);
    if (!wanted[polygon.part] || corners.size() < 3) continue;
    check_corners(model, corners, i + 1, file);
    clipper.cut(corners, polygon.part);
    if (triangles.size() > kMaxTriangles) {
      throw Error(fmt::format("{}: more triangles than the limit of {}; split the mesh", file,
                              kMaxTriangles));
    }
  }
  return triangles;
}

}  // namespace underfoot::mesh
