#include "compiler/readers/opendrive/network_source.hpp"

#include "base/error.hpp"
#include "compiler/geo/footprint.hpp"
#include "format/convex.hpp"
#include "format/page.hpp"
#include "format/provenance.hpp"

namespace underfoot::opendrive {
namespace {

/// In metres. The scanner refines this where a road needs it.
constexpr double kNetworkSpacing = 1;
constexpr double kFootprintCell = 16;

class NetworkSource final : public Source {
 public:
  NetworkSource(std::unique_ptr<const Pavement> pavement, std::vector<BreakLine> lines,
                std::unique_ptr<GridMap> map)
      : pavement_(std::move(pavement)), map_(std::move(map)), lines_(std::move(lines)) {
    for (BreakLine& line : lines_) {
      line.from = outward(line.from), line.to = outward(line.to);
      bounds_ = bounds_.joined(line.hull().box());
    }
    bounds_ = bounds_.grown(2 * kTouch);
    map_->cover(bounds_.grown(kPageCells * kNetworkSpacing));
    line_index_ = HullIndex(
        lines_.size(), [&](uint32_t id) { return lines_[id].hull(); }, 0);
    find_details();
  }

  Box bounds() const override { return bounds_; }
  std::vector<Detail> details() const override { return details_; }

  void sample(std::span<const Point> points, Columns& out) const override {
    out.clear();
    for (const Point p : points) {
      if (bounds_.contains(p)) add_column(p, out);
      out.close_column();
    }
  }

  void add_break_lines(const Box& box, std::vector<BreakLine>& out) const override {
    for (const uint32_t id : line_index_.in(box)) out.push_back(lines_[id]);
  }

  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    if (!box.touches(bounds_)) return;
    add_points_beside_lines(box, out);
    Outline corners = outline_of(overlap_of(box, bounds_));
    for (Point& corner : corners) corner = map_->to_grid(corner).at;
    const Box own = box_around(corners);
    std::map<const Relief*, Box> reliefs;
    std::vector<const Relief*> in_order;
    for (const uint32_t id : pavement_->areas_near(own)) {
      const Pavement::Area& area = pavement_->areas()[id];
      if (area.relief == nullptr || area.relief->record.is_friction || !area.box.touches(own))
        continue;
      const auto [entry, is_new] = reliefs.emplace(area.relief, kNoBox);
      entry->second = entry->second.joined(overlap_of(own, area.box));
      if (is_new) in_order.push_back(area.relief);
    }
    std::vector<Point> posts;
    for (const Relief* relief : in_order) relief->add_landmarks(reliefs[relief], limit, posts);
    map_->to_database(posts);
    std::ranges::copy_if(posts, std::back_inserter(out), [&](Point p) { return box.contains(p); });
  }

 private:
  Point outward(Point p) const {
    map_->to_database({&p, 1});
    if (!(length_of(p) < 4 * kMaxCoordinate)) {
      throw Error(pavement_->network().file +
                  ": lies where the database's CRS is not defined; check its geoReference, or give "
                  "crs or place");
    }
    return p;
  }

  Hull outward(Hull hull) const {
    for (Point& corner : hull.corners) corner = outward(corner);
    return hull;
  }

