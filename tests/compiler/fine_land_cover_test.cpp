// A raster of land cover that is finer than the cells keeps its pixels, and moves no height.
#include <fmt/format.h>

#include "compiler/verify/verify.hpp"
#include "tests/compiler/compiled_scene.hpp"
#include "tests/compiler/input_files.hpp"
#include "tests/compiler/probes.hpp"
#include "tests/support/meshes.hpp"

namespace underfoot::testing::fine_land_cover_test {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

constexpr Point kCorner{500000, 4400000};
constexpr const char* kUtm = "EPSG:32613";

/// Codes are the ids of materials.
class FineLandCover : public InputTest {
 protected:
  std::string dem(double spacing, int cells) {
    TestRaster{cells + 1,
               cells + 1,
               {kCorner.x - spacing / 2, spacing, 0, kCorner.y - spacing / 2, 0, spacing},
               kUtm}
        .write(folder / "dem.tif",
               [](double x, double y) { return 9 * std::sin(x / 50) + std::cos(y / 7); });
    return "[[source]]\npath = 'dem.tif'\n";
  }

  /// Blotches of `blotch` pixels, around `middle`. A quarter of them are void.
  std::string cover(const std::string& name, const std::string& crs, Point middle, double pixel,
                    double angle, int side, int blotch) {
    const Point at = GdalTransform(kUtm, crs)(middle);
    const double c = pixel * std::cos(angle), s = pixel * std::sin(angle), half = side / 2.0;
    int next = 0;
    TestRaster{side, side,     {at.x - half * (c + s), c, s, at.y - half * (s - c), s, -c},
               crs,  GDT_Byte, 0}
        .write(folder / name, [&](double, double) {
          const int i = next % side, j = next / side;
          ++next;
          std::minstd_rand random(1 + (i + j / 3) / blotch * 7919 + j / blotch * 104729);
          random.discard(3);
          return static_cast<double>(random() / 64 % 4);
        });
    layers_.emplace_back(name, crs);
    return fmt::format(
        "[[landcover]]\npath = '{}'\nlegend = {{ 1 = 'asphalt', 2 = 'concrete', 3 = 'cobble' }}\n",
        name);
  }

  /// As GDAL reads the layers. -1 within a thousandth of a pixel of a pixel's side.
  std::vector<int> materials_by_gdal(const std::vector<Point>& points) const {
    std::vector<int> materials(points.size(), UF_MATERIAL_DIRT);
    for (const auto& [name, crs] : layers_) {
      const gdal::Dataset file(GDALOpen((folder / name).c_str(), GA_ReadOnly));
      std::array<double, 6> forward{}, back{};
      GDALGetGeoTransform(file.get(), forward.data());
      EXPECT_TRUE(GDALInvGeoTransform(forward.data(), back.data()));
      const GdalTransform to_layer(kUtm, crs);
      const int side = GDALGetRasterXSize(file.get());
      for (size_t k = 0; k < points.size(); ++k) {
        Point p = to_layer(points[k]);
        GDALApplyGeoTransform(back.data(), p.x, p.y, &p.x, &p.y);
        if (std::min(std::abs(std::remainder(p.x, 1)), std::abs(std::remainder(p.y, 1))) < 1e-3)
          materials[k] = -1;
        if (materials[k] < 0 || std::min(p.x, p.y) < 0 || std::max(p.x, p.y) >= side) continue;
        int code = 0;
        EXPECT_EQ(GDALRasterIO(GDALGetRasterBand(file.get(), 1), GF_Read, static_cast<int>(p.x),
                               static_cast<int>(p.y), 1, 1, &code, 1, 1, GDT_Int32, 0, 0),
                  CE_None);
        if (code != 0) materials[k] = code;
      }
    }
    return materials;
  }

