// Rasters as users really have them: as text, packed, with sidecars, markers and other datums.
#include <cpl_vsi.h>
#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "tests/compiler/input_files.hpp"
#include "tests/support/process.hpp"

namespace underfoot::testing::raster_forms_test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr double kEast = 500000, kNorth = 5200000;

double ground(double x, double y) {
  return 1234.5 + 0.25 * (x - kEast) - 0.125 * (y - kNorth);
}

/// Posts every 2 m, from `west` m east of (kEast, kNorth) to 16 m east and north of there.
TestRaster tile(const std::string& crs = "EPSG:32632", double west = 0) {
  return {9, 9, {kEast + west - 1, 2, 0, kNorth + 17, 0, -2}, crs};
}

/// The posts of tile() in no order, but for one in the middle. `row` formats x, y and z.
std::string xyz(const std::string& row, bool decimal_commas = false) {
  std::vector<std::string> rows;
  for (int k = 0; k < 81; ++k) {
    const Point p = tile().centre(k % 9, std::floor(k / 9.0));
    if (k != 40) rows.push_back(fmt::format(fmt::runtime(row), p.x, p.y, ground(p.x, p.y)));
  }
  std::shuffle(rows.begin(), rows.end(), std::mt19937(1));
  std::string text;
  for (const std::string& line : rows) text += line;
  if (decimal_commas) std::replace(text.begin(), text.end(), '.', ',');
  return text;
}

class RasterForms : public InputTest {
 protected:
  void pack(const std::string& handler, const std::string& name, const std::string& bytes) const {
    VSILFILE* file = VSIFOpenL((handler + (folder / name).string()).c_str(), "wb");
    VSIFWriteL(bytes.data(), 1, bytes.size(), file);
    VSIFCloseL(file);
  }
  /// Writes tile() in another format.
  void convert(const std::string& driver, const std::string& name) const {
    TestRaster raster = tile();
    raster.type = GDT_Float32;
    raster.write(folder / "clean.tif", ground);
    gdal::write_copy(driver, folder / name, gdal::open(folder / "clean.tif", GDAL_OF_RASTER).get());
    std::filesystem::remove(folder / (name + ".aux.xml"));
  }
  void tar(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "tar");
    ASSERT_EQ(run_process(arguments, {.folder = folder.path()}).status, 0);
  }
  void expect_ground(const std::string& what, double width = 16) const {
    for (const Point p : {Point{0, 0}, Point{8, 8}, Point{3.3, 12.1}, Point{width, 16}}) {
      EXPECT_NEAR(z(kEast + p.x, kNorth + p.y), ground(kEast + p.x, kNorth + p.y), 1e-6) << what;
    }
  }
};

TEST_F(RasterForms, xyz_is_the_same_however_it_was_saved) {
  for (const std::string& text :
       {xyz("{} {} {}\n"), "\xEF\xBB\xBFX,Y,Z\r\n" + xyz("{},{},{}\r\n"),
        "Survey of the quarry\n\nx;y;z\n" + xyz("{:.2f};{:.2f};{:.3f}\n", true),
        "Name,Northing,Easting,Elevation (m)\n" + xyz("post,\"{1}\",\"{0}\",\"{2}\"\n"),
        "x\ty\tvalue\n" + xyz("{:e}\t{:e}\t{:e}\n")}) {
    // GDAL remembers an archive by its name.
    const std::string stem = std::to_string(text.size());
    folder.write(stem + ".xyz", text);
    pack("/vsigzip/", stem + ".csv.gz", text);
    pack("/vsizip/", stem + ".zip/a.txt", text);
    for (const std::string& name : {stem + ".xyz", stem + ".csv.gz", stem + ".zip"}) {
      open_source(name);
      expect_ground(name + ": " + text.substr(0, 30));
      EXPECT_THAT(notes, ElementsAre(HasSubstr("filled 1 void pixel")));
    }
  }
}

TEST_F(RasterForms, xyz_with_rounded_degrees_keeps_its_grid) {
  std::string text = "lon,lat,height\n";
  for (int i = 0; i < 300; ++i) {
    for (int j = 0; j < 2; ++j)
      text += fmt::format("{:.6f},{:.6f},{}\n", 9 + i / 3600.0, 47 + j / 3600.0, i);
  }
  folder.write("a.csv", text);
  EXPECT_THAT(refusal("a.csv"), HasSubstr("crs = \"EPSG:4326\""));
  open_source("a.csv", "crs = 4326");
  EXPECT_NEAR(at(GdalTransform("EPSG:4326", "EPSG:32632")({9.07, 47.0001})).z, 252, 0.01);
}

