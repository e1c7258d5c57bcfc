// Scenes made of functions, whose right answers are known everywhere.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <numbers>
#include <string>
#include <vector>

#include "compiler/scene.hpp"
#include "compiler/source/labelled.hpp"
#include "compiler/source/stack.hpp"

namespace underfoot::testing {

/// Continuous, and defined everywhere.
using HeightFunction = std::function<double(double x, double y)>;

struct AnalyticLayer {
  HeightFunction height;
  Outline area = {};  ///< Any simple polygon, counter-clockwise. Empty for the whole source.
  uint16_t material = kNoMaterial;
  uint16_t flags = 0;

  bool holds(Point p) const {
    bool inside = area.empty();
    for (size_t k = 0; k < area.size(); ++k) {
      const Point a = area[k], b = area[(k + 1) % area.size()];
      inside ^= (a.y > p.y) != (b.y > p.y) && p.x < a.x + (p.y - a.y) / (b.y - a.y) * (b.x - a.x);
    }
    return inside;
  }
};

inline Outline disc(Point centre, double radius) {
  Outline outline(256);
  for (size_t k = 0; k < outline.size(); ++k) {
    const double angle = 2 * std::numbers::pi * k / outline.size();
    outline[k] = {centre.x + radius * std::cos(angle), centre.y + radius * std::sin(angle)};
  }
  return outline;
}

/// Has its layers' surfaces inside `box`, except one with less than 1 m free above it. Where two
/// layers overlap, the later must lie higher.
class AnalyticSource : public Source {
 public:
  /// `spacing` 0 leaves the zones to the scanner.
  AnalyticSource(Box box, double spacing, std::vector<AnalyticLayer> layers)
      : box_(box), spacing_(spacing) {
    for (AnalyticLayer& layer : layers) layers_.emplace_back().layer = std::move(layer);
  }

  Box bounds() const override { return box_; }
  std::vector<Detail> details() const override {
    return {{box_, spacing_ > 0 ? Detail::Kind::grid : Detail::Kind::triangles, spacing_}};
  }
  void add_landmarks(const Box&, size_t, std::vector<Point>&) const override {}

  void add_break_lines(const Box&, std::vector<BreakLine>& out) const override {
    add_sides_of(box_, true, out);
    for (const LayerField& own : layers_) {
      const Outline& area = own.layer.area;
      for (size_t k = 0; k < area.size(); ++k)
        out.push_back({area[k], area[(k + 1) % area.size()]});
    }
  }

  void sample(std::span<const Point> points, Columns& out) const override {
    out.clear();
    std::vector<Surface> column;
    for (const Point p : points) {
      column.clear();
      for (const LayerField& own : layers_) {
        if (box_.contains(p) && own.layer.holds(p)) column.push_back(own.surface_at(p));
      }
      for (size_t k = 0; k < column.size(); ++k) {
        if (k + 1 == column.size() || is_above(column[k + 1], column[k], 1, out.around))
          out.add(column[k]);
      }
      out.close_column();
    }
  }

 private:
  struct LayerField : Field {
    AnalyticLayer layer;

    void sample_heights(std::span<const Point> points, std::span<double> heights) const override {
      std::ranges::transform(points, heights.begin(),
                             [&](Point p) { return layer.height(p.x, p.y); });
    }

    Surface surface_at(Point p) const {
      constexpr double kStep = 1e-6;
      const double z = layer.height(p.x, p.y);
      return {z,
              static_cast<float>((layer.height(p.x + kStep, p.y) - z) / kStep),
              static_cast<float>((layer.height(p.x, p.y + kStep) - z) / kStep),
              layer.material,
              layer.flags,
              0,
              this};
    }
  };

  Box box_;
  double spacing_;
  std::vector<LayerField> layers_;
};

inline SourcePtr layered(Box box, double spacing, std::vector<AnalyticLayer> layers) {
  return std::make_shared<AnalyticSource>(box, spacing, std::move(layers));
}

/// One surface, like a DEM.
inline SourcePtr height_field(Box box, double spacing, HeightFunction height,
                              uint16_t material = kNoMaterial) {
  return layered(box, spacing, {{std::move(height), {}, material}});
}

class AnalyticLandCover : public LandCover {
 public:
  explicit AnalyticLandCover(std::function<uint16_t(Point)> material)
      : material_(std::move(material)) {}
  void sample(std::span<const Point> points, std::span<uint16_t> materials) const override {
    std::transform(points.begin(), points.end(), materials.begin(), material_);
  }

  bool has_layers() const override { return true; }
  bool follows_cells_of(double) const override { return true; }

 private:
  std::function<uint16_t(Point)> material_;
};

/// A scene in "site.toml" with sources "source0", "source1", ..., and materials "material0" to
/// "material7". Each source replaces those before it. Land cover is material 0, and the lattice's
/// origin is (0, 0).
inline Scene analytic_scene(const std::vector<SourcePtr>& sources, double base_spacing = 1) {
  Scene scene;
  scene.layout.file = "site.toml";
  scene.lattice.base_spacing = base_spacing;
  for (int id = 0; id < 8; ++id) {
    scene.materials.push_back({"material" + std::to_string(id), 0.8F, 0.5F, 0.01F, 0, {}});
  }
  for (size_t k = 0; k < sources.size(); ++k) {
    scene.surfaces = combine(scene.surfaces, named(sources[k], "source" + std::to_string(k)),
                             Combine::replace, 1);
  }
  return scene;
}

inline void add_zone(Scene& scene, const std::string& name, Box bounds, double spacing) {
  const std::string where = "site.toml:" + std::to_string(scene.layout.zones.size() + 1);
  scene.layout.zones.push_back({where, name, bounds, spacing});
}

}  // namespace underfoot::testing
