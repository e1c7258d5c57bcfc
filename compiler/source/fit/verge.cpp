#include "compiler/source/fit/verge.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <map>

#include "compiler/geo/nearest_segment.hpp"
#include "format/page.hpp"

namespace underfoot::fit {
namespace {

// In metres.
constexpr double kNarrowestVerge = 0.3;
/// The verge is made of panels, which are at most this long, and follow the rim this closely.
constexpr double kLongestPanel = 1, kPanelSlack = 0.01;
/// A rim that keeps this close to its smoothed heights needs no verge.
constexpr double kSmoothRim = 5e-4;
/// A panel begins this far inside the rim, so that no gap is left.
constexpr double kUnderRoad = 2 * kPanelSlack;

/// Whether it is a grid of heights. A network has those only where it is finer than elsewhere.
bool is_measured(const Detail& detail, const Detail& first) {
  if (detail.kind == Detail::Kind::network) return detail.spacing < first.spacing;
  return detail.kind != Detail::Kind::triangles;
}

/// Where two panels meet.
struct Mitre {
  Point at;
  double distance;     ///< Along the rim.
  const Field* field;  ///< The road's, beside the panel that begins here.
  double z = 0;
  Point outward{};  ///< The step that goes one metre further from the rim.
  bool is_corner = false;
  /// The change of grade here is spread over this many metres to each side, as posts would round
  /// a crease and leave a step.
  double rounding = 0, bend = 0;

  /// What that adds to the height at some distance from here.
  double rounded_by(double away) const {
    return away < rounding ? bend * (rounding - away) * (rounding - away) / (4 * rounding) : 0;
  }
};

struct Panel {
  Mitre from, to;
  uint32_t before, after;  ///< Its neighbours; at an open end, itself.

  Hull outline(double width) const {
    return {{from.at - from.outward * kUnderRoad, from.at + from.outward * width,
             to.at + to.outward * width, to.at - to.outward * kUnderRoad},
            4};
  }
  /// 0 on the first mitre and 1 on the second.
  double share_at(Point p) const {
    const double behind = cross(from.outward, p - from.at), ahead = cross(to.outward, to.at - p);
    return behind + ahead > 0 ? behind / (behind + ahead) : 0.5;
  }
};

/// Lays panels along one chain of a rim, and smooths its heights.
class PanelLayer {
 public:
  PanelLayer(const Rim& chain, double gradient)
      : chain_(chain), is_closed_(chain.front().from == chain.back().to) {
    for (const RimSegment& one : chain) {
      sums_.push_back(sums_.back() + one.length() * (one.from.z + one.to.z) / 2);
      distances_.push_back(distances_.back() + one.length());
    }
    place_mitres();
    find_directions();
    smooth_heights();
    limit_grade(gradient);
    round_creases();
  }

  void add_panels(std::vector<Panel>& out) const {
    const auto first = static_cast<uint32_t>(out.size());
    const auto last = first + static_cast<uint32_t>(mitres_.size()) - 2;
    for (uint32_t id = first; id <= last && mitres_.size() > 1; ++id) {
      out.push_back({mitres_[id - first], mitres_[id - first + 1],
                     id > first ? id - 1 : (is_closed_ ? last : id),
                     id < last ? id + 1 : (is_closed_ ? first : id)});
    }
  }

  /// How far the rim's heights are from the smoothed ones.
  double roughness() const {
    double most = 0;
    for (size_t k = 0, next = 1; k < chain_.size() && mitres_.size() > 1; ++k) {
      while (next + 1 < mitres_.size() && mitres_[next].distance < distances_[k]) ++next;
      const Mitre &a = mitres_[next - 1], &b = mitres_[next];
      const double z =
          std::lerp(a.z, b.z, (distances_[k] - a.distance) / (b.distance - a.distance));
      most = std::max(most, std::abs(z - chain_[k].from.z));
    }
    return most;
  }

