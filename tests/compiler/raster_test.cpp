// Rasters in their many forms give the surface that they describe.
#include <arpa/inet.h>
#include <cpl_vsi.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include <random>

#include "compiler/readers/raster/block_store.hpp"
#include "format/page.hpp"
#include "tests/compiler/input_files.hpp"

namespace underfoot::testing::raster_test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Raster = InputTest;

constexpr double kUsFoot = 1200.0 / 3937;

double slope(double x, double y) {
  return 3 + 0.25 * x - 0.125 * y;
}

std::vector<Point> random_points(const Box& box, int count) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> x(box.xmin, box.xmax), y(box.ymin, box.ymax);
  std::vector<Point> points(count);
  for (Point& p : points) p = {x(random), y(random)};
  return points;
}

TEST_F(Raster, keeps_its_precision_at_a_large_northing) {
  TestRaster{.transform = {499995.5, 1, 0, 5400004.5, 0, -1}, .crs = "EPSG:32632"}.write(
      folder / "a.tif", [](double, double y) { return 0.1 * (y - 5400000); });
  open_source("a.tif");
  EXPECT_EQ(scene.crs, "EPSG:32632");
  EXPECT_NEAR(z(500000, 5400000.1), 0.01, 1e-9);
  EXPECT_NEAR(z(500000, 5400000.2), 0.02, 1e-9);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Raster, has_its_posts_at_pixel_centres_for_areas_and_for_points) {
  for (const char* kind : {"Area", "Point"}) {
    TestRaster raster{.columns = 6, .transform = {1000, 10, 0, 2000, 0, -10}, .crs = "EPSG:32632"};
    raster.adjust = [&](GDALDatasetH d, GDALRasterBandH) {
      GDALSetMetadataItem(d, "AREA_OR_POINT", kind, nullptr);
    };
    raster.write(folder / "a.tif", [](double x, double) { return (x - 1005) / 10; });
    open_source("a.tif");
    EXPECT_EQ(z(1025, 1950), 2) << kind;
    EXPECT_EQ(z(1030, 1950), 2.5) << kind;
    EXPECT_EQ(scene.lattice.origin.x, 1005);
    EXPECT_EQ(scene.lattice.base_spacing, 10);
  }
}

TEST_F(Raster, spans_from_its_first_post_to_its_last) {
  TestRaster{.columns = 5, .rows = 5, .transform = {-1, 2, 0, 9, 0, -2}}.write(
      folder / "a.tif", [](double x, double) { return x / 2; });
  open_source("a.tif");
  EXPECT_EQ(z(7, 4), 3.5);
  EXPECT_EQ(z(8, 4), 4);
  EXPECT_EQ(z(8, 8), 4);
  EXPECT_EQ(z(-1e-9, -1e-9), 0);
  EXPECT_TRUE(outside(8.001, 4) && outside(10, 4) && outside(NAN, 4) && outside(4, INFINITY));
}

TEST_F(Raster, gives_a_plane_and_its_gradient_however_its_pixels_lie) {
  const std::vector<std::array<double, 6>> transforms{
      {-50, 1, 0, 50, 0, -1},     {-50, 1, 0, -50, 0, 1}, {50, -1, 0, 50, 0, -1},
      {-50, 0.7, 0, 50, 0, -3.1}, {-50, 0, 1, -50, 1, 0}, {-100, 0.8, 0.6, 15, 0.6, -0.8}};
  for (const auto& transform : transforms) {
    TestRaster{.columns = 150, .rows = 130, .transform = transform}.write(folder / "a.tif", slope);
    open_source("a.tif");
    for (const Point p : random_points({-20, -20, 20, 20}, 200)) {
      ASSERT_NEAR(at(p).z, slope(p.x, p.y), 1e-9);
      ASSERT_NEAR(at(p).dzdx, 0.25, 1e-6);
      ASSERT_NEAR(at(p).dzdy, -0.125, 1e-6);
    }
  }
}

