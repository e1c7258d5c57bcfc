#include "compiler/readers/mesh/gltf_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/text/words.hpp"

namespace underfoot::mesh::gltf {
namespace {

using nlohmann::json;

constexpr std::string_view kKnownExtensions[] = {
    // These are applied.
    kDraco, kInstancing, kVisibility, kLevelsOfDetail, kPrimitiveRestart, "KHR_mesh_quantization",
    "EXT_meshopt_compression", "KHR_meshopt_compression", "KHR_binary_glTF",
    // This one is refused unless it moves nothing.
    "CESIUM_RTC",
    // The rest leave the triangles of the default state as they are.
    "KHR_animation_pointer", "KHR_lights_punctual", "KHR_materials_anisotropy",
    "KHR_materials_clearcoat", "KHR_materials_common", "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion", "KHR_materials_emissive_strength", "KHR_materials_ior",
    "KHR_materials_iridescence", "KHR_materials_pbrSpecularGlossiness", "KHR_materials_sheen",
    "KHR_materials_specular", "KHR_materials_transmission", "KHR_materials_unlit",
    "KHR_materials_variants", "KHR_materials_volume", "KHR_node_hoverability",
    "KHR_node_selectability", "KHR_technique_webgl", "KHR_techniques_webgl", "KHR_texture_basisu",
    "KHR_texture_transform", "KHR_xmp", "KHR_xmp_json_ld", "EXT_instance_features",
    "EXT_lights_ies", "EXT_lights_image_based", "EXT_mesh_features", "EXT_mesh_manifold",
    "EXT_mesh_primitive_edge_visibility", "EXT_structural_metadata", "EXT_texture_astc",
    "EXT_texture_avif", "EXT_texture_webp", "CESIUM_primitive_outline", "GODOT_single_root",
    "MSFT_packing_normalRoughnessMetallic", "MSFT_packing_occlusionRoughnessMetallic",
    "MSFT_texture_dds"};

enum class Kind { name, text, flag, number, numbers, whole, size, index };

struct Rule {
  /// Keys, with "*" for each item of a list and "?" for each member of an object. A key that ends
  /// in "!" must be there if its object is.
  std::string path;
  Kind kind;
  const char* list = nullptr;  ///< What an index points into.
  size_t length = 0;           ///< Of a list of numbers, if that is fixed.
};

std::vector<Rule> geometry_rules() {
  using enum Kind;
  const std::string node = "nodes/*/extensions/", primitive = "meshes/*/primitives/*/";
  const std::string draco = primitive + "extensions/" + kDraco, sparse = "accessors/*/sparse/";
  std::vector<Rule> rules{
      {"scene", index, "scenes"},
      {"scenes/*/nodes/*", index, "nodes"},
      {"nodes/*/name", name},
      {"nodes/*/children/*", index, "nodes"},
      {"nodes/*/mesh", index, "meshes"},
      {"nodes/*/skin", index, "skins"},
      {"nodes/*/matrix", numbers, nullptr, 16},
      {"nodes/*/translation", numbers, nullptr, 3},
      {"nodes/*/rotation", numbers, nullptr, 4},
      {"nodes/*/scale", numbers, nullptr, 3},
      {"nodes/*/weights", numbers},
      {node + kInstancing + "/attributes/?", index, "accessors"},
      {node + kVisibility + "/visible", flag},
      {node + kLevelsOfDetail + "/ids/*", index, "nodes"},
      {"skins/*/joints!/*", index, "nodes"},
      {"skins/*/inverseBindMatrices", index, "accessors"},
      {"meshes/*/name", name},
      {"meshes/*/weights", numbers},
      {primitive + "attributes!/?", index, "accessors"},
      {primitive + "indices", index, "accessors"},
      {primitive + "material", index, "materials"},
      {primitive + "mode", whole},
      {primitive + "targets/*/POSITION", index, "accessors"},
      {draco + "/bufferView!", index, "bufferViews"},
      {draco + "/attributes!/?", whole},
      {"materials/*/name", name},
      {"materials/*/doubleSided", flag},
      {"materials/*/alphaMode", name},
      {"materials/*/alphaCutoff", number},
      {"materials/*/pbrMetallicRoughness/baseColorFactor", numbers},
      {"accessors/*/bufferView", index, "bufferViews"},
      {"accessors/*/byteOffset", size},
      {"accessors/*/componentType!", whole},
      {"accessors/*/normalized", flag},
      {"accessors/*/count!", whole},
      {"accessors/*/type!", text},
      {sparse + "count!", whole},
      {sparse + "indices!/bufferView!", index, "bufferViews"},
      {sparse + "indices/byteOffset", whole},
      {sparse + "indices/componentType!", whole},
      {sparse + "values!/bufferView!", index, "bufferViews"},
      {sparse + "values/byteOffset", whole},
      {"buffers/*/uri", text},
      {"extensions/CESIUM_RTC/center", numbers, nullptr, 3},
  };
  for (const std::string view :
       {"bufferViews/*/", "bufferViews/*/extensions/EXT_meshopt_compression/",
        "bufferViews/*/extensions/KHR_meshopt_compression/"}) {
    rules.insert(rules.end(), {{view + "buffer!", index, "buffers"},
                               {view + "byteOffset", size},
                               {view + "byteLength!", size},
                               {view + "byteStride", whole}});
    if (!view.ends_with("compression/")) continue;
    rules.insert(rules.end(),
                 {{view + "count!", whole}, {view + "mode!", text}, {view + "filter", text}});
  }
  return rules;
}

/// Moves the members that one rule names from the file's JSON to a clean copy.
class RuleCheck {
 public:
  RuleCheck(const Rule& rule, const json& root, const Document& document)
      : rule_(rule), document_(document) {
    if (rule.list != nullptr && root.contains(rule.list)) items_ = root[rule.list].size();
  }

