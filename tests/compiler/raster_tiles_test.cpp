// What lies between rasters: no ground where a tile is missing, and no gap where tiles meet.
#include <fmt/core.h>
#include <gdal_utils.h>

#include "compiler/readers/raster/memory_watch.hpp"
#include "compiler/verify/verify.hpp"
#include "format/page.hpp"
#include "tests/compiler/compiled_scene.hpp"
#include "tests/compiler/input_files.hpp"

namespace underfoot::testing::raster_tiles_test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// Near 0, so that zeros are not guessed to be voids. Bilinear cells hold it exactly.
double saddle(double x, double y) {
  return 2 + x / 8 - y / 16 + x * y / 1024;
}

double plane(double x, double y) {
  return 8 + x / 4 - y / 8;
}

class RasterTiles : public InputTest {
 protected:
  /// A square with its south-west pixel centre at (x, y).
  static TestRaster tile(double x, double y, int side = 10, double pixel = 1) {
    return {side, side, {x - pixel / 2, pixel, 0, y + (side - 0.5) * pixel, 0, -pixel}};
  }
  void build_vrt(const std::string& name, const std::vector<std::string>& files,
                 const std::vector<std::string>& flags = {}) const {
    std::vector<std::string> paths;
    paths.reserve(files.size());
    for (const std::string& file : files) paths.push_back(folder / file);
    GDALBuildVRTOptions* options = GDALBuildVRTOptionsNew(gdal::string_list(flags).data(), nullptr);
    gdal::finish(
        gdal::Dataset(GDALBuildVRT((folder / name).c_str(), static_cast<int>(paths.size()), nullptr,
                                   gdal::string_list(paths).data(), options, nullptr)),
        name);
    GDALBuildVRTOptionsFree(options);
  }
  void open_each(const std::vector<std::string>& files, const std::string& last_keys = "") {
    std::string layout;
    for (const std::string& file : files) layout += "[[source]]\npath = '" + file + "'\n";
    open(layout + last_keys);
  }
  /// In the compiled database, which must also pass verification.
  void expect_ground(const Box& box, double (*height)(double, double), uint32_t allowed = 0) {
    CompiledScene compiled(scene);
    Worst worst;
    for_each_point(box, 76, [&](Point p) {
      const uf_sample sample = compiled.at(p);
      worst.add((sample.status & ~allowed) == 0 ? sample.z - height(p.x, p.y) : NAN, p);
    });
    EXPECT_WORST(worst, kRounding);
    EXPECT_TRUE(verify(compiled.database().path(), {BuildInput(scene)}, *this).passed());
  }
};

TEST_F(RasterTiles, there_is_no_ground_where_a_tile_is_missing) {
  for (const GDALDataType type : {GDT_Float32, GDT_Int16}) {
    // The middle one of nine is missing, and the north-east one.
    std::vector<std::string> names;
    for (const int k : {0, 1, 2, 3, 5, 6, 7}) {
      TestRaster raster = tile(k % 3 * 40, std::floor(k / 3.0) * 40, 40);
      raster.type = type;
      raster.write(folder / names.emplace_back(fmt::format("t{}.tif", k)),
                   [](double x, double) { return x - 20; });
    }
    build_vrt("plain.vrt", names);
    build_vrt("nodata.vrt", names, {"-vrtnodata", "-9999"});
    build_vrt("hidden.vrt", names, {"-vrtnodata", "0", "-hidenodata"});
    build_vrt("rest.vrt", {names.begin() + 1, names.end()});
    build_vrt("nested.vrt", {"t0.tif", "rest.vrt"});
    for (const char* name : {"t?.tif", "plain.vrt", "nodata.vrt", "hidden.vrt", "nested.vrt"}) {
      SCOPED_TRACE(name);
      const std::string before = read_file(folder / "plain.vrt");
      open_source(name);
      EXPECT_TRUE(outside(60, 60) && outside(39.5, 60) && outside(100, 100));
      EXPECT_EQ(z(39, 60), 19);
      EXPECT_EQ(z(20, 20), 0);
      EXPECT_EQ(z(79.5, 20), 59.5);
      EXPECT_EQ(at({20, 20}).flags, 0);
      EXPECT_THAT(warnings, IsEmpty());
      EXPECT_EQ(read_file(folder / "plain.vrt"), before);
    }
  }
}

