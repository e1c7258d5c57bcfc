// The two ways in which glTF compresses geometry: meshoptimizer's and Draco's.
#include <fmt/format.h>
#include <meshoptimizer.h>

#include <stdexcept>

#include "compiler/readers/mesh/gltf_data.hpp"

// Draco's headers use the standard integer types without including them, so they come last.
#include <draco/compression/decode.h>

namespace underfoot::mesh::gltf {
namespace {

/// No version of meshoptimizer's codecs makes more bytes than this from one.
constexpr size_t kBestMeshoptRatio = 1024;

/// meshoptimizer asserts these rules, so a file that broke one would abort the process.
bool is_decodable(const Compressed& form) {
  const size_t stride = form.range.stride;
  if (form.count == 0 || form.count * stride > form.range.length * kBestMeshoptRatio) return false;
  if (form.mode != "ATTRIBUTES") {
    return (form.mode == "INDICES" || (form.mode == "TRIANGLES" && form.count % 3 == 0)) &&
           (stride == 2 || stride == 4) && form.filter == "NONE";
  }
  if (form.filter == "OCTAHEDRAL") return stride == 4 || stride == 8;
  if (form.filter == "QUATERNION") return stride == 8;
  return (form.filter == "NONE" || form.filter == "EXPONENTIAL") && stride > 0 && stride <= 256 &&
         stride % 4 == 0;
}

std::unique_ptr<draco::Mesh> draco_mesh_of(Bytes bytes, const std::string& place,
                                           const Document& document) {
  draco::DecoderBuffer buffer;
  buffer.Init(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  std::string cause;
  try {
    auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (decoded.ok()) return std::move(decoded).value();
    cause = decoded.status().error_msg_string();
  } catch (const std::logic_error& error) {  // Draco sizes its vectors by what the data says.
    cause = error.what();
  }
  document.fail(place, fmt::format("its {} data cannot be decoded ({})", kDraco, cause));
}

}  // namespace

std::optional<std::vector<unsigned char>> decode_meshopt(const Compressed& form, Bytes bytes,
                                                         const std::string& place,
                                                         const Document& document) {
  if (!is_decodable(form)) {
    document.fail(place,
                  fmt::format("the mode, filter, count and byteStride of its {} do not agree",
                              form.extension));
  }
  const size_t stride = form.range.stride;
  std::vector<unsigned char> out(form.count * stride);
  const auto decode = [&](int (*codec)(void*, size_t, size_t, const unsigned char*, size_t)) {
    return codec(out.data(), form.count, stride, bytes.data(), bytes.size());
  };
  const int status = form.mode == "ATTRIBUTES"  ? decode(meshopt_decodeVertexBuffer)
                     : form.mode == "TRIANGLES" ? decode(meshopt_decodeIndexBuffer)
                                                : decode(meshopt_decodeIndexSequence);
  // The first byte of vertex data is 0xA0 plus the version, and libraries before 0.23 know only 0.
  if (status != 0 && form.mode == "ATTRIBUTES" && bytes[0] > 0xA0 && bytes[0] <= 0xAF)
    return std::nullopt;
  if (status != 0) document.fail(place, fmt::format("its {} data is damaged", form.extension));
  if (form.filter == "OCTAHEDRAL") meshopt_decodeFilterOct(out.data(), form.count, stride);
  if (form.filter == "QUATERNION") meshopt_decodeFilterQuat(out.data(), form.count, stride);
  if (form.filter == "EXPONENTIAL") meshopt_decodeFilterExp(out.data(), form.count, stride);
  return out;
}

DracoMesh decode_draco(const tinygltf::Primitive& primitive, const std::string& place, Data& data) {
  const Document& document = data.document();
  const int view = extension_member(primitive.extensions, kDraco, "bufferView").GetNumberAsInt();
  const std::unique_ptr<draco::Mesh> mesh = draco_mesh_of(data.view(view), place, document);
  DracoMesh out;
  for (draco::FaceIndex face(0); face < mesh->num_faces(); ++face) {
    for (const auto& corner : mesh->face(face)) out.corners.push_back(corner.value());
  }
  const tinygltf::Value& ids = extension_member(primitive.extensions, kDraco, "attributes");
  for (const auto& [name, accessor] : primitive.attributes) {
    const bool of_skin = name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_");
    if (!ids.Has(name) || (name != "POSITION" && !of_skin)) continue;
    const int width = of_skin ? 4 : 3;
    const int id = mesh->GetAttributeIdByUniqueId(ids.Get(name).GetNumberAsInt());
    const auto check = [&, &name = name](bool holds) {
      if (!holds) document.fail(place, fmt::format("its {} data lacks {}", kDraco, name));
    };
    check(id >= 0 && mesh->attribute(id)->num_components() == width);
    draco::PointAttribute& attribute = *mesh->attribute(id);
    attribute.set_normalized(document.model.accessors[accessor].normalized);
    std::vector<double>& values = out.attributes[name];
    values.resize(size_t{mesh->num_points()} * width);
    for (draco::PointIndex point(0); point < mesh->num_points(); ++point) {
      const draco::AttributeValueIndex at = attribute.mapped_index(point);
      check(at.value() < attribute.size() &&
            attribute.ConvertValue(at, &values[size_t{point.value()} * width]));
    }
  }
  return out;
}

}  // namespace underfoot::mesh::gltf
