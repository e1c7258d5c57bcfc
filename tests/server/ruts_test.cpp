// `underfoot serve --soil` and `underfoot ruts`, as an operator runs them.

#include <gdal_priv.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/files.hpp"
#include "tests/support/program.hpp"
#include "tests/support/soil_site.hpp"

namespace underfoot::testing::ruts_test {
namespace {

using ::testing::HasSubstr;

class RutsCommand : public ::testing::Test {
 protected:
  /// Level sand at z = 0, from the corner (500000, 5400000).
  std::string compile(const std::string& crs) const {
    folder.write("flat.asc",
                 "ncols 2\nnrows 2\nxllcenter 500000\nyllcenter 5400000\ncellsize 64\n0 0\n0 0\n");
    const std::string layout =
        folder.write("site.toml", "[[source]]\npath = 'flat.asc'\nmaterial = 'sand'\ncrs = '" +
                                      crs + "'\n[[material]]\nname = 'sand'\nsoil_depth = 0.1\n");
    const Finished compiled = run_underfoot({"compile", layout, "-o", folder / "site.ufdb"});
    EXPECT_EQ(compiled.status, 0) << compiled.err;
    return folder / "site.ufdb";
  }
  static uf::Cursor local_cursor(const Served& server) {
    uf::Cursor cursor = uf::Terrain::attach(server.name()).cursor();
    cursor.set_frame(500000, 5400000, 0, 0);
    return cursor;
  }

