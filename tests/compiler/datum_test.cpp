// Sources on different datums, and on maps whose axes are not east and north.
#include <fmt/core.h>

#include <numbers>

#include "tests/compiler/input_files.hpp"

namespace underfoot::testing::datum_test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

constexpr const char* kNoDatum = "+proj=utm +zone=32 +ellps=intl";
constexpr Point kInZone32{500000, 5200000};

class Datums : public InputTest {
 protected:
  /// 41 x 41 pixels around `centre`, all at one height.
  void write_flat(const std::string& name, const std::string& crs, Point centre, double height,
                  double pixel = 10) {
    TestRaster{41, 41, {centre.x - 20.5 * pixel, pixel, 0, centre.y + 20.5 * pixel, 0, -pixel}, crs}
        .write(folder / name, [&](double, double) { return height; });
  }
  static std::string source(const std::string& name, const std::string& keys = "") {
    return fmt::format("[[source]]\npath = '{}'\n{}\n", name, keys);
  }
  std::string refused(const std::string& layout) {
    return error_of([&] { open(layout); });
  }
  Point middle() const {
    const Box box = scene.surfaces->bounds();
    return {(box.xmin + box.xmax) / 2, (box.ymin + box.ymax) / 2};
  }
};

TEST_F(Datums, a_shift_whose_grid_is_missing_is_made_through_wgs84) {
  // Around Sydney, MGA's coordinates are about 104 m east and 190 m north of AMG's.
  write_flat("amg.tif", "EPSG:20256", {334000, 6248000}, 5);
  open("crs = 'EPSG:7856'\n" + source("amg.tif"));
  EXPECT_NEAR(middle().x, 334104.5, 3);
  EXPECT_NEAR(middle().y, 6248190, 3);
  EXPECT_NEAR(at(middle()).z, 5, 1e-9);
}

TEST_F(Datums, a_datum_with_no_known_shift_is_refused_until_one_is_given) {
  write_flat("old.tif", kNoDatum, kInZone32, 1);
  write_flat("dem.tif", "EPSG:32632", kInZone32, 5);
  const auto names_the_way_out =
      AllOf(HasSubstr("old.tif"), HasSubstr("ballpark"), HasSubstr("set crs"));
  EXPECT_THAT(refused(source("dem.tif") + source("old.tif")), names_the_way_out);
  EXPECT_THAT(refused(source("dem.tif") + "[[landcover]]\npath = 'old.tif'\nmaterial = 'grass'"),
              names_the_way_out);
  // With ED50's usual shift, its coordinates are about 83 m east and 200 m north of WGS 84's.
  open("crs = 'EPSG:32632'\n" +
       source("old.tif", fmt::format("crs = '{} +towgs84=-87,-98,-121'", kNoDatum)));
  EXPECT_NEAR(middle().x, kInZone32.x - 83, 2);
  EXPECT_NEAR(middle().y, kInZone32.y - 200, 2);
}

TEST_F(Datums, a_sphere_can_be_said_to_have_the_latitudes_of_wgs84) {
  constexpr double kDegree = 6371007.181 * std::numbers::pi / 180;
  const std::string sphere = "+proj=sinu +R=6371007.181";
  const std::string start = "crs = '+proj=tmerc +lat_0=47 +datum=WGS84'\n";
  write_flat("modis.tif", sphere, {0, 47 * kDegree}, 5);
  EXPECT_THAT(refused(start + source("modis.tif")), HasSubstr("+nadgrids=@null"));
  open(start + source("modis.tif", "crs = '" + sphere + " +nadgrids=@null'"));
  EXPECT_NEAR(std::hypot(middle().x, middle().y), 0, 0.05);
}

TEST_F(Datums, a_crs_with_no_datum_is_not_given_one) {
  write_flat("old.tif", kNoDatum, kInZone32, 1);
  open(source("old.tif"));
  EXPECT_THAT(scene.crs, StartsWith("PROJCRS"));
  open(fmt::format("crs = '{}'\n{}", scene.crs, source("old.tif")));
  EXPECT_EQ(middle().x, kInZone32.x);
}

TEST_F(Datums, the_ellipsoid_of_wgs84_alone_stands_for_wgs84) {
  write_flat("dem.tif", "EPSG:4326", {9, 47}, 5, 1e-4);
  open("crs = '+proj=tmerc +lat_0=47 +lon_0=9 +ellps=WGS84'\n" + source("dem.tif"));
  EXPECT_NEAR(std::hypot(middle().x, middle().y), 0, 0.01);
}