  void find_details() {
    Footprint all(bounds_, kFootprintCell);
    for (const Run& run : pavement_->lanes().runs()) {
      for (size_t slab = 0; slab + 1 < run.lines.size(); ++slab)
        all.add(outward(run.hull_of(slab)), kTouch);
    }
    std::map<double, Footprint> measured;
    for (const Pavement::Area& area : pavement_->areas()) {
      if (area.filler) all.add(outward(Hull::of(area.box)), kTouch);
      if (area.relief == nullptr || area.relief->spacing >= kNetworkSpacing) continue;
      const double spacing = area.relief->spacing;
      Footprint& own =
          measured.try_emplace(spacing, bounds_, std::max(spacing * 16, 0.25)).first->second;
      if (!area.run) own.add(outward(Hull::of(area.box)));
      // The outline of a run has a corner on each side for every cross line.
      const Polygon& ring = area.outline;
      for (size_t k = 0, last = ring.size() - 1; area.run && 2 * k + 2 < ring.size(); ++k) {
        const Hull slab{{ring[k], ring[k + 1], ring[last - k - 1], ring[last - k]}, 4};
        if (is_attached(area.relief->record) || area.relief->bounds.touches(slab.box()))
          own.add(outward(slab));
      }
    }
    details_ = details_in(all.boxes(), Detail::Kind::network, kNetworkSpacing);
    for (const auto& [spacing, footprint] : measured) {
      for (const Box& box : footprint.boxes())
        details_.push_back({box, Detail::Kind::network, spacing});
    }
  }

  void add_column(Point p, Columns& out) const {
    thread_local std::vector<Layer> column;
    const GridPoint own = map_->to_grid(p);
    const auto outward_slope = [&](Point slope) {
      return Point{dot(slope, own.per_x), dot(slope, own.per_y)};
    };
    const size_t known = out.around != nullptr ? out.around->thresholds.size() : 0;
    pavement_->find_column(own.at, column, out.around);
    for (size_t k = known; out.around != nullptr && k < out.around->thresholds.size(); ++k)
      out.around->thresholds[k].gradient = outward_slope(out.around->thresholds[k].gradient);
    for (size_t k = 0; k < column.size() && column.size() > 1; ++k) column[k].height_at(own.at);
    std::ranges::sort(column, {}, &Layer::z);
    const double lift = pavement_->network().offset.z;
    for (Layer& layer : column) {
      Surface surface = surface_of(layer, own.at);
      const Point slope = outward_slope({surface.dzdx, surface.dzdy});
      surface.z += lift;
      surface.dzdx = static_cast<float>(slope.x), surface.dzdy = static_cast<float>(slope.y);
      surface.flags = &layer == column.data() ? 0 : cell::kDeck;
      surface.field =
          mapped_.find({layer.field, nullptr}, [this, lift, field = layer.field](Point at) {
            return field->height_at(map_->to_grid(at).at) + lift;
          });
      if (layer.friction != nullptr) {
        surface.material =
            pavement_->frictions().find(layer.material, layer.friction->height_at(own.at));
        if (out.around != nullptr) out.around->materials_vary = true;
      }
      out.add(surface);
    }
  }

  /// A kerb or a corner may be narrower than the scanner's cells, of which a box has eight across.
  void add_points_beside_lines(const Box& box, std::vector<Point>& out) const {
    const double step = std::max(box.width(), box.height()) / 16;
    double next = step / 2;
    for (const uint32_t id : line_index_.in(box)) {
      const BreakLine& line = lines_[id];
      const Interval part = clip_segment(line.from, line.to, box);
      const double length = length_of(line.to - line.from);
      if (part.empty() || !(step > 0 && length > 0)) continue;
      const Point aside = left_of(line.to - line.from) * (kLeastTolerance / length);
      for (; next < (part.high - part.low) * length; next += step) {
        const Point on = along(line.from, line.to, part.low + next / length);
        if (box.contains(on + aside)) out.push_back(on + aside);
        if (box.contains(on - aside) && !line.is_rim) out.push_back(on - aside);
      }
      next -= (part.high - part.low) * length;
    }
  }

  std::unique_ptr<const Pavement> pavement_;
  std::unique_ptr<GridMap> map_;
  std::vector<BreakLine> lines_;
  HullIndex line_index_;
  Box bounds_ = kNoBox;
  std::vector<Detail> details_;
  Formulas mapped_;
};

}  // namespace

SourcePtr source_of(std::unique_ptr<const Pavement> pavement, std::vector<BreakLine> lines,
                    std::unique_ptr<GridMap> map) {
  return std::make_shared<NetworkSource>(std::move(pavement), std::move(lines), std::move(map));
}

}  // namespace underfoot::opendrive
