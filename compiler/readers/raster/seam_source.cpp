#include "compiler/readers/raster/seam_source.hpp"

#include "compiler/geo/hull_index.hpp"
#include "compiler/source/cracks.hpp"
#include "format/page.hpp"

namespace underfoot {
namespace {

/// A reprojected raster may end this far from its rim.
constexpr double kRimSlack = 1e-4;

class SeamSource final : public Source, public Field {
 public:
  SeamSource(SourcePtr raster, std::vector<SeamStrip> strips, uint16_t material)
      : raster_(std::move(raster)), strips_(std::move(strips)), material_(material) {
    double margin = kRimSlack;
    for (const SeamStrip& strip : strips_) {
      reach_ = reach_.joined(strip.outline().box());
      widest_ = std::max({widest_, strip.first_width, strip.last_width});
      margin = std::max(margin, 2 * strip.overlap());
    }
    index_ = HullIndex(
        strips_.size(), [this](uint32_t id) { return strips_[id].outline(); }, margin);
    bounds_ = raster_->bounds().joined(reach_);
    reach_ = reach_.grown(margin);
    find_open_ends();
  }

  const std::vector<SeamStrip>& strips() const { return strips_; }

  Box bounds() const override { return bounds_; }

  std::vector<Detail> details() const override {
    std::vector<Detail> details = raster_->details();
    for (Detail& detail : details) {
      const Box near = detail.box.grown(widest_);
      for (const uint32_t id : index_.in(near)) {
        const Box strip = strips_[id].outline().box();
        if (strip.touches(near)) detail.box = detail.box.joined(overlap_of(strip, near));
      }
    }
    return details;
  }

  void sample(std::span<const Point> points, Columns& out) const override {
    if (!reach_.touches(box_around(points))) return raster_->sample(points, out);
    Columns own;
    own.around = out.around;
    raster_->sample(points, own);
    out.clear();
    for (size_t i = 0; i < points.size(); ++i) {
      for (const Surface& surface : own[i]) out.add(surface);
      if (const SeamStrip* strip = own[i].empty() ? strip_at(points[i]) : nullptr)
        out.add(surface_of(*strip, points[i], out.around));
      out.close_column();
    }
  }

  void add_break_lines(const Box& box, std::vector<BreakLine>& out) const override {
    raster_->add_break_lines(box, out);
    // The long sides of a strip are rims, and so are break lines already.
    for (const uint32_t id : index_.in(box)) {
      for (const BreakLine& end : strips_[id].ends()) out.push_back(end);
    }
  }

  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    raster_->add_landmarks(box, limit, out);
  }

  void sample_heights(std::span<const Point> points, std::span<double> heights) const override {
    for (size_t k = 0; k < points.size(); ++k)
      heights[k] = height_by(nearest_strip(points[k]), points[k]);
  }

 private:
  void find_open_ends() {
    for (SeamStrip& strip : strips_) strip.starts_open = strip.ends_open = true;
    const auto is_open = [this](const SeamStrip& strip, double x) {
      return strip_at(strip.place(x, strip.width_at(x) / 2)) == nullptr;
    };
    std::vector<std::pair<bool, bool>> open;
    open.reserve(strips_.size());
    for (const SeamStrip& strip : strips_) {
      open.emplace_back(is_open(strip, -strip.overlap()),
                        is_open(strip, strip.length + strip.overlap()));
    }
    for (size_t k = 0; k < strips_.size(); ++k)
      std::tie(strips_[k].starts_open, strips_[k].ends_open) = open[k];
  }

  const SeamStrip* strip_at(Point p) const {
    for (const uint32_t id : index_.at(p)) {
      if (strips_[id].holds(p)) return &strips_[id];
    }
    return nullptr;
  }

  const SeamStrip& nearest_strip(Point p) const {
    const Point inside = nearest_in(reach_, p);
    std::vector<uint32_t> near;
    for (double radius = widest_; near.empty(); radius *= 2)
      near = index_.in(Box{inside.x, inside.y, inside.x, inside.y}.grown(radius));
    return strips_[std::ranges::min(near, {}, [&](uint32_t id) {
      const SeamStrip& strip = strips_[id];
      const Point at = strip.in_frame(p);
      return std::hypot(at.x - std::clamp(at.x, 0.0, strip.length),
                        at.y - std::clamp(at.y, 0.0, strip.width_at(at.x)));
    })];
  }

