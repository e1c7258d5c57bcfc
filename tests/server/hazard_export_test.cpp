// Floods and fires on compiled terrain, as `export` shows them, and on the real sites.
#include <gdal.h>
#include <gmock/gmock.h>
#include <ogr_api.h>
#include <ogr_srs_api.h>

#include <array>
#include <cmath>

#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace underfoot::testing::hazard_export_test {
namespace {

using ::testing::HasSubstr;

/// One band of a north-up raster.
struct Band {
  Band(const std::filesystem::path& path, int number) {
    GDALAllRegister();
    GDALDatasetH dataset = GDALOpen(path.c_str(), GA_ReadOnly);
    if (dataset == nullptr) throw std::runtime_error("cannot open " + path.string());
    columns = GDALGetRasterXSize(dataset), rows = GDALGetRasterYSize(dataset);
    GDALGetGeoTransform(dataset, transform.data());
    if (OGRSpatialReferenceH reference = GDALGetSpatialRef(dataset)) crs = OSRGetName(reference);
    GDALRasterBandH band = GDALGetRasterBand(dataset, number);
    name = GDALGetDescription(band);
    values.resize(static_cast<size_t>(columns) * rows);
    EXPECT_EQ(GDALRasterIO(band, GF_Read, 0, 0, columns, rows, values.data(), columns, rows,
                           GDT_Float32, 0, 0),
              CE_None);
    GDALClose(dataset);
  }

  float at(double x, double y) const {
    return values.at(size_t((y - transform[3]) / transform[5]) * columns +
                     size_t((x - transform[0]) / transform[1]));
  }
  bool covers(double x, double y) const {
    const double column = (x - transform[0]) / transform[1],
                 row = (y - transform[3]) / transform[5];
    return column >= 0 && column < columns && row >= 0 && row < rows;
  }
  double share_over(float least) const {
    return 1.0 * std::ranges::count_if(values, [&](float v) { return v > least; }) / values.size();
  }

  int columns, rows;
  std::array<double, 6> transform{};
  std::string name, crs;
  std::vector<float> values;
};

class HazardExport : public ::testing::Test {
 protected:
  static void run(const Words& words) {
    const Finished finished = run_underfoot(words);
    ASSERT_EQ(finished.status, 0) << finished.err;
  }
  void compile(Words input) const {
    input.insert(input.begin(), {"compile", "-o", site});
    run(input);
  }
  /// Compiles a forest in a valley that falls 1 % to the west, with 10 % sides.
  void compile_valley() const {
    std::string grid = "ncols 101\nnrows 61\nxllcenter 500000\nyllcenter 4000000\ncellsize 2\n";
    for (int j = 60; j >= 0; --j) {
      for (int i = 0; i <= 100; ++i)
        grid += std::to_string(0.02 * i + 0.2 * std::abs(j - 30)) + " ";
      grid += "\n";
    }
    compile({dir.write("dem.asc", grid), "--crs", "EPSG:32611", "--material", "forest"});
  }
  /// `events` are the keys of one or more [[event]].
  std::filesystem::path exported(const std::string& name, const std::string& events,
                                 Words more = {}) const {
    more.insert(more.begin(), {"export", site, "-o", dir / name, "--events",
                               dir.write("events.toml", "version = 1\n[[event]]\n" + events)});
    run(more);
    return dir / name;
  }