 private:
  /// The field of a road may change along its rim, and a panel has only one.
  void place_mitres() {
    for (size_t first = 0, end = 0; first < chain_.size(); first = end) {
      std::vector<Vec3> line{chain_[first].from};
      for (; end < chain_.size() && chain_[end].field == chain_[first].field; ++end)
        line.push_back(chain_[end].to);
      const std::vector<size_t> kept = corners_to_keep(line, kPanelSlack, INFINITY);
      for (size_t k = 1; k < kept.size(); ++k) {
        const Point a = line[kept[k - 1]].plan(), b = line[kept[k]].plan();
        const auto count = static_cast<int>(std::ceil(length_of(b - a) / kLongestPanel));
        for (int part = 0; part < count; ++part) {
          const double share = 1.0 * part / count;
          mitres_.push_back(
              {along(a, b, share),
               std::lerp(distances_[first + kept[k - 1]], distances_[first + kept[k]], share),
               chain_[first].field});
        }
      }
    }
    mitres_.push_back({chain_.back().to.plan(), distances_.back(), chain_.back().field});
  }

  void find_directions() {
    constexpr double kCornerCosine = 0.9, kSharpestCosine = -0.5;
    const size_t panels = mitres_.size() - 1;
    const auto outward = [&](size_t k) { return left_of(unit(mitres_[k].at - mitres_[k + 1].at)); };
    for (size_t k = 0; k <= panels && panels > 0; ++k) {
      const Point before = outward(k > 0 ? k - 1 : (is_closed_ ? panels - 1 : 0));
      const Point after = outward(k < panels ? k : (is_closed_ ? 0 : panels - 1));
      mitres_[k].outward =
          (before + after) * (1 / (1 + std::max(dot(before, after), kSharpestCosine)));
      mitres_[k].is_corner = dot(before, after) < kCornerCosine || k == 0 || k == panels;
    }
  }

  /// The rim's height at a distance along it, and its integral up to there.
  std::pair<double, double> height_and_sum(double distance) const {
    const size_t k = std::lower_bound(distances_.begin() + 1, distances_.end() - 1, distance) -
                     distances_.begin() - 1;
    const double into = distance - distances_[k];
    const double z = std::lerp(chain_[k].from.z, chain_[k].to.z, into / chain_[k].length());
    return {z, sums_[k] + into * (chain_[k].from.z + z) / 2};
  }

  /// A mean that stops short of corners leaves a plane as it is.
  void smooth_heights() {
    for (size_t k = 0; k < mitres_.size(); ++k) {
      Mitre& own = mitres_[k];
      const double half = own.is_corner ? 0
                                        : std::min(own.distance - mitres_[k - 1].distance,
                                                   mitres_[k + 1].distance - own.distance);
      own.z = half > 0 ? (height_and_sum(own.distance + half).second -
                          height_and_sum(own.distance - half).second) /
                             (2 * half)
                       : height_and_sum(own.distance).first;
    }
  }

  /// Takes the mean of the nearest lines above and below that are nowhere too steep.
  void limit_grade(double gradient) {
    const size_t count = mitres_.size();
    std::vector<double> high, low;
    for (const Mitre& one : mitres_) high.push_back(one.z), low.push_back(one.z);
    const auto hold = [&](size_t k, size_t by) {
      const double most = gradient * length_of(mitres_[k].at - mitres_[by].at);
      high[k] = std::max(high[k], high[by] - most), low[k] = std::min(low[k], low[by] + most);
    };
    for (int round = 0; round < 2; ++round) {
      for (size_t k = 1; k < count; ++k) hold(k, k - 1);
      if (is_closed_) hold(0, count - 1);
      for (size_t k = count - 1; k > 0; --k) hold(k - 1, k);
      if (is_closed_) hold(count - 1, 0);
    }
    for (size_t k = 0; k < count; ++k) mitres_[k].z = (high[k] + low[k]) / 2;
    if (is_closed_) mitres_.back().z = mitres_.front().z;
  }

  void round_creases() {
    for (size_t k = 1; k + 1 < mitres_.size(); ++k) {
      Mitre& own = mitres_[k];
      const Mitre &before = mitres_[k - 1], &after = mitres_[k + 1];
      const double behind = own.distance - before.distance, ahead = after.distance - own.distance;
      own.rounding = own.is_corner ? 0 : std::min(behind, ahead) / 2;
      own.bend = (after.z - own.z) / ahead - (own.z - before.z) / behind;
    }
  }

  const Rim& chain_;
  bool is_closed_;
  std::vector<double> distances_{0}, sums_{0};
  std::vector<Mitre> mitres_;
};

/// The heights of the verge beside one of the road's fields.
class VergeField final : public Field {
 public:
  /// They are the road's own up to `fade.low` from the rim, and smooth from `fade.high`.
  VergeField(const Field& road, const std::vector<Panel>& panels,
             std::vector<NearestSegment::Segment> own, Interval fade)
      : road_(road), panels_(panels), nearest_(std::move(own)), fade_(fade) {}

