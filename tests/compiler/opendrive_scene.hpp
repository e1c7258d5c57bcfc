// Opens and compiles the OpenDRIVE files that tests write.
#pragma once

#include <optional>

#include "tests/compiler/compiled_scene.hpp"
#include "tests/compiler/input_files.hpp"
#include "tests/support/opendrive.hpp"
#include "tests/support/roads.hpp"

namespace underfoot::testing::xodr {

/// A straight OpenCRG road, with rows 0.125 m apart and sections 0.25 m apart.
inline TestRoad crg_of(double length, double width, std::function<double(double, double)> height) {
  TestRoad road;
  road.length = length, road.width = width, road.du = 0.125, road.dv = 0.25;
  road.height = std::move(height);
  return road;
}

class NetworkTest : public InputTest {
 protected:
  void open_roads(const std::string& body, const std::string& keys = "",
                  const std::string& header = "") {
    open_source(folder.write("roads.xodr", file(body, header)), keys);
  }
  CompiledScene& compile_roads(const std::string& body, const std::string& keys = "",
                               const std::string& header = "") {
    open_roads(body, keys, header);
    return compiled_.emplace(scene);
  }
  std::string refusal_of_roads(const std::string& body) {
    return error_of([&] { open_roads(body); });
  }

  /// The database's top surface has that height at `point`, with no flag.
  void compare(const Vec3& point, Worst& worst) {
    const uf_sample sample = compiled_->at(point.plan());  // NOLINT(*-optional-access)
    worst.add(sample.status == 0 ? sample.z - point.z : NAN, point.plan());
  }
  /// For the point that `surface` gives for each x and y of a box.
  Worst worst_over(const Box& box, const std::function<Vec3(double, double)>& surface) {
    Worst worst;
    for_each_point(box, 37, [&](Point p) { compare(surface(p.x, p.y), worst); });
    return worst;
  }
  Worst worst_height(const Box& box, const std::function<double(double, double)>& height) {
    return worst_over(box, [&](double x, double y) { return Vec3{x, y, height(x, y)}; });
  }

  const Material& material_at(Point p) const { return scene.materials.at(at(p).material); }

 private:
  std::optional<CompiledScene> compiled_;
};

}  // namespace underfoot::testing::xodr