TEST_F(Raster, applies_scale_offset_and_the_unit_of_its_band) {
  TestRaster raster{.type = GDT_Int16};
  raster.adjust = [](GDALDatasetH, GDALRasterBandH band) {
    GDALSetRasterScale(band, 0.1);
    GDALSetRasterOffset(band, 100);
    GDALSetRasterUnitType(band, "US survey foot");
  };
  raster.write(folder / "a.tif", [](double x, double) { return -9999 + x; });
  open_source("a.tif");
  EXPECT_NEAR(z(0, 4), -899.9 * kUsFoot, 1e-9);
  open_source("a.tif", "z_units = 'm'\nz_offset = 2");
  EXPECT_NEAR(z(0, 4), -897.9, 1e-9);
}

TEST_F(Raster, has_its_unit_from_a_tag_or_a_projection_file) {
  TestRaster raster;
  raster.adjust = [](GDALDatasetH, GDALRasterBandH band) {
    GDALSetMetadataItem(band, "UNITS", "feet", nullptr);
  };
  raster.write(folder / "tagged.tif", [](double, double) { return 100; });
  open_source("tagged.tif");
  EXPECT_NEAR(z(4, 4), 30.48, 1e-9);

  folder.write("a.asc",
               "ncols 2\nnrows 2\nxllcenter 500000\nyllcenter 0\ncellsize 5\n100 100\n100 100\n");
  for (const auto& [word, unit] : {std::pair{"FEET", kUsFoot}, {"METERS", 1.0}, {"NO", 1.0}}) {
    folder.write(
        "a.prj",
        fmt::format("Projection UTM\nZone 17\nDatum NAD83\nZunits  {}\nUnits METERS\nParameters\n",
                    word));
    open_source("a.asc");
    EXPECT_NEAR(z(500002, 2), 100 * unit, 1e-9) << word;
    EXPECT_TRUE(warnings.empty()) << word;
  }

  std::filesystem::copy(folder / "a.asc", folder / "w001001.adf");
  folder.write("prj.adf", "Zunits FEET\n");
  open_source("w001001.adf");
  EXPECT_NEAR(z(500002, 2), 100 * kUsFoot, 1e-9);

  TestRaster{2, 2, {499997.5, 5, 0, 7.5, 0, -5}, "EPSG:26917+6360"}.write(
      folder / "b.tif", [](double, double) { return 100; });
  gdal::write_copy("AAIGrid", folder / "a.asc", gdal::open(folder / "b.tif", GDAL_OF_RASTER).get());
  std::filesystem::remove(folder / "a.asc.aux.xml");
  open_source("a.asc", "crs = 'EPSG:32617'");
  EXPECT_NEAR(z(500002, 2), 100 * kUsFoot, 1e-9);
}

TEST_F(Raster, in_feet_becomes_the_same_projection_in_metres) {
  TestRaster raster{.transform = {2000000, 10, 0, 700000, 0, -10}, .crs = "EPSG:2264"};
  const auto height = [](double x, double) { return x - 2000000; };
  raster.write(folder / "a.tif", height);
  EXPECT_THAT(refusal("a.tif"), HasSubstr("z_units"));
  open_source("a.tif", "z_units = 'us-ft'");
  const Point p = GdalTransform("EPSG:2264", scene.crs)({2000042, 699950});
  EXPECT_NEAR(at(p).z, 42 * kUsFoot, 1e-6);
  EXPECT_NEAR(at(p).dzdx, 1, 1e-6);
  EXPECT_NEAR(scene.lattice.base_spacing, 10 * kUsFoot, 1e-12);
  EXPECT_NEAR(scene.lattice.origin.x, 2000005 * kUsFoot, 1e-8);

  raster.crs = "EPSG:2264+6360";
  raster.write(folder / "b.tif", height);
  open_source("b.tif");
  EXPECT_NEAR(at(p).z, 42 * kUsFoot, 1e-6);
}

