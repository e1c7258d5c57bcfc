// A raster's numbers as heights: packed, raw, rounded, or such that they cannot be ground.
#include <fmt/core.h>

#include <numbers>

#include "compiler/layout/recorded_layout.hpp"
#include "format/page.hpp"
#include "tests/compiler/input_files.hpp"

namespace underfoot::testing::raster_heights_test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using Colour = std::array<uint8_t, 4>;

class RasterHeights : public InputTest {
 protected:
  /// 16 x 16 pixels with no georeference.
  void write_picture(const std::string& driver, const std::string& name,
                     const std::function<Colour(int, int)>& colour) const {
    const gdal::Dataset picture = gdal::create("MEM", "", 16, 16, 4, GDT_Byte);
    std::vector<Colour> pixels(256);
    for (int k = 0; k < 256; ++k) pixels[k] = colour(k % 16, k / 16);
    gdal::check(GDALDatasetRasterIO(picture.get(), GF_Write, 0, 0, 16, 16, pixels.data(), 16, 16,
                                    GDT_Byte, 4, nullptr, 4, 64, 1),
                name, "cannot be written");
    std::filesystem::create_directories((folder / name).parent_path());
    gdal::write_copy(driver, folder / name, picture.get());
  }
  void write_raw(const std::string& name, int columns, int rows, bool big = false) const {
    std::string bytes;
    for (int k = 0; k < columns * rows; ++k) {
      const int value = 40000 + 700 * (k % columns) - 90 * (k / columns);
      const auto high = static_cast<char>(value >> 8), low = static_cast<char>(value);
      bytes += big ? std::string{high, low} : std::string{low, high};
    }
    folder.write(name, bytes);
  }
};

TEST_F(RasterHeights, colours_are_decoded_once_the_encoding_is_named) {
  const auto colour = [](int column, int row) {
    return Colour{1, 154, static_cast<uint8_t>(40 + 10 * column),
                  static_cast<uint8_t>(row == 15 ? 0 : 255)};
  };
  write_picture("PNG", "a.png", colour);
  write_picture("HFA", "a.img", colour);
  for (const char* name : {"a.png", "a.img"}) {
    EXPECT_THAT(refusal(name, "size = 15"), HasSubstr("set encoding"));
    open_source(name, "size = 15\nencoding = 'terrain-rgb'");
    EXPECT_NEAR(z(2.5, 8), 502.5, 1e-9);
    EXPECT_THAT(warnings, IsEmpty());
  }
  open_source("a.png", "size = 15\nencoding = 'terrain-rgb'");
  EXPECT_TRUE(outside(8, 0.5));
  EXPECT_THAT(refusal("a.png", "encoding = 'terrain-rgb'"), HasSubstr("set size"));
  EXPECT_THAT(refusal("a.png", "encoding = 'terrain-rbg'"), HasSubstr("terrain-rgb"));

  write_picture("PNG", "b.png", [](int column, int row) {
    return column == 4 && row == 4 ? Colour{0, 0, 0, 255} : Colour{137, 219, 68, 255};
  });
  open_source("b.png", "size = 15\nencoding = 'terrarium'");
  EXPECT_EQ(z(4, 11), 2523.265625);
  EXPECT_EQ(at({4, 11}).flags, cell::kFilled);

  TestRaster{}.write(folder / "grey.tif", [](double, double) { return 1; });
  EXPECT_THAT(refusal("grey.tif", "encoding = 'terrarium'"), HasSubstr("leave out encoding"));
}

TEST_F(RasterHeights, a_palette_is_decoded_too) {
  TestRaster raster{.type = GDT_Byte};
  raster.adjust = [](GDALDatasetH, GDALRasterBandH band) {
    const gdal::Handle<GDALDestroyColorTable> palette(GDALCreateColorTable(GPI_RGB));
    for (int16_t k = 0; k < 9; ++k) {
      const GDALColorEntry colour{1, 154, static_cast<int16_t>(40 + k), 255};
      GDALSetColorEntry(palette.get(), k, &colour);
    }
    GDALSetRasterColorTable(band, palette.get());
  };
  raster.write(folder / "a.tif", [](double x, double) { return x; });
  EXPECT_THAT(refusal("a.tif"), HasSubstr("set encoding"));
  open_source("a.tif", "encoding = 'terrain-rgb'");
  EXPECT_NEAR(z(3, 3), 500.3, 1e-9);
}

