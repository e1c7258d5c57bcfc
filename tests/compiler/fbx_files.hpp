// Writes FBX files for tests, as text and in binary.
#pragma once

#include <fmt/format.h>
#include <zlib.h>

#include "tests/compiler/scene_formats.hpp"

namespace underfoot::testing::scene_formats {

inline std::string properties(const Properties& all) {
  std::string text = "Properties70: {\n";
  for (const auto& [name, value] : all)
    text += fmt::format("P: \"{}\", \"\", \"\", \"A\",{}\n", name, value);
  return text + "}\n";
}

inline std::string array(const std::string& name, const std::string& numbers) {
  return fmt::format("{}: *{} {{\n a: {}\n}}\n", name,
                     1 + std::count(numbers.begin(), numbers.end(), ','), numbers);
}

/// A text FBX file, by default in metres with z up.
struct Fbx {
  Properties settings{{"UpAxis", "2"}, {"UnitScaleFactor", "100"}};
  std::string definitions{}, objects{}, connections{};

  Fbx& join(int child, int parent) {
    connections += fmt::format("C: \"OO\",{},{}\n", child, parent);
    return *this;
  }
  /// It is called N and its id.
  Fbx& add(const std::string& type, const std::string& kind, int id, int parent,
           const std::string& body) {
    objects += fmt::format("{0}: {1}, \"{0}::N{1}\", \"{2}\" {{\n{3}}}\n", type, id, kind, body);
    return join(id, parent);
  }
  Fbx& node(int id, int parent, const Properties& own = {}) {
    return add("Model", "Null", id, parent, properties(own));
  }
  /// A node with a geometry of four corners, whose id is 100 more.
  Fbx& quad(int id, int parent, const std::string& corners, const Properties& own = {},
            const std::string& more = "") {
    node(id, parent, own);
    return add("Geometry", "Mesh", id + 100, id,
               array("Vertices", corners) + array("PolygonVertexIndex", "0,1,2,-4") + more);
  }
  /// A level square from the origin, 20 m wide.
  Fbx& floor(int id, int parent, double z, const Properties& own = {},
             const std::string& more = "") {
    return quad(id, parent, fmt::format("0,0,{0},20,0,{0},20,20,{0},0,20,{0}", z), own, more);
  }
  std::string text() const {
    return fmt::format(
        "; FBX 7.4.0\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\nGlobalSettings: {{\n{}}}\n"
        "Definitions: {{\n{}}}\nObjects: {{\n{}}}\nConnections: {{\n{}}}\n",
        properties(settings), definitions, objects, connections);
  }
};

struct BinaryRecord {
  std::string name;
  std::vector<std::string> values;
  std::vector<BinaryRecord> children = {};
};

inline void append(std::string& file, const BinaryRecord& record, size_t width) {
  const size_t start = file.size();
  const std::string values = fmt::format("{}", fmt::join(record.values, ""));
  for (const uint64_t size : {size_t{0}, record.values.size(), values.size()})
    file += raw({size}).substr(0, width);
  file += static_cast<char>(record.name.size()) + record.name + values;
  for (const BinaryRecord& child : record.children) append(file, child, width);
  if (!record.children.empty()) file.append(3 * width + 1, '\0');
  file.replace(start, width, raw<uint64_t>({file.size()}).substr(0, width));
}

/// Gravel and grass on the plane z = x / 10, at a UTM northing, with compressed vertices.
inline std::string binary_fbx(int version) {
  using namespace std::string_literals;
  const auto text = [](const std::string& s) { return "S" + raw({uint32_t(s.size())}) + s; };
  const auto id = [](int64_t n) { return "L" + raw({n + (int64_t{1} << 60)}); };
  const auto integers = [](std::initializer_list<int> all) {
    return "i" + raw<int>({int(all.size()), 0, int(4 * all.size())}) + raw(all);
  };
  const auto setting = [&](const std::string& name, const std::string& value) {
    return BinaryRecord{"P", {text(name), text(""), text(""), text(""), value}};
  };
  const double y = 5400000.125;
  const std::string plain = raw<double>({0, y, 0, 20, y, 2, 20, y + 20, 2, 0, y + 20, 0});
  std::string packed(compressBound(plain.size()), '\0');
  uLongf size = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(plain.data()), plain.size());
  const std::vector<BinaryRecord> geometry{
      {"Vertices", {"d" + raw<int>({12, 1, int(size)}) + packed.substr(0, size)}},
      {"PolygonVertexIndex", {integers({0, 1, -3, 0, 2, -4})}},
      {"LayerElementMaterial",
       {},
       {{"MappingInformationType", {text("ByPolygon")}}, {"Materials", {integers({1, 0})}}}}};
  const std::vector<BinaryRecord> records{
      {"FBXHeaderExtension", {}, {{"FBXVersion", {"I" + raw({version})}}}},
      {"GlobalSettings",
       {},
       {{"Properties70",
         {},
         {setting("UpAxis", "I" + raw({2})), setting("UnitScaleFactor", "D" + raw({100.0}))}}}},
      {"Objects",
       {},
       {{"Model", {id(1), text("Yard\0\1Model"s), text("Mesh")}},
        {"Geometry", {id(2), text(""), text("Mesh")}, geometry},
        {"Material", {id(3), text("Grass\0\1Material"s), text("")}},
        {"Material", {id(4), text("Gravel\0\1Material"s), text("")}}}},
      {"Connections",
       {},
       {{"C", {text("OO"), id(1), "L" + raw<int64_t>({0})}},
        {"C", {text("OO"), id(2), id(1)}},
        {"C", {text("OO"), id(3), id(1)}},
        {"C", {text("OO"), id(4), id(1)}}}}};
  std::string file = "Kaydara FBX Binary  \0\x1a\0"s + raw({version});
  const size_t width = version >= 7500 ? 8 : 4;
  for (const BinaryRecord& record : records) append(file, record, width);
  return file.append(3 * width + 1, '\0');
}

}  // namespace underfoot::testing::scene_formats