  void sample_heights(std::span<const Point> points, std::span<double> heights) const override {
    for (size_t k = 0; k < points.size(); ++k)
      heights[k] = height_by(points[k], nearest_.to(points[k]).second);
  }

  Surface surface_at(Point p) const {
    constexpr double kStep = 1e-5;
    const uint32_t id = nearest_.to(p).second;
    const double z = height_by(p, id);
    Surface surface{z, static_cast<float>((height_by(p + Point{kStep, 0}, id) - z) / kStep),
                    static_cast<float>((height_by(p + Point{0, kStep}, id) - z) / kStep)};
    surface.field = this;
    return surface;
  }

 private:
  /// `id` is the nearest panel.
  double height_by(Point p, uint32_t id) const {
    const double distance = distance_to_segment(p, panels_[id].from.at, panels_[id].to.at);
    const double t = (distance - fade_.low) / (fade_.high - fade_.low);
    if (t >= 1) return smooth_at(p, id);
    const double rough = road_.height_at(p);
    return t <= 0 ? rough : std::lerp(rough, smooth_at(p, id), t * t * (3 - 2 * t));
  }

  double smooth_at(Point p, uint32_t id) const {
    // Around a corner, two panels are equally near.
    const double share = panels_[id].share_at(p);
    const Panel& panel = panels_[share < 0   ? panels_[id].before
                                 : share > 1 ? panels_[id].after
                                             : id];
    const double t = std::clamp(panel.share_at(p), 0.0, 1.0);
    const double length = panel.to.distance - panel.from.distance;
    return std::lerp(panel.from.z, panel.to.z, t) + panel.from.rounded_by(t * length) +
           panel.to.rounded_by((1 - t) * length);
  }

  const Field& road_;
  const std::vector<Panel>& panels_;
  NearestSegment nearest_;
  Interval fade_;
};

class VergedRoad final : public Source {
 public:
  VergedRoad(SourcePtr road, SourcePtr earlier, std::vector<Panel> panels, double spacing,
             double clearance)
      : road_(std::move(road)),
        earlier_(std::move(earlier)),
        panels_(std::move(panels)),
        spacing_(spacing),
        width_(std::max(kNarrowestVerge, 6 * spacing)),
        clearance_(clearance),
        bounds_(road_->bounds()),
        index_(
            panels_.size(), [&](uint32_t id) { return panels_[id].outline(width_); }, kPanelSlack) {
    std::map<const Field*, std::vector<NearestSegment::Segment>> by_field;
    for (uint32_t id = 0; id < panels_.size(); ++id) {
      by_field[panels_[id].from.field].push_back({panels_[id].from.at, panels_[id].to.at, id});
      bounds_ = bounds_.joined(panels_[id].outline(width_).box());
    }
    // No post of a cell that a rim cuts is further from it than this.
    const double cell = 1.5 * spacing + kPanelSlack;
    for (auto& [field, own] : by_field)
      fields_.try_emplace(field, *field, panels_, std::move(own), Interval{cell, width_ - cell});
    const std::vector<const Source*> parts = earlier_->parts();
    const std::vector<Joint> joints = earlier_->joints();
    for (size_t k = 0; k < parts.size(); ++k) {
      if (joints[k].fitting && parts[k]->bounds().touches(bounds_)) neighbours_.push_back(parts[k]);
    }
  }

  Box bounds() const override { return bounds_; }

  std::vector<Detail> details() const override {
    std::vector<Detail> details = road_->details();
    for (Detail& detail : details) {
      if (is_measured(detail, details.front()))
        detail.box = overlap_of(detail.box.grown(1.5 * width_), bounds_);
    }
    return details;
  }

  void sample(std::span<const Point> points, Columns& out) const override {
    Scratch& s = scratches_.local();
    s.road.around = out.around;
    road_->sample(points, s.road);
    out.clear();
    for (size_t k = 0; k < points.size(); ++k) {
      s.column.assign(s.road[k].begin(), s.road[k].end());
      for (const uint32_t id : index_.at(points[k])) add_verge(panels_[id], points[k], s);
      for (Surface& surface : s.column) {
        if (&surface != s.column.data()) surface.flags |= cell::kDeck;
        out.add(surface);
      }
      out.close_column();
    }
  }

