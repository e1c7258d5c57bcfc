#include "compiler/scene.hpp"

#include <fmt/core.h>

#include <numbers>

#include "base/error.hpp"
#include "compiler/fit_source.hpp"
#include "compiler/misplaced.hpp"
#include "compiler/readers/landcover/cover_layers.hpp"
#include "compiler/readers/materials.hpp"
#include "compiler/readers/raster/seams.hpp"
#include "compiler/readers/road_materials.hpp"
#include "compiler/rim_steps.hpp"
#include "compiler/scene_opener.hpp"
#include "compiler/source/labelled.hpp"
#include "compiler/source/placed.hpp"
#include "compiler/source/stack.hpp"

namespace underfoot {
namespace {

Crs named_crs(const Layout& layout) {
  if (!layout.crs) return {};
  Crs crs = Crs::parse(*layout.crs, layout.file);
  if (!crs.metric()) {
    throw Error(fmt::format(
        "{}: crs is \"{}\", but the database's must be projected and in metres; name such a one, "
        "or leave it out. To say what a raster is in, give crs in its [[source]] (--source-crs)",
        layout.file.string(), crs.name()));
  }
  if (!crs.faces_east_and_north()) {
    throw Error(fmt::format(
        "{}: crs is \"{}\", which has an axis that points west or south, but the database's point "
        "east and north; name such a one, or leave it out. To say what a raster is in, give crs in "
        "its [[source]] (--source-crs)",
        layout.file.string(), crs.name()));
  }
  crs.settle_heights();
  return crs;
}

/// The lattice of a placed grid still goes through its posts, unless it is turned aslant.
Lattice placed_lattice(const Lattice& own, const Placement& at, const Box& bounds) {
  if (std::fmod(at.yaw_deg, 90) != 0) {
    return {{std::floor(bounds.xmin), std::floor(bounds.ymin)}, own.base_spacing};
  }
  const double c = std::round(std::cos(at.yaw_deg * std::numbers::pi / 180));
  const double s = std::round(std::sin(at.yaw_deg * std::numbers::pi / 180));
  const Point p = own.origin;
  return {{c * p.x - s * p.y + at.x, s * p.x + c * p.y + at.y}, own.base_spacing};
}

/// The lattice for a scene with no grid of heights. It follows the first source's origin and
/// spacing.
Lattice round_lattice(const Source& first, const Placement& at) {
  const std::vector<Detail> details = first.details();
  const Box box = first.bounds();
  const std::optional<double> own = details.empty() ? std::nullopt : details.front().zone_spacing();
  if (!own) return {{std::floor(box.xmin), std::floor(box.ymin)}, 1};
  return {{at.x + std::floor((box.xmin - at.x) / *own) * *own,
           at.y + std::floor((box.ymin - at.y) / *own) * *own},
          *own};
}

/// `source` is not placed yet, and has the spacing that it came with.
void warn_of_lossy_spacing(const SourceSpec& spec, const Source& source, double spacing,
                           Reporter& reporter) {
  constexpr double kLeastCellsAlong = 8;
  const std::vector<Detail> details = source.details();
  const Box box = source.bounds();
  if (details.empty() || !details.front().has_fields) return;
  if (spacing > details.front().spacing &&
      kLeastCellsAlong * spacing > std::max(box.width(), box.height())) {
    reporter.warn(
        fmt::format("{}: spans only {:g} x {:g} m, so at a spacing of {:g} m many of its posts lie "
                    "past its rim, and "
                    "their heights are extrapolated; use a finer spacing",
                    name_of(spec), box.width(), box.height(), spacing));
  }
}

/// With no ground before it, `grade` has nothing to do, and a course lies on level ground.
Combine way_of(const SourceSpec& spec, bool is_first) {
  const Combine how = spec.combine.value_or(kind_of(spec).combine);
  if (!is_first) return how;
  if ((how == Combine::drape || how == Combine::follow) && !spec.course) {
    throw Error(fmt::format("{}: the first source has nothing to {}; list the ground first",
                            spec.where, how == Combine::drape ? "drape on" : "follow"));
  }
  return is_fitted(how) ? Combine::add : how;
}

}  // namespace

OpenedSource SceneOpener::open_source(const SourceSpec& spec, Opening& opening) {
  return kind_of(spec).open(spec, opening);
}

std::shared_ptr<const LandCover> SceneOpener::open_cover(const std::vector<LandCoverSpec>& layers,
                                                         const Box& bounds,
                                                         const Opening& opening) {
  return open_land_cover(layers, bounds, opening);
}

Scene open_scene(const Layout& layout, Reporter& reporter) {
  SceneOpener plain;
  return open_scene(layout, reporter, plain);
}

Scene open_scene(const Layout& layout, Reporter& reporter, SceneOpener& opener) {
  if (layout.sources.empty()) {
    throw Error(layout.file.string() + ": has no source; add [[source]] and path = \"dem.tif\"");
  }
  Scene scene;
  scene.layout = layout;
  scene.materials = material_table(layout.materials);
  for (const auto& [where, name] : layout.named_materials)
    find_material(scene.materials, name, where);
  Opening opening{layout, scene.materials, reporter, named_crs(layout)};
  opening.findings = opener.findings;
  // The checks look all over the sources, which a shard must not.
  const bool checks = !is_recalled(opener.findings.get());
  std::optional<Lattice> lattice;
  RasterSeams seams;
  const std::vector<SourceSpec> specs =
      with_road_materials(layout.sources, !layout.landcover.empty(), opening);
  std::vector<size_t> models;  // The parts that are roads, meshes or courses.
  for (const SourceSpec& spec : specs) {
    const SourceKind& kind = kind_of(spec);
    const bool first = scene.surfaces == nullptr;
    const Combine how = way_of(spec, first);
    OpenedSource opened = opener.open_source(spec, opening);
    const std::optional<double> spacing = first && !spec.spacing ? layout.spacing : spec.spacing;
    if (spacing && !layout.tolerance)
      warn_of_lossy_spacing(spec, *opened.source, *spacing, reporter);
    const Joint joint{how, spec.clearance.value_or(layout.clearance)};
    const auto label = [&](SourcePtr source) {
      return named(std::move(source), name_of(spec), spacing, joint);
    };
    const auto check_models = [&, before = scene.surfaces] {
      // What is draped takes the place of a surface, but keeps its shape.
      if (checks && how != Combine::drape) {
        for (const size_t part : models) warn_if_replaced(part, *before, *scene.surfaces, reporter);
      }
      if (kind.name != "raster" && kind.name != "cloud" && kind.name != "world")
        models.push_back(scene.surfaces->parts().size() - 1);
    };
    if (is_fitted(how)) {
      add_fitted_source(spec, how, std::move(opened), label, scene, opening);
      check_models();
      continue;
    }
    SourcePtr source = place(std::move(opened.source), spec.placement());
    if (kind.name == "raster" && !opened.is_cloud &&
        (how == Combine::replace || how == Combine::add))
      source = seams.joined(std::move(source));
    source = label(std::move(source));
    if (!lattice && opened.lattice) {
      lattice = placed_lattice(*opened.lattice, spec.placement(), source->bounds());
    }
    if (checks && !first) {
      const bool is_far = warn_if_misplaced(spec, *source, *scene.surfaces, how, reporter);
      // A source with a lattice is a survey of the ground. Two surveys never quite agree, so a step
      // between them gets no warning.
      if (!is_far && !opened.lattice)
        warn_of_rim_steps(name_of(spec), *source, *scene.surfaces, joint, reporter);
    }
    scene.surfaces = combine(scene.surfaces, source, joint);
    check_models();
  }
  scene.lattice =
      lattice ? *lattice
              : round_lattice(*scene.surfaces->parts().front(), layout.sources.front().placement());
  scene.lattice.base_spacing = layout.spacing.value_or(scene.lattice.base_spacing);
  scene.crs = opening.crs.text();
  scene.materials = opening.materials;
  scene.surfaces = covered(scene.surfaces,
                           opener.open_cover(layout.landcover, scene.surfaces->bounds(), opening));
  return scene;
}

}  // namespace underfoot