TEST_F(RasterTiles, a_warped_vrt_has_no_ground_past_its_file) {
  TestRaster raster = tile(0, 0);
  raster.crs = "EPSG:32632";
  raster.type = GDT_Int16;
  raster.write(folder / "a.tif", [](double x, double) { return x; });
  const gdal::Dataset file = gdal::open(folder / "a.tif", GDAL_OF_RASTER);
  GDALDatasetH from = file.get();
  const std::vector<std::string> flags{"-of", "VRT", "-te", "-0.5", "-0.5", "19.5", "9.5"};
  GDALWarpAppOptions* options = GDALWarpAppOptionsNew(gdal::string_list(flags).data(), nullptr);
  gdal::finish(
      gdal::Dataset(GDALWarp((folder / "a.vrt").c_str(), nullptr, 1, &from, options, nullptr)),
      "a.vrt");
  GDALWarpAppOptionsFree(options);
  open_source("a.vrt");
  EXPECT_EQ(z(0, 4), 0);
  EXPECT_EQ(z(9, 4), 9);
  EXPECT_TRUE(outside(15, 4));
}

TEST_F(RasterTiles, a_gap_of_one_pixel_is_closed_and_a_wider_one_is_not) {
  const std::vector<std::string> names{"t0.tif", "t1.tif", "t2.tif", "t3.tif"};
  for (const int gap : {1, 2}) {
    for (const bool in_tile : {true, false}) {
      SCOPED_TRACE(fmt::format("gap {}, in the tile {}", gap, in_tile));
      const auto height = [&](double x, double y) {
        return (x >= 64 && x < 64 + gap) || (y >= 64 && y < 64 + gap) ? NAN : saddle(x, y);
      };
      const double second = in_tile ? 64 : 64 + gap;
      for (int k = 0; k < 4; ++k)
        tile(k % 2 == 0 ? 54 : second, k < 2 ? 54 : second).write(folder / names[k], height);
      build_vrt("a.vrt", names);
      tile(0, 0, 74).write(folder / "merged.tif", height);
      for (const std::vector<std::string>& files : {{"t?.tif"}, {"a.vrt"}, {"merged.tif"}, names}) {
        SCOPED_TRACE(files.front());
        open_each(files);
        for (const Point p : {Point{64, 57.5}, Point{70.5, 64.25}, Point{64.25, 63.75}}) {
          EXPECT_EQ(outside(p.x, p.y), gap > 1);
          EXPECT_EQ(at(p).flags, gap > 1 ? 0 : cell::kFilled);
        }
        if (gap == 1) expect_ground({54, 54, 73, 73}, saddle, UF_FILLED);
      }
    }
  }
}

TEST_F(RasterTiles, abutting_sources_give_the_ground_of_one_mosaic_in_any_order) {
  std::vector<std::string> names{"t0.tif", "t1.tif", "t2.tif", "t3.tif"};
  for (int k = 0; k < 4; ++k) tile(k % 2 * 10, k < 2 ? 0 : 10).write(folder / names[k], saddle);
  // The first may stay in place, because the others are the same but for a turn.
  do {
    SCOPED_TRACE(names[1] + names[2]);
    open_each(names);
    expect_ground({0, 0, 19, 19}, saddle);
    EXPECT_NEAR(at({9.5, 4}).dzdx, 1.0 / 8 + 4.0 / 1024, 1e-6);
    EXPECT_NEAR(at({9.5, 4}).dzdy, 9.5 / 1024 - 1.0 / 16, 1e-6);
    EXPECT_TRUE(outside(9.5, -0.01) && outside(19.01, 9.5));
  } while (std::next_permutation(names.begin() + 1, names.end()));
}

