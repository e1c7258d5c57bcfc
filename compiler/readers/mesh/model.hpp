// A mesh file's polygons and names, as the file has them.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/geometry.hpp"
#include "base/reporter.hpp"

namespace underfoot::mesh {

/// The most triangles that a file may hold, instances counted.
inline constexpr size_t kMaxTriangles = 100'000'000;
inline constexpr size_t kMaxPolygonCorners = 10'000;

/// What a run of polygons is called.
struct Part {
  std::vector<std::string> names;  ///< Of its object, groups or nodes, from the outermost in.
  std::string material;
  std::string code = {};      ///< Its surface material code, as a name.
  std::string missing = {};   ///< If its polygons are in a file that was not found, the message.
  bool double_sided = false;  ///< Its material is drawn from both sides.
  /// If it is drawn in a way that is not read, a message that ends with what to do about it.
  std::string refusal = {};
  std::string texture = {};  ///< The file of its colours, as the mesh's file spells it.
};

struct Polygon {
  uint32_t end = 0;  ///< In Model::corners. It starts where the one before it ends.
  uint32_t part = 0;
};

/// Node transforms are applied and instances are copied. Nothing else is, and nothing is checked.
struct Model {
  std::vector<Vec3> vertices;
  std::vector<uint32_t> corners;  ///< Counter-clockwise, seen from the front.
  std::vector<Polygon> polygons;
  std::vector<Part> parts;

  std::optional<double> units;  ///< Metres per unit, if the file says.
  std::optional<char> up;       ///< 'x', 'y' or 'z', if the file says.
  bool up_is_negative = false;
  double largest_float = 0;  ///< The largest coordinate that was held in 32 bits.
  std::vector<std::string> warnings;

  /// Makes a polygon, in the last part, of the corners added since the last one.
  void close_polygon() {
    polygons.push_back(
        {static_cast<uint32_t>(corners.size()), static_cast<uint32_t>(parts.size() - 1)});
  }
};

/// Vertices, polygons or lines between two reports of progress, at which reading can be cancelled.
inline constexpr size_t kItemsPerReport = 1 << 16;

/// Each throws Error.
Model read_obj(const std::filesystem::path& path, Reporter& reporter);
Model read_ply(const std::filesystem::path& path, Reporter& reporter);
Model read_stl(const std::filesystem::path& path, Reporter& reporter);
Model read_collada(const std::filesystem::path& path, Reporter& reporter);
Model read_fbx(const std::filesystem::path& path, Reporter& reporter);
Model read_gltf(const std::filesystem::path& path, Reporter& reporter);
Model read_openflight(const std::filesystem::path& path);

struct Triangle {
  std::array<uint32_t, 3> corners;
  uint32_t part;
};

/// Cuts the polygons of the parts that are `wanted` into triangles, concave ones included. Throws
/// Error, starting with `file`, for a corner that is missing or not finite.
std::vector<Triangle> triangulate(const Model& model, const std::vector<bool>& wanted,
                                  const std::string& file);

}  // namespace underfoot::mesh
