#include "compiler/readers/mesh/model_stream.hpp"

#include <istream>
#include <ostream>
#include <type_traits>

namespace underfoot::mesh {
namespace {

/// "UFMODEL" and a version, which changes with any member that is carried.
constexpr uint64_t kModelTag = 0x55464D4F44454C03;

void carry_bytes(std::ostream& out, const void* bytes, size_t size) {
  out.write(static_cast<const char*>(bytes), static_cast<std::streamsize>(size));
}

void carry_bytes(std::istream& in, void* bytes, size_t size) {
  in.read(static_cast<char*>(bytes), static_cast<std::streamsize>(size));
}

/// Writes `value` to an ostream, or reads it from an istream.
template <class Stream, class Value>
void carry(Stream& stream, Value& value) {
  const auto carry_all = [&](auto&... members) { (carry(stream, members), ...); };
  if constexpr (std::is_same_v<const Value, const Model>) {
    carry_all(value.vertices, value.corners, value.polygons, value.parts, value.units, value.up,
              value.up_is_negative, value.largest_float, value.warnings);
  } else if constexpr (std::is_same_v<const Value, const Part>) {
    carry_all(value.names, value.material, value.code, value.missing, value.double_sided,
              value.refusal, value.texture);
  } else if constexpr (std::is_trivially_copyable_v<Value>) {
    carry_bytes(stream, &value, sizeof value);
  } else {
    uint64_t size = value.size();
    carry(stream, size);
    if (!stream) return;
    if constexpr (!std::is_const_v<Value>) value.resize(size);
    if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
      carry_bytes(stream, value.data(), size * sizeof(value[0]));
    } else {
      for (auto& element : value) carry(stream, element);
    }
  }
}

}  // namespace

void write_model(const Model& model, std::ostream& out) {
  carry(out, kModelTag);
  carry(out, model);
}

std::optional<Model> read_model(std::istream& in) {
  uint64_t tag = 0;
  carry(in, tag);
  if (tag != kModelTag) return std::nullopt;
  Model model;
  carry(in, model);
  if (!in) return std::nullopt;
  return model;
}

}  // namespace underfoot::mesh
