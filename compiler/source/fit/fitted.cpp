#include "compiler/source/fit/fitted.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <utility>

#include "compiler/source/cracks.hpp"
#include "compiler/source/stacked_faces.hpp"
#include "compiler/source/underlay.hpp"

namespace underfoot::fit {
namespace {

/// In metres. In wider cells the search for the foot of a slope could miss a bend in it.
constexpr double kSlopeSpacing = 2;

/// Has a surface wherever the ground may have been moved.
class WorkedArea final : public Source {
 public:
  explicit WorkedArea(const Grading& grading) : grading_(grading) {
    for (const Slopes* slopes : grading.slopes()) {
      const std::vector<BreakLine> creases = slopes->creases();
      lines_.insert(lines_.end(), creases.begin(), creases.end());
    }
    const std::vector<BreakLine>& borders = grading.fitting().structures.borders();
    lines_.insert(lines_.end(), borders.begin(), borders.end());
    if (lines_.empty()) return;
    index_ = HullIndex(
        lines_.size(), [&](uint32_t id) { return lines_[id].hull(); }, kRimTolerance);
  }

  bool holds(Point p, std::span<const Surface> road) const {
    return !road.empty() || std::ranges::any_of(grading_.slopes(), [&](const Slopes* slopes) {
      return slopes->at(p) != nullptr;
    });
  }
  void add_own_lines(const Box& box, std::vector<BreakLine>& out) const {
    for (const uint32_t id : index_.in(box)) out.push_back(lines_[id]);
  }

  Box bounds() const override {
    return grading_.road().bounds().grown(2 * grading_.fitting().reach);
  }
  std::vector<Detail> details() const override { return {}; }
  void sample(std::span<const Point> points, Columns& out) const override {
    Columns road;
    grading_.road().sample(points, road);
    out.clear();
    for (size_t k = 0; k < points.size(); ++k) {
      if (holds(points[k], road[k])) out.add({});
      out.close_column();
    }
  }
  void add_break_lines(const Box& box, std::vector<BreakLine>& out) const override {
    add_own_lines(box, out);
    grading_.road().add_break_lines(box, out);
  }
  void add_landmarks(const Box&, size_t, std::vector<Point>&) const override {}

 private:
  const Grading& grading_;
  std::vector<BreakLine> lines_;
  HullIndex index_;
};

/// The earlier sources, cut and filled.
class Regraded final : public Underlay {
 public:
  Regraded(std::shared_ptr<const Grading> grading, std::vector<Box> area, bool has_furniture)
      : grading_(std::move(grading)),
        earlier_(*grading_->fitting().earlier),
        worked_(*grading_),
        area_(std::move(area)),
        has_furniture_(has_furniture) {}

  Box bounds() const override { return earlier_.bounds(); }
  std::vector<Detail> details() const override { return earlier_.details(); }

  void sample(std::span<const Point> points, Columns& out) const override {
    if (!area_.touches(box_around(points))) return earlier_.sample(points, out);
    Columns& road = scratches_.local().road;
    road.around = out.around;
    grading_->road().sample(points, road);
    regrade(points, road, out);
  }

  void sample_under(std::span<const Point> points, const Columns& road,
                    Columns& out) const override {
    has_furniture_ ? sample(points, out) : regrade(points, road, out);
  }

  void add_break_lines(const Box& box, std::vector<BreakLine>& out) const override {
    earlier_.add_break_lines(box, out);
    worked_.add_own_lines(box, out);
  }

  void add_faces(const Box& box, std::vector<MeshFace>& out) const override {
    if (!area_.touches(box)) return earlier_.add_faces(box, out);
    std::vector<MeshFace> faces;
    earlier_.add_faces(box, faces);
    for (const MeshFace& face : faces) {
      const auto& [a, b, c] = face.corners;
      if (!face.is_stored() || cross(b - a, c - a).z <= 0 ||
          !area_.touches(box_around(face.corners))) {
        out.push_back(face);
      } else {
        add_visible_parts(face, box, {earlier_, worked_, {Combine::replace}}, out);
      }
    }
  }

  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    earlier_.add_landmarks(box, limit, out);
  }
  std::vector<const Source*> parts() const override { return earlier_.parts(); }
  std::vector<Joint> joints() const override { return earlier_.joints(); }

 private:
  struct Scratch {
    Columns earlier, road;
    std::vector<Surface> column;
  };

  void regrade(std::span<const Point> points, const Columns& road, Columns& out) const {
    Scratch& s = scratches_.local();
    s.earlier.around = out.around;
    earlier_.sample(points, s.earlier);
    out.clear();
    for (size_t k = 0; k < points.size(); ++k) {
      s.column.assign(s.earlier[k].begin(), s.earlier[k].end());
      // Rays meet these as surfaces, because add_faces() leaves their faces out.
      if (std::ranges::any_of(s.column, &Surface::on_face) && worked_.holds(points[k], road[k])) {
        for (Surface& surface : s.column) surface.on_face = false;
      }
      grading_->regrade(points[k], road[k], s.column, out.around);
      for (const Surface& surface : s.column) out.add(surface);
      out.close_column();
    }
  }

  std::shared_ptr<const Grading> grading_;
  const Source& earlier_;
  WorkedArea worked_;
  BoxSet area_;
  bool has_furniture_;
  mutable tbb::enumerable_thread_specific<Scratch> scratches_;
};

}  // namespace

SourcePtr combine_fitted(std::shared_ptr<const Grading> grading, SourcePtr road,
                         std::shared_ptr<const Profile> lift) {
  std::vector<Box> area = grading->area();
  auto fitting = std::make_shared<Fitting>(grading->fitting());
  fitting->needs = details_in(area, Detail::Kind::grid, kSlopeSpacing);
  if (lift) fitting->needs.insert(fitting->needs.end(), lift->needs().begin(), lift->needs().end());
  const Joint joint{lift ? Combine::follow : Combine::grade, fitting->rules.clearance, fitting};
  if (road != grading->shared_road()) fitting->bare = grading->shared_road();
  fitting->lift = std::move(lift);
  for (Box& box : area) box = box.grown(kCrackWidth);
  return combine_on(
      std::make_shared<Regraded>(std::move(grading), std::move(area), fitting->bare != nullptr),
      std::move(road), joint);
}

}  // namespace underfoot::fit
