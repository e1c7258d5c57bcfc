// An FBX file's objects, with their properties and the connections between them.
#pragma once

#include <map>
#include <optional>

#include "base/geometry.hpp"
#include "compiler/readers/mesh/fbx/records.hpp"

namespace underfoot::mesh::fbx {

struct Object {
  const File* file = nullptr;
  const Record* record = nullptr;
  const Record* defaults = nullptr;  ///< The file's template for objects of this type, or null.
  /// In the order of the file's connections, which gives materials and levels their numbers.
  std::vector<const Object*> children = {}, parents = {};
  const Object* colour_texture = nullptr;  ///< Of a material that has one.

  /// Such as "Geometry".
  std::string_view type() const { return record->name; }
  /// Such as "Mesh".
  std::string_view kind() const { return record->text(2); }
  std::string name() const;
  /// The children of that type and, unless it is empty, of that kind.
  std::vector<const Object*> all(std::string_view type, std::string_view kind = {}) const;

  /// A property, from the object or else from its template.
  std::optional<double> number(std::string_view property) const;
  double number(std::string_view property, double otherwise) const {
    return number(property).value_or(otherwise);
  }
  Vec3 vector(std::string_view property, const Vec3& otherwise = {}) const;
};

/// By id. The scene's root has id 0. Throws Error.
std::map<int64_t, Object> read_objects(const File& file);

}  // namespace underfoot::mesh::fbx
