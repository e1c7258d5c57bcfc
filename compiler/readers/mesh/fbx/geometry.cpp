#include "compiler/readers/mesh/fbx/geometry.hpp"

#include <algorithm>

#include "base/text/words.hpp"
#include "compiler/readers/mesh/fbx/pose.hpp"

namespace underfoot::mesh::fbx {
namespace {

constexpr const char* kBakeMesh = "export it as a plain polygon mesh";

std::vector<Vec3> read_points(const File& file, const Record& record) {
  const std::vector<double> numbers = file.numbers(record);
  if (numbers.size() % 3 != 0) file.fail(record, "its numbers do not come in threes");
  std::vector<Vec3> points(numbers.size() / 3);
  for (size_t i = 0; i < points.size(); ++i)
    points[i] = {numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]};
  return points;
}

/// What is out of range becomes an index that no list has.
uint32_t to_index(double number) {
  return number >= 0 && number < UINT32_MAX ? static_cast<uint32_t>(number) : UINT32_MAX;
}

void check_is_plain(const Object& geometry) {
  const File& file = *geometry.file;
  const Record& record = *geometry.record;
  const std::string_view kind = geometry.kind();
  if (kind.find("Nurb") != std::string_view::npos)
    throw NotRead{"a NURBS surface", "convert it to polygons"};
  if (kind != "Mesh") throw NotRead{"a surface of the kind " + excerpt(kind), kBakeMesh};
  // From 2 on, the polygons are only the cage of the surface that is drawn.
  const Record &smoothness = record["Smoothness"], &levels = record["PreviewDivisionLevels"];
  if (smoothness && file.number(smoothness) >= 2 && (!levels || file.number(levels) > 0))
    throw NotRead{"a subdivision surface (Smoothness)", "apply the subdivision or export OBJ"};
  const std::vector<double> holes = file.numbers(record["LayerElementHole"]["Hole"]);
  if (std::any_of(holes.begin(), holes.end(), [](double is_hole) { return is_hole != 0; }))
    throw NotRead{"a polygon with a hole (LayerElementHole)", "triangulate it before exporting"};
  for (const Object* deformer : geometry.all("Deformer")) {
    if (deformer->kind() != "Skin" && deformer->kind() != "BlendShape")
      throw NotRead{"a deformer of the kind " + excerpt(deformer->kind()), kBakeMesh};
  }
}

void read_polygons(const File& file, const Record& geometry, StoredMesh& mesh) {
  const Record& layer = geometry["LayerElementMaterial"];
  const std::vector<double> materials = file.numbers(layer["Materials"]);
  const bool by_polygon = layer["MappingInformationType"].text() == "ByPolygon";
  const std::vector<double> indices = file.numbers(geometry["PolygonVertexIndex"]);
  for (size_t i = 0; i < indices.size(); ++i) {
    // A polygon's last index has its bits inverted.
    const bool is_last = indices[i] < 0;
    mesh.corners.push_back(to_index(is_last ? -indices[i] - 1 : indices[i]));
    if (!is_last && i + 1 < indices.size()) continue;
    const size_t entry = by_polygon ? mesh.polygons.size() : 0;
    mesh.polygons.push_back({static_cast<uint32_t>(mesh.corners.size()),
                             entry < materials.size() ? to_index(materials[entry]) : 0});
  }
}

void add_shape(const File& file, const Record& shape, double weight, std::vector<Vec3>& vertices) {
  const std::vector<double> indices = file.numbers(shape["Indexes"]);
  const std::vector<Vec3> offsets = read_points(file, shape["Vertices"]);
  if (indices.size() != offsets.size())
    file.fail(shape, "a blend shape's indices and offsets differ in number");
  for (size_t i = 0; i < indices.size(); ++i) {
    const uint32_t index = to_index(indices[i]);
    if (index < vertices.size()) vertices[index] = stepped(vertices[index], offsets[i], weight);
  }
}

/// Each of a channel's shapes is reached in full at some percentage, and the mesh itself at 0.
/// Between these the channel is linear, and beyond them it carries on.
void apply_channel(const Object& channel, std::vector<Vec3>& vertices) {
  const File& file = *channel.file;
  const Record& stored = (*channel.record)["DeformPercent"];
  const double percent = channel.number("DeformPercent", stored ? file.number(stored) : 0);
  const std::vector<const Object*> shapes = channel.all("Geometry", "Shape");
  if (percent == 0 || shapes.empty()) return;
  std::vector<double> full = file.numbers((*channel.record)["FullWeights"]);
  // Blender writes a weight for each vertex here, and they are 100 unless a group masks the shape.
  if (full.size() > shapes.size() &&
      std::any_of(full.begin(), full.end(), [](double weight) { return weight != 100; })) {
    throw NotRead{"a blend shape with a weight for each vertex", kBakeMesh};
  }
  full.resize(shapes.size(), 100);

  std::map<double, const Object*> stops{{0, nullptr}};
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (std::isfinite(full[i])) stops.emplace(full[i], shapes[i]);
  }
  if (stops.size() < 2) return;
  auto above = stops.upper_bound(percent);
  if (above == stops.end()) --above;
  if (above == stops.begin()) ++above;
  const auto below = std::prev(above);
  const double along = (percent - below->first) / (above->first - below->first);
  if (below->second != nullptr) add_shape(file, *below->second->record, 1 - along, vertices);
  if (above->second != nullptr) add_shape(file, *above->second->record, along, vertices);
}

