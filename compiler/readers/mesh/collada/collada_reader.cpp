// COLLADA 1.4 and 1.5: the scene's nodes, unit and up axis. Images are not read.
#include <fmt/format.h>

#include <map>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "base/text/words.hpp"
#include "compiler/readers/input_file.hpp"
#include "compiler/readers/mesh/collada/geometry.hpp"

namespace underfoot::mesh {
namespace collada {
namespace {

/// The format has no such flag, but the exporters of Maya and 3ds Max agree on this extra.
bool is_hidden(Element node) {
  for (const Element extra : node.children("extra")) {
    for (const Element technique : extra.children("technique")) {
      const std::string_view value = trimmed(technique.child_value("visibility"));
      if (value == "false" || parse_number(value) == 0.0) return true;
    }
  }
  return false;
}

/// Exporters put this extra in an effect or in a geometry, at depths that differ.
bool is_double_sided(Element element) {
  return !element
              .find_node([](Element inner) {
                const std::string_view value = trimmed(inner.child_value());
                return is(inner, "double_sided") && (value == "1" || value == "true");
              })
              .empty();
}

class SceneReader {
 public:
  SceneReader(const Document& document, NodeWalk& walk) : document_(document), walk_(walk) {}

  /// `fault` says why the transform above is not known. That matters only to a mesh.
  void add(Element node, Transform3 world, std::optional<NotRead> fault) {
    if (is_hidden(node)) return walk_.skip_hidden();
    walk_.enter(name_of(node));
    try {
      check_asset(document_, node);
      world = world * document_.transform_of(node);
    } catch (const NotRead& own) {
      fault = own;
    }
    for (const Element child : node.children()) {
      try {
        if (is(child, "instance_geometry") || is(child, "instance_controller")) {
          if (fault) throw NotRead(*fault);
          add_instance(child, world);
        }
        if (is(child, "node")) add(child, world, fault);
        if (is(child, "instance_node")) add(document_.follow(child, "url", {"node"}), world, fault);
      } catch (const NotRead& cause) {
        walk_.refuse(cause, names_in(child));
      }
    }
    walk_.leave();
  }

 private:
  void add_instance(Element instance, const Transform3& world) {
    const Element element = document_.follow(
        instance, "url", {is(instance, "instance_geometry") ? "geometry" : "controller"});
    auto stored = geometries_.find(element);
    if (stored == geometries_.end())
      stored = geometries_.emplace(element, read_geometry(document_, element)).first;
    const Geometry& geometry = stored->second;
    walk_.add(geometry.mesh,
              geometry.skin ? skinned(document_, geometry, instance)
                            : placed_by(world, geometry.mesh.vertices),
              materials_of(instance, geometry, is_double_sided(element)));
  }

  /// Those of an instance's geometry and materials, as far as they can be told without reading it.
  std::vector<std::string> names_in(Element instance) const {
    std::vector names{name_of(document_.find("geometry", instance.attribute("url").value()))};
    for (const Element binding : instance.child("bind_material").child("technique_common"))
      names.push_back(name_of(document_.find("material", binding.attribute("target").value())));
    return names;
  }

  std::vector<NodeMaterial> materials_of(Element instance, const Geometry& geometry,
                                         bool double_sided) const {
    const Element bindings = instance.child("bind_material").child("technique_common");
    std::vector<NodeMaterial> materials;
    for (const std::string& symbol : geometry.symbols) {
      const Element binding =
          bindings.find_child_by_attribute("instance_material", "symbol", symbol.c_str());
      const Element material =
          document_.find("material", binding.attribute("target").as_string(symbol.c_str()));
      const Element effect =
          document_.find("effect", material.child("instance_effect").attribute("url").value());
      materials.push_back({material ? name_of(material) : symbol,
                           double_sided || is_double_sided(effect), texture_of(effect)});
    }
    return materials;
  }

  /// The diffuse colour names a sampler, which names a surface, which names an image. Exporters
  /// leave out either of the first two.
  std::string texture_of(Element effect) const {
    const Element profile = effect.child("profile_COMMON");
    const Element diffuse = profile.find_node([](Element inner) { return is(inner, "diffuse"); });
    std::string id = diffuse.child("texture").attribute("texture").value();
    const auto parameter = [&](const char* kind) {
      return profile.find_child_by_attribute("newparam", "sid", id.c_str()).child(kind);
    };
    if (const Element sampler = parameter("sampler2D")) {
      id = trimmed(sampler.child("instance_image")
                       .attribute("url")
                       .as_string(sampler.child_value("source")));
    }
    if (const Element surface = parameter("surface"))
      id = trimmed(surface.child_value("init_from"));
    const Element file = document_.find("image", id).child("init_from");
    return std::string(trimmed(file.child("ref").text().as_string(file.child_value())));
  }

  const Document& document_;
  NodeWalk& walk_;
  std::map<Element, Geometry> geometries_;
};

Element scene_of(const Document& document) {
  const Element instance = document.root().child("scene").child("instance_visual_scene");
  const Element scene = instance
                            ? document.find("visual_scene", instance.attribute("url").value())
                            : document.root().child("library_visual_scenes").child("visual_scene");
  if (!scene) document.fail(instance, "there is no <visual_scene> to draw in this file");
  return scene;
}

char up_axis_of(const Document& document) {
  const Element element = document.root().child("asset").child("up_axis");
  const std::string axis = lower_case(trimmed(element.child_value()));
  if (axis.empty()) return 'y';
  if (axis != "x_up" && axis != "y_up" && axis != "z_up")
    document.fail(element, excerpt(element.child_value()) + " is not X_UP, Y_UP or Z_UP");
  return axis[0];
}

}  // namespace
}  // namespace collada

Model read_collada(const std::filesystem::path& path, Reporter& reporter) {
  const collada::Document document(path.string(), InputFile(path).read_from(0));
  NodeWalk walk(path.string(), reporter);
  collada::SceneReader reader(document, walk);
  for (const collada::Element node : collada::scene_of(document).children("node"))
    reader.add(node, {}, std::nullopt);
  Model model = walk.finish();
  model.up = collada::up_axis_of(document);
  const collada::Element unit = document.root().child("asset").child("unit");
  model.units = document.number(unit, unit.attribute("meter").as_string("1"));
  return model;
}

}  // namespace underfoot::mesh
