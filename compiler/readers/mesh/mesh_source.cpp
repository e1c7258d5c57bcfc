#include "compiler/readers/mesh/mesh_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "compiler/geo/footprint.hpp"
#include "compiler/readers/mesh/frame.hpp"
#include "compiler/readers/mesh/parts.hpp"
#include "compiler/readers/mesh/standing.hpp"
#include "compiler/source/cracks.hpp"
#include "format/page.hpp"

namespace underfoot {
namespace mesh {
namespace {

/// A face with a gradient above this is a wall, which no vertical line meets.
constexpr double kWallGradient = 1e4;
/// No projected coordinate is as large as this.
constexpr double kMaxCoordinate = 1e9;
constexpr std::string_view kIndexing = "indexing";

using Reader = Model (*)(const std::filesystem::path&, Reporter&);

/// Wraps a reader that cannot report its progress.
template <Model (*Read)(const std::filesystem::path&)>
Model in_one_go(const std::filesystem::path& path, Reporter& /*reporter*/) {
  return Read(path);
}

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
  if (extension == ".flt" && !is_esri_float_grid(path)) return in_one_go<read_openflight>;
  for (const char* other : {".stl", ".gltf", ".glb", ".dae", ".fbx"}) {
    if (extension == other) return in_one_go<read_with_assimp>;
  }
  return nullptr;
}

/// Empty for a wall or a triangle with no area.
std::optional<Face> make_face(const Vec3& a, const Vec3& b, const Vec3& c, double max_gradient) {
  const Vec3 n = cross(b - a, c - a);
  const double dzdx = -n.x / n.z, dzdy = -n.y / n.z;
  const double gradient = std::sqrt(dzdx * dzdx + dzdy * dzdy);
  if (!(gradient <= kWallGradient)) return std::nullopt;
  Face face;
  face.up = n.z > 0;
  face.corners = {a, face.up ? b : c, face.up ? c : b};
  face.dzdx = static_cast<float>(dzdx);
  face.dzdy = static_cast<float>(dzdy);
  face.steep = gradient > max_gradient * (1 + 1e-9) + 1e-9;
  return face;
}

void check_range(const Vec3& v, const std::string& file) {
  if (std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)}) > kMaxCoordinate) {
    throw Error(fmt::format("{}: vertex ({}, {}, {}) is over {:g} m from the origin; check units",
                            file, v.x, v.y, v.z, kMaxCoordinate));
  }
}

std::vector<Face> read_faces(const SourceSpec& spec, double max_slope,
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
  const std::vector<uint16_t> material = choose_materials(model.parts, spec, materials, reporter);
  const std::vector<Triangle> triangles =
      triangulate(model, choose_parts(model.parts, spec, reporter), file);
  if (triangles.empty()) {
    throw Error(Fault::format, file + ": it has no faces; export a surface, not points or lines");
  }
  to_metres_z_up(model, triangles, spec, reporter);

  const double max_gradient = std::tan(std::min(max_slope, 90.0) * std::numbers::pi / 180);
  std::vector<Face> faces;
  faces.reserve(triangles.size());
  for (const Triangle& triangle : triangles) {
    const auto corner = [&](int i) { return model.vertices[triangle.corners[i]]; };
    for (int i = 0; i < 3; ++i) check_range(corner(i), file);
    if (auto face = make_face(corner(0), corner(1), corner(2), max_gradient)) {
      face->material = material[triangle.part];
      faces.push_back(*face);
    }
  }
  reporter.progress(kIndexing, 1, 3);
  return faces;
}

class MeshSource final : public Source {
 public:
  MeshSource(Faces faces, const StandingRules& rules) : faces_(std::move(faces)), rules_(rules) {
    double area = 0;
    for (const Face& face : faces_.all()) {
      if (face.steep) continue;
      bounds_ = bounds_.joined(face.hull().box());
      area += face.area();
    }
    area = std::min(area, bounds_.width() * bounds_.height());
    Footprint footprint(bounds_, std::sqrt(area / 4096));
    for (const Face& face : faces_.all()) {
      if (!face.steep) footprint.add(face.hull(), face.rims != 0 ? kKerbWidth : kRimTolerance);
    }
    details_ = details_in(footprint.boxes(), Detail::Kind::triangles);
  }

  Box bounds() const override { return bounds_; }
  std::vector<Detail> details() const override { return details_; }

  void sample(std::span<const Point> points, Columns& out) const override {
    out.clear();
    const Box reach = bounds_.grown(kRimTolerance);
    std::vector<Hit> hits;
    for (const Point& p : points) {
      if (reach.contains(p)) {
        faces_.find_hits(p, hits);
        if (hits.size() > 1) rules_.merge_coincident(hits);
        add_floors(hits, out);
      }
      out.close_column();
    }
  }

  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    if (box.touches(bounds_)) faces_.add_landmarks(overlap_of(box, bounds_), limit, out);
  }

 private:
  void add_floors(const std::vector<Hit>& hits, Columns& out) const {
    size_t next = 0;  // The hit above the last floor.
    const auto add = [&](const Hit& hit) {
      const uint16_t flags = next == 0 ? 0 : cell::kDeck;
      out.add({hit.z, hit.face->dzdx, hit.face->dzdy, hit.face->material, flags});
    };
    for (size_t i = 0; i < hits.size(); ++i) {
      if (rules_.judge(hits, i) != Verdict::floor) continue;
      add(hits[i]);
      next = i + 1;
    }
    // combine() drops the ceiling, and needs it to know how far up to open the ground.
    if (rules_.tunnel && next > 0 && next < hits.size()) add(hits[next]);
  }

  Faces faces_;
  StandingRules rules_;
  Box bounds_ = kNoBox;
  std::vector<Detail> details_;
};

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

void read_material_patterns(const Setting& setting, SourceSpec& spec) {
  for (const Setting& entry : setting.entries())
    spec.materials.emplace_back(entry.key, entry.text());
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
  mesh::Faces faces(mesh::read_faces(spec, max_slope, materials, reporter));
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
  mesh::report_areas(mesh::measure_areas(faces, rules), file, max_slope, rules.clearance, reporter);
  auto source = std::make_shared<mesh::MeshSource>(std::move(faces), rules);
  reporter.progress(mesh::kIndexing, 3, 3);
  return source;
}

}  // namespace underfoot
