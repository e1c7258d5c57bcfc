#include "compiler/readers/mesh/face_source.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/geo/footprint.hpp"
#include "compiler/readers/mesh/smooth_regions.hpp"
#include "format/page.hpp"

namespace underfoot::mesh {
namespace {

class FaceSource final : public Source {
 public:
  FaceSource(Faces faces, const StandingRules& rules, const TerrainSettings& settings,
             std::vector<MeshFace> paint)
      : faces_(std::move(faces)),
        rules_(rules),
        regions_(faces_, rules, settings),
        paint_(std::move(paint)) {
    const auto hull_of = [&](uint32_t id) {
      const auto& [a, b, c] = paint_[id].corners;
      return Hull{{a.plan(), b.plan(), c.plan()}, 3};
    };
    paint_index_ = HullIndex(paint_.size(), hull_of, 0);
    double area = 0;
    for (const Face& face : faces_.all()) {
      bounds_ = bounds_.joined(face.hull().box());
      area += face.area();
    }
    area = std::min(area, bounds_.width() * bounds_.height());
    const double longest = std::max(bounds_.width(), bounds_.height());
    Footprint footprint(bounds_, std::max(std::sqrt(area / 4096), longest / 65536));
    for (const Face& face : faces_.all()) footprint.add(face.hull(), kCrackWidth);
    details_ = details_in(footprint.boxes(), Detail::Kind::triangles, 0, !regions_.empty());
  }

  Box bounds() const override { return bounds_; }
  std::vector<Detail> details() const override { return details_; }

  void sample(std::span<const Point> points, Columns& out) const override {
    out.clear();
    const Box reach = bounds_.grown(kRimTolerance);
    thread_local std::vector<Hit> hits;
    for (const Point& p : points) {
      if (reach.contains(p)) {
        faces_.find_hits(p, hits, out.around);
        rules_.judge(hits, out.around);
        add_floors(hits, out);
      }
      out.close_column();
    }
  }

  void add_break_lines(const Box& box, std::vector<BreakLine>& out) const override {
    faces_.add_break_lines(box, out);
  }

  void add_faces(const Box& box, std::vector<MeshFace>& out) const override {
    for (const uint32_t id : faces_.near(box)) {
      const Face& face = faces_.all()[id];
      out.push_back({face.corners, face.material, face.steep, face.field != nullptr});
      if (face.up == rules_.inside_out) std::swap(out.back().corners[1], out.back().corners[2]);
    }
    for (const uint32_t id : paint_index_.in(box)) out.push_back(paint_[id]);
  }

  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    if (box.touches(bounds_)) faces_.add_landmarks(overlap_of(box, bounds_), limit, out);
  }

 private:
  static Surface surface_of(const Hit& hit, bool is_lowest) {
    Surface surface{hit.own_z, static_cast<float>(hit.dzdx), static_cast<float>(hit.dzdy),
                    hit.face->material};
    surface.flags = (is_lowest ? 0 : cell::kDeck) | (hit.crack != nullptr ? hit.crack->flags() : 0);
    surface.field = hit.field;
    if (hit.field == nullptr) surface.plane = hit.face->plane;
    surface.on_face = hit.field == nullptr && hit.crack == nullptr;
    return surface;
  }

  void add_floors(const std::vector<Hit>& hits, Columns& out) const {
    size_t next = 0;  // The hit above the last floor.
    for (size_t i = 0; i < hits.size(); ++i) {
      if (hits[i].verdict != Verdict::floor) continue;
      out.add(surface_of(hits[i], next == 0));
      next = i + 1;
    }
    // combine() drops the ceiling, and needs it to know how far up to open the ground.
    if (rules_.tunnel && next > 0 && next < hits.size()) out.add(surface_of(hits[next], false));
  }

  Faces faces_;
  StandingRules rules_;
  SmoothRegions regions_;
  std::vector<MeshFace> paint_;
  HullIndex paint_index_;
  Box bounds_ = kNoBox;
  std::vector<Detail> details_;
};

}  // namespace

SourcePtr source_of(Faces faces, const StandingRules& rules, const TerrainSettings& settings,
                    std::vector<MeshFace> paint) {
  return std::make_shared<FaceSource>(std::move(faces), rules, settings, std::move(paint));
}

}  // namespace underfoot::mesh