  /// Returns the level of the finest zone.
  int expect_pixels_kept(const std::string& ground, const std::string& cover, double moved = 1e-5) {
    open(ground);
    CompiledScene bare(scene);
    open(ground + cover);
    CompiledScene covered(scene);
    const std::vector<Point> points = scattered_over(scene.surfaces->bounds(), 3000);
    const std::vector<int> wanted = materials_by_gdal(points);
    Worst heights, materials;
    for (size_t k = 0; k < points.size(); ++k) {
      const uf_sample sample = covered.at(points[k]);
      heights.add(sample.status == 0 ? sample.z - bare.at(points[k]).z : NAN, points[k]);
      if (wanted[k] >= 0) materials.add(sample.material - wanted[k], points[k]);
    }
    EXPECT_WORST(heights, moved);
    EXPECT_WORST(materials, 0);
    EXPECT_TRUE(verify(covered.database().path(), {BuildInput(scene), {}, {}, 16}, *this).passed());
    layers_.clear();
    return std::ranges::min(covered.terrain().zones, {}, &Zone::level).level;
  }

  static Point from_corner(double way) { return {kCorner.x + way, kCorner.y + way}; }

 private:
  std::vector<std::pair<std::string, std::string>> layers_;
};

TEST_F(FineLandCover, keeps_its_pixels_in_any_crs_and_at_any_angle) {
  EXPECT_EQ(expect_pixels_kept(dem(10, 9), cover("a.tif", kUtm, from_corner(45), 1, 0, 80, 1)), 0);
  EXPECT_EQ(expect_pixels_kept(dem(30, 4), cover("b.tif", kUtm, from_corner(60), 1, 0.5, 150, 4)),
            0);
  EXPECT_EQ(
      expect_pixels_kept(dem(30, 4), cover("c.tif", "EPSG:5070", from_corner(60), 1, 0, 150, 4)),
      0);
  EXPECT_EQ(expect_pixels_kept("surface = 'smooth'\n" + dem(200, 4),
                               cover("d.tif", "EPSG:4326", from_corner(400), 1e-4, 0, 120, 3)),
            0);
}

TEST_F(FineLandCover, two_layers_keep_theirs_beside_the_edges_of_a_mesh) {
  TestMesh().plane({0, 0, 13, 7}, 12, 0.1).write_obj(folder / "pad.obj");
  const std::string ground = dem(10, 6) +
                             "[[source]]\npath = 'pad.obj'\nup = 'z'\ncombine = 'replace'\n"
                             "place = { x = 500020, y = 4400020, yaw_deg = 20 }\n";
  const std::string first = cover("a.tif", kUtm, from_corner(30), 1, 0, 70, 3);
  expect_pixels_kept(ground, first + cover("b.tif", kUtm, from_corner(30), 0.7, 1, 50, 5));
}

TEST_F(FineLandCover, keeps_its_pixels_in_zones_that_are_finer_than_they) {
  for (const double spacing : {1.0, 0.125}) {
    const std::string zone = fmt::format(
        "[[zone]]\nbounds = [500004, 4400004, 500016, 4400016]\nspacing = {}\n", spacing);
    expect_pixels_kept(dem(2, 10) + zone, cover("a.tif", kUtm, from_corner(10.3), 1, 0, 24, 1));
    expect_pixels_kept(dem(2, 10) + zone,
                       cover("b.tif", "EPSG:5070", from_corner(10), 1, 0, 30, 2));
  }
}

TEST_F(FineLandCover, gets_finer_zones_where_a_cell_could_not_hold_it) {
  const std::string ground = dem(100, 24),
                    noise = cover("a.tif", kUtm, from_corner(150), 1, 0, 100, 1);
  EXPECT_LT(expect_pixels_kept(ground, noise, 2 * kRounding), 0);

  // The layout's own zone wins, and then the heights still hold.
  open(ground + noise + "[[zone]]\nbounds = [500000, 4400000, 502400, 4402400]\nspacing = 100");
  compile(scene, folder / "site.ufdb", {}, *this);
  EXPECT_THAT(warnings, Contains(HasSubstr("10000 m2 have more borders of land cover")));
  const Point p = from_corner(140);
  const uf_sample sample = uf::Terrain::open(folder / "site.ufdb").cursor().query(p.x, p.y);
  EXPECT_EQ(sample.status, 0U);
  EXPECT_NEAR(sample.z, z(p.x, p.y), kRounding);
  EXPECT_FALSE(verify(folder / "site.ufdb", {BuildInput(scene), {}, {}, 16}, *this).passed());
}

}  // namespace
}  // namespace underfoot::testing::fine_land_cover_test
