#include "compiler/readers/mesh/mesh_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "compiler/readers/mesh/face_source.hpp"
#include "compiler/readers/mesh/frame.hpp"
#include "compiler/readers/mesh/paint.hpp"
#include "compiler/readers/mesh/part_names.hpp"
#include "compiler/readers/mesh/parts.hpp"
#include "compiler/readers/mesh/standing.hpp"
#include "compiler/readers/mesh/winding.hpp"
#include "format/page.hpp"
#include "format/provenance.hpp"

namespace underfoot {
namespace mesh {
namespace {

/// No projected coordinate is as large as this.
constexpr double kMaxCoordinate = 1e9;
constexpr std::string_view kIndexing = "indexing";

using Reader = Model (*)(const std::filesystem::path&, Reporter&);

/// It has the extension of OpenFlight, and a header beside it.
bool is_esri_float_grid(std::filesystem::path path) {
  std::error_code ignored;
  return exists(path.replace_extension(".hdr"), ignored) ||
         exists(path.replace_extension(".HDR"), ignored);
}

Reader reader_for(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".obj") return read_obj;
  if (extension == ".ply") return read_ply;
  if (extension == ".stl") return read_stl;
  if (extension == ".dae") return read_collada;
  if (extension == ".fbx") return read_fbx;
  if (extension == ".gltf" || extension == ".glb") return read_gltf;
  if (extension == ".flt" && !is_esri_float_grid(path)) {
    return [](const std::filesystem::path& file, Reporter&) { return read_openflight(file); };
  }
  return nullptr;
}

void check_range(const Vec3& v, const std::string& file) {
  if (std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)}) > kMaxCoordinate) {
    throw Error(fmt::format("{}: vertex ({}, {}, {}) is over {:g} m from the origin; check units",
                            file, v.x, v.y, v.z, kMaxCoordinate));
  }
}

struct NamedFaces {
  std::vector<Face> faces;
  std::vector<NamedAs> names;  ///< One for each face.
};

NamedFaces read_faces(const SourceSpec& spec, double max_slope,
                      const std::vector<Material>& materials, Reporter& reporter) {
  const std::string file = spec.path.string();
  const Reader read = reader_for(spec.path);
  if (read == nullptr) {
    throw Error(file +
                ": not a kind of mesh that is read; export OBJ, PLY, STL, glTF, COLLADA, FBX or "
                "OpenFlight");
  }
  Model model = read(spec.path, reporter);
  reporter.progress(kIndexing, 0, 3);
  for (const std::string& warning : model.warnings) reporter.warn(warning);
  std::vector<uint16_t> material = given_materials(model.parts, spec, materials, reporter);
  const std::vector<bool> wanted = choose_parts(model.parts, spec, reporter);
  const std::vector<Triangle> triangles = triangulate(model, wanted, file);
  if (triangles.empty()) {
    throw Error(Fault::format, file + ": it has no faces; export a surface, not points or lines");
  }
  to_metres_z_up(model, triangles, spec, reporter);
  std::vector<NamedAs> named_as = what_parts_are_named_as(model.parts);
  const bool is_road = spec.combine && is_fitted(*spec.combine);
  for (const size_t part :
       add_materials_by_name(model.parts, wanted, materials, file, is_road, material, reporter))
    named_as[part] = NamedAs::nameless_road;

  const double max_gradient = std::tan(std::min(max_slope, 90.0) * std::numbers::pi / 180);
  std::vector<Face> faces;
  std::vector<NamedAs> names;
  faces.reserve(triangles.size());
  for (const Triangle& triangle : triangles) {
    const auto corner = [&](int i) { return model.vertices[triangle.corners[i]]; };
    for (int i = 0; i < 3; ++i) check_range(corner(i), file);
    std::optional<Face> face =
        make_face({corner(0), corner(1), corner(2)}, material[triangle.part], max_gradient);
    if (!face) continue;
    // A tunnel may be meant to be seen from within, and has its own rule.
    face->double_sided = model.parts[triangle.part].double_sided && spec.combine != Combine::tunnel;
    faces.push_back(*face);
    names.push_back(named_as[triangle.part]);
  }
  if (const size_t turned = mend_winding(faces); turned > 0) {
    reporter.note(fmt::format(
        "{}: turned over {} of its faces, which were wound against their surface", file, turned));
  }
  reporter.progress(kIndexing, 1, 3);
  return {std::move(faces), std::move(names)};
}

