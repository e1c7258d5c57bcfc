// The exported model in MuJoCo itself: balls come to rest on it where uf_query has the ground.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <mujoco/mujoco.h>

#include <array>
#include <cmath>
#include <functional>
#include <memory>

#include "tests/support/files.hpp"
#include "tests/support/program.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::testing::mujoco_test {
namespace {

using ::testing::HasSubstr;
using Place = std::array<double, 2>;

constexpr double kRadius = 0.1;
/// The terrain's south-west post, and the layout's origin.
constexpr Place kCorner{500000, 4400000};
constexpr std::array<double, 3> kOrigin{500011, 4400005, 1500};
/// From kCorner.
constexpr std::array<Place, 7> kPlaces{
    {{1.1, 0.9}, {58.7, 1.3}, {2.9, 38.6}, {57.2, 37.1}, {31, 21}, {13.4, 27.7}, {44.6, 9.2}}};

/// It slopes both ways, and its cells are twisted by up to 0.2 m.
double lopsided(double x, double y) {
  return 1510 + 0.3 * x - 0.2 * y + std::sin(x / 4) * std::cos(y / 5);
}

class MuJoCo : public ::testing::Test {
 protected:
  /// 60 x 40 m, at 2 m.
  void compile(const std::function<double(double, double)>& height) {
    std::string text =
        "ncols 31\nnrows 21\nxllcenter 500000\nyllcenter 4400000\ncellsize 2\nnodata_value -9999\n";
    for (int y = 40; y >= 0; y -= 2) {
      for (int x = 0; x <= 60; x += 2) text += std::to_string(height(x, y)) + "\n";
    }
    run({"compile", dir_.write("dem.asc", text), "-o", database_, "--origin", "500011,4400005,1500",
         "--material", "sand"});
  }

  /// Exports, and rests a ball at each place. The ball slides up and down, so that it cannot roll
  /// away. Returns the export's messages.
  std::string drop_balls(Words options, const std::array<double, 3>& origin) {
    // MuJoCo 3 caches a field by its path and the second in which it was written.
    const ScratchDir folder;
    options.insert(options.begin(), {"export", database_, "-o", folder / "R&D site.xml"});
    std::string messages = run(options);
    uf::Cursor cursor = uf::Terrain::open(database_).cursor();
    std::string scene = "<mujoco><include file='R&amp;D site.xml'/><worldbody>";
    for (size_t k = 0; k < kPlaces.size(); ++k) {
      const double x = kCorner[0] + kPlaces[k][0], y = kCorner[1] + kPlaces[k][1];
      ground_[k] = cursor.query(x, y);
      scene += "<body pos='" + std::to_string(x - origin[0]) + " " + std::to_string(y - origin[1]) +
               " " + std::to_string(ground_[k].z - origin[2] + 2 * kRadius) +
               "'><joint type='slide' axis='0 0 1' damping='20'/><geom size='" +
               std::to_string(kRadius) + "' condim='1' priority='1'/></body>";
    }
    const std::string path = folder.write("scene.xml", scene + "</worldbody></mujoco>");
    std::array<char, 1000> error{};
    const std::unique_ptr<mjModel, void (*)(mjModel*)> model(
        mj_loadXML(path.c_str(), nullptr, error.data(), error.size()), mj_deleteModel);
    if (!model) throw std::runtime_error(error.data());
    const std::unique_ptr<mjData, void (*)(mjData*)> data(mj_makeData(model.get()), mj_deleteData);
    while (data->time < 2) mj_step(model.get(), data.get());
    for (size_t k = 0; k < kPlaces.size(); ++k) {
      // On a slope, a ball's centre is more than its radius above the ground under it.
      misses_[k] = data->xpos[3 * (k + 1) + 2] + origin[2] - kRadius / ground_[k].nz - ground_[k].z;
    }
    friction_ = model->geom_friction[3 * mj_name2id(model.get(), mjOBJ_GEOM, "terrain")];
    return messages;
  }

  static std::string run(const Words& words) {
    const Finished finished = run_underfoot(words);
    EXPECT_EQ(finished.status, 0) << finished.err;
    return finished.err;
  }
  static auto within_a_centimetre() { return ::testing::Each(::testing::DoubleNear(0, 0.01)); }

  ScratchDir dir_;
  std::string database_ = dir_ / "site.ufdb";
  std::array<uf_sample, kPlaces.size()> ground_{};
  std::array<double, kPlaces.size()> misses_{};
  double friction_ = 0;
};

TEST_F(MuJoCo, balls_rest_on_the_ground_in_the_local_frame_and_in_map_coordinates) {
  compile(lopsided);
  EXPECT_EQ(drop_balls({"--frame", "local"}, kOrigin), "");
  EXPECT_THAT(misses_, within_a_centimetre());
  EXPECT_NEAR(friction_, ground_[0].friction, 0.001);
  EXPECT_THAT(drop_balls({}, {}), HasSubstr("--frame local"));
  EXPECT_THAT(misses_, within_a_centimetre());
  drop_balls({"--frame", "local", "--pixels", "301,250"}, kOrigin);
  EXPECT_THAT(misses_, within_a_centimetre());
}

TEST_F(MuJoCo, a_spacing_that_is_too_coarse_draws_a_warning) {
  compile(lopsided);
  EXPECT_THAT(drop_balls({"--frame", "local", "--spacing", "4"}, kOrigin),
              HasSubstr("more than 10 mm off"));
  EXPECT_THAT(misses_, ::testing::Not(within_a_centimetre()));
}

TEST_F(MuJoCo, flat_ground_keeps_its_height_with_or_without_a_void) {
  compile([](double, double) { return 1490.25; });
  drop_balls({"--frame", "local"}, kOrigin);
  EXPECT_THAT(misses_, within_a_centimetre());
  compile([](double x, double y) { return x > 20 && x < 30 && y < 8 ? -9999 : 1490.25; });
  EXPECT_THAT(drop_balls({"--frame", "local"}, kOrigin), HasSubstr("have no terrain"));
  EXPECT_THAT(misses_, within_a_centimetre());
}

}  // namespace
}  // namespace underfoot::testing::mujoco_test