TEST_F(RasterTiles, abutting_sources_may_differ_in_pixels_and_keys_and_lie_on_other_ground) {
  tile(0, 0, 12).write(folder / "a.tif", plane);
  tile(13, 1, 4, 3).write(folder / "coarse.tif", plane);
  open_each({"a.tif", "coarse.tif"});
  expect_ground({0, 1, 22, 10}, plane);
  open_each({"coarse.tif", "a.tif"});
  expect_ground({0, 1, 22, 10}, plane);

  tile(0, 0, 12).write(folder / "own.tif", [](double x, double y) { return plane(x + 12, y) - 5; });
  tile(-20, -20, 10, 8).write(folder / "base.tif", [](double, double) { return 9; });
  open_each({"base.tif", "a.tif", "own.tif"}, "place = { x = 12, y = 0 }\nz_offset = 5");
  expect_ground({0.01, 0.01, 22.99, 10.99}, plane);
}

TEST_F(RasterTiles, rough_sources_meet_with_no_step_on_either_kind_of_surface) {
  const auto rough = [](double x, double y) { return std::sin(x * 1.3) * std::cos(y * 0.9); };
  tile(0, 0, 12).write(folder / "a.tif", rough);
  tile(12.35, 0.35, 7, 1.7).write(folder / "b.tif", rough);
  for (const std::string surface : {"linear", "smooth"}) {
    open("surface = '" + surface + "'\n[[source]]\npath = 'a.tif'\n[[source]]\npath = 'b.tif'");
    CompiledScene compiled(scene);
    Worst worst;
    for (const double x : {11.0, 12.0, 12.35}) {
      for (int k = 2; k < 20; ++k)
        worst.add(compiled.at({x - 0.002, k * 0.5}).z - compiled.at({x + 0.002, k * 0.5}).z,
                  {x, k * 0.5});
    }
    // No slope is steeper than 2.
    EXPECT_WORST(worst, 2 * 0.004);
    EXPECT_TRUE(verify(compiled.database().path(), {BuildInput(scene)}, *this).passed()) << surface;
  }
}

TEST_F(RasterTiles, abutting_sources_in_degrees_leave_no_gap) {
  constexpr double kPixel = 1.0 / 3600;
  const auto height = [](double x, double y) { return 500 + (x - 10 + y - 60) / kPixel; };
  std::vector<std::string> names;
  for (int k = 0; k < 4; ++k) {
    TestRaster{10,
               10,
               {10 - k % 2 * 10 * kPixel, kPixel, 0, 60 + (k < 2 ? 0 : 10 * kPixel), 0, -kPixel},
               "EPSG:4326"}
        .write(folder / names.emplace_back(fmt::format("t{}.tif", k)), height);
  }
  open_each(names);
  CompiledScene compiled(scene);
  const GdalTransform to_database("EPSG:4326", scene.crs);
  Worst worst;
  for_each_point(Box{10, 60, 10, 60}.grown(3 * kPixel), 120, [&](Point p) {
    const uf_sample sample = compiled.at(to_database(p));
    worst.add(sample.status == 0 ? sample.z - height(p.x, p.y) : NAN, p);
  });
  EXPECT_WORST(worst, 2e-3);
}

TEST_F(RasterTiles, a_lack_of_memory_is_not_blamed_on_a_tile) {
  gdal::start();
  const auto read = [](bool allocates) {
    return error_of([&] {
      watching_memory("*.tif", [&] {
        if (allocates) VSIFree(VSI_MALLOC2_VERBOSE(SIZE_MAX, SIZE_MAX));
        CPLError(CE_Failure, CPLE_AppDefined, "a block failed");
        gdal::fail("a.tif", "its pixels cannot be read");
      });
    });
  };
  EXPECT_THAT(read(true), AllOf(HasSubstr("out of memory"), Not(HasSubstr("a.tif"))));
  EXPECT_THAT(read(false), HasSubstr("a.tif: its pixels cannot be read: a block failed"));
}

}  // namespace
}  // namespace underfoot::testing::raster_tiles_test