  ScratchDir dir;
  std::string site = dir / "site.ufdb";
};

constexpr char kFloodThenFire[] =
    "kind = 'flood'\nstage = 2\n[[event]]\ntime = 10\nkind = 'fire'\nat = [500100, 4000110]";

TEST_F(HazardExport, a_geotiff_has_depth_and_burn_at_a_time) {
  compile_valley();
  const auto file = exported("out.tif", kFloodThenFire);
  const Band depth(file, 1), burned(file, 2);
  EXPECT_EQ(depth.name + " " + burned.name, "water_depth burned");
  EXPECT_EQ(depth.crs, "WGS 84 / UTM zone 11N");
  for (const double x : {500020, 500150}) {
    for (const double across : {-30, -10, 0, 4, 18, 30}) {
      EXPECT_NEAR(depth.at(x, 4000060 + across), std::max(0.0, 2 - 0.1 * std::abs(across)), 0.03);
    }
  }
  EXPECT_EQ(burned.at(500020, 4000100), 1);
  EXPECT_EQ(burned.at(500020, 4000066), 0);

  const auto early = exported("early.tif", kFloodThenFire, {"--time", "5"});
  EXPECT_EQ(Band(early, 1).values, depth.values);
  EXPECT_EQ(Band(early, 2).share_over(0), 0);
}

TEST_F(HazardExport, a_picture_shows_water_in_blue_and_burn_in_red) {
  compile_valley();
  const auto file = exported("out.png", kFloodThenFire, {"--spacing", "1"});
  const Band red(file, 1), green(file, 2), blue(file, 3);
  const size_t burned = 20 * 200 + 100, flooded = 60 * 200 + 100, neither = 110 * 200 + 150;
  EXPECT_GT(red.values[burned], green.values[burned] + 30);
  EXPECT_GT(blue.values[flooded], red.values[flooded] + 100);
  EXPECT_NE(blue.values[neither], blue.values[flooded]);
}

TEST_F(HazardExport, a_servers_state_is_that_of_the_same_events) {
  compile_valley();
  const Served server(site);
  run({"event", server.name(), "flood", "--stage", "2"});
  run({"event", server.name(), "fire", "--at", "500100,4000110"});
  run({"export", site, "--attach", server.name(), "-o", dir / "live.tif"});
  EXPECT_EQ(read_file(dir / "live.tif"), read_file(exported("out.tif", kFloodThenFire)));

  compile({dir / "dem.asc", "--no-hazards"});
  EXPECT_THAT(refusal_of({"export", site, "--attach", server.name(), "-o", dir / "a.tif"}),
              HasSubstr("is not the terrain that"));
  EXPECT_THAT(refusal_of({"export", site, "--events", dir / "events.toml", "-o", dir / "a.tif"}),
              HasSubstr("hazard tree"));
  EXPECT_THAT(refusal_of({"export", site, "--events", dir / "events.toml", "-o", dir / "a.obj"}),
              HasSubstr("a mesh cannot show"));
  EXPECT_THAT(refusal_of({"export", site, "--time", "3", "-o", dir / "a.tif"}),
              HasSubstr("--events"));
  EXPECT_FALSE(std::filesystem::exists(dir / "a.tif"));
}

/// The share of the vertices of a file's lines at which a band is over 0. Those on an embankment do
/// not count: there the ground is over `rise` higher than on some part of the line to each side.
double share_wet(const std::filesystem::path& lines, const Band& depth, const Band& ground,
                 float rise = INFINITY) {
  GDALDatasetH dataset = GDALOpenEx(lines.c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr);
  double wet = 0, all = 0;
  while (OGRFeatureH feature = OGR_L_GetNextFeature(GDALDatasetGetLayer(dataset, 0))) {
    OGRGeometryH line = OGR_F_GetGeometryRef(feature);
    std::vector<float> heights, depths;
    for (int k = 0; line != nullptr && k < OGR_G_GetPointCount(line); ++k) {
      const double x = OGR_G_GetX(line, k), y = OGR_G_GetY(line, k);
      if (!depth.covers(x, y)) continue;
      heights.push_back(ground.at(x, y)), depths.push_back(depth.at(x, y));
    }
    for (auto at = heights.begin(); at != heights.end(); ++at) {
      const float bed = std::max(*std::min_element(heights.begin(), at + 1),
                                 *std::min_element(at, heights.end()));
      if (*at - bed > rise) continue;
      ++all;
      wet += depths[at - heights.begin()] > 0 ? 1 : 0;
    }
    OGR_F_Destroy(feature);
  }
  GDALClose(dataset);
  return wet / all;
}

TEST_F(HazardExport, wake_county_floods_along_its_real_streams) {
  SKIP_WITHOUT_REAL_DATA();
  const auto folder = real_data() / "site/nc_wake";
  compile({folder / "elev_ned_30m.tif", "--river", folder / "streams.shp"});
  const Band low(exported("low.tif", "kind = 'flood'\nstage = 2.5", {"--spacing", "15"}), 1);
  const Band high(exported("high.tif", "kind = 'flood'\nstage = 5", {"--spacing", "15"}), 1);
  const Band ground(folder / "elev_ned_30m.tif", 1);
  // A line may lie on the higher side of its 30 m leaf. An embankment over the water stays dry.
  EXPECT_GT(share_wet(folder / "streams.shp", low, ground), 0.8);
  EXPECT_GT(share_wet(folder / "streams.shp", high, ground, 5), 0.97);
  // The hills stay dry, and no water hangs over a valley from a stream above it.
  EXPECT_LT(low.share_over(0), 0.3);
  EXPECT_LT(high.share_over(0), 0.45);
  EXPECT_EQ(high.share_over(8), 0);
  for (size_t k = 0; k < low.values.size(); ++k) {
    if (low.values[k] <= 0) continue;
    ASSERT_NEAR(high.values[k], low.values[k] + 2.5, 1e-3) << k;
  }
}

TEST_F(HazardExport, fire_burns_only_the_real_vegetation) {
  SKIP_WITHOUT_REAL_DATA();
  struct Site {
    std::string dem, cover, legend, at;
    int band;
    bool (*is_fuel)(float code);
  };
  // LANDFIRE's trees and shrubs, and then its towns' trees, wetlands and farms.
  const auto is_woody = [](float c) {
    return (c > 101 && c < 120) || (c > 12 && c < 20) || (c >= 60 && c < 100);
  };
  for (const Site& real :
       {Site{"sagehen/dem.img", "sagehen/us_140evc_utm.img", "landfire-evc", "217000, 4369000", 1,
             is_woody},
        Site{"bitterroot/example_lcp.tif", "bitterroot/example_lcp.tif", "canopy-cover",
             "716000, 5174000", 5, [](float percent) { return percent >= 20; }}}) {
    const auto folder = real_data() / "site";
    compile(
        {dir.write("site.toml", "[[source]]\nband = 1\npath = '" + (folder / real.dem).string() +
                                    "'\n[[landcover]]\npath = '" + (folder / real.cover).string() +
                                    "'\nband = " + std::to_string(real.band) + "\nlegend = '" +
                                    real.legend + "'")});
    const Band burned(exported("fire.tif", "kind = 'fire'\nat = [" + real.at + "]"), 2);
    const Band cover(folder / real.cover, real.band);
    EXPECT_GT(burned.share_over(0), 0.2) << real.dem;
    // The leaf of a post lies to its north-east, and its middle may be on a corner of the cover.
    const double side = burned.transform[1];
    for (int row = 2; row < burned.rows - 2; ++row) {
      for (int column = 2; column < burned.columns - 2; ++column) {
        if (burned.values[row * burned.columns + column] != 1) continue;
        bool has_fuel = false;
        for (const int corner : {0, 1, 2, 3}) {
          has_fuel |= real.is_fuel(cover.at(
              burned.transform[0] + column * side + (corner % 2 == 0 ? side - 0.1 : side + 0.1),
              burned.transform[3] - row * side + (corner < 2 ? -0.1 : 0.1)));
        }
        ASSERT_TRUE(has_fuel) << real.dem << " at column " << column << ", row " << row;
      }
    }
  }
}

}  // namespace
}  // namespace underfoot::testing::hazard_export_test
