// The fixture of the tests of FBX, COLLADA, STL and PLY files.
#pragma once

#include <gmock/gmock.h>

#include "compiler/readers/materials.hpp"
#include "compiler/readers/mesh/mesh_source.hpp"
#include "compiler/readers/mesh/model.hpp"
#include "tests/compiler/probes.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace underfoot::testing::scene_formats {

using Heights = std::vector<double>;

class SceneFormats : public ::testing::Test {
 protected:
  SourcePtr open(const std::string& name, const std::string& bytes) {
    spec.path = dir.write(name, bytes);
    return open_mesh(spec, TerrainSettings(), builtin_materials(), said);
  }
  std::string refusal(const std::string& name, const std::string& bytes) {
    return error_of([&] { open(name, bytes); });
  }
  mesh::Model read(const std::string& name, const std::string& bytes) {
    const auto path = dir.write(name, bytes);
    if (name.ends_with(".fbx")) return mesh::read_fbx(path, said);
    if (name.ends_with(".dae")) return mesh::read_collada(path, said);
    return name.ends_with(".stl") ? mesh::read_stl(path, said) : mesh::read_ply(path, said);
  }
  /// Where the file puts its first vertex, to a micrometre.
  Heights first_vertex(const std::string& name, const std::string& bytes) {
    const Vec3 v = read(name, bytes).vertices.at(0);
    return {std::round(v.x * 1e6) / 1e6, std::round(v.y * 1e6) / 1e6, std::round(v.z * 1e6) / 1e6};
  }
  /// The area in plan of what looks up, less that of what looks down.
  double area_facing_up(const std::string& name, const std::string& bytes) {
    const mesh::Model model = read(name, bytes);
    double area = 0;
    for (const mesh::Triangle& t :
         triangulate(model, std::vector(model.parts.size(), true), name)) {
      const auto corner = [&](int i) { return model.vertices[t.corners[i]]; };
      area += cross(corner(1) - corner(0), corner(2) - corner(0)).z / 2;
    }
    return area;
  }
  static std::string material_at(const SourcePtr& source, double x, double y) {
    return builtin_materials().at(column_at(source, x, y).at(0).material).name;
  }

  ScratchDir dir;
  SourceSpec spec;
  Transcript said;
};

template <class Value>
std::string raw(std::initializer_list<Value> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(Value)};
}

/// Names with their values, such as the properties of an FBX object.
using Properties = std::vector<std::pair<std::string, std::string>>;

}  // namespace underfoot::testing::scene_formats
