#include "compiler/readers/mesh/gltf_document.hpp"

#include <fmt/format.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <climits>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "compiler/readers/input_file.hpp"
#include "compiler/readers/mesh/gltf_json.hpp"

namespace underfoot::mesh::gltf {
namespace {

using nlohmann::json;

[[noreturn]] void fail_to_read(const Document& document, std::string_view cause) {
  throw Error(Fault::format, fmt::format("{}: it cannot be read ({}); export the mesh again",
                                         document.path.string(), trimmed(cause)));
}

/// Returns the JSON of a text or a binary file, and notes where the latter's own buffer lies.
std::string read_container(const InputFile& file, Document& document) {
  if (file.read_from(0, 4) != "glTF") return file.read_from(0);
  const auto need = [&](uint64_t end) {
    if (end > file.size()) fail_to_read(document, "it is cut short");
  };
  const auto word_at = [&](uint64_t offset) {
    uint32_t word = 0;
    need(offset + sizeof word);
    file.read(offset, reinterpret_cast<char*>(&word), sizeof word);
    return uint64_t{word};
  };
  constexpr uint64_t kJsonStart = 20, kChunkHeader = 8;
  const uint64_t version = word_at(4), json_length = word_at(12);
  if (version != 1 && version != 2)
    fail_to_read(document, fmt::format("its header gives GLB version {}", version));
  need(kJsonStart + json_length);
  const uint64_t next = (kJsonStart + json_length + 3) / 4 * 4;
  if (version == 1) {
    document.binary_offset = next;
    document.binary_length = file.size() - std::min(next, file.size());
  }
  // Some exporters do not pad the JSON to four bytes, and some pad it but do not count that.
  for (const uint64_t chunk : {next, kJsonStart + json_length}) {
    if (version == 1 || file.read_from(chunk + 4, 4) != std::string_view("BIN\0", 4)) continue;
    document.binary_offset = chunk + kChunkHeader;
    document.binary_length = word_at(chunk);
    need(document.binary_offset + document.binary_length);
  }
  return file.read_from(kJsonStart, json_length);
}

/// Old exporters write names in Latin-1, which is no reason to refuse the geometry.
json parse_leniently(std::string text, const Document& document) {
  if (std::ranges::any_of(text, [](unsigned char c) { return c >= 0x80; })) {
    if (text.size() > INT_MAX) fail_to_read(document, "its JSON is over 2 GiB");
    const icu::UnicodeString decoded = icu::UnicodeString::fromUTF8(text);
    text.clear();
    decoded.toUTF8String(text);
  }
  json root = json::parse(text);
  if (!root.is_object()) fail_to_read(document, "its JSON is not an object");
  return root;
}

Range range_of(const json& view) {
  return {view.at("buffer"), view.value("byteOffset", size_t{0}), view.at("byteLength"),
          view.value("byteStride", size_t{0})};
}

void take_data(json& root, Document& document) {
  for (json& buffer : root["buffers"]) {
    document.buffer_uris.push_back(
        buffer.contains("uri") ? std::move(buffer["uri"].get_ref<std::string&>()) : "");
  }
  for (json& from : root["bufferViews"]) {
    View& view = document.views.emplace_back(View{range_of(from), {}});
    for (const auto& [name, form] : from["extensions"].items()) {
      view.compressed = Compressed{name, form.at("mode"), form.value("filter", "NONE"),
                                   range_of(form), form.at("count")};
    }
  }
  root.erase("buffers");
  root.erase("bufferViews");
}

/// Textures are no geometry, so whatever is wrong with them is passed over.
std::vector<std::string> textures_of_materials(const json& root) {
  const json none;
  const auto at = [&](const std::string& path) -> const json& {
    const json::json_pointer pointer(path);
    return root.contains(pointer) ? root.at(pointer) : none;
  };
  const auto index_at = [&](const std::string& path) {
    return at(path).is_number_unsigned() ? at(path).get<uint32_t>() : UINT32_MAX;
  };
  std::vector<std::string> textures(at("/materials").size());
  for (size_t k = 0; k < textures.size(); ++k) {
    const uint32_t texture =
        index_at(fmt::format("/materials/{}/pbrMetallicRoughness/baseColorTexture/index", k));
    const uint32_t image = index_at(fmt::format("/textures/{}/source", texture));
    for (const char* key : {"name", "uri"}) {
      const auto* text = at(fmt::format("/images/{}/{}", image, key)).get_ptr<const std::string*>();
      if (text != nullptr && !text->starts_with("data:")) textures[k] = *text;
    }
  }
  return textures;
}

void load_model(json& root, Document& document) {
  // tinygltf refuses indices whose buffer view it does not have, so they go round it.
  std::vector<int> indices;
  for (json& mesh : root["meshes"]) {
    for (json& primitive : mesh["primitives"]) {
      indices.push_back(primitive.value("indices", -1));
      primitive.erase("indices");
    }
  }
  root["asset"] = {{"version", "2.0"}};
  const std::string text = root.dump();
  std::string error, warning;
  if (text.size() > UINT_MAX) fail_to_read(document, "its JSON is over 4 GiB");
  if (!tinygltf::TinyGLTF().LoadASCIIFromString(&document.model, &error, &warning, text.data(),
                                                text.size(), "")) {
    fail_to_read(document, error);
  }
  size_t next = 0;
  for (tinygltf::Mesh& mesh : document.model.meshes) {
    for (tinygltf::Primitive& primitive : mesh.primitives) primitive.indices = indices.at(next++);
  }
}

}  // namespace

Document::Document(const std::filesystem::path& file) : path(file) {
  try {
    json root = parse_leniently(read_container(InputFile(file), *this), *this);
    upgrade_version_1(root, *this);
    textures = textures_of_materials(root);
    root = checked_geometry(std::move(root), *this);
    take_data(root, *this);
    load_model(root, *this);
  } catch (const json::exception& error) {
    // The message begins with the exception's number, and may end with megabytes of the file.
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find(' ') + 1);
    fail_to_read(*this, cause.substr(0, std::min<size_t>(cause.find("; last read"), 200)));
  }
}

void Document::fail(std::string_view place, std::string_view cause,
                    std::string_view way_out) const {
  throw Error(Fault::format, fmt::format("{}: {}: {}; {}", path.string(), place, cause, way_out));
}

const tinygltf::Value& extension_member(const tinygltf::ExtensionMap& extensions,
                                        const char* extension, const char* member) {
  static const tinygltf::Value kAbsent;
  const auto found = extensions.find(extension);
  return found != extensions.end() && found->second.Has(member) ? found->second.Get(member)
                                                                : kAbsent;
}

}  // namespace underfoot::mesh::gltf
