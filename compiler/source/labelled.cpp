#include "compiler/source/labelled.hpp"

#include <utility>

namespace underfoot {
namespace {

/// Has the shape of another source.
class SameShape : public Source {
 public:
  explicit SameShape(SourcePtr source) : source_(std::move(source)) {}

  Box bounds() const override { return source_->bounds(); }
  std::vector<Detail> details() const override { return source_->details(); }
  void sample(std::span<const Point> points, Columns& out) const override {
    source_->sample(points, out);
  }
  void add_break_lines(const Box& box, std::vector<BreakLine>& out) const override {
    source_->add_break_lines(box, out);
  }
  void add_faces(const Box& box, std::vector<MeshFace>& out) const override {
    source_->add_faces(box, out);
  }
  std::vector<Joint> joints() const override { return source_->joints(); }
  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    source_->add_landmarks(box, limit, out);
  }
  std::optional<double> nearest_height(Point p) const override {
    return source_->nearest_height(p);
  }

 protected:
  SourcePtr source_;
};

class NamedSource final : public SameShape {
 public:
  NamedSource(SourcePtr source, std::string name, std::optional<double> spacing, Joint joint)
      : SameShape(std::move(source)),
        name_(std::move(name)),
        joint_(std::move(joint)),
        details_(source_->details()) {
    for (Detail& detail : details_) detail.requested_spacing = spacing;
  }

  std::vector<Detail> details() const override { return details_; }
  std::string name() const override { return name_; }
  std::vector<Joint> joints() const override { return {joint_}; }

 private:
  std::string name_;
  Joint joint_;
  std::vector<Detail> details_;
};

class CoveredSource final : public SameShape {
 public:
  CoveredSource(SourcePtr source, std::shared_ptr<const LandCover> cover)
      : SameShape(std::move(source)), cover_(std::move(cover)) {}

  std::vector<const Source*> parts() const override { return source_->parts(); }
  const LandCover& land_cover() const override { return *cover_; }

 private:
  std::shared_ptr<const LandCover> cover_;
};

}  // namespace

SourcePtr named(SourcePtr source, std::string name, std::optional<double> spacing, Joint joint) {
  return std::make_shared<NamedSource>(std::move(source), std::move(name), spacing,
                                       std::move(joint));
}

SourcePtr covered(SourcePtr source, std::shared_ptr<const LandCover> cover) {
  return std::make_shared<CoveredSource>(std::move(source), std::move(cover));
}

}  // namespace underfoot