  /// Straight across the strip, and past either rim the ground that lies there.
  static double height_by(const SeamStrip& strip, Point p) {
    const Point at = strip.in_frame(p);
    const double width = strip.width_at(at.x);
    if (at.y <= 0) return strip.near->height_at(p);
    if (at.y >= width) return strip.far->height_at(p);
    return std::lerp(strip.near->height_at(strip.place(at.x, 0)),
                     strip.far->height_at(strip.place(at.x, width)), at.y / width);
  }

  /// Strips cross in a corner. Each counts for all at its own two rims and for nothing at an open
  /// end, so that there is no step at either. Some strip holds `p`.
  double blended_height(Point p) const {
    double sum = 0, weights = 0;
    for (const uint32_t id : index_.at(p)) {
      const SeamStrip& strip = strips_[id];
      if (!strip.holds(p)) continue;
      const Point at = strip.in_frame(p);
      const double to_end = std::min(strip.starts_open ? at.x : strip.length,
                                     strip.ends_open ? strip.length - at.x : strip.length);
      const double weight =
          std::max(to_end, kRimTolerance) / strip.length /
          std::max(at.y * (strip.width_at(at.x) - at.y), kRimTolerance * kRimTolerance);
      sum += weight * height_by(strip, p);
      weights += weight;
    }
    return sum / weights;
  }

  Surface surface_of(const SeamStrip& strip, Point p, Neighbourhood* around) const {
    const Point at = strip.in_frame(p);
    const double width = strip.width_at(at.x), step = strip.overlap();
    const auto height = [&](double x, double y) { return height_by(strip, strip.place(x, y)); };
    const double along = (height(at.x + step, at.y) - height(at.x - step, at.y)) / (2 * step);
    const double across = (height(at.x, width) - height(at.x, 0)) / std::max(width, step);
    bool is_filled = strip.is_filled;
    const auto was_filled = [this](uint32_t id) { return strips_[id].is_filled; };
    if (around != nullptr && index_.any_in(around->box, was_filled))
      is_filled = around->flags_vary = true;
    return {.z = blended_height(p),
            .dzdx = static_cast<float>(along * strip.way.x + across * strip.way.y),
            .dzdy = static_cast<float>(along * strip.way.y - across * strip.way.x),
            .material = material_,
            .flags = is_filled ? cell::kFilled : uint16_t{0},
            .field = this};
  }

  SourcePtr raster_;
  std::vector<SeamStrip> strips_;
  uint16_t material_;
  Box bounds_, reach_ = kNoBox;
  double widest_ = 0;
  HullIndex index_;
};

}  // namespace

bool SeamStrip::holds(Point p) const {
  const Point at = in_frame(p);
  return at.x >= -(starts_open ? kRimTolerance : overlap()) &&
         at.x <= length + (ends_open ? kRimTolerance : overlap()) && at.y >= -kRimSlack &&
         at.y <= width_at(at.x) + kRimSlack;
}

std::vector<BreakLine> SeamStrip::ends() const {
  const std::array<Point, 4> corners = outline().corners;
  std::vector<BreakLine> lines;
  if (starts_open && first_width > kRimTolerance) lines.push_back({corners[0], corners[1], true});
  if (ends_open && last_width > kRimTolerance) lines.push_back({corners[2], corners[3], true});
  return lines;
}

SeamedRaster with_strips(SourcePtr raster, std::vector<SeamStrip> strips, uint16_t material) {
  const auto source = std::make_shared<SeamSource>(std::move(raster), std::move(strips), material);
  SeamedRaster seamed{source, source.get(), {}};
  for (const SeamStrip& strip : source->strips()) {
    for (const BreakLine& end : strip.ends()) seamed.ends.push_back(end);
  }
  return seamed;
}

}  // namespace underfoot
