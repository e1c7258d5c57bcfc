#include "compiler/readers/mesh/fbx/objects.hpp"

#include <set>

namespace underfoot::mesh::fbx {
namespace {

/// A property's name, two names of its type and its flags come before its value.
constexpr size_t kFirstValue = 4;

const Record* find_property(const Object& object, std::string_view name) {
  for (const Record* owner : {object.record, object.defaults}) {
    if (owner == nullptr) continue;
    const std::vector<Record>& properties = (*owner)["Properties70"].children;
    // Of two with one name, the later one counts.
    for (auto property = properties.rbegin(); property != properties.rend(); ++property) {
      if (property->text() == name) return &*property;
    }
  }
  return nullptr;
}

}  // namespace

std::string Object::name() const {
  // Binary files write "Road\0\1Model", and text files "Model::Road".
  const std::string_view full = record->text(1);
  if (const size_t end = full.find('\0'); end != std::string_view::npos)
    return std::string(full.substr(0, end));
  const size_t colons = full.find("::");
  return std::string(colons == std::string_view::npos ? full : full.substr(colons + 2));
}

std::vector<const Object*> Object::all(std::string_view type, std::string_view kind) const {
  std::vector<const Object*> found;
  for (const Object* child : children) {
    if (child->type() == type && (kind.empty() || child->kind() == kind)) found.push_back(child);
  }
  return found;
}

std::optional<double> Object::number(std::string_view property) const {
  const Record* found = find_property(*this, property);
  if (found == nullptr) return std::nullopt;
  return file->number(*found, kFirstValue);
}

Vec3 Object::vector(std::string_view property, const Vec3& otherwise) const {
  const Record* found = find_property(*this, property);
  if (found == nullptr) return otherwise;
  return {file->number(*found, kFirstValue), file->number(*found, kFirstValue + 1),
          file->number(*found, kFirstValue + 2)};
}

std::map<int64_t, Object> read_objects(const File& file) {
  const Record& root = file.root();
  std::map<std::string_view, const Record*> templates;
  for (const Record& type : root["Definitions"].children) {
    if (type.name == "ObjectType") templates[type.text()] = &type["PropertyTemplate"];
  }

  std::map<int64_t, Object> objects{{0, {&file, &root}}};
  for (const Record& record : root["Objects"].children) {
    if (record.values.empty()) continue;
    const Object object{&file, &record, templates[record.name]};
    const bool is_new = objects.emplace(file.integer(record), object).second;
    if (!is_new && (record.name == "Model" || record.name == "Geometry"))
      file.fail(record, "another object has its id");
  }

  std::set<std::pair<const Object*, const Object*>> joined;
  for (const Record& connection : root["Connections"].children) {
    const bool gives_colour = connection.text() == "OP" && connection.text(3) == "DiffuseColor";
    if (connection.text() != "OO" && !gives_colour) continue;
    const auto child = objects.find(file.integer(connection, 1));
    const auto parent = objects.find(file.integer(connection, 2));
    if (child == objects.end() || parent == objects.end()) continue;
    if (gives_colour) {
      parent->second.colour_texture = &child->second;
      continue;
    }
    // A material that fills two of a node's slots is connected twice.
    if (child->second.type() != "Material" &&
        !joined.emplace(&child->second, &parent->second).second)
      continue;
    parent->second.children.push_back(&child->second);
    child->second.parents.push_back(&parent->second);
  }
  return objects;
}

}  // namespace underfoot::mesh::fbx
