// Real surveys, against what other programs decode and triangulate, and against the ISPRS labels.
#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "base/text/strings.hpp"
#include "compiler/readers/cloud/las_file.hpp"
#include "tests/compiler/cloud_files.hpp"
#include "tests/compiler/compiled_scene.hpp"

namespace underfoot::testing::real_clouds_test {
namespace {

class RealClouds : public CloudTest {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_REAL_DATA();
    SKIP_WITHOUT_LASZIP();
  }
};

std::vector<std::vector<std::string>> rows_of(const std::string& name) {
  std::vector<std::vector<std::string>> rows;
  std::ifstream file(real_data() / "lidar" / name);
  for (std::string line; std::getline(file, line);) {
    std::istringstream cells{std::string(trimmed(line))};
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, ',');) rows.back().push_back(cell);
  }
  rows.erase(rows.begin());
  return rows;
}

TEST_F(RealClouds, decode_to_their_known_sums) {
  for (const std::vector<std::string>& row : rows_of("points.csv")) {
    const cloud::LasHeader header = cloud::read_las_header(real_data() / "lidar" / row[0]);
    std::array<int64_t, 3> sums{};
    std::map<int, int> classes;
    cloud::read_las_points(header, [&](std::span<const cloud::LasPoint> points) {
      for (const cloud::LasPoint& p : points) {
        for (size_t k = 0; k < 3; ++k) sums[k] += p.xyz[k];
        ++classes[p.point_class];
      }
    });
    std::vector<std::string> counts;
    counts.reserve(classes.size());
    for (const auto& [id, count] : classes) counts.push_back(fmt::format("{}:{}", id, count));
    EXPECT_EQ(fmt::format("{},1.{},{},{},{},{}", row[0], header.minor_version, header.format,
                          header.count, fmt::join(sums, ","), fmt::join(counts, " ")),
              fmt::format("{}", fmt::join(row, ",")));
  }
}

TEST_F(RealClouds, have_the_heights_of_a_peers_triangulation) {
  std::string opened;
  std::optional<CompiledScene> compiled;
  double tolerance = 0;
  for (const std::vector<std::string>& row : rows_of("expected.csv")) {
    if (row[1] == "smrf_ground") continue;
    if (std::exchange(opened, row[0]) != row[0]) {
      open_source(real_data() / "lidar" / opened,
                  opened == "autzen_trim.laz" ? "z_units = 'ft'" : "");
      tolerance = uf::Terrain::open(compiled.emplace(scene).database().path()).info().tolerance;
    }
    SCOPED_TRACE(fmt::format("{}", fmt::join(row, ",")));
    const Point p{std::stod(row[2]), std::stod(row[3])};
    const double expected = std::stod(row[4]);
    Columns columns;
    scene.surfaces->sample({&p, 1}, columns);
    ASSERT_FALSE(columns[0].empty());
    const Surface &lowest = columns[0].front(), &top = columns[0].back();
    if (row[1] == "deck") {
      // The peer's deck has none of the ground points that lie on it.
      EXPECT_NEAR(top.z, expected, 0.05);
    } else if (lowest.material == kNoMaterial) {
      // A corner of this triangle has two points, 3 cm apart, and the peer has kept the higher.
      const bool is_repeated = row[2] == "513611.4910";
      EXPECT_NEAR(lowest.z, expected - (is_repeated ? 0.005 : 0), 0.002);
    } else {
      // A deck that leaves no clearance takes the ground's place.
      EXPECT_EQ(scene.materials[lowest.material].name, "asphalt");
      EXPECT_THAT(lowest.z - expected, ::testing::AllOf(::testing::Gt(-0.05), ::testing::Le(1)));
    }
    const bool is_under_deck = row[1] == "ground" && columns[0].size() > 1;
    const uf_sample answer = compiled->at(p, is_under_deck ? lowest.z + 0.5 : uf::kTop);
    EXPECT_EQ(answer.status, 0);
    EXPECT_NEAR(answer.z, expected, tolerance);
  }
}

// A point counts as taken for ground if the surface goes through it.
TEST_F(RealClouds, are_filtered_with_fewer_errors_than_pdal_makes_on_the_isprs_samples) {
  constexpr std::array kSamples{11, 12, 21, 23, 31, 41, 51, 53, 61, 71};
  double mean = 0;
  for (const int sample : kSamples) {
    const std::string stem = real_data() / fmt::format("lidar/isprs/samp{}", sample);
    open_source(stem + "-unlabelled.laz");
    const cloud::LasHeader truth = cloud::read_las_header(stem + "-utm.laz");
    double wrong = 0;
    cloud::read_las_points(truth, [&](std::span<const cloud::LasPoint> points) {
      for (const cloud::LasPoint& p : points) {
        const auto along = [&](size_t k) { return p.xyz[k] * truth.scale[k] + truth.offset[k]; };
        const bool is_on_surface = std::abs(z(along(0), along(1)) - along(2)) < 1e-4;
        wrong += is_on_surface == (p.point_class == 2) ? 0 : 1;
      }
    });
    const double percent = 100 * wrong / static_cast<double>(truth.count);
    fmt::print("sample {}: a total error of {:.2f} %\n", sample, percent);
    mean += percent / kSamples.size();
  }
  fmt::print("the mean: {:.2f} %, and PDAL's is 4.56 %\n", mean);
  EXPECT_LT(mean, 3.7);
}

}  // namespace
}  // namespace underfoot::testing::real_clouds_test
