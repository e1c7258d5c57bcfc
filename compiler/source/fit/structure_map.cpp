#include "compiler/source/fit/structure_map.hpp"

#include <algorithm>

#include "compiler/source/fit/rim.hpp"

namespace underfoot::fit {
namespace {

/// In metres. Sections follow a road's edges only roughly, so a structure is taken to be this much
/// wider, and to own the surfaces within this height of it.
constexpr double kWider = 1, kOwnLevel = 2;
/// It is also this much longer, so that it surely has a rim or a joint that lies on its end.
constexpr double kLonger = 0.05;

/// `ahead` moves it along the road.
Structure::Section widened(const Structure::Section& section, double ahead) {
  const Point across = (section.left - section.right).plan();
  const double width = length_of(across);
  if (width == 0) return section;
  const Point back = left_of(across) * (ahead / width);
  const auto moved = [&](double share) {
    return along(section.right, section.left, share) - Vec3{back.x, back.y, 0};
  };
  return {moved(-kWider / width), moved(1 + kWider / width)};
}

}  // namespace

StructureMap::StructureMap(const std::vector<Structure>& structures) {
  for (const auto& [kind, sections] : structures) {
    for (size_t k = 1; k < sections.size(); ++k) {
      const Structure::Section near = widened(sections[k - 1], k == 1 ? -kLonger : 0),
                               far = widened(sections[k], k + 1 == sections.size() ? kLonger : 0);
      triangles_.push_back({{near.right, far.right, far.left}, kind});
      triangles_.push_back({{near.right, far.left, near.left}, kind});
      borders_.push_back({near.right.plan(), far.right.plan()});
      borders_.push_back({near.left.plan(), far.left.plan()});
      if (k == 1) borders_.push_back({near.right.plan(), near.left.plan()});
      if (k + 1 == sections.size()) borders_.push_back({far.right.plan(), far.left.plan()});
    }
  }
  if (triangles_.empty()) return;
  const auto hull_of = [&](uint32_t id) {
    const auto& [a, b, c] = triangles_[id].corners;
    return Hull{{a.plan(), b.plan(), c.plan()}, 3};
  };
  index_ = HullIndex(triangles_.size(), hull_of, 1e-6);
}

double StructureMap::Triangle::height_at(Point p) const {
  const Point a = corners[0].plan() - p, b = corners[1].plan() - p, c = corners[2].plan() - p;
  const double whole = cross(b - a, c - a);
  const std::array shares{cross(b, c) / whole, cross(c, a) / whole, cross(a, b) / whole};
  if (!(std::ranges::min(shares) >= -1e-9)) return NAN;
  return shares[0] * corners[0].z + shares[1] * corners[1].z + shares[2] * corners[2].z;
}

bool StructureMap::is_on(Structure::Kind kind, const Vec3& point) const {
  return std::ranges::any_of(index_.at(point.plan()), [&](uint32_t id) {
    return triangles_[id].kind == kind &&
           std::abs(triangles_[id].height_at(point.plan()) - point.z) < kOwnLevel;
  });
}

bool StructureMap::covers(Point p) const {
  return std::ranges::any_of(index_.at(p),
                             [&](uint32_t id) { return !std::isnan(triangles_[id].height_at(p)); });
}

}  // namespace underfoot::fit
