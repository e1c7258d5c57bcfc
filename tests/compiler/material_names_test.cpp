// Materials from ordinary names.
#include "compiler/readers/material_names.hpp"

#include <gtest/gtest.h>

#include "compiler/readers/materials.hpp"

namespace underfoot {
namespace {

std::string material_called_for(const std::string& name,
                                const std::vector<Material>& materials = builtin_materials()) {
  const uint16_t id = MaterialNames(materials).material_of(name);
  return id == kNoMaterial ? "none" : materials[id].name;
}

TEST(MaterialNames, WholeWordsDecide) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> cases{
      {"asphalt",
       {"Road", "Road_01", "ROAD01", "roadSurface2", "roadsurface", "SMRoad", "M_Asphalt.001",
        "roads", "Crossroads", "River_Road", "Car_Park", "Asphalt Concrete", "Asphalt_NoSnow",
        "Dirty_Road", "Straße", "LaneMarking", "Asphalt_Sidewalk", " asphalt "}},
      {"concrete",
       {"Curb", "Kerbs", "Sidewalk", "SideWalk_3", "Concrete_Ground", "Road_Curb", "Curb_Stone",
        "Concrete_Road", "concrete_floor_01_diff_1k"}},
      {"dirt", {"Dirt_Road", "Road_Dirt", "dirtroad", "DIRTROAD", "Off-Road"}},
      {"grass", {"Roadside_Grass", "grass2", "Terrain_Grass", "Road_Verge"}},
      {"gravel", {"GravelRoad", "Unpaved_Road"}},
      {"cobble", {"Cobble_Stones", "cobblestone_street", "Belgian Block"}},
      {"snow", {"Asphalt_Snow", "Snowy_Road"}},
      {"rock", {"Sandstone", "River_Rocks"}},
      {"shrub", {"Bushes"}},
      {"forest", {"Woods", "Forest_Floor"}},
      {"water", {"Water", "Lake_01"}},
      {"none",
       {"",
        "01",
        "Broadleaf",
        "Abroad",
        "Railroad",
        "Road_Sign",
        "streetlight",
        "Roadside",
        "Office",
        "Police",
        "Service",
        "Sandwich",
        "Grasshopper",
        "Rocket",
        "Plane",
        "Plane.001",
        "Material.001",
        "Water_Tower",
        "River_Bank",
        "Ice_Cream",
        "Wooden_Bridge",
        "Terrain",
        "CloverLeaf",
        "Surface"}},
  };
  for (const auto& [material, names] : cases) {
    for (const std::string& name : names) EXPECT_EQ(material_called_for(name), material) << name;
  }
}

TEST(MaterialNames, EveryBuiltInMaterialIsAWord) {
  for (const Material& material : builtin_materials())
    EXPECT_EQ(material_called_for("My_" + material.name + "_01"), material.name);
}

TEST(MaterialNames, ALayoutsOwnMaterialsComeFirst) {
  const std::vector<Material> materials = material_table(
      {{"", "wet basalt", "rock", {}}, {"", "kerb", "rock", {}}, {"", "asphalt2", "asphalt", {}}});
  EXPECT_EQ(material_called_for("Road_WetBasalt_01", materials), "wet basalt");
  EXPECT_EQ(material_called_for("Kerb.003", materials), "kerb");
  EXPECT_EQ(material_called_for("Asphalt2", materials), "asphalt2");
  EXPECT_EQ(material_called_for("Asphalt1", materials), "asphalt");
}

}  // namespace
}  // namespace underfoot