  void add_break_lines(const Box& box, std::vector<BreakLine>& out) const override {
    road_->add_break_lines(box, out);
    for (const uint32_t id : index_.in(box)) {
      const Panel& panel = panels_[id];
      const auto corners = panel.outline(width_).corners;
      out.push_back({corners[1], corners[2], true});
      if (panel.before == id || panels_[panel.before].from.field != panel.from.field)
        out.push_back({corners[0], corners[1], panel.before == id});
      if (panel.after == id) out.push_back({corners[2], corners[3], true});
    }
  }

  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    road_->add_landmarks(box, limit, out);
    const std::vector<uint32_t> near = index_.in(box);
    const auto rows = static_cast<double>(near.size()) * kLongestPanel / spacing_;
    const int across = 6;
    const double apart = spacing_ * std::max(1.0, rows * across / static_cast<double>(limit));
    for (const uint32_t id : near) {
      const Panel& panel = panels_[id];
      const int count = 1 + static_cast<int>((panel.to.distance - panel.from.distance) / apart);
      for (int k = 0; k < count * across; ++k) {
        const int row = k / across;
        const double aside = width_ * (k % across + 0.99) / across;
        const Point p = along(panel.from.at + panel.from.outward * aside,
                              panel.to.at + panel.to.outward * aside, 1.0 * row / count);
        if (box.contains(p)) out.push_back(p);
      }
    }
  }

 private:
  struct Scratch {
    Columns road, other;
    std::vector<Surface> column;
  };

  void add_verge(const Panel& panel, Point p, Scratch& s) const {
    const Hull outline = panel.outline(width_);
    for (size_t k = 0; k < 4; ++k) {
      const Point a = outline.corners[k];
      if (cross(outline.corners[(k + 1) % 4] - a, p - a) < -1e-8) return;
    }
    // A pass of the road itself that is about as high comes first.
    const double level = (panel.from.z + panel.to.z) / 2;
    const auto is_near = [&](const Surface& own) {
      return std::abs(own.z - level) < 2 * clearance_;
    };
    if (std::ranges::any_of(s.column, is_near)) return;
    for (const Source* other : neighbours_) {
      other->sample({&p, 1}, s.other);
      if (!s.other[0].empty()) return;
    }
    const Surface verge = fields_.at(panel.from.field).surface_at(p);
    s.column.insert(std::ranges::upper_bound(s.column, verge.z, {}, &Surface::z), verge);
  }

  SourcePtr road_, earlier_;
  std::vector<Panel> panels_;
  double spacing_, width_, clearance_;
  Box bounds_;
  HullIndex index_;
  std::map<const Field*, VergeField> fields_;
  std::vector<const Source*> neighbours_;
  mutable tbb::enumerable_thread_specific<Scratch> scratches_;
};

}  // namespace

SourcePtr with_verge(SourcePtr road, const SourcePtr& earlier, const GradeRules& rules) {
  // `follow` adds its own grade to that of the verge's rim.
  constexpr double kShareOfSlope = 0.6;
  const std::vector<Detail> details = road->details();
  std::vector<Box> measured;
  double spacing = 0;
  for (const Detail& detail : details) {
    if (!is_measured(detail, details.front())) continue;
    measured.push_back(detail.box.grown(kPanelSlack));
    spacing = std::max(spacing, detail.spacing);
  }
  if (measured.empty()) return road;
  const BoxSet places(std::move(measured));
  Rim rim = parts_where(find_rim(*road, rules.clearance),
                        [&](const Vec3& p) { return places.contains(p.plan()); });
  std::erase_if(rim, [](const RimSegment& one) { return one.field == nullptr; });
  std::vector<Panel> panels;
  double roughness = 0;
  for (const Rim& chain : chains_of(rim)) {
    const PanelLayer layer(chain, kShareOfSlope * rules.gradient);
    layer.add_panels(panels);
    roughness = std::max(roughness, layer.roughness());
  }
  if (roughness <= kSmoothRim) return road;
  return std::make_shared<VergedRoad>(std::move(road), earlier, std::move(panels), spacing,
                                      rules.clearance);
}

}  // namespace underfoot::fit
