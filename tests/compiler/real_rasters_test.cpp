// Real rasters and land cover give what GDAL alone reads in them.
#include <fmt/core.h>
#include <ogr_api.h>

#include <map>
#include <random>

#include "format/page.hpp"
#include "tests/compiler/dem_scene.hpp"

namespace underfoot::testing::real_rasters_test {
namespace {

using dem_scene::SceneTest;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// A raster as GDAL alone reads it.
struct Oracle {
  explicit Oracle(const std::filesystem::path& path) {
    const gdal::Dataset dataset = gdal::open(path, GDAL_OF_RASTER);
    raster.columns = GDALGetRasterXSize(dataset.get());
    raster.rows = GDALGetRasterYSize(dataset.get());
    raster.crs = GDALGetProjectionRef(dataset.get());
    GDALGetGeoTransform(dataset.get(), raster.transform.data());
    values.resize(static_cast<size_t>(raster.columns) * raster.rows);
    gdal::check(
        GDALRasterIO(GDALGetRasterBand(dataset.get(), 1), GF_Read, 0, 0, raster.columns,
                     raster.rows, values.data(), raster.columns, raster.rows, GDT_Float64, 0, 0),
        path, "cannot be read");
  }
  double operator()(int column, int row) const { return values[row * raster.columns + column]; }