TEST_F(Raster, is_reprojected_within_a_tenth_of_a_millimetre) {
  struct Case {
    TestRaster raster;
    const char* database;
  };
  const std::vector<Case> cases{
      {{.transform = {-72, 0.125, 0, 45, 0, -0.125}, .crs = "EPSG:4326"}, "EPSG:32619"},
      {{.transform = {-120.5, 0.01, 0, 39, 0, -0.01}, .crs = "EPSG:4269"}, "EPSG:26910"},
      {{.transform = {179.6, 0.1, 0, -16, 0, -0.1}, .crs = "EPSG:4326"}, "EPSG:32701"},
      {{.transform = {10, 0.1, 0, 86, 0, -0.01}, .crs = "EPSG:4326"}, nullptr},
      {{.transform = {1e6, 100, 0, 6e6, 0, -100}, .crs = "EPSG:3857"}, "EPSG:32632"}};
  for (const Case& c : cases) {
    // A metre of height to a pixel, in both directions.
    const auto height = [&](double x, double y) {
      const auto& t = c.raster.transform;
      return (x - t[0]) / t[1] + (y - t[3]) / t[5];
    };
    c.raster.write(folder / "a.tif", height);
    open_source("a.tif");
    if (c.database != nullptr) {
      EXPECT_EQ(scene.crs, c.database);
    }
    const GdalTransform to_database(c.raster.crs, scene.crs);
    for (const Point pixel : random_points({0.01, 0.01, 7.99, 7.99}, 200)) {
      const Point own = c.raster.centre(pixel.x, pixel.y), p = to_database(own);
      ASSERT_NEAR(at(p).z, height(own.x, own.y), 1e-4 / scene.lattice.base_spacing) << scene.crs;
      ASSERT_NEAR(at(p).dzdx, (z(p.x + 0.05, p.y) - z(p.x - 0.05, p.y)) / 0.1, 1e-7);
      ASSERT_NEAR(at(p).dzdy, (z(p.x, p.y + 0.05) - z(p.x, p.y - 0.05)) / 0.1, 1e-7);
    }
  }
}

TEST_F(Raster, with_no_crs_is_in_the_layouts_unless_it_looks_like_degrees) {
  TestRaster{}.write(folder / "a.tif", slope);
  open("crs = 26911\n[[source]]\npath = 'a.tif'");
  EXPECT_EQ(scene.crs, "EPSG:26911");
  EXPECT_EQ(z(4, 4), slope(4, 4));
  open_source("a.tif", "units = 'cm'");
  EXPECT_NEAR(z(0.04, 0.04), slope(4, 4) / 100, 1e-12);

  TestRaster{.transform = {8, 0.001, 0, 47, 0, -0.001}}.write(folder / "b.tif", slope);
  EXPECT_THAT(refusal("b.tif"), HasSubstr("look like degrees"));
  open_source("b.tif", "crs = 'EPSG:4326'");
  EXPECT_EQ(scene.crs, "EPSG:32632");
  EXPECT_THAT(error_of([&] { open("crs = 'EPSG:4326'\n[[source]]\npath = 'b.tif'"); }),
              HasSubstr("must be projected"));
}

TEST_F(Raster, that_is_an_image_needs_size_and_z_range) {
  TestRaster{.columns = 6, .rows = 3, .transform = {}, .type = GDT_Byte}.write(
      folder / "a.tif", [](double column, double row) { return row == 0 ? 51 * column : 0; });
  EXPECT_THAT(refusal("a.tif"), HasSubstr("size"));
  EXPECT_THAT(refusal("a.tif", "size = [50, 8]"), HasSubstr("z_range"));
  open_source("a.tif", "size = [50, 8]\nz_range = [100, 110]");
  EXPECT_NEAR(z(50, 8), 110, 1e-12);
  EXPECT_NEAR(z(25, 6), 102.5, 1e-12);
  EXPECT_EQ(z(50, 0), 100);
}

