// The numbers in a glTF file's buffers.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "compiler/readers/mesh/gltf_document.hpp"

namespace underfoot::mesh::gltf {

using Bytes = std::span<const unsigned char>;

/// Reads and decompresses each buffer and view when it is first needed. Every call throws Error.
class Data {
 public:
  explicit Data(const Document& document) : document_(document) {}

  const Document& document() const { return document_; }
  /// Valid as long as this object.
  Bytes view(int index);
  /// An accessor's components, element after element, normalised if it says so and with its sparse
  /// values in place. It must be of `type`, such as TINYGLTF_TYPE_VEC3.
  std::vector<double> read(int index, int type);
  /// The same, kept for the next caller: many primitives may share one list of vertices.
  const std::vector<double>& shared(int index, int type);

 private:
  /// A run of elements in a buffer view.
  struct Elements {
    int view;
    size_t offset, count, width;
    int component_type;
    bool normalized;
  };

  std::vector<double> unpack(const Elements& elements, const std::string& place);
  Bytes bytes_of(const Range& range, const std::string& place);
  bool has_data(size_t buffer) const;
  std::vector<unsigned char> load(size_t buffer) const;

  const Document& document_;
  std::map<size_t, std::vector<unsigned char>> buffers_, decompressed_;
  std::map<std::pair<int, int>, std::vector<double>> accessors_;
};

/// The bytes that a compressed buffer view stands for, or nothing if they are in a later version of
/// the codec than the library's. Throws Error.
std::optional<std::vector<unsigned char>> decode_meshopt(const Compressed& form, Bytes bytes,
                                                         const std::string& place,
                                                         const Document& document);

struct DracoMesh {
  std::vector<uint32_t> corners;  ///< Three for each triangle.
  /// As Data::read() gives them. Only positions, joints and weights are here.
  std::map<std::string, std::vector<double>> attributes;
};

/// For a primitive that has the extension kDraco. Throws Error.
DracoMesh decode_draco(const tinygltf::Primitive& primitive, const std::string& place, Data& data);

}  // namespace underfoot::mesh::gltf
