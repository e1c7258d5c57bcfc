// Whole scenes: their lattice, land cover and materials, and what they compile to.
#include <fmt/core.h>
#include <underfoot/underfoot.h>

#include <random>

#include "compiler/compile.hpp"
#include "compiler/readers/landcover/legend.hpp"
#include "compiler/readers/landcover/polygon_set.hpp"
#include "compiler/readers/materials.hpp"
#include "format/page.hpp"
#include "tests/compiler/dem_scene.hpp"

namespace underfoot::testing::scene_test {
namespace {

using dem_scene::SceneTest;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST_F(SceneTest, spacing_keys_set_the_base_and_each_sources_detail) {
  open(
      "spacing = 4\n[[source]]\npath = 'dem.tif'\n[[source]]\npath = 'dem.tif'\n"
      "[[source]]\npath = 'dem.tif'\nspacing = 0.5");
  EXPECT_EQ(scene.lattice.base_spacing, 4);
  EXPECT_EQ(scene.lattice.origin.y, 5000000);
  EXPECT_EQ(scene.surfaces->parts()[0]->details()[0].zone_spacing(), 4);
  EXPECT_EQ(scene.surfaces->parts()[1]->details()[0].zone_spacing(), 1);
  EXPECT_EQ(scene.surfaces->parts()[2]->details()[0].zone_spacing(), 0.5);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(SceneTest, the_lattice_follows_a_placed_raster) {
  TestRaster{}.write(folder / "patch.tif", [](double x, double) { return 2 + 0.1 * x; });
  open_source("patch.tif", "place = { x = 100.25, y = 50, yaw_deg = 90 }\nz_offset = 1");
  EXPECT_NEAR(z(99, 54), 3.4, 1e-12);
  EXPECT_TRUE(outside(4, 1));
  EXPECT_EQ(scene.lattice.origin.x, 100.25);
}

TEST_F(SceneTest, a_mesh_alone_gets_a_round_lattice_and_is_added_to_a_raster) {
  folder.write("deck.obj", "v 0 0 0\nv 9 0 0\nv 9 9 0\nv 0 9 0\nf 1 2 3 4\n");
  const std::string deck = "[[source]]\npath = 'deck.obj'\nup = 'z'\n";
  const std::string place = "place = { x = 500010.3, y = 5000010.7, z = 15 }";
  open(deck + place);
  EXPECT_TRUE(scene.lattice.origin.x == 500010 && scene.lattice.base_spacing == 1);
  EXPECT_EQ(scene.crs, "");

  open_source("dem.tif", deck + place);
  EXPECT_EQ(at(on_dem(15, 15)).z, 15);
  EXPECT_EQ(at(on_dem(15, 15)).flags, cell::kDeck);
  EXPECT_THAT(warnings, IsEmpty());
  open_source("dem.tif", deck);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("check its place")));
  open_source("dem.tif", deck + place + "\nz_offset = -500");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("495.0 m below")));
  open_source("dem.tif", deck + place + "\ncombine = 'drape'");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("15.0 m or more")));
}

TEST_F(SceneTest, a_spacing_that_can_lose_the_sources_shape_is_warned_of) {
  folder.write("deck.obj", "v 0 0 0\nv 9 0 0\nv 9 9 0\nv 0 9 0\nf 1 2 3 4\n");
  const std::string deck = "[[source]]\npath = 'deck.obj'\nup = 'z'\n";
  open("spacing = 0.4\n" + deck);
  EXPECT_THAT(warnings, IsEmpty()) << "any spacing holds a mesh's planes";
  open("spacing = 60\n[[source]]\npath = 'dem.tif'");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("100 x 100 m")));
}

TEST_F(SceneTest, needs_ground) {
  EXPECT_THAT(error_of([&] { open(""); }), HasSubstr("has no source"));
  EXPECT_THAT(refusal("dem.tif", "combine = 'drape'"), HasSubstr("nothing to drape on"));
}

