// Rasters that are joined by seams share one field, so that pages have no edge between them.
#pragma once

#include <memory>
#include <vector>

#include "compiler/source/source.hpp"

namespace underfoot {

/// A raster with its seams, whose field can be exchanged while the scene is being opened.
class JoinableRaster final : public Source {
 public:
  explicit JoinableRaster(SourcePtr raster) : raster_(std::move(raster)) {}

  /// Nothing may be sampling it.
  void take_field(std::shared_ptr<const Field> field) { fields_.push_back(std::move(field)); }

  Box bounds() const override { return raster_->bounds(); }
  std::vector<Detail> details() const override { return raster_->details(); }
  void sample(std::span<const Point> points, Columns& out) const override;
  void add_break_lines(const Box& box, std::vector<BreakLine>& out) const override {
    raster_->add_break_lines(box, out);
  }
  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    raster_->add_landmarks(box, limit, out);
  }

 private:
  SourcePtr raster_;
  /// The last one counts. The others are kept, since a field lives as long as its source.
  std::vector<std::shared_ptr<const Field>> fields_;
};

struct JoinedPart {
  SourcePtr raster;    ///< With its seams.
  const Field* field;  ///< The raster's own, which goes on past its rim.
};

/// The height of the last of `parts` that has a surface at a point, or else of one that is near.
std::shared_ptr<const Field> joined_field(std::vector<JoinedPart> parts);

}  // namespace underfoot
