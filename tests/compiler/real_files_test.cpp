// Each real file, compiled as a user first tries it, and then as its message advises.
#include "tests/compiler/compiled_scene.hpp"
#include "tests/compiler/input_files.hpp"

namespace underfoot::testing::real_files_test {
namespace {

using ::testing::HasSubstr;

struct RealFile {
  std::string path;
  std::string said{};  ///< Part of the refusal or of a warning. Empty if there must be neither.
  std::string keys{};  ///< What settles that.
};

class RealFiles : public InputTest {
 protected:
  /// Leaves the file open with its keys.
  void follow_advice(const RealFile& file) {
    const std::string error = refusal(real_data() / file.path);
    std::string said = error == "no error" ? "" : error;
    for (const std::string& warning : warnings) said += warning;
    EXPECT_EQ(said.empty(), file.said.empty()) << said;
    EXPECT_THAT(said, HasSubstr(file.said));
    if (file.keys.empty()) return;
    open_source(real_data() / file.path, file.keys);
    EXPECT_THAT(warnings, ::testing::IsEmpty());
  }
};

TEST_F(RealFiles, rasters_compile_to_their_own_surface) {
  SKIP_WITHOUT_REAL_DATA();
  const std::string image = "size = 100\nz_range = [0, 255]";
  for (const RealFile& file :
       std::vector<RealFile>{{"site/sagehen/dem.img"},
                             {"site/nc_wake/elev_ned_30m.tif"},
                             {"site/bitterroot/example_lcp.tif"},
                             {"site/fort_bragg/elevation_2016.tif"},
                             {"dem/palouse_hires.tif"},
                             {"dem/some_nodata.tif"},
                             {"dem/mackay_skinny_x.tif"},
                             {"dem/no_srs.tif"},
                             {"dem/big_butte_small.tif"},
                             {"dem/denali.tif"},
                             {"dem/N44W072.hgt"},
                             {"dem/dem_squared.tif"},
                             {"dem/dem_moon.tif"},
                             {"dem/west_bijou_gully.asc"},
                             {"dem/DEM-kootenai_37x50_1x1.asc"},
                             {"dem/geog.tif", "nodata = 0", "nodata = 0"},
                             {"dem/dem_unfinished.tif", "nodata = -32768", "nodata = -32768"},
                             {"dem/heightmap_bowl.png", "z_range", image},
                             {"dem/bump64.bmp", "z_range", image},
                             {"dem/terrain3.bmp", "z_range", image}}) {
    SCOPED_TRACE(file.path);
    follow_advice(file);
    CompiledScene compiled(scene);
    // The posts of the database, which are the pixels unless the raster is reprojected.
    const Box box = scene.surfaces->bounds();
    const double step = scene.lattice.base_spacing;
    const Point origin = scene.lattice.origin;
    Worst worst;
    for_each_point(box.grown(-step), 12, [&](Point p) {
      const Point post{p.x - std::remainder(p.x - origin.x, step),
                       p.y - std::remainder(p.y - origin.y, step)};
      const uf_sample sample = compiled.at(post);
      if (sample.status == 0 && !outside(post.x, post.y)) worst.add(sample.z - at(post).z, post);
    });
    EXPECT_WORST(worst, kRounding);
    EXPECT_GT(worst.count, 30);
  }
}

TEST_F(RealFiles, meshes_and_roads_open) {
  SKIP_WITHOUT_REAL_DATA();
  for (const char* path :
       {"mesh/multilayer-terrain.obj", "mesh/multilayer-terrain-collision.obj", "mesh/bump_YUP.obj",
        "mesh/halfround_100mm.obj", "mesh/parking_garage.dae", "mesh/parking_garage_flipped.dae",
        "mesh/floor_is_lava.ply", "mesh/truck_town.glb", "crg/belgian_block.crg",
        "crg/Horstwalde.crg", "crg/circle_50m_left.crg", "crg/detrended_rms_course_1in.crg",
        "crg/halfround_6in.crg", "crg/crg-txt/fileref.crg"}) {
    SCOPED_TRACE(path);
    follow_advice({path});
  }
  follow_advice({"mesh/cloverleaf.obj", "set units", "units = 'inch'"});
  EXPECT_NEAR(z(4.73, 5.77), 5.4863, 1e-4);
}

TEST_F(RealFiles, that_are_no_terrain_say_why) {
  SKIP_WITHOUT_REAL_DATA();
  for (const RealFile& file :
       std::vector<RealFile>{{"dem/nodata.tif", "every pixel is a void"},
                             {"site/sagehen/us_140evc_utm.img", "[[landcover]]"},
                             {"site/sagehen/us_140evt_utm.img", "[[landcover]]"},
                             {"site/sagehen/nlcd2011_imp_utm.img", "[[landcover]]"},
                             {"site/nc_wake/landuse_r.tif", "[[landcover]]"},
                             {"site/fort_bragg/landcover.tif", "[[landcover]]"},
                             {"site/nc_wake/streams.shp", "[[river]]"},
                             {"site/nc_wake/lakes.shp", "[[river]]"},
                             {"track/cerknicko-jezero.gpx", "`drive`"},
                             {"track/around-visnjan-with-car.gpx", "`drive`"},
                             {"track/NATO_double_lane_change.txt", "has no heights"},
                             {"crg/belgian_block_truncated.crg", "truncated"},
                             {"crg/crg-txt/handmade_platform.crg", "2.000000000+e00"},
                             {"crg/crg-txt/testOptionBorderMode.crg", "does not exist"}}) {
    SCOPED_TRACE(file.path);
    follow_advice(file);
  }
}

}  // namespace
}  // namespace underfoot::testing::real_files_test
