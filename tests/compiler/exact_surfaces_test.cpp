// Compiled meshes against plain arithmetic on their own triangles, and against Embree.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "compiler/verify/verify.hpp"
#include "tests/compiler/compiled_scene.hpp"
#include "tests/compiler/input_files.hpp"
#include "tests/compiler/ray_oracle.hpp"
#include "tests/support/town.hpp"

namespace underfoot::testing::exact_surfaces_test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr double kTurn = 2 * std::numbers::pi;
constexpr std::array kMaterialNames{"dirt",  "asphalt", "concrete", "cobble", "gravel",
                                    "grass", "shrub",   "forest",   "sand",   "mud",
                                    "snow",  "ice",     "rock"};

/// Islands, kerbs, banks, ramps and decks at any angle, which cross each other at random.
class RandomSite {
 public:
  RandomSite(unsigned seed, bool with_ground) : random_(seed) {
    if (with_ground) add({{-40, -40, 0}, {40, -40, 0}, {40, 40, 0}, {-40, 40, 0}});
    for (int k = 0; k < 12; ++k) {
      prism(3 + random_() % 4, between(1, 6), between(1, 6), between(0.02, 0.25), 0);
      prism(48, between(0.3, 3), 0, between(0.05, 0.2), between(0, 0.1));
      prism(4, between(3, 15), between(0.004, 0.1), between(0.05, 0.9), 0);
    }
    for (int k = 0; k < 4; ++k) {
      prism(5, between(3, 5), 0, between(2, 4), between(0.8, 1.5));
      strip(0, between(2, 7));
      strip(between(3, 9), between(3, 9));
    }
  }

  TestMesh mesh;
  Triangles triangles;

 private:
  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }

  /// Heights are above a tilted plane.
  void add(std::vector<Vertex> polygon) {
    for (Vertex& corner : polygon) corner[2] += 0.02 * corner[0] - 0.01 * corner[1];
    mesh.part("part", kMaterialNames[material_]).polygon(polygon);
    for (size_t k = 2; k < polygon.size(); ++k) {
      triangles.corners.insert(triangles.corners.end(), {polygon[0], polygon[k - 1], polygon[k]});
      triangles.materials.push_back(material_);
    }
  }

  std::function<Vertex(double, double, double)> random_frame() {
    material_ = 1 + random_() % (kMaterialNames.size() - 1);
    const double x = between(-20, 20), y = between(-20, 20), angle = between(0, kTurn);
    return [=](double u, double v, double z) {
      return Vertex{x + u * std::cos(angle) - v * std::sin(angle),
                    y + u * std::sin(angle) + v * std::cos(angle), z};
    };
  }

  /// Its sides lean out by `spread` at the foot. A `width` of 0 makes it round.
  void prism(int sides, double length, double width, double height, double spread) {
    const auto at = random_frame();
    const auto corner = [&](int k, bool top) {
      const double angle = kTurn * (k % sides + 0.5) / sides, more = top ? 0 : spread;
      return at((length + more) * std::cos(angle),
                ((width > 0 ? width : length) + more) * std::sin(angle), top ? height : 0);
    };
    std::vector<Vertex> top;
    for (int k = 0; k < sides; ++k) {
      top.push_back(corner(k, true));
      add({corner(k, false), corner(k + 1, false), corner(k + 1, true), corner(k, true)});
    }
    add(top);
  }

  /// A slab, with its underside.
  void strip(double from, double to) {
    const auto at = random_frame();
    const double half = between(0.5, 4);
    add({at(-15, -half, from), at(15, -half, to), at(15, half, to), at(-15, half, from)});
    add({at(-15, half, from - 0.4), at(15, half, to - 0.4), at(15, -half, to - 0.4),
         at(-15, -half, from - 0.4)});
  }

  std::mt19937 random_;
  uint16_t material_ = 1;
};

