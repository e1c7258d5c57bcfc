// Exports, read back by GDAL and Assimp, with Embree casting rays at the meshes.
#include "compiler/export/export.hpp"

#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <ogr_srs_api.h>

#include <assimp/Importer.hpp>
#include <map>
#include <random>
#include <set>

#include "compiler/compile.hpp"
#include "compiler/geo/gdal.hpp"
#include "compiler/layout/layout_file.hpp"
#include "compiler/readback/raster_files.hpp"
#include "compiler/readback/relief.hpp"
#include "compiler/readers/materials.hpp"
#include "tests/compiler/analytic_scene.hpp"
#include "tests/support/embree.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/town.hpp"

namespace underfoot::testing::export_test {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Vector = std::array<float, 3>;

double hills(double x, double y) {
  return 2 * std::sin(x / 11) * std::cos(y / 13);
}

class ReadRaster {
 public:
  explicit ReadRaster(const fs::path& path) : dataset_(gdal::open(path, GDAL_OF_RASTER)) {
    GDALGetGeoTransform(get(), transform.data());
  }
  GDALDatasetH get() const { return dataset_.get(); }
  int columns() const { return GDALGetRasterXSize(get()); }
  int rows() const { return GDALGetRasterYSize(get()); }
  double pixel(int column, int row, int band = 1) const {
    double value = 0;
    EXPECT_EQ(GDALRasterIO(GDALGetRasterBand(get(), band), GF_Read, column, row, 1, 1, &value, 1, 1,
                           GDT_Float64, 0, 0),
              CE_None);
    return value;
  }
  double at(double x, double y) const {
    return pixel(static_cast<int>((x - transform[0]) / transform[1]),
                 static_cast<int>((y - transform[3]) / transform[5]));
  }

  std::array<double, 6> transform{};

 private:
  gdal::Dataset dataset_;
};

/// A mesh file's triangles, z up, without the translation of its node.
class ReadMesh {
 public:
  explicit ReadMesh(const fs::path& path) {
    Assimp::Importer importer;
    const aiScene* file = importer.ReadFile(path.string(), aiProcess_ValidateDataStructure);
    if (file == nullptr) throw std::runtime_error(importer.GetErrorString());
    const auto z_up = [&](float x, float y, float z) {
      return path.extension() == ".glb" ? Vector{x, -z, y} : Vector{x, y, z};
    };
    const aiMatrix4x4& node = file->mRootNode->mTransformation;
    origin = z_up(node.a4, node.b4, node.c4);
    for (const aiMesh* mesh : std::span(file->mMeshes, file->mNumMeshes)) {
      materials.insert(file->mMaterials[mesh->mMaterialIndex]->GetName().C_Str());
      for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
        for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) {
          const aiVector3D &v = mesh->mVertices[index], &n = mesh->mNormals[index];
          corners.push_back(z_up(v.x, v.y, v.z));
          normals.push_back(z_up(n.x, n.y, n.z));
        }
      }
    }
    build_scene();
  }

  /// Where a vertical line meets it, from the top down.
  std::vector<double> heights(double x, double y) const {
    std::vector<double> found;
    for (float from = 100;;) {
      RTCRayHit ray{};
      ray.ray = {static_cast<float>(x - origin[0]),
                 static_cast<float>(y - origin[1]),
                 from,
                 0,
                 0,
                 0,
                 -1,
                 0,
                 INFINITY,
                 ~0U,
                 0,
                 0};
      ray.hit.geomID = RTC_INVALID_GEOMETRY_ID;
      RayContext context;
      init_ray_context(context);
      intersect(scene_.get(), context, ray);
      if (ray.hit.geomID == RTC_INVALID_GEOMETRY_ID) return found;
      EXPECT_GT(ray.hit.Ng_z, 0) << "a triangle faces down";
      from -= ray.ray.tfar;
      found.push_back(double{from} + origin[2]);
      from -= 0.01F;
    }
  }

  /// Those that no other triangle runs back along, end for end and bit for bit.
  std::set<std::pair<Vector, Vector>> open_edges() const {
    std::set<std::pair<Vector, Vector>> open;
    for (size_t k = 0; k < corners.size(); ++k) {
      const Vector &from = corners[k], &to = corners[k / 3 * 3 + (k + 1) % 3];
      if (open.erase({to, from}) == 0) open.emplace(from, to);
    }
    return open;
  }

  Vector origin{};
  std::vector<Vector> corners, normals;
  std::set<std::string> materials;

 private:
  void build_scene() {
    RTCGeometry mesh = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
    std::copy(
        corners.begin(), corners.end(),
        static_cast<Vector*>(rtcSetNewGeometryBuffer(
            mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(Vector), corners.size())));
    auto* indices = static_cast<unsigned*>(
        rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                3 * sizeof(unsigned), corners.size() / 3));
    std::iota(indices, indices + corners.size(), 0U);
    rtcCommitGeometry(mesh);
    rtcAttachGeometry(scene_.get(), mesh);
    rtcReleaseGeometry(mesh);
    rtcSetSceneFlags(scene_.get(), RTC_SCENE_FLAG_ROBUST);
    rtcCommitScene(scene_.get());
  }

  std::shared_ptr<RTCDeviceTy> device_{rtcNewDevice(nullptr), rtcReleaseDevice};
  std::shared_ptr<RTCSceneTy> scene_{rtcNewScene(device_.get()), rtcReleaseScene};
};

