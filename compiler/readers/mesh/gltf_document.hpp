// A glTF file's description of its scene, and where its binary data lies.
#pragma once

#include <tiny_gltf.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace underfoot::mesh::gltf {

inline constexpr const char* kDraco = "KHR_draco_mesh_compression";
inline constexpr const char* kInstancing = "EXT_mesh_gpu_instancing";
inline constexpr const char* kVisibility = "KHR_node_visibility";
inline constexpr const char* kLevelsOfDetail = "MSFT_lod";
inline constexpr const char* kPrimitiveRestart = "EXT_mesh_primitive_restart";

/// Bytes of a buffer, as elements that start `stride` bytes apart. A stride of 0 leaves no gaps.
struct Range {
  size_t buffer = 0, offset = 0, length = 0, stride = 0;
};

/// The form of a buffer view that meshoptimizer has compressed.
struct Compressed {
  std::string extension, mode, filter;
  Range range;
  size_t count = 0;
};

struct View {
  Range range;
  std::optional<Compressed> compressed;
};

/// Only what bears on geometry is kept. Every index of a node, mesh, accessor and so on is in
/// range, or -1 if it is optional and absent, and every list of fixed length is whole or empty.
struct Document {
  /// Throws Error. It opens no other file, so a texture may be missing.
  explicit Document(const std::filesystem::path& file);

  /// Throws Error. `place` is a path in the JSON, such as "nodes[3].scale".
  [[noreturn]] void fail(std::string_view place, std::string_view cause,
                         std::string_view way_out = "export the mesh again") const;

  std::filesystem::path path;
  /// Without buffers and buffer views: tinygltf refuses those of a compressed file.
  tinygltf::Model model;
  std::vector<std::string> textures;  ///< For each material, the name of its image, if it has one.
  std::vector<View> views;
  std::vector<std::string> buffer_uris;  ///< Empty for a buffer that has none.
  uint64_t binary_offset = 0;            ///< Of a GLB file's own buffer, in the file.
  uint64_t binary_length = 0;
};

/// A member of an extension. It is a null value if either is absent.
const tinygltf::Value& extension_member(const tinygltf::ExtensionMap& extensions,
                                        const char* extension, const char* member);

}  // namespace underfoot::mesh::gltf