TEST_F(Raster, fills_a_void_however_it_is_marked) {
  for (const double marker : {-9999.0, 32767.0, -32768.0, double{NAN}, -3.4e38}) {
    for (const bool declared : {true, false}) {
      TestRaster raster{.type = GDT_Float32};
      if (declared) raster.nodata = marker;
      raster.write(folder / "a.tif",
                   [&](double x, double y) { return x == 4 && y == 4 ? marker : -20; });
      open_source("a.tif");
      EXPECT_EQ(warnings.size(), declared || std::isnan(marker) ? 0 : 1) << marker;
      for (const Point p : random_points({0, 0, 8, 8}, 300)) {
        ASSERT_EQ(at(p).z, -20);
        ASSERT_EQ(at(p).flags, std::abs(p.x - 4) < 1 && std::abs(p.y - 4) < 1 ? cell::kFilled : 0);
      }
      EXPECT_EQ(at({3, 4}).flags, 0);
    }
  }
}

TEST_F(Raster, takes_zeros_as_voids_only_far_from_the_other_heights) {
  TestRaster{}.write(folder / "high.tif", [](double x, double y) { return x < 2 ? 0 : 900 + y; });
  open_source("high.tif");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("nodata = 0")));
  EXPECT_EQ(scene.surfaces->bounds().xmin, 2);
  open_source("high.tif", "nodata = 0");
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_TRUE(outside(1.9, 4));
  open_source("high.tif", "nodata = nan");
  EXPECT_EQ(z(1, 4), 0);

  TestRaster{}.write(folder / "coast.tif", [](double x, double y) { return x < 2 ? 0 : 1 + y; });
  open_source("coast.tif");
  EXPECT_EQ(z(1, 4), 0);
  EXPECT_THAT(warnings, IsEmpty());
}

/// The voids that a plain flood from the rim reaches.
std::vector<bool> joined_to_rim(const std::vector<bool>& voids, int side) {
  std::vector<bool> reached(voids.size());
  std::vector<std::pair<int, int>> open;
  for (int k = 0; k < side; ++k)
    open.insert(open.end(), {{k, 0}, {k, side - 1}, {0, k}, {side - 1, k}});
  while (!open.empty()) {
    const auto [i, j] = open.back();
    open.pop_back();
    if (i < 0 || j < 0 || i >= side || j >= side || !voids[j * side + i] || reached[j * side + i])
      continue;
    reached[j * side + i] = true;
    open.insert(open.end(), {{i - 1, j}, {i + 1, j}, {i, j - 1}, {i, j + 1}});
  }
  return reached;
}

TEST_F(Raster, tells_enclosed_voids_from_open_ones_in_memory_and_on_disk) {
  constexpr int kSide = 330;
  for (const bool on_disk : {false, true}) {
    // This takes all of the memory that rasters may have.
    const BlockStore other(0, 0, on_disk ? kRasterMemoryBytes / 8 : 0, "other");
    for (const double share : {0.3, 0.59}) {
      std::mt19937 random(7);
      std::vector<bool> voids(size_t{kSide} * kSide);
      for (int k = 0; k < kSide * kSide; ++k) {
        const double from_middle = std::hypot(k % kSide - 160, k / kSide - 160);
        voids[k] =
            from_middle < 70 || (from_middle > 72 && std::bernoulli_distribution(share)(random));
      }
      TestRaster{.columns = kSide, .rows = kSide, .type = GDT_Float32}.write(
          folder / "a.tif", [&](double x, double y) {
            return voids[static_cast<size_t>(y * kSide + x)] ? NAN : slope(x, y);
          });
      open_source("a.tif");
      const std::vector<bool> open = joined_to_rim(voids, kSide);
      const auto whole = [&](int i, int j) {
        const int k = j * kSide + i;
        return i >= 0 && j >= 0 && i < kSide - 1 && j < kSide - 1 && !open[k] && !open[k + 1] &&
               !open[k + kSide] && !open[k + kSide + 1];
      };
      for (int j = 0; j < kSide; ++j) {
        for (int i = 0; i < kSide; ++i) {
          const Surface post = at({1.0 * i, 1.0 * j});
          ASSERT_EQ(outside(i + 0.5, j + 0.5), !whole(i, j)) << i << " " << j;
          ASSERT_EQ(!std::isnan(post.z),
                    whole(i, j) || whole(i - 1, j) || whole(i, j - 1) || whole(i - 1, j - 1));
          if (std::isnan(post.z)) continue;
          ASSERT_NEAR(post.z, slope(i, j), 1e-9);
          ASSERT_EQ(post.flags == cell::kFilled, voids[j * kSide + i]);
        }
      }
    }
  }
}