void report_paint(const Paint& paint, const std::string& file, Reporter& reporter) {
  if (paint.highest <= kLeastTolerance) return;
  reporter.note(fmt::format(
      "{}: took {:.{}f} m2 of faces for paint, which floated up to {:.0f} mm over a floor with no "
      "sides, and laid them on it, with its material if they have none; `lower_paint = false` "
      "keeps them as steps",
      file, paint.area, paint.area < 9.5 ? 2 : 0, paint.highest * 1000));
}

void report_areas(const AreaReport& areas, const std::string& file, double max_slope,
                  double clearance, Reporter& reporter) {
  std::vector<std::string> lost;
  const auto add = [&](double area, const std::string& why) {
    if (area > 0) lost.push_back(fmt::format("{:.{}f} m2 {}", area, area < 9.5 ? 2 : 0, why));
  };
  add(areas.steep, fmt::format("steeper than max_slope ({:g} degrees)", max_slope));
  add(areas.covered, fmt::format("with less than clearance ({:g} m) above", clearance));
  add(areas.underside, "of undersides and ceilings");
  if (lost.empty()) return;
  reporter.note(fmt::format("{}: kept about {:.0f} m2 to stand on, and left out {}", file,
                            areas.floor, fmt::join(lost, ", ")));
}

}  // namespace
}  // namespace mesh

namespace {

std::vector<std::string> read_patterns(const Setting& setting) {
  if (setting.kind == Setting::Kind::text) return {setting.text()};
  std::vector<std::string> patterns;
  for (const Setting& item : setting.items()) patterns.push_back(item.text());
  return patterns;
}

}  // namespace

std::vector<SourceKey> mesh_keys() {
  return {
      {"units", [](const Setting& value, SourceSpec& spec) { spec.units = read_unit(value); }},
      {"z_units", [](const Setting& value, SourceSpec& spec) { spec.z_units = read_unit(value); }},
      {"up",
       [](const Setting& value, SourceSpec& spec) {
         spec.up = "xyz"[value.choice({"x", "y", "z"})];
       }},
      {"include",
       [](const Setting& value, SourceSpec& spec) { spec.include = read_patterns(value); }},
      {"exclude",
       [](const Setting& value, SourceSpec& spec) { spec.exclude = read_patterns(value); }},
      {"materials", read_material_patterns},
      {"lower_paint",
       [](const Setting& value, SourceSpec& spec) { spec.lower_paint = value.boolean(); }},
      {"max_slope",
       [](const Setting& value, SourceSpec& spec) { spec.max_slope = value.number_in(0, 90); }},
  };
}

bool is_mesh_file(const std::filesystem::path& path) {
  return mesh::reader_for(path) != nullptr;
}

SourcePtr open_mesh(const SourceSpec& spec, const TerrainSettings& settings,
                    const std::vector<Material>& materials, Reporter& reporter) {
  const std::string file = spec.path.string();
  const double max_slope = spec.max_slope.value_or(settings.max_slope);
  mesh::NamedFaces read = mesh::read_faces(spec, max_slope, materials, reporter);
  mesh::Faces faces(std::move(read.faces));
  reporter.progress(mesh::kIndexing, 2, 3);
  const auto is_steep = [](const mesh::Face& face) { return face.steep; };
  if (std::all_of(faces.all().begin(), faces.all().end(), is_steep)) {
    throw Error(
        fmt::format("{}: every face is steeper than {:g} degrees, so there is nothing to "
                    "stand on; check up, or raise max_slope",
                    file, max_slope));
  }

  mesh::StandingRules rules;
  rules.clearance = spec.clearance.value_or(settings.clearance);
  rules.tunnel = spec.combine == Combine::tunnel;
  rules.inside_out = mesh::is_inside_out(faces, rules.tunnel);
  if (rules.inside_out) {
    reporter.note(fmt::format("{}: its {} faces mostly look down, so it is inside out; flipped it",
                              file, rules.tunnel ? "floor" : "topmost"));
  }
  mesh::Paint paint;
  if (spec.lower_paint) paint = mesh::lower_paint(faces, read.names, rules);
  mesh::report_paint(paint, file, reporter);
  mesh::mark_banks(faces, rules);
  mesh::report_areas(mesh::measure_areas(faces, rules), file, max_slope, rules.clearance, reporter);
  SourcePtr source =
      mesh::source_of(std::move(faces), rules, settings, std::move(paint.as_modelled));
  reporter.progress(mesh::kIndexing, 3, 3);
  return source;
}

}  // namespace underfoot