TEST_F(SceneTest, later_land_cover_wins_except_where_it_says_nothing) {
  write_stripes("first.tif", {42, 11, 71, 255});
  write_stripes("second.tif", {1, 255, 9, 255});
  open_source("dem.tif",
              "[[landcover]]\npath = 'first.tif'\nlegend = 'nlcd'\n"
              "[[landcover]]\npath = 'second.tif'\nlegend = { 1 = 'ice' }");
  EXPECT_EQ(material(on_dem(24.999, 50)), "ice");
  EXPECT_EQ(material(on_dem(25.001, 50)), "water");
  EXPECT_EQ(material(on_dem(60, 50)), "grass");
  EXPECT_EQ(material(on_dem(90, 50)), "dirt");
  EXPECT_EQ(material(on_dem(-1e6, 50)), "dirt");
  EXPECT_EQ(vegetation(on_dem(10, 50)), 0);
  EXPECT_EQ(vegetation(on_dem(60, 50)), 0.15F);
  EXPECT_LT(vegetation(on_dem(90, 50)), 0);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("class 9,")));
}

TEST_F(SceneTest, canopy_cover_changes_the_density_alone) {
  write_stripes("first.tif", {42, 42, 42, 42});
  write_stripes("canopy.tif", {30, 255, 0, 0});
  open_source("dem.tif",
              "[[landcover]]\npath = 'first.tif'\nlegend = 'nlcd'\n"
              "[[landcover]]\npath = 'canopy.tif'\nlegend = 'canopy-cover'");
  EXPECT_EQ(material(on_dem(10, 50)), "forest");
  EXPECT_FLOAT_EQ(vegetation(on_dem(10, 50)), 0.3F);
  EXPECT_FLOAT_EQ(vegetation(on_dem(30, 50)), 0.9F);
}

TEST_F(SceneTest, the_two_landfire_legends_are_told_apart_by_their_codes) {
  const std::string layer = "[[landcover]]\npath = 'evc.tif'\nlegend = 'landfire-evc'";
  write_stripes("evc.tif", {115, 101, 25, 11});
  open_source("dem.tif", layer);
  EXPECT_EQ(material(on_dem(10, 50)), "shrub");
  EXPECT_FLOAT_EQ(vegetation(on_dem(10, 50)), 0.6F * 0.55F);
  write_stripes("evc.tif", {115, 140, 25, 11});
  open_source("dem.tif", layer);
  EXPECT_EQ(material(on_dem(10, 50)), "forest");
  EXPECT_FLOAT_EQ(vegetation(on_dem(10, 50)), 0.15F);
}

TEST_F(SceneTest, land_cover_that_cannot_be_right_is_reported) {
  write_stripes("a.tif", {1, 2, 3, 4});
  const std::string layer = "[[landcover]]\npath = 'a.tif'\n";
  EXPECT_THAT(refusal("dem.tif", layer), HasSubstr("has no legend"));
  EXPECT_THAT(refusal("dem.tif", layer + "legend = 'worldcover'"), HasSubstr("the right legend"));
  EXPECT_THAT(refusal("dem.tif", layer + "legend = { 1 = 'ashpalt' }"),
              HasSubstr("did you mean \"asphalt\""));
  open_source("dem.tif", layer + "material = 'ice'\ncrs = 'EPSG:32633'");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("nothing over the terrain")));
}

