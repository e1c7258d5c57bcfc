// Scenes made of functions, whose right answers are known everywhere.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "compiler/scene.hpp"
#include "compiler/source/labelled.hpp"

namespace underfoot::testing {

/// What a HeightFunction returns where its surface is absent.
inline constexpr double kNoSurface = std::numeric_limits<double>::quiet_NaN();
using HeightFunction = std::function<double(double x, double y)>;

struct AnalyticLayer {
  HeightFunction height;
  uint16_t material = kNoMaterial;
  uint16_t flags = 0;
};

/// Has its layers' surfaces inside `box`, except one with less than 1 m free above it.
class AnalyticSource : public Source {
 public:
  /// `spacing` 0 is as a mesh has it. `height_field` is the answer of is_height_field().
  AnalyticSource(Box box, double spacing, std::vector<AnalyticLayer> layers,
                 bool height_field = false)
      : box_(box), spacing_(spacing), layers_(std::move(layers)), height_field_(height_field) {}

  Box bounds() const override { return box_; }
  std::vector<Detail> details() const override {
    return {{box_, spacing_ > 0 ? Detail::Kind::grid : Detail::Kind::triangles, spacing_}};
  }
  bool is_height_field(const Box&) const override { return height_field_; }
  void add_landmarks(const Box&, size_t, std::vector<Point>&) const override {}

  void sample(std::span<const Point> points, Columns& out) const override {
    out.clear();
    std::vector<Surface> column;
    for (const Point p : points) {
      column.clear();
      for (const AnalyticLayer& layer : layers_) {
        const double z = box_.contains(p) ? layer.height(p.x, p.y) : kNoSurface;
        if (std::isnan(z)) continue;
        column.push_back({z, slope(layer, p, z, kStep, 0), slope(layer, p, z, 0, kStep),
                          layer.material, layer.flags});
      }
      std::sort(column.begin(), column.end(), [](auto& a, auto& b) { return a.z < b.z; });
      for (size_t k = 0; k < column.size(); ++k) {
        if (k + 1 == column.size() || column[k + 1].z - column[k].z >= 1) out.add(column[k]);
      }
      out.close_column();
    }
  }

 private:
  static constexpr double kStep = 1e-6;

  /// Looks backward where looking forward crosses an edge.
  static float slope(const AnalyticLayer& layer, Point p, double z, double dx, double dy) {
    const double forward = (layer.height(p.x + dx, p.y + dy) - z) / kStep;
    if (std::abs(forward) < 100) return static_cast<float>(forward);
    const double backward = (z - layer.height(p.x - dx, p.y - dy)) / kStep;
    return std::abs(backward) < 100 ? static_cast<float>(backward) : 0.0F;
  }

  Box box_;
  double spacing_;
  std::vector<AnalyticLayer> layers_;
  bool height_field_;
};

/// One surface with no step in it, like a DEM.
inline SourcePtr height_field(Box box, double spacing, HeightFunction height,
                              uint16_t material = kNoMaterial) {
  return std::make_shared<AnalyticSource>(
      box, spacing, std::vector<AnalyticLayer>{{std::move(height), material}}, true);
}

/// Any surfaces, like a mesh.
inline SourcePtr layered(Box box, double spacing, std::vector<AnalyticLayer> layers) {
  return std::make_shared<AnalyticSource>(box, spacing, std::move(layers));
}

/// Each source replaces those before it, wherever it has a surface.
class ReplacingSources : public Source {
 public:
  explicit ReplacingSources(std::vector<SourcePtr> sources) : sources_(std::move(sources)) {}

  Box bounds() const override {
    Box box = sources_.front()->bounds();
    for (const SourcePtr& source : sources_) box = box.joined(source->bounds());
    return box;
  }
  std::vector<Detail> details() const override {
    std::vector<Detail> all;
    for (const SourcePtr& source : sources_) {
      for (const Detail& detail : source->details()) all.push_back(detail);
    }
    return all;
  }
  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    for (const SourcePtr& source : sources_) source->add_landmarks(box, limit, out);
  }
  void sample(std::span<const Point> points, Columns& out) const override {
    std::vector<Columns> each(sources_.size());
    for (size_t s = 0; s < sources_.size(); ++s) sources_[s]->sample(points, each[s]);
    out.clear();
    for (size_t k = 0; k < points.size(); ++k) {
      size_t s = sources_.size() - 1;
      while (s > 0 && each[s][k].empty()) --s;
      for (Surface surface : each[s][k]) {
        surface.source = s;
        out.add(surface);
      }
      out.close_column();
    }
  }
  std::vector<const Source*> parts() const override {
    std::vector<const Source*> all;
    all.reserve(sources_.size());
    for (const SourcePtr& source : sources_) all.push_back(source.get());
    return all;
  }

 private:
  std::vector<SourcePtr> sources_;
};

class AnalyticLandCover : public LandCover {
 public:
  explicit AnalyticLandCover(std::function<uint16_t(Point)> material)
      : material_(std::move(material)) {}
  void sample(std::span<const Point> points, std::span<uint16_t> materials) const override {
    std::transform(points.begin(), points.end(), materials.begin(), material_);
  }

 private:
  std::function<uint16_t(Point)> material_;
};

/// A scene in "site.toml" with sources "source0", "source1", ..., and materials "material0" to
/// "material7". Land cover is material 0, and the lattice's origin is (0, 0).
inline Scene analytic_scene(std::vector<SourcePtr> sources, double base_spacing = 1) {
  Scene scene;
  scene.layout.file = "site.toml";
  scene.lattice.base_spacing = base_spacing;
  for (int id = 0; id < 8; ++id) {
    scene.materials.push_back({"material" + std::to_string(id), 0.8F, 0.5F, 0.01F, 0, {}});
  }
  for (size_t k = 0; k < sources.size(); ++k)
    sources[k] = named(sources[k], "source" + std::to_string(k));
  scene.surfaces = sources.size() == 1 ? sources[0] : std::make_shared<ReplacingSources>(sources);
  return scene;
}

inline void add_zone(Scene& scene, const std::string& name, Box bounds, double spacing) {
  const std::string where = "site.toml:" + std::to_string(scene.layout.zones.size() + 1);
  scene.layout.zones.push_back({where, name, bounds, spacing});
}

}  // namespace underfoot::testing
