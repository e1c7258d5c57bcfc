#include "tests/support/town.hpp"

#include <cmath>
#include <numbers>

namespace underfoot::testing {
namespace {

constexpr int kCornerSides = 6, kOutline = 4 * (kCornerSides + 1);

Vertex town_vertex(Point p, double above) {
  const Point at = Town::place(p.x, p.y);
  return {at.x, at.y, Town::ground(p.x, p.y) + above};
}

/// The offset from a block's middle to its corner k, counter-clockwise from the north-east.
Point diagonal(int k, double reach) {
  return {(k + 1) % 4 < 2 ? reach : -reach, k % 4 < 2 ? reach : -reach};
}

void add_streets(Point middle, TestMesh& mesh) {
  constexpr double kRadius = 5;
  const auto kerb = [&](int k, double above) {
    const int corner = k % kOutline / (kCornerSides + 1);
    const double angle =
        (corner + 1.0 * (k % (kCornerSides + 1)) / kCornerSides) * std::numbers::pi / 2;
    const Point centre = diagonal(corner, Town::kPitch / 2 - Town::kHalfStreet - kRadius);
    return town_vertex({middle.x + centre.x + kRadius * std::cos(angle),
                        middle.y + centre.y + kRadius * std::sin(angle)},
                       above);
  };
  const auto crossing = [&](int k) {
    const Point offset = diagonal(k / (kCornerSides + 1), Town::kPitch / 2);
    return town_vertex({middle.x + offset.x, middle.y + offset.y}, 0);
  };
  mesh.part("road", "asphalt");
  for (int k = 0; k < kOutline; ++k) {
    mesh.polygon({kerb(k, 0), crossing(k), kerb(k + 1, 0)});
    if (k % (kCornerSides + 1) == kCornerSides)
      mesh.polygon({crossing(k), crossing(k + 1), kerb(k + 1, 0)});
  }
  mesh.part("pavement", "concrete");
  for (int k = 0; k < kOutline; ++k) {
    mesh.polygon({kerb(k, 0), kerb(k + 1, 0), kerb(k + 1, Town::kKerb), kerb(k, Town::kKerb)});
    mesh.polygon(
        {town_vertex(middle, Town::kKerb), kerb(k, Town::kKerb), kerb(k + 1, Town::kKerb)});
  }
}

void add_house(Point middle, double eaves, TestMesh& mesh) {
  const auto at = [&](double u, double v, double above) {
    const Point p = Town::place(middle.x + u, middle.y + v);
    return Vertex{p.x, p.y, Town::ground(middle.x, middle.y) + above};
  };
  const auto corner = [&](int k, double above) {
    return at(diagonal(k, 4).x, diagonal(k, 4).y, above);
  };
  for (int k = 0; k < 4; ++k) {
    mesh.polygon({corner(k, -1), corner(k + 1, -1), corner(k + 1, eaves), corner(k, eaves)});
  }
  for (const int k : {0, 2}) {
    const Vertex near = at(k == 0 ? 4 : -4, 0, eaves + 2), far = at(k == 0 ? -4 : 4, 0, eaves + 2);
    const Vertex ridge = at(0, 0, eaves + 2), gutter = at(0, k == 0 ? 4 : -4, eaves);
    mesh.polygon({corner(k, eaves), gutter, ridge, near})
        .polygon({gutter, corner(k + 1, eaves), far, ridge});
    mesh.polygon({corner(k + 3, eaves), corner(k, eaves), near});
  }
}

}  // namespace

Point Town::place(double u, double v) {
  return {0.96 * u - 0.28 * v, 0.28 * u + 0.96 * v};
}

double Town::ground(double u, double v) {
  return 3 * std::sin(u / 130) * std::cos(v / 170);
}

TestMesh Town::mesh() const {
  TestMesh mesh;
  for (int j = 0; j < blocks; ++j) {
    for (int i = 0; i < blocks; ++i) {
      const Point middle{(i + 0.5) * kPitch, (j + 0.5) * kPitch};
      add_streets(middle, mesh);
      mesh.part("house", "rock");
      for (int k = 0; k < 4; ++k) {
        add_house({middle.x + diagonal(k, 7).x, middle.y + diagonal(k, 7).y},
                  3 + 3 * ((i + 2 * j + k) % 3), mesh);
      }
    }
  }
  return mesh;
}

}  // namespace underfoot::testing
