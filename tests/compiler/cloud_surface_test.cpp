// A cloud's surface, against Qhull's triangulation of all its points at once.
#include <fmt/core.h>
#include <gdal_alg.h>

#include "compiler/verify/verify.hpp"
#include "tests/compiler/cloud_files.hpp"
#include "tests/compiler/compiled_scene.hpp"
#include "tests/compiler/probes.hpp"

namespace underfoot::testing::cloud_surface_test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class QhullTin {
 public:
  QhullTin(const TestPoints& points, double max_edge) {
    std::map<std::pair<double, double>, double> lowest;
    for (const TestPoint& p : points) {
      double& z = lowest.try_emplace({p.x, p.y}, p.z).first->second;
      z = std::min(z, p.z);
    }
    std::vector<double> x, y, z;
    for (const auto& [at, height] : lowest)
      x.push_back(at.first), y.push_back(at.second), z.push_back(height);
    GDALTriangulation* all = GDALTriangulationCreateDelaunay(int(x.size()), x.data(), y.data());
    for (const GDALTriFacet& facet : std::span(all->pasFacets, all->nFacets)) {
      std::array<Vec3, 3> corners;
      for (size_t k = 0; k < 3; ++k) {
        const int id = facet.anVertexIdx[k];
        corners[k] = {x[id], y[id], z[id]};
      }
      const auto [a, b, c] = corners;
      const double ab = std::hypot(b.x - a.x, b.y - a.y), bc = std::hypot(c.x - b.x, c.y - b.y),
                   ca = std::hypot(a.x - c.x, a.y - c.y);
      const double radius = ab * bc * ca / (2 * std::abs(cross(b - a, c - a).z));
      (std::max({ab, bc, ca, radius}) <= max_edge ? kept : voids).push_back(corners);
    }
    GDALTriangulationFree(all);
  }

  std::vector<std::array<Vec3, 3>> kept, voids;
};

/// A point inside a triangle. None for one so thin that rounding could move the point out of it.
std::optional<Vec3> inside(const std::array<Vec3, 3>& corners) {
  const auto [a, b, c] = corners;
  const double around = std::hypot(b.x - a.x, b.y - a.y) + std::hypot(c.x - a.x, c.y - a.y);
  if (std::abs(cross(b - a, c - a).z) < 0.01 * around) return std::nullopt;
  return along(along(a, b, 0.45), c, 0.3);
}

/// Whether a fourth point is exactly on the triangle's circle, so that either diagonal is right.
bool is_one_of_two_choices(const std::array<Vec3, 3>& corners, const TestPoints& points) {
  return std::ranges::any_of(points, [&](const TestPoint& p) {
    int64_t determinant = 0;
    const auto x = [&](size_t k) { return std::llround((corners[k % 3].x - p.x) * 100); };
    const auto y = [&](size_t k) { return std::llround((corners[k % 3].y - p.y) * 100); };
    for (size_t k = 0; k < 3; ++k) {
      if (x(k) == 0 && y(k) == 0) return false;
      determinant += (x(k) * x(k) + y(k) * y(k)) * (x(k + 1) * y(k + 2) - y(k + 1) * x(k + 2));
    }
    return determinant == 0;
  });
}

double hills(double x, double y) {
  return 100 + 3 * std::sin(x / 9) * std::cos(y / 7) + 0.1 * std::sin(31 * x + 17 * y);
}