TEST_F(SceneTest, polygons_have_exact_edges_and_holes_in_any_crs) {
  for (const char* crs : {"EPSG:32632", "EPSG:4326"}) {
    const GdalTransform to_file("EPSG:32632", crs);
    const auto ring = [&](double low, double high) {
      std::string text;
      for (const Point p : {Point{low, low}, {high, low}, {high, high}, {low, high}, {low, low}}) {
        const Point q = to_file(on_dem(p.x, p.y));
        text += fmt::format("{}[{},{}]", text.empty() ? "" : ",", q.x, q.y);
      }
      return "[" + text + "]";
    };
    const auto feature = [](const char* surface, const std::string& rings) {
      return fmt::format(R"({{"type":"Feature","properties":{{"SURFACE":"{}"}},)"
                         R"("geometry":{{"type":"Polygon","coordinates":[{}]}}}})",
                         surface, rings);
    };
    folder.write("a.geojson", R"({"type":"FeatureCollection","features":[)" +
                                  feature("Asphalt", ring(10, 50) + "," + ring(20, 30)) + "," +
                                  feature("ice", ring(45, 60)) + "," +
                                  feature("lava", ring(11, 13)) + "]}");
    const std::string layer = "[[landcover]]\npath = 'a.geojson'\n";
    open_source("dem.tif", layer + "field = 'SURFACE'");
    EXPECT_EQ(material(on_dem(9.999, 15)), "dirt");
    EXPECT_EQ(material(on_dem(10.001, 15)), "asphalt");
    EXPECT_EQ(material(on_dem(25, 20.001)), "dirt");
    EXPECT_EQ(material(on_dem(47, 47)), "ice");
    EXPECT_EQ(material(on_dem(12, 12)), "asphalt");
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("lava")));
    open_source("dem.tif", layer + "material = 'mud'");
    EXPECT_EQ(material(on_dem(47, 47)), "mud");
    open_source("dem.tif", layer + "field = 'SURFACE'\nlegend = { ice = 'snow' }");
    EXPECT_EQ(material(on_dem(47, 47)), "snow");
    EXPECT_THAT(refusal("dem.tif", layer + "field = 'SURFAC'"),
                HasSubstr("did you mean \"SURFACE\""));
  }
}

TEST_F(SceneTest, land_cover_lies_on_both_sides_of_the_meridian_where_its_file_ends) {
  const auto expect_sides = [&](double meridian, const std::string& utm, const std::string& layer) {
    const GdalTransform to_utm("EPSG:4326", utm);
    const Point at = to_utm({meridian, -17});
    TestRaster{.transform = {at.x - 450, 100, 0, at.y + 450, 0, -100}, .crs = utm}.write(
        folder / "dem.tif", [](double, double) { return 5; });
    open_source("dem.tif", "[[landcover]]\n" + layer);
    EXPECT_EQ(material(to_utm({meridian - 1e-5, -17})), "ice") << layer;
    EXPECT_EQ(material(to_utm({meridian + 1e-5, -17})), "mud") << layer;
  };
  for (const double west : {-180, 0}) {
    TestRaster{36, 18, {west, 10, 0, 90, 0, -10}, "EPSG:4326", GDT_Byte}.write(
        folder / "world.tif", [&](double x, double) { return x > west + 180 ? 1 : 2; });
    expect_sides(west, west == 0 ? "EPSG:32731" : "EPSG:32760",
                 "path = 'world.tif'\nlegend = { 1 = 'ice', 2 = 'mud' }");
  }
  const std::string text = R"({"type": "FeatureCollection", "features": [
      {"type": "Feature", "properties": {"kind": "ice"}, "geometry": {"type": "Polygon",
       "coordinates": [[[179, -17], [180, -18], [180, -16], [179, -17]]]}},
      {"type": "Feature", "properties": {"kind": "mud"}, "geometry": {"type": "Polygon",
       "coordinates": [[[-179, -17], [-180, -18], [-180, -16], [-179, -17]]]}}]})";
  for (const std::string& saved : {text, "\xEF\xBB\xBF" + text}) {
    folder.write("cut.geojson", saved);
    expect_sides(180, "EPSG:32760", "path = 'cut.geojson'\nfield = 'kind'");
  }
}

