// Writes COLLADA files for tests.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>

namespace underfoot::testing::scene_formats {

inline std::string source(const std::string& id, const std::string& numbers, int width) {
  const auto count = 1 + std::count(numbers.begin(), numbers.end(), ' ');
  return fmt::format(R"(<source id="{0}"><float_array id="{0}a">{1}</float_array><technique_common>
<accessor source="#{0}a" count="{2}" stride="{3}"/></technique_common></source>)",
                     id, numbers, count / width, width);
}

inline std::string geometry(const std::string& id, const std::string& points,
                            const std::string& tag, const std::string& faces) {
  return fmt::format(R"(<geometry id="{0}"><mesh>{1}
<vertices id="{0}v"><input semantic="POSITION" source="#{0}p"/></vertices>
<{2} material="top"><input semantic="VERTEX" source="#{0}v" offset="0"/>{3}</{2}></mesh></geometry>)",
                     id, source(id + "p", points, 3), tag, faces);
}

inline constexpr const char* kInstance = R"(<instance_geometry url="#g"/>)";

/// A COLLADA file with one node. By default it has a square on z = 2 + x / 10 + y / 20.
struct Dae {
  std::string points = "0 0 2 20 0 4 20 20 5 0 20 3";
  std::string tag = "polygons", faces = "<p>0 1 2 3</p>";
  std::string node = kInstance, libraries{};

  std::string text() const {
    return fmt::format(R"(<?xml version="1.0"?>
<COLLADA version="1.4.1"><asset><unit meter="1"/><up_axis>Z_UP</up_axis></asset>
<library_geometries>{}</library_geometries>{}<library_visual_scenes><visual_scene id="s">
<node name="Yard">{}</node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>)",
                       geometry("g", points, tag, faces), libraries, node);
  }
};

/// The first vertex is morphed up by a quarter of 4, and half held by a joint that has risen by 6.
inline std::string controlled_dae() {
  return Dae{
      .node =
          R"(<instance_controller url="#skin"/><node sid="j"><translate>0 0 7</translate></node>)",
      .libraries = fmt::format(R"(<library_geometries>{}</library_geometries>
<library_controllers><controller id="morph"><morph source="#g">
<source id="t"><IDREF_array>high</IDREF_array></source>{}<targets>
<input semantic="MORPH_TARGET" source="#t"/><input semantic="MORPH_WEIGHT" source="#mw"/></targets>
</morph></controller><controller id="skin"><skin source="#morph">
<bind_shape_matrix>1 0 0 1 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix>
<source id="js"><Name_array>j</Name_array></source>{}{}<joints><input semantic="JOINT" source="#js"/>
<input semantic="INV_BIND_MATRIX" source="#ib"/></joints><vertex_weights>
<input semantic="JOINT" source="#js" offset="0"/><input semantic="WEIGHT" source="#w" offset="1"/>
<vcount>2 0 0 0</vcount><v>0 0 -1 0</v></vertex_weights></skin></controller></library_controllers>)",
                               geometry("high", "0 0 6 20 0 4 20 20 5 0 20 3", "polygons", ""),
                               source("mw", "0.25", 1), source("w", "0.5", 1),
                               source("ib", "1 0 0 0 0 1 0 0 0 0 1 -1 0 0 0 1", 16))}
      .text();
}

}  // namespace underfoot::testing::scene_formats
