#include "compiler/readers/raster/joined_rasters.hpp"

#include <algorithm>

#include "compiler/geo/hull.hpp"

namespace underfoot {
namespace {

/// Pixels within which a rim is searched for. Further out, the bounds are near enough.
constexpr int kFurthestRim = 64;

class JoinedField final : public Field {
 public:
  explicit JoinedField(std::vector<JoinedPart> parts) : parts_(std::move(parts)) {
    for (const JoinedPart& part : parts_)
      pixel_ = std::min(pixel_, part.raster->details().front().spacing);
  }

  void sample_heights(std::span<const Point> points, std::span<double> heights) const override {
    std::ranges::fill(heights, NAN);
    const Box box = box_around(points);
    Columns columns;
    for (const JoinedPart& part : parts_) {
      if (!part.raster->bounds().grown(pixel_).touches(box)) continue;
      part.raster->sample(points, columns);
      for (size_t k = 0; k < points.size(); ++k) {
        if (!columns[k].empty()) heights[k] = columns[k].front().z;
      }
    }
    for (size_t k = 0; k < points.size(); ++k) {
      if (std::isnan(heights[k])) heights[k] = part_near(points[k]).field->height_at(points[k]);
    }
  }

 private:
  const JoinedPart& part_near(Point p) const {
    std::vector<BreakLine> rim;
    for (int pixels = 1; pixels <= kFurthestRim; pixels *= 2) {
      const Box near = Box{p.x, p.y, p.x, p.y}.grown(pixels * pixel_);
      for (const JoinedPart& part : parts_) {
        if (part.raster->bounds().touches(near)) part.raster->add_break_lines(near, rim);
        if (!rim.empty()) return part;
      }
    }
    return *std::ranges::min_element(parts_, {}, [&](const JoinedPart& part) {
      const Point nearest = nearest_in(part.raster->bounds(), p);
      return std::hypot(nearest.x - p.x, nearest.y - p.y);
    });
  }

  std::vector<JoinedPart> parts_;
  double pixel_ = INFINITY;
};

}  // namespace

void JoinableRaster::sample(std::span<const Point> points, Columns& out) const {
  raster_->sample(points, out);
  if (fields_.empty()) return;
  for (Surface& surface : out.all()) surface.field = fields_.back().get();
}

std::shared_ptr<const Field> joined_field(std::vector<JoinedPart> parts) {
  return std::make_shared<JoinedField>(std::move(parts));
}

}  // namespace underfoot