class Export : public ::testing::Test {
 protected:
  void build(const Scene& scene) { compile(scene, file_, {}, reporter_); }
  fs::path write(const std::string& name, const ExportOptions& options = {}) {
    export_terrain(file_, dir_ / name, options, reporter_);
    return dir_ / name;
  }
  /// Hills at 2 m, with zones of two finer spacings that cut through its cells.
  static Scene zoned(std::vector<AnalyticLayer> layers) {
    Scene scene = analytic_scene({layered({0, 0, 64, 48}, 2, std::move(layers))});
    add_zone(scene, "fine", {20.5, 10.25, 30, 20}, 0.25);
    add_zone(scene, "between", {27, 15, 41, 33}, 1);
    return scene;
  }

  ScratchDir dir_;
  fs::path file_ = dir_ / "site.ufdb";
  Reporter reporter_;
};

TEST_F(Export, a_geotiffs_pixel_centres_are_the_posts_and_it_has_the_crs) {
  const auto height = [](double x, double y) { return 1900 + hills(x - 500005, y - 5400005); };
  Scene scene = analytic_scene({height_field({500005, 5400005, 503005, 5402805}, 10, height)}, 10);
  scene.lattice.origin = {500005, 5400005};
  scene.crs = "EPSG:32632";
  build(scene);
  const ReadRaster tiff(write("out.TIFF"));
  EXPECT_THAT(tiff.transform, ElementsAre(500000, 10, 0, 5402810, 0, -10));
  ASSERT_EQ(tiff.columns(), 301);
  ASSERT_EQ(tiff.rows(), 281);
  EXPECT_STREQ(OSRGetAuthorityCode(GDALGetSpatialRef(tiff.get()), nullptr), "32632");
  for (int row = 0; row < 281; row += 7) {
    for (int column = 0; column < 301; column += 5) {
      ASSERT_NEAR(tiff.pixel(column, row), height(500005 + 10 * column, 5402805 - 10 * row),
                  0.0006);
    }
  }
  EXPECT_EQ(std::distance(fs::directory_iterator(dir_.path()), {}), 2) << "it left another file";
}

