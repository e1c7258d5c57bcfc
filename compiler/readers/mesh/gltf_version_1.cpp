// glTF 1.0 has the geometry of 2.0, but keeps its objects under names, and not in lists.
#include <map>
#include <nlohmann/json.hpp>

#include "base/text/words.hpp"
#include "compiler/readers/mesh/gltf_json.hpp"

namespace underfoot::mesh::gltf {
namespace {

using nlohmann::json;

class Upgrade {
 public:
  Upgrade(json& root, const Document& document) : root_(root), document_(document) {}

  void run() {
    for (const char* list :
         {"scenes", "nodes", "meshes", "materials", "accessors", "bufferViews", "buffers"}) {
      make_list(list);
    }
    root_["asset"] = {{"version", "2.0"}};
    root_.erase("skins");
    // Version 1.0 has no optional extensions.
    root_["extensionsRequired"] = std::move(root_["extensionsUsed"]);
    number(root_["scene"], "scenes");
    for (json& scene : root_["scenes"]) number_each(scene["nodes"], "nodes");
    for (json& mesh : root_["meshes"]) {
      for (json& primitive : mesh["primitives"]) {
        number_each(primitive["attributes"], "accessors");
        number(primitive["indices"], "accessors");
        number(primitive["material"], "materials");
      }
    }
    upgrade_nodes();
    upgrade_data();
  }

 private:
  void make_list(const std::string& list) {
    json items = json::array();
    for (const auto& [id, item] : root_[list].items()) {
      numbers_[{list, id}] = items.size();
      if (!item.contains("name")) item["name"] = id;
      items.push_back(std::move(item));
    }
    root_[list] = std::move(items);
  }

  void number(json& id, const std::string& list) const {
    if (id.is_null()) return;
    const std::string name = id;
    const auto found = numbers_.find({list, name});
    if (found == numbers_.end()) document_.fail(list, excerpt(name) + " is not among them");
    id = found->second;
  }

  void number_each(json& ids, const std::string& list) const {
    for (json& id : ids) number(id, list);
  }

  /// A node had a list of meshes. Each becomes a child.
  void upgrade_nodes() {
    json& nodes = root_["nodes"];
    json added = json::array();
    for (json& node : nodes) {
      if (node.contains("skin"))
        document_.fail("skins", "the skins of glTF 1.0 are not read", "export glTF 2.0");
      number_each(node["children"], "nodes");
      number_each(node["meshes"], "meshes");
      json children = json::array();
      for (json& mesh : node["meshes"]) {
        children.push_back(nodes.size() + added.size());
        added.push_back({{"mesh", std::move(mesh)}});
      }
      for (json& child : node["children"]) children.push_back(std::move(child));
      node["children"] = std::move(children);
    }
    for (json& node : added) nodes.push_back(std::move(node));
  }

  /// The stride was the accessor's, so each gets a buffer view of its own.
  void upgrade_data() {
    json views = json::array();
    for (json& accessor : root_["accessors"]) {
      number(accessor["bufferView"], "bufferViews");
      const json& old = root_["bufferViews"].at(accessor["bufferView"].get<size_t>());
      json view{{"buffer", old.value("buffer", "")},
                {"byteOffset", old.value("byteOffset", 0.0)},
                {"byteLength", old.value("byteLength", 0.0)},
                {"byteStride", accessor.value("byteStride", 0.0)}};
      number(view["buffer"], "buffers");
      accessor["bufferView"] = views.size();
      views.push_back(std::move(view));
    }
    root_["bufferViews"] = std::move(views);
    for (const char* id : {"binary_glTF", "KHR_binary_glTF"}) {
      const auto binary = numbers_.find({"buffers", id});
      if (binary == numbers_.end()) continue;
      // In 2.0 the file's own buffer is the first, and has no URI.
      json& buffers = root_["buffers"];
      buffers.insert(buffers.begin(), json::object());
      for (json& view : root_["bufferViews"]) {
        const size_t buffer = view["buffer"];
        view["buffer"] = buffer == binary->second ? 0 : buffer + 1;
      }
      return;
    }
  }

  json& root_;
  const Document& document_;
  std::map<std::pair<std::string, std::string>, size_t> numbers_;  ///< By list and name.
};

}  // namespace

void upgrade_version_1(json& root, const Document& document) {
  // Early files state no version, so the shape decides.
  if (root.contains("meshes") && root["meshes"].is_object()) Upgrade(root, document).run();
}

}  // namespace underfoot::mesh::gltf