/// From the mesh's node, through the bone as it was bound, to where the bone now stands.
Transform3 cluster_transform(const Object& cluster, const Object& bone) {
  const Record& record = *cluster.record;
  if (record["Mode"].text() == "Additive") throw NotRead{"an additive skin", kBakeMesh};
  const std::vector<double> m = cluster.file->numbers(record["Transform"]);
  if (m.size() != 16) cluster.file->fail(record, "a skin's cluster has no Transform");
  return pose_in_scene(bone).world() *
         Transform3{
             {m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

bool nearly_same(const Vec3& a, const Vec3& b) {
  constexpr double kRounding = 1e-5;
  return dot(a - b, a - b) <= kRounding * kRounding * std::max(1.0, dot(a, a));
}

/// Moves those of `placed` that a bone holds. `local` has the vertices in the node's own frame.
void apply_skin(const Object& skin, const std::vector<Vec3>& local, PlacedVertices& placed) {
  const File& file = *skin.file;
  const std::string_view method = (*skin.record)["SkinningType"].text();
  const bool is_linear = method != "DualQuaternion" && method != "Blend";
  std::vector<double> totals(local.size());
  for (const Object* cluster : skin.all("Deformer", "Cluster")) {
    const std::vector<const Object*> bones = cluster->all("Model");
    const std::vector<double> indices = file.numbers((*cluster->record)["Indexes"]);
    const std::vector<double> weights = file.numbers((*cluster->record)["Weights"]);
    if (indices.size() != weights.size())
      file.fail(*cluster->record, "a skin's indices and weights differ in number");
    if (bones.empty() || indices.empty()) continue;
    const Transform3 transform = cluster_transform(*cluster, *bones[0]);
    placed.mirrored = transform.mirrors();
    for (size_t i = 0; i < indices.size(); ++i) {
      const uint32_t index = to_index(indices[i]);
      if (index >= local.size() || !(weights[i] > 0)) continue;
      const Vec3 wanted = transform.point(local[index]);
      Vec3& mean = placed.vertices[index];
      // Where all its bones put a vertex in one place, every method of skinning agrees.
      if (!is_linear && totals[index] > 0 && !nearly_same(wanted, mean))
        throw NotRead{"a bent dual-quaternion skin", kBakeMesh};
      totals[index] += weights[i];
      mean = stepped(mean, wanted - mean, weights[i] / totals[index]);
    }
  }
}

}  // namespace

StoredMesh read_geometry(const Object& geometry) {
  StoredMesh mesh;
  mesh.name = geometry.name();
  if (geometry.kind() == "Line" || geometry.kind() == "NurbsCurve") return mesh;
  check_is_plain(geometry);
  const Record& vertices = (*geometry.record)["Vertices"];
  mesh.vertices = read_points(*geometry.file, vertices);
  mesh.in_floats = !vertices.values.empty() && vertices.values[0].type == 'f';
  read_polygons(*geometry.file, *geometry.record, mesh);
  for (const Object* blend : geometry.all("Deformer", "BlendShape")) {
    for (const Object* channel : blend->all("Deformer", "BlendShapeChannel"))
      apply_channel(*channel, mesh.vertices);
  }
  // FBX 7.1 keeps the shapes inside the geometry, which has a property for each one's percentage.
  for (const Record& shape : geometry.record->children) {
    if (shape.name == "Shape")
      add_shape(*geometry.file, shape, geometry.number(shape.text(), 0) / 100, mesh.vertices);
  }
  return mesh;
}

PlacedVertices place_geometry(const Object& geometry, const std::vector<Vec3>& vertices,
                              const Object& node, const Transform3& world) {
  const PlacedVertices local = placed_by(geometric_transform(node), vertices);
  PlacedVertices placed = placed_by(world, local.vertices);
  const std::vector<const Object*> skins = geometry.all("Deformer", "Skin");
  if (skins.size() > 1) throw NotRead{"more than one skin", kBakeMesh};
  if (!skins.empty()) apply_skin(*skins[0], local.vertices, placed);
  placed.mirrored = placed.mirrored != local.mirrored;
  return placed;
}

}  // namespace underfoot::mesh::fbx