TEST_F(Export, a_geotiff_has_the_bands_and_the_size_that_are_asked_for_in_the_local_frame) {
  dir_.write("dem.asc",
             "ncols 3\nnrows 2\nxllcenter 500000\nyllcenter 4400000\ncellsize 10\n"
             "1504 1507 1510\n1500 1503 1506\n");
  dir_.write("slab.obj", "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nf 1 2 3 4\n");
  const fs::path layout = dir_.write("site.toml", R"(
    crs = "EPSG:26911"
    origin = [500005.0, 4400002.0, 1500.0]
    [[source]]
    path = "dem.asc"
    material = "sand"
    [[source]]
    path = "slab.obj"
    up = "z"
    material = "ice"
    place = { x = 500013.0, y = 4400005.0, z = 1520.0 })");
  build(open_scene(read_input(layout, {}), reporter_));
  ExportOptions options;
  options.local = true;
  write("out.obj", options), write("out.glb", options);
  options.pixels = {5, 6};
  options.bands = {"slope", "height", "material", "friction"};
  const ReadRaster tiff(write("out.tif", options));
  EXPECT_THAT(tiff.transform, ElementsAre(-7.5, 5, 0, 9, 0, -2));
  EXPECT_EQ(GDALGetSpatialRef(tiff.get()), nullptr);
  const auto bands_at = [&](int column, int row) {
    return std::array{tiff.pixel(column, row, 1), tiff.pixel(column, row, 2),
                      tiff.pixel(column, row, 3), tiff.pixel(column, row, 4)};
  };
  const auto are = [](double slope, double height, uint16_t material) {
    return ::testing::Pointwise(::testing::DoubleNear(0.001),
                                std::array<double, 4>{slope, height, 1.0 * material,
                                                      builtin_materials()[material].friction});
  };
  const double slope = std::atan(std::hypot(0.3, 0.4)) * 180 / M_PI;
  EXPECT_THAT(bands_at(0, 5), are(slope, 0, UF_MATERIAL_SAND));
  EXPECT_THAT(bands_at(4, 1), are(slope, 9.2, UF_MATERIAL_SAND));
  EXPECT_THAT(bands_at(3, 1), are(0, 20, UF_MATERIAL_ICE));
  EXPECT_STREQ(GDALGetMetadataItem(GDALGetRasterBand(tiff.get(), 3), "MATERIAL_11", nullptr),
               "ice");

  for (const char* name : {"out.obj", "out.glb"}) {
    const ReadMesh mesh(dir_ / name);
    for (const auto& [x, y, z] : {Vector{-5, -2, 0}, {15, 8, 10}, {8, 3, 20}}) {
      const Vector corner{x - mesh.origin[0], y - mesh.origin[1], z - mesh.origin[2]};
      EXPECT_THAT(mesh.corners,
                  ::testing::Contains(::testing::Pointwise(::testing::FloatNear(0.001), corner)));
    }
  }
  EXPECT_EQ(read_file(dir_ / "out.glb").find("EPSG"), std::string::npos);
}

TEST_F(Export, a_lap_comes_back_from_opencrg_and_a_height_map_from_png) {
  build(analytic_scene({height_field({0, 0, 64, 48}, 1, hills)}, 1));
  ExportOptions options;
  options.path = {{9, 9, NAN}, {19, 9, 0}, {19, 19, NAN}, {9, 19, NAN}, {9, 9, NAN}};
  options.path_name = "lap", options.width = 1, options.spacing = 0.1;
  compile(open_scene(read_input(write("lap.crg", options), {}), reporter_), dir_ / "lap.ufdb", {},
          reporter_);
  options = {};
  options.height_map = true, options.pixels = {65, 25};
  const ReadRaster map(write("map.png", options));
  uf::Cursor ground = uf::Terrain::open(file_).cursor();
  uf::Cursor road = uf::Terrain::open(dir_ / "lap.ufdb").cursor();
  for (const auto& [x, y] : {Point{9.2, 9.2}, {14, 8.6}, {19.4, 15}, {12, 19}}) {
    EXPECT_NEAR(road.query(x, y).z, ground.query(x, y).z, 0.001);
  }
  // The highest post is nearest to a quarter of a wave along x, on the southern rim.
  EXPECT_EQ(map.pixel(17, 24), 65535);
}

TEST_F(Export, a_geotiff_has_no_data_outside_but_keeps_the_posts_on_the_rim) {
  const auto slope = [](double x, double) { return 0.1 * x; };
  const auto holed = [](double x, double y) {
    return x > 10 && x < 20 && y > 10 && y < 20 ? NAN : 0.1 * x;
  };
  const Outline ring{{-1, -1}, {33, -1}, {33, 33}, {-1, 33}, {-1, 10},
                     {10, 10}, {10, 20}, {20, 20}, {20, 10}, {-1, 10}};
  build(analytic_scene({layered({0, 0, 32, 32}, 1, {{slope, ring}})}));
  const ReadRaster tiff(write("out.tif"));
  EXPECT_EQ(GDALGetRasterNoDataValue(GDALGetRasterBand(tiff.get(), 1), nullptr), kNoData);
  for (int y = 0; y <= 32; ++y) {
    for (int x = 0; x <= 32; ++x) {
      ASSERT_NEAR(tiff.at(x, y), std::isnan(holed(x, y)) ? kNoData : 0.1 * x, 0.001)
          << x << ", " << y;
    }
  }
}

TEST_F(Export, bounds_and_spacing_choose_the_posts) {
  build(zoned({{hills}}));
  EXPECT_EQ(ReadRaster(write("all.tif")).transform[1], 0.25);
  EXPECT_EQ(ReadRaster(write("coarse.tif", {Box{50, 0, 64, 10}, {}})).transform[1], 2);
  const ReadRaster part(write("part.tif", {Box{-50, 9.9, 24.2, 15}, 0.7}));
  EXPECT_THAT(part.transform, ElementsAre(-0.25, 0.5, 0, 15.25, 0, -0.5));
  EXPECT_EQ(part.columns(), 49);
  EXPECT_EQ(part.rows(), 11);
  EXPECT_NEAR(part.at(23.5, 12), hills(23.5, 12), 0.0003);
}