TEST_F(RasterHeights, web_tiles_are_placed_by_their_paths) {
  for (const int x : {8600, 8601}) {
    write_picture("PNG", fmt::format("14/{}/5800.png", x), [&](int column, int row) {
      return Colour{129, static_cast<uint8_t>((x - 8600) * 16 + column + 2 * row), 0, 255};
    });
  }
  open_source("14/*/*.png", "encoding = 'terrarium'");
  // The middle of the border between the two.
  const double longitude = 8601.0 / 16384 * 360 - 180;
  const double latitude =
      std::atan(std::sinh(std::numbers::pi * (1 - 5800.5 / 8192))) * 180 / std::numbers::pi;
  EXPECT_NEAR(at(GdalTransform("EPSG:4326", scene.crs)({longitude, latitude})).z, 256 + 15.5 + 15,
              1e-3);
}

TEST_F(RasterHeights, a_map_with_no_header_is_read_by_its_keys) {
  const std::string keys = "size = 64\nz_range = [-10, 645.35]\n";
  write_raw("a.r16", 33, 33);
  write_raw("big.RAW", 33, 33, true);
  write_raw("wide.r16", 33, 17);
  EXPECT_THAT(refusal("a.r16"), AllOf(HasSubstr("size"), HasSubstr("z_range")));
  EXPECT_THAT(refusal("a.r16", "size = 64"), HasSubstr("z_range"));
  EXPECT_THAT(refusal("big.RAW", keys), HasSubstr("byte_order"));
  EXPECT_THAT(refusal("wide.r16", keys), HasSubstr("set pixels"));
  EXPECT_THAT(refusal("wide.r16", keys + "pixels = [33, 18]"), HasSubstr("not 33 x 18"));
  for (const auto& [name, more, rows] : {std::tuple{"a.r16", "", 33},
                                         {"big.RAW", "byte_order = 'big'", 33},
                                         {"wide.r16", "pixels = [33, 17]", 17}}) {
    open_source(name, keys + more);
    EXPECT_NEAR(z(0, 64), 390, 1e-9) << name;
    EXPECT_NEAR(z(33, 0), 390 + 7 * 16.5 - 0.9 * (rows - 1), 1e-9) << name;
    EXPECT_THAT(warnings, IsEmpty());
  }
}

TEST_F(RasterHeights, the_keys_are_recorded_so_that_no_flag_is_typed_again) {
  const InputFlags flags{
      {"encoding", "Terrarium"}, {"pixels", "3,4"}, {"byte_order", "big"}, {"z_limits", "-5,9"}};
  const std::string record = recorded_layout_text(read_input(folder / "a.png", flags));
  const SourceSpec source = read_input_as_recorded(folder / "a.png", {}, record).sources.at(0);
  EXPECT_EQ(source.encoding, "terrarium");
  EXPECT_EQ(source.byte_order, "big");
  EXPECT_EQ(source.pixels, (std::array{3, 4}));
  EXPECT_EQ(source.z_limits, (std::array{-5.0, 9.0}));
}

