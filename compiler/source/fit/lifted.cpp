#include "compiler/source/fit/lifted.hpp"

#include <utility>

#include "compiler/source/derived_fields.hpp"
#include "compiler/source/stacked_faces.hpp"

namespace underfoot::fit {
namespace {

class LiftedRoad final : public Source {
 public:
  LiftedRoad(SourcePtr road, std::shared_ptr<const Profile> profile)
      : road_(std::move(road)), profile_(std::move(profile)) {}

  Box bounds() const override { return road_->bounds(); }
  std::vector<Detail> details() const override { return road_->details(); }

  void sample(std::span<const Point> points, Columns& out) const override {
    road_->sample(points, out);
    Surface* surface = out.all().data();
    for (size_t k = 0; k < points.size(); ++k) {
      if (out[k].empty()) continue;
      const Surface lift = profile_->surface_at(points[k]);
      for (const Surface* end = surface + out[k].size(); surface != end; ++surface) {
        surface->z += lift.z, surface->dzdx += lift.dzdx, surface->dzdy += lift.dzdy;
        surface->field = surface->field == nullptr
                             ? lift.field
                             : sums_.find(surface->field, *lift.field, *surface->field);
        surface->on_face = false;
      }
    }
  }

  void add_break_lines(const Box& box, std::vector<BreakLine>& out) const override {
    road_->add_break_lines(box, out);
  }

  void add_faces(const Box& box, std::vector<MeshFace>& out) const override {
    std::vector<MeshFace> faces;
    road_->add_faces(box, faces);
    for (const MeshFace& face : faces)
      add_draped_face(
          face, [&](Point p) { return profile_->height_at(p); }, out);
  }

  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    road_->add_landmarks(box, limit, out);
  }
  std::vector<const Source*> parts() const override { return road_->parts(); }

 private:
  SourcePtr road_;
  std::shared_ptr<const Profile> profile_;
  DerivedFields<const Field*, SumOfFields> sums_;
};

}  // namespace

SourcePtr lifted(SourcePtr road, std::shared_ptr<const Profile> profile) {
  return std::make_shared<LiftedRoad>(std::move(road), std::move(profile));
}

}  // namespace underfoot::fit