TEST(PolygonSet, finds_the_last_polygon_that_winds_around_a_point) {
  std::mt19937 random(3);
  std::uniform_real_distribution<double> unit(0, 1);
  std::vector<Rings> stars(60, Rings(1));
  for (Rings& star : stars) {
    const Point middle{100 * unit(random), 100 * unit(random)};
    for (double angle = 0; angle < 6.28; angle += 0.1) {
      const double radius = 15 * unit(random);
      star[0].push_back({middle.x + radius * std::cos(angle), middle.y + radius * std::sin(angle)});
    }
  }
  const PolygonSet set(stars);
  for (int n = 0; n < 500; ++n) {
    const Point p{120 * unit(random) - 10, 120 * unit(random) - 10};
    std::optional<size_t> expected;
    for (size_t k = 0; k < stars.size(); ++k) {
      double turn = 0;
      Point a = stars[k][0].back();
      for (const Point b : stars[k][0]) {
        turn += std::remainder(std::atan2(b.y - p.y, b.x - p.x) - std::atan2(a.y - p.y, a.x - p.x),
                               2 * M_PI);
        a = b;
      }
      if (turn > 3) expected = k;
    }
    ASSERT_EQ(set.find(p), expected);
  }
  EXPECT_EQ(PolygonSet({}).find({0, 0}), std::nullopt);
}

TEST(Materials, have_the_ids_of_the_c_api) {
  const std::vector<std::pair<const char*, int>> ids{
      {"dirt", UF_MATERIAL_DIRT},         {"asphalt", UF_MATERIAL_ASPHALT},
      {"concrete", UF_MATERIAL_CONCRETE}, {"cobble", UF_MATERIAL_COBBLE},
      {"gravel", UF_MATERIAL_GRAVEL},     {"grass", UF_MATERIAL_GRASS},
      {"shrub", UF_MATERIAL_SHRUB},       {"forest", UF_MATERIAL_FOREST},
      {"sand", UF_MATERIAL_SAND},         {"mud", UF_MATERIAL_MUD},
      {"snow", UF_MATERIAL_SNOW},         {"ice", UF_MATERIAL_ICE},
      {"rock", UF_MATERIAL_ROCK},         {"water", UF_MATERIAL_WATER}};
  for (const auto& [name, id] : ids) EXPECT_EQ(find_material(builtin_materials(), name, ""), id);
  const Material& forest = builtin_materials()[UF_MATERIAL_FOREST];
  EXPECT_GE(forest.vegetation, 0.8F);
  EXPECT_NEAR(forest.soil.friction_angle, 0.50615, 1e-5);
}

TEST(Materials, are_changed_and_added_by_a_layout) {
  const auto table = [](const std::string& text) {
    return material_table(parse_layout(text, "a.toml").materials);
  };
  const std::vector<Material> materials = table(
      "[[material]]\nname = 'Cobble'\nfriction = 0.35\n"
      "[[material]]\nname = 'dune'\nlike = 'sand'\nvegetation = 0.5");
  EXPECT_EQ(materials[UF_MATERIAL_COBBLE].name, "cobble");
  EXPECT_FLOAT_EQ(materials[UF_MATERIAL_COBBLE].friction_wet, 0.2F);
  ASSERT_EQ(materials.size(), UF_MATERIAL_FIRST_CUSTOM + 1);
  EXPECT_EQ(materials.back().soil.kc, 990);
  EXPECT_EQ(materials.back().vegetation, 0.5F);
  EXPECT_THAT(error_of([&] { table("[[material]]\nname = 'x'"); }), HasSubstr("has no friction"));
}

TEST(Legends, all_load) {
  Reporter silent;
  for (const std::string& name : legend_names()) {
    LandCoverSpec spec;
    spec.legend = name;
    EXPECT_GT(covers_of({"95"}, spec, builtin_materials(), silent)[0].vegetation, 0.2F) << name;
  }
}

