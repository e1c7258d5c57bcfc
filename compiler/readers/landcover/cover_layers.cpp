#include "compiler/readers/landcover/cover_layers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "compiler/readers/landcover/vector_layer.hpp"
#include "compiler/readers/materials.hpp"

namespace underfoot {
namespace {

class LayeredCover final : public LandCover {
 public:
  LayeredCover(std::vector<CoverLayerPtr> layers, uint16_t bare, bool has_vegetation)
      : layers_(std::move(layers)), bare_(bare), has_vegetation_(has_vegetation) {}

  bool has_vegetation() const override { return has_vegetation_; }
  bool has_layers() const override { return true; }

  std::vector<const CoverRaster*> rasters() const override {
    std::vector<const CoverRaster*> all;
    for (const CoverLayerPtr& layer : layers_)
      std::ranges::copy(layer->rasters(), std::back_inserter(all));
    return all;
  }

  void add_break_lines(const Box& box, std::vector<BreakLine>& out) const override {
    for (const CoverLayerPtr& layer : layers_) layer->add_break_lines(box, out);
  }

  void sample(std::span<const Point> points, std::span<uint16_t> materials) const override {
    const std::vector<Cover> covers = painted(points);
    for (size_t i = 0; i < covers.size(); ++i) materials[i] = covers[i].material;
  }

  void sample_vegetation(std::span<const Point> points, std::span<float> densities) const override {
    const std::vector<Cover> covers = painted(points);
    for (size_t i = 0; i < covers.size(); ++i) densities[i] = covers[i].vegetation;
  }

 private:
  std::vector<Cover> painted(std::span<const Point> points) const {
    std::vector<Cover> covers(points.size(), Cover{bare_, -1});
    for (const CoverLayerPtr& layer : layers_) layer->paint(points, covers);
    return covers;
  }

  std::vector<CoverLayerPtr> layers_;
  uint16_t bare_;
  bool has_vegetation_;
};

}  // namespace

Crs cover_crs(const LandCoverSpec& spec, const Crs& own, const Opening& opening) {
  Crs crs = spec.crs ? Crs::parse(*spec.crs, spec.where) : own;
  if (opening.crs.empty() && !crs.metric()) {
    throw Error(fmt::format("{}: is in \"{}\", and the terrain has no CRS; set the layout's crs",
                            spec.path.string(), crs.name()));
  }
  return crs;
}

std::shared_ptr<const LandCover> open_land_cover(const std::vector<LandCoverSpec>& specs,
                                                 const Box& bounds, const Opening& opening) {
  // Zones are snapped outward, so cells at the rim have their centres outside the bounds.
  const Box area = bounds.grown(std::max(bounds.width(), bounds.height()) / 32 + 1);
  std::vector<CoverLayerPtr> layers;
  for (const LandCoverSpec& spec : specs) {
    CoverLayerPtr layer = has_features(spec) ? open_polygon_cover(spec, area, opening)
                                             : open_raster_cover(spec, area, opening);
    if (layer) {
      layers.push_back(std::move(layer));
    } else {
      opening.reporter.warn(spec.path.string() +
                            ": has nothing over the terrain, so it is ignored; check its crs");
    }
  }
  if (layers.empty() && opening.bare_material == kDefaultMaterial)
    return std::make_shared<LandCover>();
  // Only a built-in legend has densities of its own.
  const auto has_legend = [](const LandCoverSpec& spec) { return spec.legend.has_value(); };
  return std::make_shared<LayeredCover>(std::move(layers), opening.bare_material,
                                        std::ranges::any_of(specs, has_legend));
}

}  // namespace underfoot