TEST_F(RasterForms, text_that_is_no_grid_is_a_cloud) {
  std::mt19937 random(1);
  std::string scattered, sparse;
  for (int k = 0; k < 200; ++k) {
    scattered += fmt::format("{} {} 5\n", random() % 100000 / 100.0, random() % 100000 / 100.0);
    sparse += fmt::format("{} {} 5\n", random() % 60, random() % 60);
  }
  for (const std::string& text : {scattered, sparse}) {
    folder.write("a.xyz", text);
    open_source("a.xyz");
    EXPECT_EQ(scene.surfaces->details().front().kind, Detail::Kind::cloud);
  }
}

TEST_F(RasterForms, text_that_would_be_misread_is_refused) {
  const std::string header = "ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 5\n";
  const std::vector<std::array<std::string, 3>> cases{
      {"a.xyz", "0 0 1\n1 0 1\n0 1 1\n1 1 1\n0 0 2\n", "a.xyz:5: (0, 0) has the height 2"},
      {"a.csv", "id,x,y\n1,0,0\n", "has no heights"},
      {"a.csv", "x,y,z (ft)\n0,0,0\n", "is not in metres"},
      {"a.asc", header + "1 2\n3 n/a\n", "a.asc:7: 'n/a' is not a number"},
      {"a.asc", header + "1 2 3\n4 5 6\n", "has 6 heights, but its header declares 2 x 2"},
      {"a.geojson", R"({"type": "Point", "coordinates": [0, 0]})", "[[landcover]]"}};
  for (const auto& [name, text, cause] : cases) {
    folder.write(name, text);
    EXPECT_THAT(refusal(name), HasSubstr(cause));
  }
}

TEST_F(RasterForms, sidecars_count_in_and_beside_archives) {
  convert("AAIGrid", "a.asc");
  const std::string prj = read_file(folder / "a.prj"), grid = read_file(folder / "a.asc");
  pack("/vsigzip/", "a.asc.gz", grid);
  folder.write("a.xyz", xyz("{} {} {}\n"));
  TestRaster{.transform = {}}.write(folder / "a.tif", [](double column, double row) {
    return ground(kEast + 2 * column, kNorth + 16 - 2 * row);
  });
  const std::string world = "2,0\r\n0\r\n0\r\n-2,0\r\n500000,0\r\n5200016,0\r\n";
  folder.write("a.tfw", world);
  pack("/vsizip/", "w.zip/in/w.tif", read_file(folder / "a.tif"));
  pack("/vsizip/", "w.zip/in/w.tfw", world);
  pack("/vsizip/", "w.zip/in/w.prj", prj);
  // This archive lies beside the header that came out of it.
  convert("EHdr", "e.flt");
  for (const std::string name : {"e.flt", "e.hdr", "e.prj"}) {
    pack("/vsizip/", "e.zip/" + name, read_file(folder / name));
  }
  for (const char* name : {"a.asc", "a.asc.gz", "a.xyz", "a.tif", "w.zip", "e.flt", "e.zip"}) {
    open_source(name);
    expect_ground(name);
    EXPECT_EQ(scene.crs, "EPSG:32632") << name;
  }
  folder.write("a.prj", "somewhere");
  open_source("a.tif");
  EXPECT_THAT(warnings, ElementsAre(AllOf(HasSubstr(".prj"), HasSubstr("set crs"))));
  pack("/vsigzip/", "a.tif.gz", read_file(folder / "a.tif"));
  EXPECT_THAT(refusal("a.tif.gz"), HasSubstr("world file"));
  folder.write("a.tfw", "\xEF\xBB\xBF" + world);
  EXPECT_THAT(refusal("a.tif"), HasSubstr("world file"));
}

