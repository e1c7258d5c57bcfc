#include "compiler/readers/mesh/gltf_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <limits>

#include "compiler/readers/input_file.hpp"

namespace underfoot::mesh::gltf {
namespace {

/// An accessor with no buffer view takes memory for which the file's size sets no limit.
constexpr size_t kMostUnstoredElements = size_t{1} << 24;

/// The file that a relative URI names. Exporters on Windows write backslashes.
std::string file_name_of(std::string_view uri) {
  std::string name;
  for (size_t i = 0; i < uri.size(); ++i) {
    unsigned char code = 0;
    const char* const digits = uri.data() + i + 1;
    const bool escaped = uri[i] == '%' && i + 2 < uri.size() &&
                         std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2 &&
                         code > 0;
    name += escaped ? static_cast<char>(code) : uri[i] == '\\' ? '/' : uri[i];
    if (escaped) i += 2;
  }
  return name;
}

template <class Stored>
double component_at(const unsigned char* bytes, bool normalized) {
  Stored value;
  std::memcpy(&value, bytes, sizeof value);
  if (!normalized || std::is_floating_point_v<Stored>) return value;
  return std::max(-1.0, static_cast<double>(value) / std::numeric_limits<Stored>::max());
}

using ComponentReader = double (*)(const unsigned char*, bool);

ComponentReader reader_of_component(int type) {
  switch (type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
      return component_at<int8_t>;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
      return component_at<uint8_t>;
    case TINYGLTF_COMPONENT_TYPE_SHORT:
      return component_at<int16_t>;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
      return component_at<uint16_t>;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
      return component_at<uint32_t>;
    case TINYGLTF_COMPONENT_TYPE_FLOAT:
      return component_at<float>;
    default:
      return nullptr;
  }
}

}  // namespace

bool Data::has_data(size_t buffer) const {
  return !document_.buffer_uris[buffer].empty() || (buffer == 0 && document_.binary_length > 0);
}

std::vector<unsigned char> Data::load(size_t buffer) const {
  const std::string& uri = document_.buffer_uris[buffer];
  const std::string place = fmt::format("buffers[{}]", buffer);
  if (!has_data(buffer)) document_.fail(place, "it has no uri, and the file holds no data for it");
  std::vector<unsigned char> bytes;
  const auto read = [&](const InputFile& file, uint64_t offset, uint64_t length) {
    bytes.resize(length);
    file.read(offset, reinterpret_cast<char*>(bytes.data()), length);
  };
  if (uri.empty()) {
    read(InputFile(document_.path), document_.binary_offset, document_.binary_length);
  } else if (uri.starts_with("data:")) {
    // tinygltf knows only a few media types, and a buffer's does not matter.
    const size_t start = uri.find(";base64,");
    std::string media_type;
    if (start == std::string::npos ||
        !tinygltf::DecodeDataURI(&bytes, media_type,
                                 "data:application/octet-stream" + uri.substr(start), 0, false)) {
      document_.fail(place, "its data is not base64");
    }
  } else {
    const InputFile file(document_.path.parent_path() / file_name_of(uri));
    read(file, 0, file.size());
  }
  return bytes;
}

Bytes Data::bytes_of(const Range& range, const std::string& place) {
  if (!buffers_.contains(range.buffer)) buffers_.emplace(range.buffer, load(range.buffer));
  const Bytes buffer = buffers_[range.buffer];
  if (range.offset + range.length > buffer.size()) {
    document_.fail(place, fmt::format("it ends at byte {}, and buffers[{}] has only {}",
                                      range.offset + range.length, range.buffer, buffer.size()));
  }
  return buffer.subspan(range.offset, range.length);
}

Bytes Data::view(int index) {
  const View& view = document_.views[index];
  const std::string place = fmt::format("bufferViews[{}]", index);
  if (!view.compressed) return bytes_of(view.range, place);
  if (decompressed_.contains(index)) return decompressed_[index];
  const Compressed& form = *view.compressed;
  if (auto bytes = decode_meshopt(form, bytes_of(form.range, place), place, document_))
    return decompressed_[index] = std::move(*bytes);
  if (has_data(view.range.buffer)) return bytes_of(view.range, place);
  document_.fail(place, fmt::format("this version of the codec of {} is not read", form.extension),
                 "export the mesh with EXT_meshopt_compression, or with no compression");
}

std::vector<double> Data::unpack(const Elements& elements, const std::string& place) {
  const ComponentReader component = reader_of_component(elements.component_type);
  if (component == nullptr)
    document_.fail(place, fmt::format("componentType {} is not read", elements.component_type));
  const Bytes bytes = view(elements.view);
  const size_t size = tinygltf::GetComponentSizeInBytes(elements.component_type);
  const size_t packed = size * elements.width, stated = document_.views[elements.view].range.stride;
  const size_t stride = stated == 0 ? packed : stated;
  if (stride < packed) document_.fail(place, "its elements are longer than their byteStride");
  if (elements.count > 0 &&
      elements.offset + (elements.count - 1) * stride + packed > bytes.size()) {
    document_.fail(place, fmt::format("its {} elements do not fit in bufferViews[{}]",
                                      elements.count, elements.view));
  }
  std::vector<double> values;
  values.reserve(elements.count * elements.width);
  for (size_t i = 0; i < elements.count; ++i) {
    for (size_t k = 0; k < elements.width; ++k) {
      values.push_back(
          component(&bytes[elements.offset + i * stride + k * size], elements.normalized));
    }
  }
  return values;
}

std::vector<double> Data::read(int index, int type) {
  const tinygltf::Accessor& accessor = document_.model.accessors[index];
  const std::string place = fmt::format("accessors[{}]", index);
  const size_t width = tinygltf::GetNumComponentsInType(type);
  if (accessor.type != type)
    document_.fail(place, fmt::format("its use needs a type of {} components", width));
  const auto elements = [&](int view, size_t offset, size_t count) {
    return Elements{view, offset, count, width, accessor.componentType, accessor.normalized};
  };
  std::vector<double> values;
  if (accessor.bufferView >= 0) {
    values = unpack(elements(accessor.bufferView, accessor.byteOffset, accessor.count), place);
  } else if (accessor.count <= kMostUnstoredElements) {
    values.resize(accessor.count * width);
  } else {
    document_.fail(place, fmt::format("it has {} elements and no bufferView", accessor.count));
  }
  const auto& sparse = accessor.sparse;
  if (!sparse.isSparse) return values;
  const size_t count = sparse.count, offset = sparse.indices.byteOffset;
  const std::vector<double> at =
      unpack({sparse.indices.bufferView, offset, count, 1, sparse.indices.componentType, false},
             place + ".sparse.indices");
  const std::vector<double> changed =
      unpack(elements(sparse.values.bufferView, sparse.values.byteOffset, count),
             place + ".sparse.values");
  for (size_t i = 0; i < count; ++i) {
    if (!(at[i] >= 0 && at[i] < accessor.count)) {
      document_.fail(place + ".sparse.indices",
                     fmt::format("{} is not among its {} elements", at[i], accessor.count));
    }
    std::copy_n(&changed[i * width], width, &values[static_cast<size_t>(at[i]) * width]);
  }
  return values;
}

const std::vector<double>& Data::shared(int index, int type) {
  const std::pair key(index, type);
  if (!accessors_.contains(key)) accessors_.emplace(key, read(index, type));
  return accessors_[key];
}

}  // namespace underfoot::mesh::gltf