/// Has a bay, holes of several sizes, a sparse quarter and a dense patch, around the origin.
TestPoints ragged_survey() {
  TestPoints points = survey_of({-70, -60, 70, 60}, 24'000, hills);
  std::erase_if(points, [](const TestPoint& p) {
    const bool is_sparse = p.x > 0 && p.y < 0 && std::llround(p.z * 1000) % 30 != 0;
    return is_sparse || std::hypot(p.x + 70, p.y) < 35 || std::hypot(p.x, p.y - 25) < 14 ||
           std::hypot(p.x + 20, p.y + 2) < 5;
  });
  for (const TestPoint& p : survey_of({-2, -2, 2, 2}, 1500, hills)) points.push_back(p);
  return points;
}

class CloudSurface : public CloudTest {
 protected:
  /// Tiles of unequal sizes, each with its own offsets and its points shuffled.
  void write_tiles(TestPoints points) {
    std::mt19937 random(2);
    std::shuffle(points.begin(), points.end(), random);
    std::map<int, TestPoints> tiles;
    for (const TestPoint& p : points)
      tiles[(p.y > -31) + (p.y > 0) + 3 * ((p.x < 40.5) + (p.x < 1) + (p.x < -9))].push_back(p);
    for (const auto& [id, own] : tiles) {
      const TestLas form{.minor = 4, .format = id % 2 * 6, .offset{id * 7.31, -id * 100.0, 90}};
      folder.write(fmt::format("tile{}.las", id), form.bytes(own));
    }
  }

  /// Everything that the page builder can learn about a box.
  std::vector<double> all_about(const Box& box) const {
    std::vector<Point> points = scattered_over(box, 3000);
    for_each_point(box, 20, [&](Point p) { points.push_back(p); });
    Columns columns;
    scene.surfaces->sample(points, columns);
    std::vector<double> all(points.size());
    columns.all().front().field->sample_heights(points, all);
    for (const Surface& s : columns.all()) all.insert(all.end(), {s.z, s.dzdx, 1.0 * s.material});
    std::vector<BreakLine> lines;
    scene.surfaces->add_break_lines(box, lines);
    for (const BreakLine& l : lines) all.insert(all.end(), {l.from.x, l.from.y, l.to.x, l.to.y});
    return all;
  }

  /// Returns the database's tolerance.
  double compile_and_verify() {
    const double tolerance = compile(scene, folder / "a.ufdb", {}, *this).tolerance;
    VerifyOptions options;
    options.against.emplace(scene);
    const Verification result = verify(folder / "a.ufdb", options, *this);
    EXPECT_TRUE(result.passed()) << result.correlation->errors.max << " of " << tolerance;
    return tolerance;
  }
};

TEST_F(CloudSurface, is_the_delaunay_triangulation_without_its_wide_triangles) {
  const TestPoints points = ragged_survey();
  for (const double max_edge : {3.0, 12.0, 50.0}) {
    open_points(points, fmt::format("max_edge = {}", max_edge));
    const QhullTin truth(points, max_edge);
    size_t wrong = 0, filled = 0;
    for (const auto& triangle : truth.kept) {
      const std::optional<Vec3> p = inside(triangle);
      if (!p) continue;
      const Surface found = at(p->plan());
      wrong += !(std::abs(found.z - p->z) < 1e-4 * (1 + std::hypot(found.dzdx, found.dzdy))) &&
               !is_one_of_two_choices(triangle, points);
    }
    for (const auto& triangle : truth.voids) {
      if (const std::optional<Vec3> p = inside(triangle)) filled += !outside(p->x, p->y);
    }
    EXPECT_EQ(wrong, 0U) << max_edge;
    EXPECT_EQ(filled, 0U) << max_edge;
    EXPECT_GT(truth.kept.size(), 20'000U);
    EXPECT_EQ(count_undeclared(scene.surfaces), 0U);
  }
}

TEST_F(CloudSurface, has_the_same_bits_from_one_file_or_from_tiles) {
  TestPoints grid;
  // Every cell has four points on a circle, and some points come twice.
  for_each_in(CellRect{-60, -50, 60, 50}, [&](int i, int j) {
    if (std::hypot(i, j) < 9) return;
    grid.push_back(
        {1.0 * i, 1.0 * j, std::round(hills(i, j) * 100) / 100, i * j % 37 == 5 ? 9 : 2});
    if ((i + j) % 7 == 0) grid.push_back({1.0 * i, 1.0 * j, 100});
    if (std::abs(j) < 3 && i < 12) grid.push_back({1.0 * i, 1.0 * j, 101.5, 17});
  });
  TestPoints unclassified = ragged_survey();
  for (TestPoint& p : unclassified) p.point_class = 1;
  for (const TestPoints& points : {grid, ragged_survey(), unclassified}) {
    open_points(points);
    const std::vector<double> whole = all_about({-80, -70, 80, 70});
    const std::vector<double> part = all_about({-12, -10, 28, 30});
    const Lattice lattice = scene.lattice;
    write_tiles(points);
    open_source("tile*.las");
    EXPECT_TRUE(all_about({-12, -10, 28, 30}) == part);
    EXPECT_TRUE(all_about({-80, -70, 80, 70}) == whole);
    EXPECT_EQ(scene.lattice.base_spacing, lattice.base_spacing);
    EXPECT_EQ(scene.lattice.origin.x, lattice.origin.x);
  }
}

TEST_F(CloudSurface, compiles_alike_on_any_number_of_threads) {
  write_tiles(ragged_survey());
  std::vector<std::string> files;
  for (const int threads : {1, 3}) {
    open_source("tile*.las");
    compile(scene, folder / "a.ufdb", {.threads = threads}, *this);
    files.push_back(read_file(folder / "a.ufdb"));
  }
  EXPECT_TRUE(files[0] == files[1]);
}

TEST_F(CloudSurface, a_window_has_the_same_heights_and_reads_no_far_tile) {
  for (int k = 0; k < 8; ++k) {
    const TestPoints tile = survey_of({200.0 * k, 0, 200.0 * k + 200, 100}, 25'000 + k, hills);
    folder.write(fmt::format("t{}.las", k), TestLas().bytes(tile));
  }
  open_source("t?.las");
  const double z_in_whole = z(200.1, 50);
  open_source("t?.las", "bounds = [150, 20, 260, 70]");
  std::filesystem::remove(folder / "t7.las");
  EXPECT_EQ(z(200.1, 50), z_in_whole);
  EXPECT_TRUE(outside(149.9, 50));
  compile_and_verify();
  EXPECT_THAT(refusal("t?.las", "bounds = [0, 900, 9, 909]"), HasSubstr("hold none of its points"));
}

TEST_F(CloudSurface, a_crowded_block_is_split_without_a_trace) {
  TestPoints points = survey_of({0, 0, 400, 400}, 40'000, hills);
  const auto ripples = [](double x, double y) { return hills(40 * x, 40 * y); };
  for (const TestPoint& p : survey_of({370, 370, 390, 390}, 230'000, ripples)) points.push_back(p);
  open_points(points);
  ASSERT_EQ(scene.lattice.base_spacing, 2);
  std::erase_if(points, [](const TestPoint& p) { return p.x < 380 || p.x > 392 || p.y < 389; });
  // Of the points that have one x and y, the lowest counts.
  std::ranges::sort(points, {}, &TestPoint::z);
  std::map<std::pair<double, double>, double> lowest;
  for (const TestPoint& p : points) lowest.try_emplace({p.x, p.y}, p.z);
  for (const auto& [p, height] : lowest) ASSERT_NEAR(z(p.first, p.second), height, 1e-6);
}

TEST_F(CloudSurface, the_tolerance_covers_every_edge_of_every_triangle) {
  TestPoints points = survey_of({0, 0, 40, 40}, 3000, hills);
  // A fin, far thinner than a cell, whose ends are on posts and so have no error.
  std::erase_if(points,
                [](const TestPoint& p) { return std::hypot(p.x - 20.5, p.y - 20.3) < 1.2; });
  points.insert(points.end(),
                {{20, 20, 104}, {21, 20.5, 104}, {19.99, 20.02, 99}, {21.01, 20.48, 99}});
  for (const std::string keys : {"", "place = { x = 0, y = 0, z = 7, yaw_deg = 0 }"}) {
    open_points(points, keys);
    const double tolerance = compile_and_verify(), lift = keys.empty() ? 0 : 7;
    uf::Cursor cursor = uf::Terrain::open((folder / "a.ufdb").string()).cursor();
    Worst worst;
    for (const auto& corners : QhullTin(points, 50).kept) {
      for (int k = 0; k < 48; ++k) {
        const Vec3 p = along(corners[k % 3], corners[(k + 1) % 3], (k - k % 3) / 48.0);
        const uf_sample found = cursor.query(p.x, p.y);
        if (found.status == 0) worst.add(found.z - p.z - lift, p.plan());
      }
    }
    EXPECT_WORST(worst, tolerance);
    EXPECT_GT(worst.value, tolerance / 1.5);
  }
}

TEST_F(CloudSurface, holds_the_tolerance_that_is_asked_for) {
  folder.write("a.las", TestLas().bytes(survey_of({0, 0, 30, 30}, 700, [](double x, double y) {
    return x < 15 ? 0.02 * y : 0.02 * y + 0.5 * std::sin(x - 15) * std::sin(y / 2);
  })));
  open_source("a.las");
  EXPECT_GT(compile_and_verify(), 0.05);
  open("tolerance = 0.02\n[[source]]\npath = 'a.las'");
  EXPECT_EQ(compile_and_verify(), 0.02);
}

TEST_F(CloudSurface, a_plane_stays_a_plane_up_to_its_rim) {
  open_points(
      survey_of({0, 0, 50, 30}, 6000, [](double x, double y) { return 0.3 * x - 0.1 * y; }));
  EXPECT_EQ(scene.lattice.base_spacing, 0.5);
  EXPECT_EQ(compile_and_verify(), 0.001);
}

TEST_F(CloudSurface, the_spacing_follows_the_density_of_patches) {
  const auto level = [](double, double) { return 5; };
  TestPoints points = survey_of({0, 0, 20, 20}, 6400, level);
  for (const TestPoint& p : survey_of({700, 900, 720, 920}, 6401, level)) points.push_back(p);
  open_points(points);
  EXPECT_EQ(scene.lattice.base_spacing, 0.25);
  EXPECT_LT(detailed_area(scene.surfaces), 720 * 920 / 4);
  const uf_sample between = CompiledScene(scene).at({400, 400});
  EXPECT_EQ(between.status, UF_OUTSIDE);
  EXPECT_NEAR(between.z, 5, 0.01);
}

TEST_F(CloudSurface, water_is_a_material_up_to_its_shore) {
  TestPoints points = survey_of({0, 0, 60, 60}, 7000, [](double, double) { return 10; });
  std::erase_if(points, [](const TestPoint& p) { return std::hypot(p.x - 30, p.y - 30) < 15; });
  for (const double x : {22, 30, 38}) points.push_back({x, 30, 9.9, 9});
  open_points(points, "material = 'grass'");
  EXPECT_EQ(material_at({30, 40}), "water");
  EXPECT_EQ(material_at({30, 47}), "grass");
  EXPECT_NEAR(z(26, 30), 9.9, 1e-6);
  compile_and_verify();
}

TEST_F(CloudSurface, a_deck_is_a_level_that_meets_its_road_with_no_ditch) {
  // A gorge with upright sides, and two bridges side by side. Only one has points beneath it.
  const auto is_on_deck = [](const TestPoint& p) {
    return std::abs(p.x - 30) < 10 && std::abs(std::abs(p.y - 20) - 7) < 4;
  };
  TestPoints points = survey_of({0, 0, 60, 40}, 12'000,
                                [](double x, double) { return std::abs(x - 30) < 10 ? 4 : 10; });
  for (size_t k = 0, count = points.size(); k < count; ++k) {
    if (!is_on_deck(points[k])) continue;
    if (points[k].y > 20) points.push_back(points[k]);
    points[k].z = 10, points[k].point_class = 17;
  }
  open_points(points);
  compile_and_verify();
  CompiledScene compiled(scene);
  for (const double y : {13.0, 27.0}) {
    EXPECT_THAT(heights_at(scene.surfaces, 30, y), ElementsAre(4, 10));
    EXPECT_NEAR(compiled.at({30, y}, 5).z, 4, 1e-3);
    Worst worst;
    for_each_point({10, y - 2, 50, y + 2}, 200, [&](Point p) {
      if (std::abs(std::abs(p.x - 30) - 10) < 3) worst.add(compiled.at(p, 10.3).z - 10, p);
    });
    EXPECT_WORST(worst, 1e-3);
  }
  EXPECT_THAT(heights_at(scene.surfaces, 30, 20), ElementsAre(4));
  EXPECT_EQ(material_at({30, 13}), "asphalt");
}

TEST_F(CloudSurface, an_unclassified_cloud_is_filtered_and_says_so) {
  const auto ground = [](double x, double y) { return 0.05 * x + 0.02 * y; };
  // The house lies on the corner of four of the filter's squares.
  const TestPoints points = survey_of(
      {-40, -40, 40, 40}, 12'000,
      [&](double x, double y) {
        return ground(x, y) + (std::abs(x) < 7 && std::abs(y) < 5 ? 6 : 0);
      },
      1);
  open_points(points);
  EXPECT_THAT(notes, ElementsAre(HasSubstr("SMRF")));
  EXPECT_NEAR(z(1, 1), ground(1, 1), 0.002);
  open_points(points, "ground = 'all'");
  EXPECT_NEAR(z(1, 1), ground(1, 1) + 6, 0.002);
  EXPECT_THAT(refusal("a.las", "ground = 'classes'"), HasSubstr("has no point of a ground class"));

  std::string text = "x,y,z\n";
  for (const TestPoint& p : points) text += fmt::format("{},{},{}\n", p.x, p.y, p.z);
  folder.write("a.csv", text);
  open_source("a.csv");
  EXPECT_THAT(notes, ElementsAre(HasSubstr("SMRF")));
  EXPECT_NEAR(z(1, 1), ground(1, 1), 0.002);
  open_source("a.csv", "ground = 'all'");
  EXPECT_NEAR(z(1, 1), ground(1, 1) + 6, 0.002);
}

TEST_F(CloudSurface, the_land_is_filtered_where_only_the_water_is_classified) {
  const auto island = [](double x, double y) { return std::max(0.0, 2 - std::hypot(x, y) / 10); };
  TestPoints points = survey_of({-30, -30, 30, 30}, 7000, island, 1);
  for (TestPoint& p : points) p.point_class = p.z == 0 ? 9 : 1;
  open_points(points);
  EXPECT_THAT(notes, ElementsAre(HasSubstr("SMRF")));
  EXPECT_NEAR(z(6, 8), 1, 0.01);
  EXPECT_EQ(material_at({6, 8}), "");
  EXPECT_EQ(material_at({25, 0}), "water");
}

TEST_F(CloudSurface, is_placed_and_combined_like_any_source) {
  TestRaster{.columns = 120, .rows = 120}.write(folder / "dem.tif",
                                                [](double x, double) { return 100 + x / 50; });
  folder.write("a.las", TestLas().bytes(survey_of({0, 0, 30, 30}, 2000, hills)));
  open_source("a.las");
  const double own = z(10, 20);
  open(R"(
    [[source]]
    path = "dem.tif"
    [[source]]
    path = "a.las"
    place = { x = 50, y = 20, z = 1, yaw_deg = 30 }
    [[source]]
    course = "iso8608"
    class = "C"
    length = 8
    place = { x = 48, y = 40 })");
  const Vec3 p = placed_point({10, 20, own}, {50, 20, 1, 30});
  EXPECT_NEAR(z(p.x, p.y), p.z, 1e-3);
  EXPECT_NEAR(z(10, 10), 100.2, 1e-6);
  compile_and_verify();
}

}  // namespace
}  // namespace underfoot::testing::cloud_surface_test