TEST_F(Raster, tiles_leave_no_crack_whether_they_abut_or_overlap) {
  for (int k = 0; k < 3; ++k) {
    TestRaster{.columns = k == 1 ? 75 : 70, .transform = {69.5 - 70 * k, 1, 0, 8.5, 0, -1}}.write(
        folder / fmt::format("tile {}.tif", k), slope);
  }
  folder.write("tile 0.tif.aux.xml", "<PAMDataset/>");
  open_source("tile*");
  for (double x = -70; x <= 139; x += 0.25) ASSERT_EQ(z(x, 3.5), slope(x, 3.5)) << x;
  EXPECT_THAT(notes, IsEmpty());
  EXPECT_THAT(refusal("other*.tif"), HasSubstr("matches no file"));
}

TEST_F(Raster, tiles_in_two_utm_zones_give_one_surface) {
  const GdalTransform to_32("EPSG:32633", "EPSG:32632"), to_33("EPSG:32632", "EPSG:32633");
  const Point middle{728000, 5210000}, east = to_33(middle);
  const auto height = [&](Point p) { return slope(p.x - middle.x, p.y - middle.y); };
  TestRaster{40, 40, {middle.x - 400, 10, 0, middle.y + 200, 0, -10}, "EPSG:32632"}.write(
      folder / "t1.tif", [&](double x, double y) {
        return height({x, y});
      });
  TestRaster{40, 40, {east.x - 20, 10, 0, east.y + 200, 0, -10}, "EPSG:32633"}.write(
      folder / "t2.tif", [&](double x, double y) {
        return height(to_32({x, y}));
      });
  open_source("t?.tif");
  for (const Point p :
       random_points({middle.x - 300, middle.y - 100, middle.x + 300, middle.y + 100}, 500)) {
    ASSERT_NEAR(at(p).z, height(p), 1e-4);
  }
}

TEST_F(Raster, tiles_meet_across_the_antimeridian) {
  TestRaster{10, 10, {179.9, 0.01, 0, -16, 0, -0.01}, "EPSG:4326"}.write(
      folder / "t1.tif", [](double x, double) { return (x - 180) * 100; });
  TestRaster{10, 10, {-180, 0.01, 0, -16, 0, -0.01}, "EPSG:4326"}.write(
      folder / "t2.tif", [](double x, double) { return (x + 180) * 100; });
  open_source("t?.tif");
  const GdalTransform to_database("EPSG:4326", scene.crs);
  EXPECT_NEAR(at(to_database({179.998, -16.05})).z, -0.2, 1e-6);
  EXPECT_NEAR(at(to_database({-179.95, -16.05})).z, 5, 1e-6);
}

TEST_F(Raster, in_web_mercator_crosses_the_antimeridian) {
  constexpr double kEdge = 20037508.342789244;
  TestRaster{10, 10, {kEdge - 1000, 100, 0, -1900000, 0, -100}, "EPSG:3857"}.write(
      folder / "t1.tif", [](double x, double) { return x - kEdge; });
  TestRaster{10, 10, {-kEdge, 100, 0, -1900000, 0, -100}, "EPSG:3857"}.write(
      folder / "t2.tif", [](double x, double) { return x + kEdge; });
  open_source("t?.tif");
  const GdalTransform to_database("EPSG:3857", scene.crs);
  EXPECT_NEAR(at(to_database({kEdge - 20, -1900500})).z, -20, 1e-3);
  EXPECT_NEAR(at(to_database({700 - kEdge, -1900500})).z, 700, 1e-3);
}

