#include "compiler/source/placed.hpp"

#include <map>
#include <numbers>
#include <utility>

#include "compiler/geo/footprint.hpp"
#include "compiler/source/derived_fields.hpp"
#include "format/page.hpp"

namespace underfoot {
namespace {

/// The cosine and sine of an angle in degrees.
Point direction_of(double degrees) {
  const double angle = std::fmod(degrees, 360);
  if (std::fmod(angle, 90) == 0) {
    constexpr Point kQuarters[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    return kQuarters[static_cast<int>(angle / 90) & 3];
  }
  return {std::cos(angle * std::numbers::pi / 180), std::sin(angle * std::numbers::pi / 180)};
}

/// A cell that follows the slanting sides of `boxes` closely, at a cost in step with their number.
double cell_for_turning(const std::vector<Box>& boxes, const Detail& like) {
  double area = 0, length = 0;
  for (const Box& box : boxes) {
    area += box.width() * box.height();
    length += box.width() + box.height();
  }
  const auto count = static_cast<double>(boxes.size());
  const double wanted = like.kind != Detail::Kind::triangles
                            ? std::min(like.spacing * kPageCells / 2, std::sqrt(area / 1024))
                            : std::sqrt(area / std::max(4096.0, 16 * count));
  return std::max(wanted, length / std::max(512.0, 64 * count));
}

class PlacedSource final : public Source {
 public:
  PlacedSource(SourcePtr source, const Placement& placement)
      : source_(std::move(source)), placement_(placement), turn_(direction_of(placement.yaw_deg)) {
    bounds_ = outward(source_->bounds()).box();
    details_ = source_->details();
    if (turn_.x == 0 || turn_.y == 0) {
      for (Detail& detail : details_) detail.box = outward(detail.box).box();
    } else if (!details_.empty()) {
      turn_details();
    }
  }

  Box bounds() const override { return bounds_; }
  std::vector<Detail> details() const override { return details_; }

  void sample(std::span<const Point> points, Columns& out) const override {
    std::vector<Point> own(points.size());
    for (size_t i = 0; i < points.size(); ++i) own[i] = inward(points[i]);
    sample_inward(own, out);
    const Field *last = nullptr, *last_placed = nullptr;
    for (Surface& surface : out.all()) {
      const Point gradient = turned({surface.dzdx, surface.dzdy});
      surface.z += placement_.z;
      surface.dzdx = static_cast<float>(gradient.x);
      surface.dzdy = static_cast<float>(gradient.y);
      if (surface.field == nullptr) {
        const Point slope = turned({surface.plane.dzdx, surface.plane.dzdy});
        surface.plane = Plane::through({placement_.x, placement_.y, placement_.z + surface.plane.z},
                                       slope.x, slope.y);
        continue;
      }
      if (std::exchange(last, surface.field) != surface.field)
        last_placed = fields_.find(last, *this, *last);
      surface.field = last_placed;
    }
  }

  void add_break_lines(const Box& box, std::vector<BreakLine>& out) const override {
    const size_t first = out.size();
    source_->add_break_lines(inward(box), out);
    for (BreakLine& line : std::span(out).subspan(first))
      line = {outward(line.from), outward(line.to), line.is_rim};
  }

  void add_faces(const Box& box, std::vector<MeshFace>& out) const override {
    const size_t first = out.size();
    source_->add_faces(inward(box), out);
    for (MeshFace& face : std::span(out).subspan(first)) {
      for (Vec3& corner : face.corners) corner = outward(corner);
    }
  }

  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    if (!box.touches(bounds_)) return;
    std::vector<Point> own;
    source_->add_landmarks(inward(overlap_of(box, bounds_)), limit, own);
    for (const Point& landmark : own) {
      const Point p = outward(landmark);
      if (box.contains(p)) out.push_back(p);
    }
  }

  std::optional<double> nearest_height(Point p) const override {
    const std::optional<double> z = source_->nearest_height(inward(p));
    return z ? std::optional(*z + placement_.z) : std::nullopt;
  }

 private:
  class PlacedField final : public Field {
   public:
    PlacedField(const PlacedSource& owner, const Field& field) : owner_(owner), field_(field) {}

    void sample_heights(std::span<const Point> points, std::span<double> heights) const override {
      std::vector<Point> own(points.size());
      for (size_t i = 0; i < points.size(); ++i) own[i] = owner_.inward(points[i]);
      field_.sample_heights(own, heights);
      for (double& z : heights) z += owner_.placement_.z;
    }

    bool is_bilinear_on(const Lattice& lattice, int level) const override {
      return (owner_.turn_.x == 0 || owner_.turn_.y == 0) &&
             field_.is_bilinear_on({owner_.inward(lattice.origin), lattice.base_spacing}, level);
    }

    void visit_creases(const Box& box, const CreaseVisitor& visit) const override {
      field_.visit_creases(owner_.inward(box), [&](std::span<Crease> creases) {
        for (Crease& crease : creases)
          crease = {owner_.outward(crease.from), owner_.outward(crease.to)};
        visit(creases);
      });
    }
    bool is_triangulated() const override { return field_.is_triangulated(); }

   private:
    const PlacedSource& owner_;
    const Field& field_;
  };

  void sample_inward(std::span<const Point> points, Columns& out) const {
    Neighbourhood* const around = out.around;
    if (around == nullptr) return source_->sample(points, out);
    const size_t first = around->thresholds.size();
    const Box box = std::exchange(around->box, inward(around->box));
    source_->sample(points, out);
    around->box = box;
    for (Threshold& own : std::span(around->thresholds).subspan(first))
      own.gradient = turned(own.gradient);
  }

  Point turned(Point p) const {
    return {turn_.x * p.x - turn_.y * p.y, turn_.y * p.x + turn_.x * p.y};
  }
  Point outward(Point p) const {
    const Point q = turned(p);
    return {q.x + placement_.x, q.y + placement_.y};
  }
  Vec3 outward(const Vec3& own) const {
    const Point p = outward(own.plan());
    return {p.x, p.y, own.z + placement_.z};
  }
  Point inward(Point p) const {
    const double x = p.x - placement_.x, y = p.y - placement_.y;
    return {turn_.x * x + turn_.y * y, turn_.x * y - turn_.y * x};
  }
  Hull outward(const Box& box) const {
    Hull hull = Hull::of(box);
    for (Point& corner : hull.corners) corner = outward(corner);
    return hull;
  }
  Box inward(const Box& box) const {
    Hull hull = Hull::of(box);
    for (Point& corner : hull.corners) corner = inward(corner);
    return hull.box();
  }

  /// The upright box around a turned one is mostly waste, so the footprint is covered anew.
  void turn_details() {
    // A reader's details differ only in their boxes and their spacing.
    const Detail first = details_.front();
    std::map<double, std::vector<Box>, std::greater<>> by_spacing;
    bounds_ = kNoBox;
    for (const Detail& detail : std::exchange(details_, {})) {
      by_spacing[detail.spacing].push_back(detail.box);
      bounds_ = bounds_.joined(outward(detail.box).box());
    }
    for (const auto& [spacing, boxes] : by_spacing) {
      Detail like = first;
      like.spacing = spacing;
      Footprint footprint(bounds_, cell_for_turning(boxes, like));
      for (const Box& box : boxes) footprint.add(outward(box));
      for (const Box& box : footprint.boxes())
        details_.push_back({box, like.kind, spacing, {}, like.has_fields});
    }
  }

  SourcePtr source_;
  Placement placement_;
  Point turn_;
  Box bounds_;
  std::vector<Detail> details_;
  DerivedFields<const Field*, PlacedField> fields_;
};

}  // namespace

Vec3 placed_point(const Vec3& own, const Placement& placement) {
  const Point turn = direction_of(placement.yaw_deg);
  return {turn.x * own.x - turn.y * own.y + placement.x,
          turn.y * own.x + turn.x * own.y + placement.y, own.z + placement.z};
}

SourcePtr place(SourcePtr source, const Placement& placement) {
  if (placement.x == 0 && placement.y == 0 && placement.z == 0 && placement.yaw_deg == 0) {
    return source;
  }
  return std::make_shared<PlacedSource>(std::move(source), placement);
}

}  // namespace underfoot