class ExactSurfaces : public InputTest {
 protected:
  /// `yaw` and `shift` take the oracle's coordinates to the database's.
  void expect_exact(const TriangleOracle& oracle, int points, Point shift = {},
                    double yaw_deg = 0) {
    const CompiledScene compiled(scene);
    uf::Cursor cursor = uf::Terrain::open(compiled.database().path()).cursor();
    cursor.set_frame(shift.x, shift.y, 0, yaw_deg / 360 * kTurn);
    std::mt19937 random(points);
    std::vector<std::string> faults;
    int checked = 0, filled = 0;
    std::array<uf_sample, UF_MAX_SURFACES> all{};
    for (int k = 0; k < points && faults.size() < 5; ++k) {
      const Point p = oracle.random_point(random);
      if (oracle.is_near_an_edge(p)) continue;
      ++checked;
      const std::span answer(all.data(), cursor.query_all(p.x, p.y, all.data(), all.size()));
      filled += std::ranges::count(answer, uint32_t{UF_FILLED}, &uf_sample::status) > 0 ? 1 : 0;
      if (std::string fault = oracle.fault_of(p, answer); !fault.empty()) faults.push_back(fault);
      const uf_sample& wanted = answer[k % answer.size()];
      ASSERT_EQ(cursor.query(p.x, p.y, wanted.z - 0.499).z, wanted.z) << p.x << ", " << p.y;
    }
    EXPECT_THAT(faults, IsEmpty());
    EXPECT_GT(checked, points / 2);
    EXPECT_LT(filled, points / 500);
    EXPECT_TRUE(
        verify(compiled.database().path(), {BuildInput(scene), {}, {}, 64}, *this).passed());
  }

  /// Gives each of the file's materials one of its own, and leaves every triangle where it is.
  Triangles open_real(const RealMesh& mesh) {
    std::vector<std::string> names;
    Triangles triangles = read_triangles(mesh, names);
    std::string keys = fmt::format("units = {}\nlower_paint = false\n[source.materials]\n",
                                   mesh.units.value_or(1));
    for (size_t k = 0; k < names.size(); ++k)
      keys += fmt::format("'{}' = '{}'\n", names.size() > 1 ? names[k] : "*", kMaterialNames[k]);
    open_source(real_data() / "mesh" / mesh.file, keys);
    return triangles;
  }

  /// A lidar's rings, from 25 degrees down to 15 up.
  void expect_sweep_agrees(const Triangles& triangles, const std::vector<Vertex>& stations,
                           int rays_around) {
    const RayOracle embree(triangles.corners);
    const TriangleOracle oracle(triangles);
    const CompiledScene compiled(scene);
    uf::Cursor cursor = uf::Terrain::open(compiled.database().path()).cursor();
    int hits = 0, walls = 0, excused = 0;
    for (const Vertex& origin : stations) {
      std::vector<uf_ray> rays;
      std::vector<uf_ray_hit> singles;
      for (int k = 0; k < 32 * rays_around; ++k) {
        const double yaw = kTurn * (k + 0.37) / (32 * rays_around),
                     pitch = (-25 + 40 * (k % 32) / 31.0) / 360 * kTurn;
        const Vertex way{std::cos(yaw) * std::cos(pitch), std::sin(yaw) * std::cos(pitch),
                         std::sin(pitch)};
        auto ray = uf::sized<uf_ray>();
        std::ranges::copy(origin, ray.origin), std::ranges::copy(way, ray.direction);
        ray.length = 200, ray.max_cells = UINT32_MAX;
        uf_ray_hit& hit = singles.emplace_back(uf::sized<uf_ray_hit>());
        uf_ray_cast(cursor.get(), &rays.emplace_back(ray), &hit);
        const std::optional<RayOracle::Hit> wanted = embree.first_hit(origin, way, ray.length);
        hits += hit.hit, walls += hit.wall;
        const double distance = wanted ? wanted->distance : ray.length;
        if (std::abs(hit.distance - distance) <= 1e-3) {
          if (!wanted || oracle.is_near_an_edge({hit.point[0], hit.point[1], hit.point[2]}, 1e-3))
            continue;
          const Vertex& n = wanted->normal;
          excused +=
              std::abs(n[0] * hit.normal[0] + n[1] * hit.normal[1] + n[2] * hit.normal[2]) > 0.9999
                  ? 0
                  : 1;
          continue;
        }
        const double first = std::min(hit.distance, distance);
        const Vertex point{origin[0] + way[0] * first, origin[1] + way[1] * first,
                           origin[2] + way[2] * first};
        ++excused;
        ASSERT_TRUE(oracle.is_near_an_edge(point, 1e-3) || hit.status == UF_FILLED)
            << hit.distance << " m and not " << distance << ", at " << point[0] << ", " << point[1]
            << ", " << point[2];
      }
      std::vector<uf_ray_hit> batch(rays.size());
      cursor.ray_cast_batch(rays.size(), rays.data(), batch.data());
      EXPECT_TRUE(
          std::ranges::equal(std::as_bytes(std::span(batch)), std::as_bytes(std::span(singles))));
    }
    EXPECT_GT(walls, hits / 20);
    EXPECT_GT(hits, std::ssize(stations) * rays_around * 8);
    EXPECT_LE(excused, hits / 2000);
  }
};