TEST_F(Raster, is_read_from_text_and_from_archives) {
  const std::string grid =
      "ncols 2\nnrows 2\nxllcenter 10\nyllcenter 20\ncellsize 5\n1234.56789 2\n3 4\n";
  folder.write("a.asc", grid);
  for (const std::string& name : {"/vsigzip/" + (folder / "a.asc.gz").string(),
                                  "/vsizip/" + (folder / "a.zip/in/a.asc").string(),
                                  "/vsizip/" + (folder / "a.zip/terms.txt").string()}) {
    VSILFILE* file = VSIFOpenL(name.c_str(), "wb");
    VSIFWriteL(grid.data(), 1, grid.size(), file);
    VSIFCloseL(file);
  }
  for (const char* name : {"a.asc", "a.asc.gz", "a.zip", "a.zip/in/a.asc"}) {
    open_source(name);
    EXPECT_EQ(z(10, 25), 1234.56789) << name;
  }
  folder.write("a.xyz", "10 25 1\n15 25 2\n10 20 3\n15 20 4\n");
  open_source("a.xyz");
  EXPECT_EQ(z(12.5, 20), 3.5);
}

std::string vrt_of(const std::string& file, int side = 9) {
  return fmt::format(
      "<VRTDataset rasterXSize='{0}' rasterYSize='{0}'><GeoTransform>-0.5,1,0,-0.5,0,1"
      "</GeoTransform><VRTRasterBand dataType='Float64' band='1'><SimpleSource><SourceFilename "
      "relativeToVRT='1'>{1}</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>",
      side, file);
}

TEST_F(Raster, that_is_a_vrt_has_the_unit_of_its_files_unless_that_is_in_doubt) {
  TestRaster raster;
  raster.write(folder / "plain.tif", [](double, double) { return 100; });
  raster.adjust = [](GDALDatasetH, GDALRasterBandH band) { GDALSetRasterUnitType(band, "ft"); };
  raster.write(folder / "feet.tif", [](double, double) { return 100; });
  folder.write("a.vrt", vrt_of("feet.tif"));
  folder.write("outer.vrt", vrt_of("a.vrt"));
  for (const char* name : {"a.vrt", "outer.vrt"}) {
    open_source(name);
    EXPECT_NEAR(z(4, 4), 30.48, 1e-9) << name;
  }
  const auto with_source = [&](const std::string& file, const std::string& more) {
    std::string text = vrt_of("feet.tif");
    folder.write("b.vrt", text.insert(text.find("</VRTRasterBand>"),
                                      "<ComplexSource><SourceFilename relativeToVRT='1'>" + file +
                                          "</SourceFilename>" + more + "</ComplexSource>"));
    return refusal("b.vrt");
  };
  EXPECT_THAT(with_source("plain.tif", ""), AllOf(HasSubstr("feet.tif"), HasSubstr("pattern")));
  EXPECT_THAT(with_source("feet.tif", "<ScaleRatio>0.3048</ScaleRatio>"), HasSubstr("z_units"));
  open_source("b.vrt", "z_units = 'm'");
  EXPECT_NEAR(z(4, 4), 30.48, 1e-5);
}