TEST_F(Datums, the_database_faces_east_and_north_whatever_the_raster_does) {
  struct Case {
    const char* crs;
    Point centre;
    double per_x, per_y;  ///< Of a slope that rises by 0.1 to the east and by 0.2 to the north.
  };
  // Krovak's axes are south and west, and turned by 8 degrees at Prague. Lo's are west and south.
  for (const Case& c : {Case{"EPSG:5513", {1043000, 743000}, -0.1845, -0.1264},
                        Case{"EPSG:2053", {0, 2900000}, -0.1, -0.2}}) {
    TestRaster{41, 41, {c.centre.x - 205, 10, 0, c.centre.y + 205, 0, -10}, c.crs}.write(
        folder / "a.tif", [&](double x, double y) {
          return 300 + c.per_x * (x - c.centre.x) + c.per_y * (y - c.centre.y);
        });
    open(source("a.tif"));
    EXPECT_NEAR(at(middle()).dzdx, 0.1, 0.005) << c.crs;
    EXPECT_NEAR(at(middle()).dzdy, 0.2, 0.005) << c.crs;
    EXPECT_THAT(notes, Contains(HasSubstr("west or south")));
    EXPECT_THAT(refused(fmt::format("crs = '{}'\n{}", c.crs, source("a.tif"))),
                HasSubstr("east and north"));
  }
  EXPECT_FALSE(Crs::parse("ESRI:102480", "").faces_east_and_north());
  for (const char* crs : {"EPSG:3413", "EPSG:3031", "EPSG:31467", "EPSG:5514"})
    EXPECT_TRUE(Crs::parse(crs, "").faces_east_and_north()) << crs;
}

TEST_F(Datums, heights_above_two_ellipsoids_are_converted) {
  write_flat("nad.tif", "EPSG:6319", {-120.2, 39.4}, 100, 1e-4);
  write_flat("itrf.tif", "EPSG:7912", {-120.2, 39.4}, 100, 1e-4);
  open(source("nad.tif") + source("itrf.tif"));
  // The published shift of the centre, (1.005, -1.909, -0.542) m, along the vertical there.
  EXPECT_NEAR(at(middle()).z, 100.54, 0.01);
  open(source("nad.tif") + source("itrf.tif", "z_offset = 0"));
  EXPECT_NEAR(at(middle()).z, 100, 1e-9);

  write_flat("wgs.tif", "EPSG:4979", {9, 47}, 100, 1e-4);
  write_flat("etrs.tif", "EPSG:4937", {9, 47}, 101, 1e-4);
  open(source("wgs.tif") + source("etrs.tif"));
  EXPECT_NEAR(at(middle()).z, 101, 1e-6);
}

TEST_F(Datums, unrelated_heights_are_refused_until_one_source_has_a_z_offset) {
  write_flat("a.tif", "EPSG:32632+5703", kInZone32, 10);
  write_flat("b.tif", "EPSG:32632+3855", kInZone32, 11);
  write_flat("c.tif", "EPSG:32632+5711", kInZone32, 12);
  const auto names_b = AllOf(HasSubstr("b.tif"), HasSubstr("EGM2008"), HasSubstr("z_offset"));
  EXPECT_THAT(refused(source("a.tif") + source("b.tif")), names_b);
  EXPECT_THAT(refused("crs = 'EPSG:32632+5703'\n" + source("b.tif")), names_b);
  for (const std::string& layout : {source("a.tif") + source("b.tif", "z_offset = 0"),
                                    source("a.tif", "z_offset = 0") + source("b.tif")}) {
    open(layout);
    EXPECT_NEAR(at(kInZone32).z, 11, 1e-9);
    EXPECT_THAT(warnings, IsEmpty());
    EXPECT_THAT(layout_text(scene.layout, "/"), HasSubstr("z_offset = 0"));
  }
  const std::string levelled = source("a.tif", "z_offset = 0");
  EXPECT_THAT(refused(levelled + source("a.tif") + source("b.tif")), names_b);
  EXPECT_THAT(refused(levelled + source("c.tif") + source("b.tif")), names_b);
}

}  // namespace
}  // namespace underfoot::testing::datum_test