TEST_F(RasterHeights, a_marker_that_a_resampler_mixed_in_is_refused_until_limits_are_set) {
  struct Case {
    double marker, width, most;  ///< The marker's share falls from `most` to 0 over `width` pixels.
  };
  for (const Case c : {Case{-9999, 2, 1}, Case{-9999, 12, 1}, Case{-9999, 2, 0.6}, Case{-999, 2, 1},
                       Case{32767, 2, 1}, Case{0, 2, 1}}) {
    SCOPED_TRACE(fmt::format("{} over {}", c.marker, c.width));
    TestRaster{.columns = 90, .rows = 90, .crs = "EPSG:32632", .nodata = c.marker}.write(
        folder / "a.tif", [&](double x, double y) {
          const double out = std::max(std::abs(x - 62), std::abs(y - 40)) - 2;
          return std::lerp(300 + x / 64, c.marker,
                           c.most * std::clamp(1 - out / c.width, 0.0, 1.0));
        });
    EXPECT_THAT(refusal("a.tif"), AllOf(HasSubstr("in column "), HasSubstr("cannot be ground"),
                                        HasSubstr("z_limits")));
    open_source("a.tif", "z_limits = [290, 310]");
    EXPECT_NEAR(z(65, 40), 300 + 65.0 / 64, 1e-9);
    EXPECT_EQ(at({65, 40}).flags, cell::kFilled);
    EXPECT_THAT(warnings, IsEmpty());
  }
}

TEST_F(RasterHeights, limits_keep_a_true_tower_beside_a_declared_void) {
  TestRaster{.nodata = -9999}.write(folder / "a.tif", [](double x, double y) {
    if (x == 4 && y == 4) return -9999.0;
    return x == 5 && (y == 4 || y == 5) ? 160 : 100 + x / 8;
  });
  EXPECT_THAT(refusal("a.tif"), HasSubstr("set z_limits"));
  open_source("a.tif", "z_limits = [90, 170]");
  EXPECT_EQ(z(5, 4), 160);
  EXPECT_GT(z(4, 4), 100);
}

TEST_F(RasterHeights, spikes_pits_and_unearthly_heights_are_refused_but_a_cliff_is_not) {
  const auto outcome = [&](const std::function<double(double, double)>& extra) {
    TestRaster{.crs = "EPSG:32632"}.write(
        folder / "a.tif", [&](double x, double y) { return 300 + x / 8 + extra(x, y); });
    return refusal("a.tif");
  };
  EXPECT_THAT(outcome([](double x, double y) { return y == 3 && (x == 2 || x == 6) ? 250 : 0; }),
              HasSubstr("column 2, row 3"));
  EXPECT_THAT(outcome([](double x, double) { return x < 3 ? -534 - x / 8 : 0; }),
              HasSubstr("nodata = -234 "));
  EXPECT_THAT(outcome([](double, double) { return 20000; }), HasSubstr("z_units"));
  open_source("a.tif", "nodata = nan");
  EXPECT_EQ(z(0, 0), 20300);
  EXPECT_EQ(outcome([](double x, double) { return x > 4 ? 900 : 0; }), "no error");
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(RasterHeights, flat_ground_keeps_a_deep_pit_but_not_a_marker) {
  for (const double low : {-100.0, -999.0}) {
    TestRaster{}.write(folder / "a.tif", [&](double x, double y) {
      return std::hypot(x - 4, y - 4) < 2 ? low : 300;
    });
    open_source("a.tif");
    EXPECT_EQ(z(4, 4), low == -999 ? 300 : low);
  }
}

TEST_F(RasterHeights, a_raster_with_no_whole_cell_is_refused) {
  TestRaster{}.write(folder / "a.tif", [](double x, double y) { return x * y == 0 ? 5 : NAN; });
  EXPECT_THAT(refusal("a.tif"), HasSubstr("no 2 x 2 pixels"));
}

TEST_F(RasterHeights, whole_metres_on_small_pixels_draw_a_warning) {
  const auto rounded = [](double x, double) { return std::round(100 + x / 30); };
  TestRaster{.columns = 100}.write(folder / "fine.tif", rounded);
  open_source("fine.tif");
  EXPECT_THAT(warnings, ElementsAre(AllOf(HasSubstr("whole metres"), HasSubstr("45 degrees"))));
  open_source("fine.tif", "z_units = 'm'");
  EXPECT_THAT(warnings, IsEmpty());
  TestRaster{.columns = 100, .transform = {0, 10, 0, 0, 0, 10}}.write(folder / "coarse.tif",
                                                                      rounded);
  open_source("coarse.tif");
  EXPECT_THAT(warnings, IsEmpty());
}

}  // namespace
}  // namespace underfoot::testing::raster_heights_test