  ScratchDir folder;
};

TEST_F(RutsCommand, saves_resets_and_loads_and_a_saved_file_can_be_served) {
  const std::string file = compile("EPSG:25832"), saved = folder / "a.ruts";
  const Served server(file, {"--soil", "2M"});
  uf::Cursor cursor = local_cursor(server);
  plough(cursor, {5, 5}, {25, 9}, 0.15);
  EXPECT_NEAR(cursor.query(15, 7).z, -0.1, 1e-5);
  EXPECT_EQ(run_underfoot({"ruts", server.name(), "save", saved}).status, 0);
  const auto soil =
      nlohmann::json::parse(run_underfoot({"status", server.name(), "--json"}).out)["soil"];
  EXPECT_GT(soil["tiles_stored"], 30);
  EXPECT_EQ(soil["spacing"], 0.02);

  EXPECT_EQ(run_underfoot({"ruts", server.name(), "reset"}).status, 0);
  EXPECT_EQ(cursor.query(15, 7).z, 0);
  EXPECT_THAT(refusal_of({"ruts", server.name(), "export", folder / "a.tif"}),
              HasSubstr("no ruts"));
  EXPECT_EQ(run_underfoot({"ruts", server.name(), "load", saved}).status, 0);
  EXPECT_NEAR(cursor.query(15, 7).z, -0.1, 1e-5);

  const Served other(file, {"--soil", "2M", "--ruts", saved});
  EXPECT_THAT(run_underfoot({"query", "--attach", other.name(), "500015", "5400007"}).out,
              HasSubstr("deformed"));
  EXPECT_THAT(refusal_of({"ruts", server.name(), "save", saved}), HasSubstr("a server keeps"));
  EXPECT_THAT(
      refusal_of({"serve", file, "--name", unique_server_name(), "--soil", "2M", "--ruts", saved}),
      HasSubstr("another server"));
}

TEST_F(RutsCommand, exports_a_geotiff_that_gdal_lays_on_the_ruts) {
  GDALAllRegister();
  for (const char* crs : {"EPSG:25832", "+proj=tmerc +lon_0=9.5 +x_0=500000 +ellps=GRS80"}) {
    SCOPED_TRACE(crs);
    const Served server(compile(crs), {"--soil", "2M"});
    uf::Cursor cursor = local_cursor(server);
    plough(cursor, {5, 5}, {17, 13}, 0.05);
    plough(cursor, {5, 12}, {9, 3}, 0.08);
    for (const Words& bounds : {Words{}, Words{"--bounds", "500006,5400004,500008.5,5400007"}}) {
      Words command{"ruts", server.name(), "export", folder / "ruts.tif"};
      command.insert(command.end(), bounds.begin(), bounds.end());
      ASSERT_EQ(run_underfoot(command).status, 0);
      const GDALDatasetUniquePtr image(GDALDataset::Open((folder / "ruts.tif").c_str()));
      ASSERT_TRUE(image && image->GetSpatialRef() != nullptr);
      EXPECT_EQ(image->GetSpatialRef()->GetProjParm(SRS_PP_CENTRAL_MERIDIAN),
                crs[0] == 'E' ? 9 : 9.5);
      const int width = image->GetRasterXSize(), height = image->GetRasterYSize();
      EXPECT_TRUE(bounds.empty() ? width > 600 : width == 126 && height == 151);
      std::array<double, 6> place{};
      image->GetGeoTransform(place.data());
      std::vector<float> depths(static_cast<size_t>(width) * height);
      ASSERT_EQ(image->GetRasterBand(1)->RasterIO(GF_Read, 0, 0, width, height, depths.data(),
                                                  width, height, GDT_Float32, 0, 0),
                CE_None);
      for (int at = 0; at < width * height; at += 3) {
        const int row = at / width;
        const double x = place[0] + (at % width + 0.5) * place[1],
                     y = place[3] + (row + 0.5) * place[5];
        ASSERT_NEAR(depths[at], -cursor.query(x - 500000, y - 5400000).z, 1e-6) << at;
      }
      EXPECT_NEAR(*std::max_element(depths.begin(), depths.end()), 0.0795, 1e-4);
    }
  }
}

TEST_F(RutsCommand, refuses_mistakes_and_leaves_nothing) {
  const std::string file = compile("EPSG:25832"), name = unique_server_name();
  const std::string before = read_file(file);
  const auto serve = [&](Words options) {
    options.insert(options.begin(), {"serve", file, "--name", name});
    return refusal_of(options);
  };
  EXPECT_THAT(serve({"--ruts", folder / "a.ruts"}), HasSubstr("add --soil"));
  EXPECT_THAT(serve({"--soil", "10K"}), HasSubstr("1M to 64G"));
  EXPECT_THAT(serve({"--soil", "2M", "--ruts", file}), HasSubstr("not a file of ruts"));
  EXPECT_THAT(serve({"--soil", "2M", "--ruts", folder / "no/a.ruts"}),
              HasSubstr("cannot keep ruts"));
  EXPECT_THAT(serve({"--soil", "2M", "--ruts", folder / "a.ruts", "--memory", "1K"}),
              HasSubstr("too little"));
  EXPECT_FALSE(std::filesystem::exists(folder / "a.ruts"));
  EXPECT_EQ(segments_of(name), Words{});

  const Served rigid(file);
  EXPECT_THAT(refusal_of({"ruts", rigid.name(), "reset"}), HasSubstr("serve --soil"));
  EXPECT_THAT(refusal_of({"ruts", rigid.name(), "save"}), HasSubstr("needs a FILE"));
  EXPECT_THAT(refusal_of({"ruts", rigid.name(), "save", file}), HasSubstr("site.ruts"));
  EXPECT_EQ(read_file(file), before);
}

TEST_F(RutsCommand, a_released_database_has_soft_soil) {
  const uf::Terrain terrain =
      uf::Terrain::open(source_path("tests/released/linear.ufdb"), soil_options());
  EXPECT_EQ(terrain.material(UF_MATERIAL_SAND).soil_depth, 0.3F);
  uf::Cursor cursor = terrain.cursor();
  const Point at{210, 130};
  const uf_sample before = cursor.query(at.x, at.y);
  ASSERT_GT(terrain.material(before.material).soil_stiffness, 0);
  cursor.soil_step(rolling_wheel(at, before.z + kSoilRadius - 0.05, 0, 0), 1e-3);
  EXPECT_NEAR(cursor.query(at.x, at.y).z, before.z - 0.05, 0.003);
}

}  // namespace
}  // namespace underfoot::testing::ruts_test
