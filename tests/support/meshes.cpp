#include "tests/support/meshes.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <numbers>
#include <stdexcept>
#include <utility>

namespace underfoot::testing {

TestMesh& TestMesh::part(const std::string& object, const std::string& material) {
  heading_ = "o " + object + "\nusemtl " + material + "\n";
  return *this;
}

TestMesh& TestMesh::polygon(const std::vector<Vertex>& corners) {
  polygons_.push_back({std::exchange(heading_, {}), corners});
  return *this;
}

TestMesh& TestMesh::plane(const Box& b, double z, double dzdx, double dzdy) {
  const auto at = [&](double x, double y) { return Vertex{x, y, z + dzdx * x + dzdy * y}; };
  return polygon({at(b.xmin, b.ymin), at(b.xmax, b.ymin), at(b.xmax, b.ymax), at(b.xmin, b.ymax)});
}

TestMesh& TestMesh::block(const Box& b, double bottom, double top) {
  sweep({{b.xmin, top}, {b.xmax, top}, {b.xmax, bottom}, {b.xmin, bottom}, {b.xmin, top}}, b.ymin,
        b.ymax);
  const auto end = [&](double y, double from, double to) {
    polygon({{from, y, bottom}, {to, y, bottom}, {to, y, top}, {from, y, top}});
  };
  end(b.ymin, b.xmin, b.xmax);
  end(b.ymax, b.xmax, b.xmin);
  return *this;
}

TestMesh& TestMesh::sweep(const std::vector<Point>& profile, double ymin, double ymax) {
  for (size_t i = 1; i < profile.size(); ++i) {
    const Point a = profile[i - 1], b = profile[i];
    polygon({{a.x, ymin, a.y}, {b.x, ymin, b.y}, {b.x, ymax, b.y}, {a.x, ymax, a.y}});
  }
  return *this;
}

TestMesh& TestMesh::flip() {
  for (Polygon& polygon : polygons_)
    std::reverse(polygon.corners.begin() + 1, polygon.corners.end());
  return *this;
}

std::vector<Vertex> TestMesh::triangles() const {
  std::vector<Vertex> triangles;
  for (const Polygon& polygon : polygons_) {
    const std::vector<Vertex>& c = polygon.corners;
    for (size_t i = 2; i < c.size(); ++i) triangles.insert(triangles.end(), {c[0], c[i - 1], c[i]});
  }
  return triangles;
}

std::string TestMesh::obj() const {
  std::string text;
  size_t count = 0;
  for (const Polygon& polygon : polygons_) {
    text += polygon.heading;
    std::string face = "f";
    for (const Vertex& corner : polygon.corners) {
      text += 'v';
      for (const double value : corner) {
        char digits[32] = " ";
        text.append(digits, std::to_chars(digits + 1, std::end(digits), value).ptr);
      }
      text += '\n';
      face += ' ' + std::to_string(++count);
    }
    text += face + '\n';
  }
  return text;
}

std::filesystem::path TestMesh::write_obj(const std::filesystem::path& path) const {
  std::ofstream file(path, std::ios::binary);
  if (!(file << obj()).flush()) throw std::runtime_error("cannot write " + path.string());
  return path;
}

namespace {

Vertex on_helix(const Helix& helix, double radius, double turn) {
  const double angle = 2 * std::numbers::pi * turn;
  return {radius * std::cos(angle), radius * std::sin(angle), helix.rise * turn};
}

}  // namespace

TestMesh Helix::mesh() const {
  TestMesh mesh;
  mesh.part("ground", "asphalt").plane(Box{}.grown(outer + 4), 0).part("ramp", "concrete");
  for (int i = 0; i < turns * segments; ++i) {
    const double from = static_cast<double>(i) / segments, to = (i + 1.0) / segments;
    mesh.polygon({on_helix(*this, inner, from), on_helix(*this, outer, from),
                  on_helix(*this, outer, to), on_helix(*this, inner, to)});
  }
  return mesh;
}

Vertex Helix::centre(double turn) const {
  return on_helix(*this, (inner + outer) / 2, turn);
}

TestMesh Garage::mesh() const {
  TestMesh mesh;
  mesh.part("ground", "asphalt").plane({0, 0, 30, 24}, 0).part("decks", "concrete");
  for (int level = 1; level < levels; ++level) {
    const double z = level * storey;
    for (const Box& box : {Box{0, 0, 30, 20}, Box{0, 20, 5, 24}, Box{25, 20, 30, 24}}) {
      mesh.block(box, z - slab, z);
    }
    mesh.sweep({{5, z - storey}, {25, z}}, 20, 24);
  }
  return mesh;
}

std::vector<Vertex> Garage::way_up() const {
  std::vector<Vertex> way{{2.5, 10, 0}};
  for (int level = 1; level < levels; ++level) {
    const double z = level * storey, below = z - storey;
    way.insert(way.end(), {{2.5, 22, below},
                           {5, 22, below},
                           {25, 22, z},
                           {27.5, 22, z},
                           {27.5, 10, z},
                           {2.5, 10, z}});
  }
  return way;
}

}  // namespace underfoot::testing
