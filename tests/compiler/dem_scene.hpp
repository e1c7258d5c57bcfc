// A fixture with a level DEM, for the tests of whole scenes and their land cover.
#pragma once

#include "tests/compiler/input_files.hpp"

namespace underfoot::testing::dem_scene {

class SceneTest : public InputTest {
 protected:
  SceneTest() {
    TestRaster{101, 101, {499999.5, 1, 0, 5000100.5, 0, -1}, "EPSG:32632+5703"}.write(
        folder / "dem.tif", [](double, double) { return 10; });
  }

  std::string material(Point p) const {
    uint16_t id = 0;
    scene.surfaces->land_cover().sample({&p, 1}, {&id, 1});
    return scene.materials.at(id).name;
  }
  float vegetation(Point p) const {
    float density = 0;
    scene.surfaces->land_cover().sample_vegetation({&p, 1}, {&density, 1});
    return density;
  }
  /// From the south-west corner of dem.tif.
  static Point on_dem(double x, double y) { return {500000 + x, 5000000 + y}; }

  /// Stripes 25 m wide from west to east, with 255 for no data.
  void write_stripes(const std::string& name, std::array<double, 4> codes) const {
    TestRaster{4, 1, {500000, 25, 0, 5000100, 0, -100}, "EPSG:32632", GDT_Int16, 255}.write(
        folder / name, [&](double x, double) { return codes[static_cast<int>(x - 500000) / 25]; });
  }
};

}  // namespace underfoot::testing::dem_scene
