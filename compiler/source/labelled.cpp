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
  bool is_height_field(const Box& box) const override { return source_->is_height_field(box); }
  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    source_->add_landmarks(box, limit, out);
  }

 protected:
  SourcePtr source_;
};

class NamedSource final : public SameShape {
 public:
  NamedSource(SourcePtr source, std::string name, std::optional<double> spacing)
      : SameShape(std::move(source)), name_(std::move(name)), details_(source_->details()) {
    for (Detail& detail : details_) detail.requested_spacing = spacing;
  }

  std::vector<Detail> details() const override { return details_; }
  std::string name() const override { return name_; }

 private:
  std::string name_;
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

SourcePtr named(SourcePtr source, std::string name, std::optional<double> spacing) {
  return std::make_shared<NamedSource>(std::move(source), std::move(name), spacing);
}

SourcePtr covered(SourcePtr source, std::shared_ptr<const LandCover> cover) {
  return std::make_shared<CoveredSource>(std::move(source), std::move(cover));
}

}  // namespace underfoot