TEST_F(RasterForms, text_with_a_byte_order_mark_is_read_or_refused_with_the_way_out) {
  convert("AAIGrid", "clean.asc");
  const auto forms_of = [](const std::string& text) {
    const std::u16string wide(text.begin(), text.end());
    return std::array{"\xEF\xBB\xBF" + text, utf16(u"\uFEFF" + wide, false),
                      utf16(u"\uFEFF" + wide, true), utf16(u"\uFEFF\r\n " + wide, false)};
  };
  const auto prj = forms_of(read_file(folder / "clean.prj"));
  int count = 0;
  for (const auto& [extension, text] : {std::pair{".asc", read_file(folder / "clean.asc")},
                                        {".txt", read_file(folder / "clean.asc")},
                                        {".xyz", xyz("{} {} {}\r\n")}}) {
    for (const std::string& bytes : forms_of(text)) {
      const std::string stem = std::to_string(count), name = stem + extension;
      const std::string& own_prj = prj[count++ % prj.size()];
      folder.write(name, bytes);
      folder.write(stem + ".prj", own_prj);
      pack("/vsigzip/", name + ".gz", bytes);
      pack("/vsizip/", fmt::format("{}.zip/{}", stem, name), bytes);
      pack("/vsizip/", fmt::format("{0}.zip/{0}.prj", stem), own_prj);
      for (const std::string& path : {name, name + ".gz", stem + ".zip"}) {
        if (text.starts_with("ncols")) {
          EXPECT_THAT(refusal(path), HasSubstr("UTF-8 with no byte order mark"));
          continue;
        }
        open_source(path);
        expect_ground(path);
        EXPECT_EQ(scene.crs, "EPSG:32632") << path;
      }
    }
  }
  folder.write("short.asc", "ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 5\n1");
  EXPECT_THAT(refusal("short.asc"), HasSubstr("has 1 heights"));
}

TEST_F(RasterForms, a_tar_is_read_in_place_unless_it_is_cut_short) {
  std::filesystem::create_directory(folder / "in");
  convert("AAIGrid", "in/a.asc");
  tile().write(folder / "in/a.tif", ground);
  tile("EPSG:32632", 18).write(folder / "in/b.tif", ground);
  for (const std::string ending : {".tar", ".tar.gz", ".tgz"}) {
    tar({"--format=pax", "-caf", "one" + ending, "./in/a.asc", "./in/a.prj"});
    tar({"--format=pax", "-caf", "two" + ending, "in/a.tif", "in/b.tif"});
    for (const std::string& path : {"one" + ending, "two" + ending + "/in/a.tif"}) {
      open_source(path);
      expect_ground(path);
      EXPECT_EQ(scene.crs, "EPSG:32632") << path;
    }
    EXPECT_THAT(refusal("two" + ending), HasSubstr("\"two" + ending + "/in/*.tif\""));
    open_source("two" + ending + "/in/*.tif");
    expect_ground(ending, 34);

    const std::string whole = read_file(folder / ("two" + ending));
    folder.write("cut" + ending,
                 whole.substr(0, ending == ".tar" ? whole.find("in/b.tif") : whole.size() - 60));
    EXPECT_THAT(refusal("cut" + ending + "/in/*.tif"), HasSubstr("cut short"));
  }
}

TEST_F(RasterForms, tiles_may_share_a_zip_and_differ_in_unit_but_a_step_is_reported) {
  const auto in_feet = [](double x, double y) { return ground(x, y) / 0.3048; };
  tile().write(folder / "a.tif", ground);
  TestRaster east = tile("EPSG:32632", 18);
  east.write(folder / "b.tif", in_feet);
  EXPECT_THAT(refusal("*.tif"), AllOf(HasSubstr("cannot be ground"), HasSubstr("z_units")));
  east.write(folder / "b.tif", [](double x, double y) { return ground(x, y) + 47; });
  open_source("*.tif");
  EXPECT_THAT(warnings, Contains(AllOf(HasSubstr("next tile"), HasSubstr("z_units"))));
  east.adjust = [](GDALDatasetH, GDALRasterBandH band) { GDALSetRasterUnitType(band, "ft."); };
  east.write(folder / "b.tif", in_feet);
  for (const std::string name : {"a.tif", "b.tif"})
    pack("/vsizip/", "t.zip/" + name, read_file(folder / name));
  EXPECT_THAT(refusal("t.zip"), HasSubstr("\"t.zip/*.tif\""));
  open_source("t.zip/*.tif");
  expect_ground("zip", 34);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(RasterForms, an_unknown_marker_is_a_void_with_a_warning_of_the_key_that_settles_it) {
  for (const double marker : {-999.0, -1.0, 8888.0}) {
    tile().write(folder / "a.tif", [&](double x, double y) {
      return x == kEast + 8 && y == kNorth + 8 ? marker : ground(x, y);
    });
    const std::string key = fmt::format("nodata = {}", marker);
    open_source("a.tif");
    expect_ground("guessed " + key);
    EXPECT_THAT(warnings, ElementsAre(HasSubstr(key + " ")));
    open_source("a.tif", key);
    expect_ground(key);
    EXPECT_THAT(warnings, IsEmpty());
  }
}

TEST_F(RasterForms, depths_become_heights_and_a_sites_own_unit_is_asked_for) {
  tile("EPSG:32632+5715").write(folder / "a.tif", [](double x, double y) { return -ground(x, y); });
  open_source("a.tif");
  expect_ground("depths");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("negated")));
  tile(R"(LOCAL_CS["mine",UNIT["foot",0.3048]])").write(folder / "b.tif", ground);
  EXPECT_THAT(refusal("b.tif"), HasSubstr("0.3048 m; set units"));
  open_source("b.tif", "units = 'ft'");
  EXPECT_NEAR(z(0.3048 * kEast, 0.3048 * kNorth), 0.3048 * 1234.5, 1e-6);
}