/// Takes a scene all the way to the C API.
class Compiled : public SceneTest {
 protected:
  void compile_and_open() {
    compile(scene, folder / "a.ufdb", {}, *this);
    cursor_.reset();
    uf_terrain* terrain = nullptr;
    ASSERT_EQ(uf_open((folder / "a.ufdb").c_str(), nullptr, &terrain), UF_OK) << uf_last_error();
    terrain_.reset(terrain);
    uf_cursor* cursor = nullptr;
    ASSERT_EQ(uf_cursor_create(terrain, &cursor), UF_OK);
    cursor_.reset(cursor);
  }
  uf_sample query(double x, double y) const {
    uf_sample sample;
    uf_query(cursor_.get(), x, y, INFINITY, &sample);
    return sample;
  }

 private:
  std::unique_ptr<uf_terrain, decltype(&uf_close)> terrain_{nullptr, uf_close};
  std::unique_ptr<uf_cursor, decltype(&uf_cursor_destroy)> cursor_{nullptr, uf_cursor_destroy};
};

TEST_F(Compiled, raster_keeps_its_posts_its_rim_and_its_filled_void) {
  TestRaster{6, 5, {1000, 10, 0, 5400045, 0, -10}, "EPSG:32632", GDT_Float32, -9999}.write(
      folder / "a.tif", [](double x, double y) {
        return x == 1015 && y == 5400030 ? -9999 : (x - 1005) / 10 + (y - 5400000) / 10;
      });
  open_source("a.tif");
  ASSERT_NO_FATAL_FAILURE(compile_and_open());
  EXPECT_NEAR(query(1030, 5400000.1).z, 2.51, 1e-4);
  EXPECT_NEAR(query(1030, 5400000.2).z, 2.52, 1e-4);
  EXPECT_NEAR(query(1055, 5400040).z, 9, 1e-4);
  EXPECT_EQ(query(1055, 5400040).status, 0);
  EXPECT_EQ(query(1056, 5400020).status, UF_OUTSIDE);
  EXPECT_NEAR(query(1016, 5400031).z, 4.2, 1e-3);
  EXPECT_EQ(query(1016, 5400031).status, UF_FILLED);
}

TEST_F(Compiled, real_sites_give_their_heights_normals_and_materials) {
  SKIP_WITHOUT_REAL_DATA();
  const std::vector<std::array<std::string, 3>> sites{
      {"site/sagehen/dem.img", "site/sagehen/us_140evc_utm.img", "landfire-evc"},
      {"site/fort_bragg/elevation_2016.tif", "site/fort_bragg/landcover.tif", "nlcd"},
      {"dem/big_butte_small.tif", "", ""},
      {"dem/west_bijou_gully.asc", "", ""}};
  for (const auto& site : sites) {
    SCOPED_TRACE(site[0]);
    open_source(real_data() / site[0],
                site[1].empty() ? ""
                                : fmt::format("[[landcover]]\npath = '{}'\nlegend = '{}'",
                                              (real_data() / site[1]).string(), site[2]));
    ASSERT_NO_FATAL_FAILURE(compile_and_open());
    const Box box = scene.surfaces->bounds();
    const double step = scene.lattice.base_spacing;
    std::mt19937 random(2);
    for (int n = 0; n < 5000; ++n) {
      const double i = random() % std::lround(box.width() / step);
      const double j = random() % std::lround(box.height() / step);
      const Point p = scene.lattice.post(0, i + 0.3, j + 0.9);
      const uf_sample sample = query(p.x, p.y);
      const Surface expected = at(p);
      ASSERT_EQ(sample.status == UF_OUTSIDE, std::isnan(expected.z)) << i << " " << j;
      if (std::isnan(expected.z)) continue;
      ASSERT_NEAR(sample.z, expected.z, 1e-3);
      ASSERT_NEAR(-sample.nx / sample.nz, expected.dzdx, 1e-3);
      ASSERT_NEAR(-sample.ny / sample.nz, expected.dzdy, 1e-3);
      ASSERT_EQ(scene.materials[sample.material].name,
                material(scene.lattice.post(0, i + 0.5, j + 0.5)));
    }
  }
}

}  // namespace
}  // namespace underfoot::testing::scene_test