TEST_F(ExactSurfaces, on_random_scenes_at_any_angle_spacing_and_place) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    const RandomSite site(seed, true);
    site.mesh.write_obj(folder / "site.obj");
    const Point shift = seed % 2 == 0 ? Point{} : Point{612345.678, 5432109.876};
    const std::string zone =
        fmt::format("[[zone]]\nbounds = [{}, {}, {}, {}]\nspacing = {}", shift.x - 9, shift.y - 50,
                    shift.x + 50, shift.y + 7, seed < 6 ? 16 : 0.25);
    open(fmt::format(
        "surface = '{}'\n[[source]]\npath = 'site.obj'\nup = 'z'\nplace = {{ x = {}, y = {}, "
        "yaw_deg = {} }}\n{}",
        seed % 4 < 2 ? "linear" : "smooth", shift.x, shift.y, 11 * seed, seed < 4 ? "" : zone));
    expect_exact(TriangleOracle(site.triangles), 125'000, shift, 11.0 * seed);
  }
}

TEST_F(ExactSurfaces, of_a_mesh_on_a_dem) {
  // It is bilinear everywhere, so a ramp gains its clearance along a curve.
  const auto ground = [](double x, double y) { return 0.021 * x - 0.012 * y + 0.0008 * x * y; };
  for (const double pixel : {1, 10}) {
    SCOPED_TRACE(pixel);
    const int side = static_cast<int>(120 / pixel) + 1;
    TestRaster{side, side, {-60 - pixel / 2, pixel, 0, 60 + pixel / 2, 0, -pixel}}.write(
        folder / "dem.tif", ground);
    const RandomSite site(static_cast<unsigned>(pixel), false);
    site.mesh.write_obj(folder / "site.obj");
    open("[[source]]\npath = 'dem.tif'\n[[source]]\npath = 'site.obj'\nup = 'z'");
    expect_exact(TriangleOracle(site.triangles, [&](Point p) { return ground(p.x, p.y); }),
                 250'000);
  }
}

TEST_F(ExactSurfaces, verify_holds_a_draped_kerb_to_its_height_and_place_on_coarse_posts) {
  TestRaster{65, 65}.write(folder / "dem.tif",
                           [](double x, double y) { return std::sin(x / 3) * std::cos(y / 4); });
  const auto open_kerb = [&](double x, double height) {
    TestMesh()
        .sweep({{10, 0}, {x, 0}, {x, height}, {30, height}}, 10, 40)
        .write_obj(folder / "kerb.obj");
    open(
        "[[source]]\npath = 'dem.tif'\n[[source]]\npath = 'kerb.obj'\nup = 'z'\ncombine = 'drape'\n"
        "[[zone]]\nbounds = [0, 0, 64, 64]\nspacing = 8");
  };
  open_kerb(20.3, 0.12);
  EXPECT_GT(compile(scene, folder / "kerb.ufdb", {}, *this).tolerance, 0.5);
  for (const auto& [x, height] : {Point{20.3, 0.12}, Point{20.305, 0.12}, Point{20.3, 0.1}}) {
    open_kerb(x, height);
    EXPECT_EQ(verify(folder / "kerb.ufdb", {BuildInput(scene), {}, {}, 64}, *this).passed(),
              x == 20.3 && height == 0.12);
  }
}

TEST_F(ExactSurfaces, on_every_real_mesh) {
  SKIP_WITHOUT_REAL_DATA();
  for (const RealMesh& mesh : real_meshes()) {
    SCOPED_TRACE(mesh.file);
    expect_exact(TriangleOracle(open_real(mesh)), 1'000'000);
  }
}

TEST_F(ExactSurfaces, a_lidar_sweep_of_a_town_agrees_with_embree) {
  const TestMesh town = Town{3}.mesh();
  town.write_obj(folder / "town.obj");
  open_source("town.obj", "up = 'z'");
  const Point at = Town::place(41, 62);
  expect_sweep_agrees({town.triangles()}, {{at.x, at.y, Town::ground(41, 62) + 2}}, 720);
}

TEST_F(ExactSurfaces, a_lidar_sweep_of_a_real_town_agrees_with_embree) {
  SKIP_WITHOUT_REAL_DATA();
  expect_sweep_agrees(open_real({"truck_town.glb", {}}),
                      {{0, 0, 2}, {-30, 30, 5}, {-55, 40, 3}, {-20, 55, 8}}, 3600);
}

TEST_F(ExactSurfaces, past_a_limit_answers_are_flagged_with_a_true_error_and_compile_warns) {
  // Crossing strips of two heights make more pieces than a cell may have.
  TestMesh mesh;
  mesh.plane({0, 0, 16, 8}, 0);
  for (int k = 0; k < 70; ++k) {
    mesh.plane({0.1 * k, 0, 0.1 * k + 0.05, 8}, 0.1 + 0.001 * k)
        .plane({0, 0.1 * k, 7.9, 0.1 * k + 0.05}, 0.3 + 0.002 * k, -0.03);
  }
  mesh.write_obj(folder / "grating.obj");
  open_source("grating.obj", "up = 'z'\nspacing = 8");
  compile(scene, folder / "grating.ufdb", {}, *this);
  EXPECT_THAT(warnings, ::testing::Contains(HasSubstr("`inexact`")));
  uf::Cursor cursor = uf::Terrain::open(folder / "grating.ufdb").cursor();
  int flagged = 0;
  for_each_point({0.013, 0.017, 15.9, 7.9}, 211, [&](Point p) {
    const uf_sample sample = cursor.query(p.x, p.y);
    flagged += sample.status == UF_INEXACT ? 1 : 0;
    if (std::abs(z(p.x - 0.001, p.y - 0.001) - z(p.x + 0.001, p.y + 0.001)) > 0.001) return;
    ASSERT_EQ(sample.status, sample.error > 0 ? UF_INEXACT : 0);
    ASSERT_NEAR(sample.z, z(p.x, p.y), std::max<double>(sample.error, 0.001)) << p.x << ", " << p.y;
  });
  EXPECT_GT(flagged, 100);
  EXPECT_EQ(cursor.query(12, 4).status, 0U);
  const Verification result =
      verify(folder / "grating.ufdb", {BuildInput(scene), {}, {}, 64}, *this);
  EXPECT_TRUE(result.passed());
  EXPECT_GT(result.correlation.value_or(Correlation{}).departures[size_t(Departure::inexact)].area,
            1);
}

}  // namespace
}  // namespace underfoot::testing::exact_surfaces_test
