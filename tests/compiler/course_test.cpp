// Test courses and windows of endless worlds, from a layout's text to compiled heights.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <numbers>

#include "compiler/compile.hpp"
#include "compiler/generate/generated_files.hpp"
#include "compiler/layout/layout_file.hpp"
#include "compiler/readers/course/roughness.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::course_test {
namespace {

using testing::error_of;
using ::testing::HasSubstr;

constexpr double kTurn = 2 * std::numbers::pi;

class Course : public ::testing::Test {
 protected:
  Scene scene(const std::string& text) {
    return open_scene(parse_layout(text, folder_ / "site.toml"), quiet_);
  }

  uf::Cursor compiled(const std::string& text) {
    compile(scene(text), folder_ / "site.ufdb", {}, quiet_);
    return uf::Terrain::open(folder_ / "site.ufdb").cursor();
  }

  /// The plane z = 100 + 0.02 x, from -64 to 448 on both axes.
  std::string slope() {
    std::string grid = "ncols 65\nnrows 65\nxllcenter -64\nyllcenter -64\ncellsize 8\n";
    for (int k = 0; k < 65 * 65; ++k) grid += std::to_string(100 + 0.02 * (k % 65 * 8 - 64)) + " ";
    folder_.write("slope.asc", grid);
    return "[[source]]\npath = 'slope.asc'\n";
  }

  /// What a course adds to the slope.
  std::function<double(double, double)> relief(const std::string& keys) {
    auto cursor = std::make_shared<uf::Cursor>(compiled(slope() + "[[source]]\n" + keys));
    return [cursor](double x, double y) { return cursor->query(x, y).z - (100 + 0.02 * x); };
  }

  std::string refusal(const std::string& keys) {
    return error_of([&] { scene("[[source]]\n" + keys); });
  }