TEST_F(Export, a_picture_is_lit_from_the_north_west_with_its_zones_outlined_and_nothing_outside) {
  const auto cone = [](double x, double y) { return -0.4 * std::hypot(x - 50, y - 50); };
  Scene scene = analytic_scene({layered({0, 0, 100, 100}, 1, {{cone, disc({50, 50}, 48)}})});
  add_zone(scene, "summit", {42, 42, 58, 58}, 0.5);
  build(scene);
  const ReadRaster png(write("out.png", {{}, 0.25}));
  ASSERT_EQ(png.columns(), 400);
  EXPECT_GT(png.pixel(120, 120, 2), png.pixel(280, 280, 2) + 50);
  EXPECT_EQ(png.pixel(395, 5, 4), 0);
  EXPECT_EQ(png.pixel(200, 200, 4), 255);
  // The zone's margin ends at x = 40.
  const auto redness = [&](int column) {
    return png.pixel(column, 200, 1) - png.pixel(column, 200, 2);
  };
  EXPECT_GT(redness(160), 100);
  EXPECT_LT(std::max(redness(158), redness(163)), 60);
}

TEST(Hillshade, is_zero_on_level_ground_even_beside_a_void) {
  const std::vector<float> heights{5, 5, NAN, 5, 5, 5};
  EXPECT_THAT(hillshade({{}, 1, 3, 2}, heights), ::testing::Each(0));
}

TEST_F(Export, a_mesh_has_no_crack_at_any_seam) {
  for (const SurfaceKind surface : {SurfaceKind::linear, SurfaceKind::smooth}) {
    Scene scene = zoned({{hills}});
    scene.layout.surface = surface;
    build(scene);
    for (const char* name : {"out.obj", "out.glb"}) {
      const ReadMesh mesh(write(name));
      double length = 0;
      for (const auto& [from, to] : mesh.open_edges()) {
        length += std::hypot(to[0] - from[0], to[1] - from[1]);
      }
      EXPECT_NEAR(length, 2 * (64 + 48), 1e-3) << name << " is open elsewhere than at its rim";
    }
  }
}

TEST_F(Export, a_mesh_has_every_level_where_queries_do_and_names_its_materials) {
  const auto deck = [](double x, double) { return 6 + 0.02 * x; };
  const AnalyticLayer bridge{deck, {{-1, 14.3}, {65, 17}, {65, 25}, {-1, 22.3}}, 1};
  build(zoned({{hills, {}, 5}, bridge}));
  uf::Cursor cursor = uf::Terrain::open(file_).cursor();
  for (const char* name : {"out.obj", "out.glb"}) {
    const ReadMesh mesh(write(name));
    EXPECT_THAT(mesh.materials, ElementsAre("material1", "material5"));
    std::mt19937 random(11);
    std::uniform_real_distribution<double> along(0.01, 63.99), across(0.01, 47.99);
    Layers levels{};
    for (int k = 0; k < 5000; ++k) {
      const Point p{along(random), across(random)};
      levels.read(cursor, p);
      const std::vector<double> heights = mesh.heights(p.x, p.y);
      ASSERT_EQ(heights.size(), bridge.holds(p) ? 2U : 1U) << p.x << ", " << p.y;
      // Two triangles lie within a quarter of a cell's twist of the bilinear surface.
      ASSERT_NEAR(heights.front(), levels[levels.count - 1].z, 0.015);
      ASSERT_NEAR(heights.back(), levels[0].z, 0.015);
    }
  }
}

TEST_F(Export, a_mesh_gives_back_the_triangles_that_went_in_with_their_walls) {
  const TestMesh town = Town{4}.mesh();
  Reporter silent;
  build(open_scene(read_input(town.write_obj(dir_ / "town.obj"), {{"up", "z"}}), silent));
  const ExportResult result = export_terrain(file_, dir_ / "out.glb", {}, silent);
  EXPECT_EQ(result.triangles, town.triangles().size() / 3);
  EXPECT_EQ(result.triangles, 16U * Town::kTrianglesPerBlock);
  const ReadMesh mesh(write("out.obj"));
  EXPECT_THAT(mesh.materials, ElementsAre("asphalt", "concrete", "rock"));
  const Point roof = Town::place(27.1, 26);
  EXPECT_NEAR(mesh.heights(roof.x, roof.y).front(), Town::ground(27, 27) + 4.5, 1e-4);
}

