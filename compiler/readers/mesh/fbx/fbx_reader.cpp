// FBX 7: the scene's axes, and which of its nodes are drawn.
#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "compiler/readers/input_file.hpp"
#include "compiler/readers/mesh/fbx/geometry.hpp"
#include "compiler/readers/mesh/fbx/pose.hpp"

namespace underfoot::mesh {
namespace fbx {
namespace {

std::string texture_of(const Object& material) {
  if (material.colour_texture == nullptr) return "";
  const Record& texture = *material.colour_texture->record;
  const std::string_view relative = texture["RelativeFilename"].text();
  return std::string(relative.empty() ? texture["FileName"].text() : relative);
}

/// The direction that a pair of settings such as UpAxis and UpAxisSign names.
std::optional<Vec3> axis_of(const Object& settings, const std::string& name) {
  const std::optional<double> axis = settings.number(name);
  if (!axis) return std::nullopt;
  const double sign = settings.number(name + "Sign", 1) < 0 ? -1 : 1;
  if (*axis != 0 && *axis != 1 && *axis != 2)
    settings.file->fail(*settings.record, fmt::format("{} is {}, not 0, 1 or 2", name, *axis));
  return Vec3{*axis == 0 ? sign : 0, *axis == 1 ? sign : 0, *axis == 2 ? sign : 0};
}

/// Turns or mirrors the scene about its up axis, so that its right and its front lie where they
/// usually do for that axis. They then become east and south.
Transform3 to_usual_axes(const Object& settings, const Vec3& up) {
  const Vec3 usual_right = up.x != 0 ? Vec3{0, -1, 0} : Vec3{1, 0, 0};
  const Vec3 usual_front = cross(usual_right, up);
  const std::optional<Vec3> stated_front = axis_of(settings, "FrontAxis");
  const Vec3 right = axis_of(settings, "CoordAxis")
                         .value_or(stated_front ? cross(up, *stated_front) : usual_right);
  const Vec3 front = stated_front.value_or(cross(right, up));
  if (dot(cross(right, up), front) == 0)
    settings.file->fail(*settings.record, "UpAxis, FrontAxis and CoordAxis are not three axes");
  const auto image = [&](const Vec3& v) {
    return Transform3{usual_right, up, usual_front}.direction(
        {dot(v, right), dot(v, up), dot(v, front)});
  };
  return {image({1, 0, 0}), image({0, 1, 0}), image({0, 0, 1})};
}

bool is_in_hidden_layer(const Object& node) {
  return std::any_of(node.parents.begin(), node.parents.end(), [](const Object* parent) {
    return parent->kind() == "DisplayLayer" && parent->number("Show", 1) == 0;
  });
}

/// The children of an LOD group are its levels, finest first. Returns the first that is not
/// switched off, or null.
const Object* finest_level(const Object& group) {
  constexpr double kHide = 2;
  const std::vector<const Object*> levels = group.all("Model");
  const std::vector<const Object*> settings = group.all("NodeAttribute", "LodGroup");
  for (size_t i = 0; i < levels.size(); ++i) {
    const std::string display = fmt::format("DisplayLevels|Level{}", i);
    if (settings.empty() || settings[0]->number(display, 0) != kHide) return levels[i];
  }
  return nullptr;
}

/// What a node takes from those above it.
struct Inherited {
  Pose pose;
  bool visible = true;
  std::optional<NotRead> fault;  ///< Why `pose` is not known. That matters only to a mesh.
};

class SceneReader {
 public:
  SceneReader(NodeWalk& walk, const Transform3& axes) : walk_(walk), axes_(axes) {}

  /// `is_level` says that an LOD group chose the node. Exporters store which level the last camera
  /// saw as Visibility, so a level's own does not count.
  void add(const Object& node, Inherited state, bool is_level = false) {
    walk_.enter(node.name());
    state.visible = (is_level || node.number("Visibility", 1) != 0) && !is_in_hidden_layer(node) &&
                    (state.visible || node.number("Visibility Inheritance", 1) == 0);
    try {
      state.pose = pose_under(state.pose, node);
    } catch (const NotRead& fault) {
      state.fault = fault;
    }
    for (const Object* geometry : node.all("Geometry")) add_geometry(*geometry, node, state);
    if (node.kind() != "LodGroup" && node.all("NodeAttribute", "LodGroup").empty()) {
      for (const Object* child : node.all("Model")) add(*child, state);
    } else if (const Object* level = finest_level(node)) {
      add(*level, state, true);
    }
    walk_.leave();
  }

 private:
  void add_geometry(const Object& geometry, const Object& node, const Inherited& state) {
    if (!state.visible || node.number("Show", 1) == 0) return walk_.skip_hidden();
    const std::vector<const Object*> slots = node.all("Material");
    std::vector<std::string> materials;
    materials.reserve(slots.size() + 1);
    for (const Object* material : slots) materials.push_back(material->name());
    const auto refuse = [&](const NotRead& fault) {
      materials.push_back(geometry.name());
      walk_.refuse(fault, materials);
    };
    if (state.fault) return refuse(*state.fault);
    try {
      auto stored = meshes_.find(&geometry);
      if (stored == meshes_.end())
        stored = meshes_.emplace(&geometry, read_geometry(geometry)).first;
      const StoredMesh& mesh = stored->second;
      PlacedVertices in_file = place_geometry(geometry, mesh.vertices, node, state.pose.world());
      PlacedVertices placed = placed_by(axes_, std::move(in_file.vertices));
      placed.mirrored = placed.mirrored != in_file.mirrored;
      std::vector<NodeMaterial> bound(materials.size());
      for (size_t k = 0; k < bound.size(); ++k)
        bound[k] = {.name = materials[k], .texture = texture_of(*slots[k])};
      walk_.add(mesh, placed, bound);
    } catch (const NotRead& fault) {
      refuse(fault);
    }
  }

  NodeWalk& walk_;
  Transform3 axes_;
  std::map<const Object*, StoredMesh> meshes_;
};

void check_version(const File& file, const std::string& name) {
  const Record& version = file.root()["FBXHeaderExtension"]["FBXVersion"];
  if (!version) file.fail(nullptr, "it has no FBXVersion, so it is not an FBX file");
  if (file.number(version) >= 7000) return;
  throw Error(Fault::format,
              fmt::format("{}: it is FBX {:.1f}, which is not read; export FBX 7 (2011 or later)",
                          name, file.number(version) / 1000));
}

}  // namespace
}  // namespace fbx

Model read_fbx(const std::filesystem::path& path, Reporter& reporter) {
  const fbx::File file(path.string(), InputFile(path).read_from(0));
  fbx::check_version(file, path.string());
  const std::map<int64_t, fbx::Object> objects = fbx::read_objects(file);
  const fbx::Object settings{&file, &file.root()["GlobalSettings"]};
  const Vec3 up = fbx::axis_of(settings, "UpAxis").value_or(Vec3{0, 1, 0});

  NodeWalk walk(path.string(), reporter);
  fbx::SceneReader scene(walk, fbx::to_usual_axes(settings, up));
  for (const fbx::Object* node : objects.at(0).all("Model")) scene.add(*node, {});
  Model model = walk.finish();
  model.up = up.x != 0 ? 'x' : up.y != 0 ? 'y' : 'z';
  model.up_is_negative = up.x + up.y + up.z < 0;
  model.units = settings.number("UnitScaleFactor", 1) / 100;
  return model;
}

}  // namespace underfoot::mesh
