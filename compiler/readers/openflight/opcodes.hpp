// The kinds of OpenFlight record, and their big-endian fields.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

namespace underfoot::openflight {

enum class Opcode : uint16_t {
  header = 1,
  group = 2,
  old_lod = 3,
  object = 4,
  face = 5,
  integer_vertex = 7,
  integer_shaded_vertex = 8,
  integer_normal_vertex = 9,
  push = 10,
  pop = 11,
  degree_of_freedom = 14,
  push_subface = 19,
  pop_subface = 20,
  push_extension = 21,
  pop_extension = 22,
  continuation = 23,
  comment = 31,
  colour_palette = 32,
  long_id = 33,
  matrix = 49,
  separating_plane = 55,
  replicate = 60,
  instance = 61,
  instance_definition = 62,
  external = 63,
  texture_palette = 64,
  vertex_palette = 67,
  vertex = 68,
  vertex_normal = 69,
  vertex_normal_uv = 70,
  vertex_uv = 71,
  vertex_list = 72,
  lod = 73,
  mesh = 84,
  vertex_pool = 85,
  mesh_primitive = 86,
  road_segment = 87,
  morph_vertex_list = 89,
  sound = 91,
  road_path = 92,
  text = 95,
  switch_node = 96,
  clip_region = 98,
  extension = 100,
  light_source = 101,
  light_point = 111,
  material_palette = 113,
  adaptive_terrain = 115,
  push_attribute = 122,
  pop_attribute = 123,
  curve = 126,
  road_construction = 127,
  indexed_light_point = 130,
  light_point_system = 131,
};

template <class... Others>
constexpr bool is_one_of(Opcode opcode, Others... others) {
  return ((opcode == others) || ...);
}

/// A node that has no shape of its own here, but may have children, and counts in a switch.
constexpr bool acts_as_group(Opcode opcode) {
  using enum Opcode;
  return is_one_of(opcode, separating_plane, road_segment, sound, road_path, text, clip_region,
                   extension, light_source, light_point, adaptive_terrain, curve, road_construction,
                   indexed_light_point, light_point_system);
}

constexpr bool is_node(Opcode opcode) {
  using enum Opcode;
  return acts_as_group(opcode) ||
         is_one_of(opcode, group, old_lod, object, face, degree_of_freedom, instance,
                   instance_definition, external, lod, mesh, switch_node);
}

/// `bytes` must reach that far.
template <class Value>
Value big_endian_at(std::string_view bytes, size_t offset) {
  std::array<char, sizeof(Value)> field{};
  std::copy_n(bytes.data() + offset, field.size(), field.begin());
  if (std::endian::native == std::endian::little) std::reverse(field.begin(), field.end());
  return std::bit_cast<Value>(field);
}

template <class Value>
std::string big_endian(Value value) {
  auto field = std::bit_cast<std::array<char, sizeof(Value)>>(value);
  if (std::endian::native == std::endian::little) std::reverse(field.begin(), field.end());
  return {field.begin(), field.end()};
}

}  // namespace underfoot::openflight