TEST_F(RasterForms, ellipsoidal_heights_are_brought_to_the_geoid) {
  // A node of the EGM96 grid, which comes with PROJ's data, and its value there.
  const Point node = GdalTransform("EPSG:4326", "EPSG:32632")({9, 47});
  const std::filesystem::path grid = "/usr/share/proj/egm96_15.gtx";
  if (!exists(grid)) GTEST_SKIP() << "PROJ has no EGM96 grid here";
  double geoid = 0;
  gdal::check(GDALRasterIO(GDALGetRasterBand(gdal::open(grid, GDAL_OF_RASTER).get(), 1), GF_Read,
                           (180 + 9) * 4, (90 - 47) * 4, 1, 1, &geoid, 1, 1, GDT_Float64, 0, 0),
              grid, "cannot be read");
  TestRaster{9, 9, {8.99955, 1e-4, 0, 47.00045, 0, -1e-4}, "EPSG:4979"}.write(
      folder / "gnss.tif", [](double, double) { return 500; });
  TestRaster{9, 9, {node.x - 90, 20, 0, node.y + 90, 0, -20}, "EPSG:32632+5773"}.write(
      folder / "dem.tif", [&](double, double) { return 500 - geoid; });
  for (const char* start : {"[[source]]\npath = 'dem.tif'\n", "crs = 'EPSG:32632+5773'\n"}) {
    const std::string layout = start + std::string("[[source]]\npath = 'gnss.tif'\n");
    open(layout);
    EXPECT_NEAR(at(node).z, 500 - geoid, 1e-3);
    EXPECT_THAT(notes, Contains(HasSubstr(fmt::format("converted, by about {:.2f} m", -geoid))));
    EXPECT_THAT(warnings, IsEmpty());
    open(layout + "z_offset = -48");
    EXPECT_NEAR(at(node).z, 452, 1e-9);
  }
}

TEST_F(RasterForms, tiles_on_datums_that_cannot_be_converted_need_a_z_offset) {
  tile("EPSG:32632+5703").write(folder / "a.tif", ground);
  tile("EPSG:32632+3855", 18).write(folder / "b.tif", ground);
  EXPECT_THAT(refusal("*.tif"), AllOf(HasSubstr("EGM2008"), HasSubstr("z_offset")));
  open_source("*.tif", "z_offset = 0");
  expect_ground("tiles", 34);
}

TEST_F(RasterForms, a_path_from_another_system_finds_its_file) {
  std::filesystem::create_directory(folder / "Ho\u0308hen daten");
  tile().write(folder / "Ho\u0308hen daten/DEM.TIF", ground);
  open("[[source]]\npath = 'H\u00F6hen daten\\dem.tif'");
  expect_ground("decomposed");
  tile().write(folder / "Ho\u0308hen daten/Dem.tif", ground);
  EXPECT_THAT(refusal("H\u00F6hen daten/dem.tif"), HasSubstr("No such file"));
  EXPECT_THAT(refusal("C:\\maps\\dem.tif"), HasSubstr("Windows drive"));
}

}  // namespace
}  // namespace underfoot::testing::raster_forms_test