  TestRaster raster;
  std::vector<double> values;
};

using RealRasters = SceneTest;

TEST_F(RealRasters, give_the_bilinear_surface_through_their_pixels) {
  SKIP_WITHOUT_REAL_DATA();
  struct Case {
    std::string path, crs;
    bool reprojected = false;
    size_t warnings = 0;
    double void_up_to = -9999;
  };
  const std::vector<Case> cases{{"site/sagehen/dem.img", "EPSG:26911"},
                                {"site/nc_wake/elev_ned_30m.tif", "EPSG:32119"},
                                {"site/bitterroot/example_lcp.tif", "EPSG:32611"},
                                {"site/fort_bragg/elevation_2016.tif", "EPSG:3358"},
                                {"dem/palouse_hires.tif", "EPSG:26911"},
                                {"dem/geog.tif", "EPSG:32612", true, 1, 0},
                                {"dem/some_nodata.tif", "EPSG:32612"},
                                {"dem/mackay_skinny_x.tif", "EPSG:32612"},
                                {"dem/no_srs.tif", ""},
                                {"dem/big_butte_small.tif", "EPSG:32612"},
                                {"dem/denali.tif", "EPSG:32605"},
                                {"dem/N44W072.hgt", "EPSG:32619", true},
                                {"dem/dem_squared.tif", "EPSG:269", true},
                                {"dem/dem_unfinished.tif", "EPSG:32728", true, 1},
                                {"dem/dem_moon.tif", "PROJCRS[\"Moon2000_npole\""},
                                {"dem/west_bijou_gully.asc", "", false, 0, 0},
                                {"dem/DEM-kootenai_37x50_1x1.asc", ""}};
  for (const Case& c : cases) {
    SCOPED_TRACE(c.path);
    open_source(real_data() / c.path);
    EXPECT_THAT(scene.crs, ::testing::StartsWith(c.crs));
    EXPECT_EQ(scene.crs.empty(), c.crs.empty());
    EXPECT_THAT(warnings, ::testing::SizeIs(c.warnings));
    const Oracle oracle(real_data() / c.path);
    std::optional<GdalTransform> to_database;
    if (c.reprojected) to_database.emplace(oracle.raster.crs, scene.crs);
    std::mt19937 random(5);
    int compared = 0;
    for (int n = 0; n < 2000; ++n) {
      const int i = static_cast<int>(random() % (oracle.raster.columns - 1));
      const int j = static_cast<int>(random() % (oracle.raster.rows - 1));
      const double a = oracle(i, j), b = oracle(i + 1, j), d = oracle(i, j + 1),
                   e = oracle(i + 1, j + 1);
      Point p = oracle.raster.centre(i + 0.25, j + 0.625);
      if (to_database) p = (*to_database)(p);
      if (std::min({a, b, d, e}) <= c.void_up_to) {
        ASSERT_TRUE(outside(p.x, p.y) || at(p).flags == cell::kFilled);
        continue;
      }
      ++compared;
      ASSERT_NEAR(at(p).z, std::lerp(std::lerp(a, b, 0.25), std::lerp(d, e, 0.25), 0.625),
                  c.reprojected ? 1e-4 : 1e-8);
      if (c.reprojected) continue;
      const Point post = oracle.raster.centre(i, j);
      const Lattice& lattice = scene.lattice;
      ASSERT_EQ(at(lattice.post(0, std::round((post.x - lattice.origin.x) / lattice.base_spacing),
                                std::round((post.y - lattice.origin.y) / lattice.base_spacing)))
                    .z,
                a);
    }
    EXPECT_GT(compared, 400);
  }
}

TEST_F(RealRasters, with_quirks_are_trimmed_scaled_or_refused) {
  SKIP_WITHOUT_REAL_DATA();
  open_source(real_data() / "site/sagehen/dem.img");
  EXPECT_EQ(scene.surfaces->bounds().width(), 7430);
  EXPECT_EQ(scene.surfaces->bounds().height(), 6880);
  EXPECT_NEAR(z(217995, 4370055), 2077.3813, 1e-4);
  EXPECT_THAT(refusal(real_data() / "dem/nodata.tif"), HasSubstr("every pixel is a void"));
  EXPECT_THAT(error_of([&] {
                open("crs = 32632\n[[source]]\npath = '" +
                     (real_data() / "dem/dem_moon.tif").string() + "'");
              }),
              HasSubstr("same planet"));
  for (const char* name : {"dem/heightmap_bowl.png", "dem/bump64.bmp", "dem/terrain3.bmp"}) {
    const Oracle oracle(real_data() / name);
    const int last = oracle.raster.columns - 1;
    open_source(real_data() / name, fmt::format("size = {}\nz_range = [0, 25.5]", 2 * last));
    EXPECT_NEAR(z(2 * 30, 2 * (last - 20)), oracle(30, 20) / 10, 1e-9) << name;
  }
}

TEST_F(RealRasters, land_cover_gives_the_class_of_the_pixel_that_a_point_is_in) {
  SKIP_WITHOUT_REAL_DATA();
  struct Case {
    std::string dem, cover, legend;
    std::map<double, std::string> expected;
  };
  const std::vector<Case> cases{
      {"sagehen/dem.img",
       "sagehen/us_140evc_utm.img",
       "'landfire-evc'",
       {{25, "asphalt"}, {104, "forest"}, {105, "forest"}, {113, "shrub"}, {114, "shrub"}}},
      {"fort_bragg/elevation_2016.tif",
       "fort_bragg/landcover.tif",
       "'nlcd'",
       {{31, "rock"}, {43, "forest"}, {71, "grass"}}},
      {"nc_wake/elev_ned_30m.tif",
       "nc_wake/landuse_r.tif",
       "{1='asphalt', 2='mud', 3='grass', 4='shrub', 5='forest', 6='water', 7='sand'}",
       {{1, "asphalt"}, {3, "grass"}, {5, "forest"}, {6, "water"}, {255, "dirt"}}}};
  for (const Case& c : cases) {
    const std::filesystem::path site = real_data() / "site";
    open_source(site / c.dem, fmt::format("[[landcover]]\npath = '{}'\nlegend = {}",
                                          (site / c.cover).string(), c.legend));
    EXPECT_THAT(warnings, IsEmpty());
    const Oracle oracle(site / c.cover);
    int compared = 0;
    for (int j = 0; j < oracle.raster.rows; j += 3) {
      for (int i = 0; i < oracle.raster.columns; i += 3) {
        const Point p = oracle.raster.centre(i + 0.49, j - 0.49);
        if (!c.expected.contains(oracle(i, j)) || !scene.surfaces->bounds().contains(p)) continue;
        ASSERT_EQ(material(p), c.expected.at(oracle(i, j))) << c.cover;
        ++compared;
      }
    }
    EXPECT_GT(compared, 1000);
  }
}

TEST_F(RealRasters, lakes_in_degrees_lie_on_a_state_plane_dem) {
  SKIP_WITHOUT_REAL_DATA();
  const std::filesystem::path site = real_data() / "site/nc_wake";
  const auto layer = [&](const char* name) {
    return "[[landcover]]\nmaterial = 'water'\npath = '" + (site / name).string() + "'";
  };
  open_source(site / "elev_ned_30m.tif", layer("lakes.shp"));
  const GdalTransform to_degrees(scene.crs, "EPSG:4326");
  const gdal::Dataset lakes = gdal::open(site / "lakes.shp", GDAL_OF_VECTOR);
  const gdal::Handle<OGR_G_DestroyGeometry> all(OGR_G_CreateGeometry(wkbMultiPolygon));
  while (const gdal::Handle<OGR_F_Destroy> lake{
      OGR_L_GetNextFeature(GDALDatasetGetLayer(lakes.get(), 0))}) {
    OGR_G_AddGeometry(all.get(), OGR_F_GetGeometryRef(lake.get()));
  }
  const gdal::Handle<OGR_G_DestroyGeometry> point(OGR_G_CreateGeometry(wkbPoint));
  int wet = 0;
  for (int n = 0; n < 10000; ++n) {
    const Point p{630100 + 147.0 * (n % 100), 215100 + 1.33 * n}, q = to_degrees(p);
    OGR_G_SetPoint_2D(point.get(), 0, q.x, q.y);
    ASSERT_EQ(material(p) == "water", OGR_G_Intersects(all.get(), point.get()) != 0);
    wet += material(p) == "water";
  }
  EXPECT_GT(wet, 20);
  open_source(site / "elev_ned_30m.tif", layer("streams.shp"));
  EXPECT_THAT(warnings, Contains(HasSubstr("lines or points")));
}

}  // namespace
}  // namespace underfoot::testing::real_rasters_test
