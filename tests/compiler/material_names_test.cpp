// Materials from ordinary names.
#include "compiler/readers/material_names.hpp"

#include "compiler/readers/materials.hpp"
#include "tests/compiler/input_files.hpp"

namespace underfoot::testing::material_names_test {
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
      {"asphalt",
       {"Stone_Mastic_Asphalt", "Sand_Asphalt", "Asphalt_Rubber", "Ice_Free_Road", "icefreeroad",
        "Road_Light_Grey", "Road_LightGray", "Truck_Lane", "Truck_Road", "Tank_Track",
        "Rail_Crossing_Road", "Shoulder", "Free_Way"}},
      {"gravel", {"Limestone_Gravel", "Gravel_Stones", "Gravel_Shoulder"}},
      {"none", {"Road_Light", "Road_Truck", "Sign_Parking", "Rail_Track", "Ice_Free"}},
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
      {"water", {"Water", "SM_Lake_01", "OceanWater"}},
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
        "Crater_Lake",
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

class NamedSources : public InputTest {
 protected:
  std::string material_at(double x, double y) const {
    const Point p{x, y};
    uint16_t id = at(p).material;
    if (id == kNoMaterial) scene.surfaces->land_cover().sample({&p, 1}, {&id, 1});
    return scene.materials.at(id).name;
  }
  /// Of a triangle that these lines of OBJ precede.
  std::string material_after(const std::string& lines, const std::string& keys = "") {
    open_source(folder.write("a.obj", lines + "\nv 0 0 0\nv 9 0 0\nv 9 9 0\nf -3 -2 -1\n"),
                "up = 'z'\n" + keys);
    return material_at(6, 2);
  }
};

TEST_F(NamedSources, TheInnermostNameThatSaysSomethingDecides) {
  EXPECT_EQ(material_after("usemtl Road"), "asphalt");
  EXPECT_THAT(notes, ::testing::Contains(::testing::HasSubstr("asphalt for 'Road'")));
  EXPECT_EQ(material_after("o Curb_3\nusemtl Material.001"), "concrete");
  EXPECT_EQ(material_after("o Road\ng Sidewalk"), "concrete");
  EXPECT_EQ(material_after("g Gravel Road"), "gravel");
  EXPECT_EQ(material_after("o Grass_Hill\nusemtl Road"), "asphalt");
  EXPECT_EQ(material_after("o Race_Track\nusemtl Terrain"), "dirt");
  EXPECT_EQ(material_after("usemtl Road", "material = 'ice'"), "ice");
  EXPECT_EQ(material_after("usemtl Road", "materials = { 'R*' = 'sand' }"), "sand");
}

TEST_F(NamedSources, AFittedMeshIsARoad) {
  EXPECT_EQ(material_after("", "combine = 'grade'"), "asphalt");
  EXPECT_EQ(material_after("usemtl Material.001", "combine = 'grade'"), "asphalt");
  EXPECT_EQ(material_after("usemtl Gravel", "combine = 'grade'"), "gravel");
  EXPECT_EQ(material_after("usemtl Terrain", "combine = 'grade'"), "dirt");
  EXPECT_EQ(material_after("", "combine = 'replace'"), "dirt");
  // Paint with no name still takes the material of what it lies on.
  EXPECT_EQ(material_after("v 5 1.8 .02\nv 7 1.8 .02\nv 6 2.3 .02\nf 1 2 3\nusemtl Concrete",
                           "combine = 'grade'"),
            "concrete");
}

TEST_F(NamedSources, ATextureCountsButNotItsFolder) {
  folder.write("my site.mtl",
               "newmtl m1\r\nmap_Kd -s 2 2 1 C:\\snow\\asphalt_4k.png\r\n"
               "newmtl m2\nmap_Kd snow/a.png\n"
               "newmtl Road\nmap_Kd gravel.png\nnewmtl Grass\nmap_Kd gravel.png\n");
  EXPECT_EQ(material_after("mtllib my site.mtl\nusemtl m1"), "asphalt");
  EXPECT_EQ(material_after("mtllib my site.mtl\nusemtl m2"), "dirt");
  EXPECT_EQ(material_after("mtllib my site.mtl\nusemtl Road"), "gravel");
  EXPECT_EQ(material_after("mtllib my site.mtl\nusemtl Grass"), "grass");
  EXPECT_EQ(material_after("mtllib lost.mtl\nusemtl Road"), "asphalt");
  EXPECT_THAT(warnings, ::testing::IsEmpty());
}

TEST_F(NamedSources, ARoadWithNoMaterialIsAsphalt) {
  std::string rows;
  for (int k = 0; k < 9; ++k) rows += "       0.0       0.0\n";
  folder.write("a.crg",
               "$ROAD_CRG\nREFERENCE_LINE_INCREMENT = 1\nLONG_SECTION_V_RIGHT = -1\n"
               "LONG_SECTION_V_LEFT = 1\n$\n$KD_DEFINITION\n#:LRFI\nD:long section 1,m\n"
               "D:long section 2,m\n$\n$$$$\n" +
                   rows);
  TestRaster{}.write(folder / "dem.tif", [](double, double) { return 0; });
  TestRaster{4, 9}.write(folder / "mask.tif", [](double, double) { return 1; });
  const std::string road = "[[source]]\npath = 'a.crg'\n", dem = "[[source]]\npath = 'dem.tif'\n",
                    course = "[[source]]\ncourse = 'grade'\n",
                    snow = "[[landcover]]\npath = 'mask.tif'\nmaterial = 'snow'\n";
  const auto along = [&](const std::string& layout) {
    open(layout);
    return material_at(2, 0.5) + " " + material_at(6, 0.5);
  };
  EXPECT_EQ(along(road), "asphalt asphalt");
  EXPECT_EQ(along(course), "asphalt asphalt");
  EXPECT_EQ(along(road + "material = 'cobble'\n" + course), "cobble cobble");
  EXPECT_EQ(along(dem + road + snow), "asphalt asphalt");
  EXPECT_EQ(along(dem + course + "combine = 'replace'\n" + snow), "asphalt asphalt");
  EXPECT_EQ(along(dem + course + snow), "snow dirt");
  EXPECT_EQ(along(road + snow), "snow asphalt");
}

}  // namespace
}  // namespace underfoot::testing::material_names_test