  /// `path` is what remains of the rule's path, and `place` is what has been followed.
  void take(json& from, json& to, std::string_view path, const std::string& place) const {
    if (path.empty()) {
      to = checked(from, place);
      return;
    }
    std::string key(path.substr(0, path.find('/')));
    path.remove_prefix(std::min(path.size(), key.size() + 1));
    if (key == "*") {
      if (!from.is_array()) document_.fail(place, "it is not a list");
      if (to.is_null()) to = json::array();
      for (size_t i = 0; i < from.size(); ++i)
        take(from[i], to[i], path, fmt::format("{}[{}]", place, i));
      return;
    }
    if (!from.is_object()) document_.fail(place, "it is not an object");
    if (to.is_null()) to = json::object();
    if (key == "?") {
      for (const auto& [name, value] : from.items()) {
        if (!is_blank(value)) take(value, to[name], path, place + "." + excerpt(name));
      }
      return;
    }
    const bool required = key.ends_with('!');
    if (required) key.pop_back();
    const auto member = from.find(key);
    if (member != from.end() && !is_blank(*member)) {
      take(*member, to[key], path, place.empty() ? key : place + "." + key);
    } else if (required) {
      document_.fail(place, "it has no " + key);
    }
  }

 private:
  /// Exporters write these for a member that they should have left out.
  bool is_blank(const json& value) const {
    return value.is_null() || (value.is_array() && value.empty()) ||
           (rule_.kind == Kind::index && value.is_number_integer() && value == -1);
  }

  json checked(json& value, const std::string& place) const {
    const auto expect = [&](bool holds, std::string_view what) {
      if (!holds) document_.fail(place, fmt::format("it is not {}", what));
      return std::move(value);
    };
    const auto is_number = [](const json& item) { return item.is_number(); };
    switch (rule_.kind) {
      case Kind::name:
        return value.is_string() ? std::move(value) : json("");
      case Kind::text:
        return expect(value.is_string(), "text");
      case Kind::flag:
        return expect(value.is_boolean(), "true or false");
      case Kind::number:
        return expect(value.is_number(), "a number");
      case Kind::numbers:
        return expect(value.is_array() && std::all_of(value.begin(), value.end(), is_number) &&
                          (rule_.length == 0 || value.size() == rule_.length),
                      rule_.length == 0 ? "a list of numbers"
                                        : fmt::format("a list of {} numbers", rule_.length));
      case Kind::whole:
        return whole_number(value, INT_MAX, place);
      case Kind::size:
        return whole_number(value, 0x1p52, place);
      case Kind::index:
        break;
    }
    const uint64_t index = whole_number(value, INT_MAX, place);
    if (index >= items_) {
      document_.fail(place,
                     fmt::format("{} is not among the file's {} {}", index, items_, rule_.list));
    }
    return index;
  }

  /// The format allows 3.0 for 3.
  uint64_t whole_number(const json& value, double most, const std::string& place) const {
    const double number = value.is_number() ? value.get<double>() : -1;
    if (number < 0 || number > most || number != std::floor(number))
      document_.fail(place, fmt::format("it is not a whole number from 0 to {:.0f}", most));
    return static_cast<uint64_t>(number);
  }

  const Rule& rule_;
  const Document& document_;
  size_t items_ = 0;
};

void check_version(const json& asset, const Document& document) {
  const std::string version = asset.value("version", "2.0"), least = asset.value("minVersion", "2");
  const bool is_two = version == "2" || version.starts_with("2.");
  if (is_two && (least == "2" || least == "2.0")) return;
  document.fail("asset", fmt::format("glTF {} is not read", excerpt(is_two ? least : version)),
                "export glTF 2.0");
}

void check_required(const json& required, const Document& document) {
  for (const std::string name : required) {
    if (std::ranges::count(kKnownExtensions, name) > 0) continue;
    document.fail(
        "extensionsRequired",
        fmt::format("the extension {} is not read, and may change the geometry", excerpt(name)),
        "export the mesh without it");
  }
}

void check_centre(const json& kept, const Document& document) {
  const json origin{0, 0, 0};
  if (kept.value(json::json_pointer("/extensions/CESIUM_RTC/center"), origin) == origin) return;
  document.fail("extensions.CESIUM_RTC",
                "it moves the mesh into a frame that the file does not name, usually the Earth's "
                "own, in which no axis is up",
                "export the mesh in a level frame without CESIUM_RTC, and position it with place");
}

}  // namespace

json checked_geometry(json root, const Document& document) {
  json kept;
  const auto take = [&](const Rule& rule) {
    RuleCheck(rule, root, document).take(root, kept, rule.path, "");
  };
  // An unknown version or extension explains any other fault, so these come first.
  for (const char* path :
       {"asset/version", "asset/minVersion", "extensionsRequired/*", "extensionsUsed/*"}) {
    take({path, Kind::name});
  }
  check_version(kept.value("asset", json::object()), document);
  check_required(kept.value("extensionsRequired", json::array()), document);
  for (const Rule& rule : geometry_rules()) take(rule);
  check_centre(kept, document);
  return kept;
}

}  // namespace underfoot::mesh::gltf