  testing::ScratchDir folder_;
  Reporter quiet_;
};

/// The mean of Gd(n) (n / 0.1)^2 over an octave, from a Hann-windowed periodogram.
double reference_density(std::vector<double> z, double step, double from) {
  const auto count = static_cast<double>(z.size());
  for (size_t k = 0; k < z.size(); ++k) {
    z[k] *= (1 - std::cos(kTurn * static_cast<double>(k) / count)) / 2;
  }
  double sum = 0;
  int bins = 0;
  for (auto bin = static_cast<int>(from * count * step); bin < 2 * from * count * step;
       ++bin, ++bins) {
    const std::complex<double> turn = std::polar(1.0, kTurn * bin / count);
    std::complex<double> wave;
    for (const double height : z) wave = wave * turn + height;
    const double frequency = bin / (count * step);
    sum += 2 * step * std::norm(wave) / (count * 3 / 8) * std::pow(frequency / 0.1, 2);
  }
  return sum / bins;
}

TEST_F(Course, the_iso_class_is_recovered_from_the_compiled_heights) {
  for (const char road_class : {'A', 'D', 'H'}) {
    const auto added =
        relief(std::string("course = 'iso8608'\nlength = 200\nwidth = 1\nseed = 5\n") +
               "place = { x = 10, y = 20, yaw_deg = 30 }\nclass = '" + road_class + "'");
    std::vector<double> z(2000);
    for (size_t k = 0; k < z.size(); ++k) {
      const double along = 0.1 * static_cast<double>(k);
      z[k] = added(10 + along * std::cos(kTurn / 12), 20 + along * std::sin(kTurn / 12));
    }
    for (const double octave : {0.15, 0.5, 1.3}) {
      const double found = std::log2(reference_density(z, 0.1, octave) / 16e-6) / 2;
      EXPECT_NEAR(found, road_class - 'A', 0.25) << "from " << octave << " cycles/m";
    }
  }
}

TEST(Roughness, has_the_classes_height_and_follows_its_seed) {
  const std::vector<double> profile = iso8608_profile('A', 1, 3000);
  double squares = 0;
  for (const double z : profile) squares += z * z;
  EXPECT_NEAR(std::sqrt(squares / static_cast<double>(profile.size())), 0.0038, 0.0002);
  EXPECT_EQ(profile, iso8608_profile('A', 1, 3000));
  EXPECT_NE(profile, iso8608_profile('A', 2, 3000));
  for (int k = -500; k < 500; ++k) {
    EXPECT_NEAR(on_unit_circle(k * 0.0137).x, std::cos(kTurn * k * 0.0137), 1e-13);
    EXPECT_NEAR(on_unit_circle(k * 0.0137).y, std::sin(kTurn * k * 0.0137), 1e-13);
  }
}

TEST_F(Course, a_half_round_is_a_cylinder_across_the_lane) {
  const auto z = relief("course = 'half-round'\nheight = 0.25\nplace = { x = 50, y = 50 }");
  EXPECT_NEAR(z(50.25, 51.5), 0.25, 2e-4);
  EXPECT_NEAR(z(50.1, 50), 0.2, 3e-4);
  EXPECT_NEAR(z(49.98, 50), 0, 1e-3);
  EXPECT_NEAR(z(50.25, 52.05), 0, 1e-3);
}

TEST_F(Course, a_step_is_sharp_and_may_go_down) {
  const auto z = relief(
      "course = 'step'\nheight = -0.2\nlength = 3\nplace = { x = 50, y = 50, yaw_deg = 90 }");
  EXPECT_NEAR(z(50, 49.98), 0, 1e-3);
  EXPECT_NEAR(z(50, 50.02), -0.2, 1e-3);
  EXPECT_NEAR(z(51.9, 52.98), -0.2, 1e-3);
  EXPECT_NEAR(z(50, 53.02), 0, 1e-3);
}

TEST_F(Course, a_pothole_is_an_ellipse_with_a_flat_floor) {
  const auto z = relief("course = 'pothole'\ndepth = 0.08\nlength = 2\nwidth = 1");
  EXPECT_NEAR(z(1, 0), -0.08, 1e-4);
  EXPECT_NEAR(z(1.85, 0), -0.08, 1e-4);
  EXPECT_NEAR(z(1, 0.42), -0.08, 1e-4);
  EXPECT_NEAR(z(1.9, 0.42), 0, 1e-4);
}

TEST_F(Course, a_washboard_has_its_wavelength) {
  const auto z = relief("course = 'washboard'\nheight = 0.06\nwavelength = 0.8\nlength = 8");
  for (int k = 0; k <= 100; ++k) {
    EXPECT_NEAR(z(0.08 * k, 1), 0.03 * (1 - std::cos(kTurn * 0.1 * k)), 4e-4);
  }
}

TEST_F(Course, slopes_have_their_percent_and_banks_down_to_the_ground) {
  const auto grade = relief("course = 'grade'\npercent = 40\nlength = 10");
  EXPECT_NEAR(grade(7.3, 1), 2.92, 1e-3);
  EXPECT_NEAR(grade(20, 0), 2, 1e-3);
  EXPECT_NEAR(grade(10, 6), 2, 1e-3);
  EXPECT_NEAR(grade(31, 0), 0, 1e-3);
  const auto side = relief("course = 'side slope'\npercent = 30");
  EXPECT_NEAR(side(15, -2), 0, 1e-3);
  EXPECT_NEAR(side(15, 1), 0.9, 1e-3);
  EXPECT_NEAR(side(-1.5, 0), 0.3, 1e-3);
}

TEST_F(Course, its_material_covers_the_lane_alone) {
  uf::Cursor cursor = compiled(slope() + "[[source]]\ncourse = 'grade'\nmaterial = 'concrete'");
  EXPECT_EQ(cursor.query(10, 1.8).material, UF_MATERIAL_CONCRETE);
  EXPECT_EQ(cursor.query(10, 2.4).material, UF_MATERIAL_DIRT);
}

TEST_F(Course, needs_no_ground) {
  EXPECT_NEAR(compiled("[[source]]\ncourse = 'grade'").query(10, 0).z, 3, 1e-3);
}

TEST_F(Course, is_written_back_as_it_was_read) {
  const std::string text =
      "[[source]]\ncourse = \"iso8608\"\nclass = \"D\"\nseed = 3\nlength = 50.0\n\n"
      "[[source]]\npath = \"world.ufdb\"\nbounds = [-1.0, 2.0, 3.0, 4.5]\n";
  EXPECT_EQ(layout_text(parse_layout(text, folder_ / "site.toml"), folder_.path()), text);
}

TEST_F(Course, bad_keys_are_refused_with_the_way_out) {
  EXPECT_THAT(refusal("course = 'washbord'"), HasSubstr("washboard"));
  EXPECT_THAT(refusal("course = 'iso8608'"), HasSubstr("class"));
  EXPECT_THAT(refusal("course = 'iso8608'\nclass = 'J'"), HasSubstr("site.toml:3: class"));
  EXPECT_THAT(refusal("course = 'step'\nseed = 1"), HasSubstr("takes height, length, width"));
  EXPECT_THAT(refusal("course = 'step'\nwidth = -1"), HasSubstr("site.toml:3: width"));
  EXPECT_THAT(refusal("course = 'step'\npath = 'a.tif'"), HasSubstr("reads no file"));
  EXPECT_THAT(refusal("course = 'step'\nnodata = 0"), HasSubstr("does not apply"));
  EXPECT_THAT(refusal("path = 'a.tif'\nlength = 5"), HasSubstr("does not apply"));
}

using Window = Course;

TEST_F(Window, compiles_to_what_the_world_answers) {
  write_endless_world({}, folder_ / "world.ufdb");
  uf::Cursor world = uf::Terrain::open(folder_ / "world.ufdb").cursor();
  uf::Cursor window =
      compiled("[[source]]\npath = 'world.ufdb'\nbounds = [9999900.5, -300, 10000200, -0.5]");
  world::Random random(1);
  for (int k = 0; k < 3000; ++k) {
    const double x = 9999900 + 300 * random.unit(), y = -300 * random.unit();
    const uf_sample got = window.query(x, y), expected = world.query(x, y);
    ASSERT_EQ(got.status, 0U);
    ASSERT_NEAR(got.z, expected.z, 0.0005);
    ASSERT_EQ(got.material, expected.material);
  }
  EXPECT_EQ(window.query(10000201, -5).status, UF_OUTSIDE);
}

TEST_F(Window, can_be_placed_and_carry_a_course) {
  write_endless_world({}, folder_ / "world.ufdb");
  uf::Cursor world = uf::Terrain::open(folder_ / "world.ufdb").cursor();
  uf::Cursor site = compiled(
      "[[source]]\npath = 'world.ufdb'\nbounds = [0, 0, 64, 64]\nplace = { x = 1000.3, z = 7 }\n"
      "[[source]]\ncourse = 'step'\nplace = { x = 1020, y = 20 }");
  EXPECT_NEAR(site.query(1005.5, 50).z, world.query(5.2, 50).z + 7, 0.001);
  EXPECT_NEAR(site.query(1022.5, 20).z, world.query(22.2, 20).z + 7.15, 0.001);
}

TEST_F(Window, needs_bounds_and_an_endless_world) {
  write_endless_world({}, folder_ / "world.ufdb");
  compiled("[[source]]\ncourse = 'grade'");
  EXPECT_THAT(refusal("path = 'world.ufdb'"), HasSubstr("choose a window with bounds"));
  EXPECT_THAT(refusal("path = 'world.ufdb'\nbounds = [0, 0, 0, 5]"), HasSubstr("enclose nothing"));
  EXPECT_THAT(refusal("path = 'world.ufdb'\nbounds = [0, 0, 2e8, 5]"), HasSubstr("past the world"));
  EXPECT_THAT(refusal("path = 'site.ufdb'\nbounds = [0, 0, 5, 5]"), HasSubstr("only an endless"));
}

}  // namespace
}  // namespace underfoot::course_test