TEST_F(Raster, that_is_bad_is_refused_with_the_cause) {
  TestRaster{.columns = 200, .rows = 200}.write(folder / "a.tif", slope);
  EXPECT_THAT(refusal("none.tif"), AllOf(HasSubstr("none.tif"), HasSubstr("No such file")));
  EXPECT_THAT(refusal("a.tif", "band = 2"), HasSubstr("no band 2"));
  EXPECT_THAT(refusal("a.tif", "z_units = 'km'"), HasSubstr("the limit is 32000 m"));
  EXPECT_THAT(refusal("a.tif", "crs = 'EPSG:1'"), HasSubstr("no known map"));
  folder.write("cut.tif", read_file(folder / "a.tif").substr(0, 100000));
  EXPECT_THAT(refusal("cut.tif"), HasSubstr("cannot be read"));
  folder.write("text.tif", "not a raster");
  EXPECT_THAT(refusal("text.tif"), HasSubstr("cannot be read as a raster"));
  TestRaster{.nodata = 7}.write(folder / "void.tif", [](double, double) { return 7; });
  EXPECT_THAT(refusal("void.tif"), HasSubstr("every pixel is a void"));
  TestRaster{.rows = 1}.write(folder / "row.tif", slope);
  EXPECT_THAT(refusal("row.tif"), HasSubstr("single row"));
  folder.write("lost.vrt", vrt_of("none.tif"));
  EXPECT_THAT(refusal("lost.vrt"), HasSubstr("none.tif"));
  folder.write("vast.vrt", vrt_of("a.tif", 2000000000));
  EXPECT_THAT(refusal("vast.vrt"), HasSubstr("the limit is"));
}

TEST_F(Raster, never_comes_from_the_network) {
  const Descriptor listener(::socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof(address);
  ASSERT_EQ(::bind(listener.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
  ASSERT_EQ(::listen(listener.get(), 16), 0);
  ::getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &size);
  const std::string url = fmt::format("http://127.0.0.1:{}/a.tif", ntohs(address.sin_port));

  for (const std::string& name :
       {url, "/vsicurl/" + url, "/vsicurl_streaming/" + url, "/vsicurl?url=" + url,
        "NETCDF:\"" + url + "\":z", "/vsizip//vsicurl/" + url + ".zip/a.tif"}) {
    EXPECT_THAT(refusal(name), HasSubstr("download it"));
    folder.write("a.vrt", vrt_of(name));
    EXPECT_THAT(refusal("a.vrt"), HasSubstr("cannot be read")) << name;
  }
  pollfd waiting{listener.get(), POLLIN, 0};
  EXPECT_EQ(::poll(&waiting, 1, 0), 0);
}

TEST_F(Raster, describes_a_corridor_and_not_the_void_around_it) {
  TestRaster{.columns = 1000, .rows = 1000, .type = GDT_Float32}.write(
      folder / "a.tif", [](double x, double y) { return std::abs(x - y) < 20 ? 1 + x : NAN; });
  open_source("a.tif");
  const std::vector<Detail> details = scene.surfaces->details();
  double area = 0;
  for (const Detail& detail : details) area += detail.box.width() * detail.box.height();
  EXPECT_LT(area, 0.4e6);
  for (const Point p : random_points({0, 0, 999, 999}, 5000)) {
    const auto holds = [&](const Detail& detail) { return detail.box.contains(p); };
    ASSERT_TRUE(outside(p.x, p.y) || std::any_of(details.begin(), details.end(), holds));
  }
}

TEST_F(Raster, has_its_posts_as_landmarks) {
  TestRaster{.columns = 100, .rows = 100}.write(folder / "a.tif", slope);
  open_source("a.tif");
  std::vector<Point> points;
  scene.surfaces->add_landmarks({2.5, 3, 4.5, 3.9}, 100, points);
  ASSERT_EQ(points.size(), 2);
  EXPECT_TRUE(points[0].x == 3 && points[1].x == 4 && points[0].y == 3 && points[1].y == 3);
  points.clear();
  scene.surfaces->add_landmarks({-1e9, -1e9, 1e9, 1e9}, 400, points);
  EXPECT_THAT(points.size(), AllOf(::testing::Gt(200), ::testing::Le(400)));
}

}  // namespace
}  // namespace underfoot::testing::raster_test