TEST_F(Export, a_mesh_of_a_given_spacing_and_bounds_is_uniform) {
  build(zoned({{hills}}));
  const ReadMesh mesh(write("out.glb", {Box{16, 8, 48, 40}, 4}));
  EXPECT_EQ(mesh.corners.size(), 3 * 2 * 8 * 8U);
  EXPECT_EQ(mesh.open_edges().size(), 4 * 8U);
  EXPECT_NEAR(mesh.heights(24, 16).at(0), hills(24, 16), 0.001);
}

TEST_F(Export, a_glb_loses_nothing_at_map_coordinates) {
  const auto slope = [](double, double y) { return 1000 + 0.5 * (y - 5400000); };
  Scene scene = analytic_scene({height_field({500000, 5400000, 500002, 5400002}, 0.0625, slope)});
  scene.lattice.origin = {500000, 5400000};
  build(scene);
  const ReadMesh mesh(write("out.glb"));
  std::set<float> rows;
  for (const Vector& corner : mesh.corners) rows.insert(corner[1]);
  EXPECT_EQ(rows.size(), 33U);
  EXPECT_NEAR(mesh.heights(500001, 5400000.1).at(0), 1000.05, 1e-4);
  EXPECT_NEAR(mesh.heights(500001, 5400000.2).at(0), 1000.10, 1e-4);
}

TEST_F(Export, a_placed_source_is_in_the_same_place_in_every_export) {
  dir_.write("patch.obj", "v 0 0 2\nv 10 0 3\nv 10 10 3\nv 0 10 2\nf 1 2 3 4\n");
  const fs::path layout = dir_.write("site.toml",
                                     "[[source]]\npath = 'patch.obj'\nup = 'z'\n"
                                     "place = { x = 100, y = 50, yaw_deg = 90 }\n");
  build(open_scene(read_layout(layout), reporter_));
  EXPECT_NEAR(uf::Terrain::open(file_).cursor().query(99, 54).z, 2.4, 0.001);

  const ReadRaster tiff(write("out.tif"));
  EXPECT_NEAR(tiff.at(99, 54), 2.4, 0.001);
  EXPECT_NEAR(tiff.transform[0] + tiff.transform[1] / 2, 90, 1e-9);
  EXPECT_NEAR(tiff.transform[3] + tiff.transform[5] / 2, 60, 1e-9);
  for (const char* name : {"out.obj", "out.glb"}) {
    const ReadMesh mesh(write(name));
    EXPECT_NEAR(mesh.heights(99, 54).at(0), 2.4, 0.001);
    EXPECT_TRUE(mesh.heights(4, 1).empty());
    EXPECT_TRUE(mesh.heights(101, 54).empty());
    EXPECT_NEAR(mesh.normals[0][0], 0, 0.002);
    EXPECT_NEAR(mesh.normals[0][1], -0.0995, 0.002);
    EXPECT_NEAR(mesh.normals[0][2], 0.99504, 0.002);
  }
}

TEST_F(Export, a_refusal_names_the_way_out_and_leaves_the_old_file) {
  build(zoned({{hills}}));
  const auto refusal = [&](const std::string& name, const ExportOptions& options) {
    dir_.write(name, "old");
    std::string message = error_of([&] { write(name, options); });
    EXPECT_EQ(read_file(dir_ / name), "old");
    return message;
  };
  for (const std::string name : {"out.tif", "out.png", "out.obj", "out.glb"}) {
    EXPECT_THAT(refusal(name, {{}, 1e-5}), HasSubstr("--spacing of"));
    EXPECT_THAT(refusal(name, {{}, 1e-300}), HasSubstr("--spacing of"));
    EXPECT_THAT(refusal(name, {Box{100, 100, 200, 200}, {}}), HasSubstr("within 0,0,64,48"));
    EXPECT_THAT(error_of([&] { write("nowhere/" + name); }), HasSubstr("create its folder"));
  }
  EXPECT_THAT(refusal("out.jpg", {}), HasSubstr("use .tif, .png, .obj, .glb, .r16"));

  std::string bytes = read_file(file_);
  bytes[Database(file_).pages().back().offset + 9] ^= 1;
  dir_.write("site.ufdb", bytes);
  for (const std::string name : {"out.tif", "out.png", "out.obj", "out.glb"}) {
    EXPECT_THAT(refusal(name, {}), HasSubstr("damaged"));
  }
}

}  // namespace
}  // namespace underfoot::testing::export_test
