#include "tests/compiler/ray_oracle.hpp"

#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <numbers>
#include <stdexcept>

#include "tests/support/embree.hpp"
#include "tests/support/files.hpp"

namespace underfoot::testing {
namespace {

struct RayCrossing {
  double z, dzdx, dzdy;
  bool up;

  bool steep() const { return std::hypot(dzdx, dzdy) > std::sqrt(3.0); }
};

constexpr float kSky = 100;

/// Rejects every hit, so that one ray meets all the faces on its way. Without `faces` it takes the
/// first.
struct Collector {
  RayContext context;
  std::vector<unsigned>* faces;

  static void collect(const RTCFilterFunctionNArguments* hit) {
    std::vector<unsigned>* faces = reinterpret_cast<Collector*>(hit->context)->faces;
    if (faces == nullptr) return;
    faces->push_back(RTCHitN_primID(hit->hit, hit->N, 0));
    hit->valid[0] = 0;
  }
};

std::vector<RayCrossing> standing(const std::vector<RayCrossing>& all) {
  std::vector<RayCrossing> levels;
  for (const RayCrossing& own : all) {
    const auto spoils = [&](const RayCrossing& other) {
      const double above = other.z - own.z;
      const auto top = std::find_if(all.begin(), all.end(),
                                    [&](const RayCrossing& c) { return c.up && c.z >= other.z; });
      const bool gentle = !other.steep() && (top == all.end() || !top->steep());
      return (above > 1e-3 && above < 1 && gentle) || (!own.up && other.up && above > -1e-3);
    };
    if (own.steep() || std::any_of(all.begin(), all.end(), spoils)) continue;
    if (!levels.empty() && own.z - levels.back().z <= 1e-3) levels.pop_back();
    levels.push_back(own);
  }
  return levels;
}

}  // namespace

Triangles read_triangles(const RealMesh& real, std::vector<std::string>& names) {
  const std::filesystem::path path = real_data() / "mesh" / real.file;
  // From memory, Assimp does not look for the .mtl files that it cannot read.
  const std::string bytes = read_file(path), kind = path.extension().string().substr(1);
  Assimp::Importer importer;
  const aiScene* scene = importer.ReadFileFromMemory(
      bytes.data(), bytes.size(), aiProcess_Triangulate | aiProcess_PreTransformVertices,
      kind.c_str());
  if (scene == nullptr) throw std::runtime_error(importer.GetErrorString());
  const bool y_up = kind == "dae" || kind == "glb" || real.y_up;
  const double scale = real.units.value_or(1);
  Triangles triangles;
  for (unsigned m = 0; m < scene->mNumMeshes; ++m) {
    const aiMesh& mesh = *scene->mMeshes[m];
    const std::string name = scene->mMaterials[mesh.mMaterialIndex]->GetName().C_Str();
    const auto material = static_cast<uint16_t>(std::ranges::find(names, name) - names.begin());
    if (material == names.size()) names.push_back(name);
    for (unsigned f = 0; f < mesh.mNumFaces; ++f) {
      if (mesh.mFaces[f].mNumIndices == 3) triangles.materials.push_back(material);
      for (unsigned k = 0; k < 3 && mesh.mFaces[f].mNumIndices == 3; ++k) {
        const aiVector3D v = mesh.mVertices[mesh.mFaces[f].mIndices[real.inside_out ? 2 - k : k]];
        triangles.corners.push_back(
            {v.x * scale, (y_up ? -v.z : v.y) * scale, (y_up ? v.y : v.z) * scale});
      }
    }
  }
  return triangles;
}

const std::vector<RealMesh>& real_meshes() {
  static const std::vector<RealMesh> kMeshes{{"cloverleaf.obj", 0.0254},
                                             {"multilayer-terrain.obj", {}},
                                             {"parking_garage.dae", {}},
                                             {"parking_garage_flipped.dae", {}, true},
                                             {"truck_town.glb", {}},
                                             {"multilayer-terrain-collision.obj", {}},
                                             {"bump_YUP.obj", {}, false, true},
                                             {"halfround_100mm.obj", {}},
                                             {"floor_is_lava.ply", {}}};
  return kMeshes;
}

struct RayOracle::Scene {
  RTCDevice device = rtcNewDevice("threads=1");
  RTCScene scene = rtcNewScene(device);
  std::vector<Vertex> corners;

  /// Embree says which faces are met, and their planes say where, in doubles.
  std::vector<RayCrossing> crossings(Point p) const {
    std::vector<unsigned> faces;
    Collector collector{{}, &faces};
    init_ray_context(collector.context);
    RTCRayHit ray{};
    ray.ray = {static_cast<float>(p.x),
               static_cast<float>(p.y),
               kSky,
               0,
               0,
               0,
               -1,
               0,
               2 * kSky,
               ~0U,
               0,
               0};
    ray.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    intersect(scene, collector.context, ray);

    std::vector<RayCrossing> all;
    for (const unsigned face : faces) {
      const Vertex &a = corners[3 * face], &b = corners[3 * face + 1], &c = corners[3 * face + 2];
      const auto minor = [&](int i, int j) {
        return (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i]);
      };
      if (minor(0, 1) == 0) continue;
      const double dzdx = -minor(1, 2) / minor(0, 1), dzdy = -minor(2, 0) / minor(0, 1);
      all.push_back(
          {a[2] + dzdx * (p.x - a[0]) + dzdy * (p.y - a[1]), dzdx, dzdy, minor(0, 1) > 0});
    }
    std::sort(all.begin(), all.end(),
              [](const RayCrossing& a, const RayCrossing& b) { return a.z < b.z; });
    return all;
  }
};

RayOracle::RayOracle(const RealMesh& mesh)
    : RayOracle([&] {
        std::vector<std::string> names;
        const Triangles all = read_triangles(mesh, names);
        // The cloverleaf's arrows are paint, which no wheel feels.
        std::vector<Vertex> corners;
        for (size_t k = 0; k < all.corners.size(); ++k) {
          if (names[all.materials[k / 3]] != "Arrow") corners.push_back(all.corners[k]);
        }
        return corners;
      }()) {}

RayOracle::RayOracle(const std::vector<Vertex>& corners) : scene_(std::make_unique<Scene>()) {
  scene_->corners = corners;
  RTCGeometry geometry = rtcNewGeometry(scene_->device, RTC_GEOMETRY_TYPE_TRIANGLE);
  auto* points = static_cast<float*>(rtcSetNewGeometryBuffer(
      geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 3 * sizeof(float), corners.size()));
  auto* indices = static_cast<unsigned*>(
      rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                              3 * sizeof(unsigned), corners.size() / 3));
  for (unsigned i = 0; i < corners.size(); ++i) {
    indices[i] = i;
    for (unsigned k = 0; k < 3; ++k) points[3 * i + k] = static_cast<float>(corners[i][k]);
  }
  rtcSetGeometryIntersectFilterFunction(geometry, Collector::collect);
  rtcCommitGeometry(geometry);
  rtcSetSceneFlags(scene_->scene, RTC_SCENE_FLAG_ROBUST);
  rtcAttachGeometry(scene_->scene, geometry);
  rtcReleaseGeometry(geometry);
  rtcCommitScene(scene_->scene);
}

RayOracle::~RayOracle() {
  rtcReleaseScene(scene_->scene);
  rtcReleaseDevice(scene_->device);
}

Box RayOracle::bounds() const {
  RTCBounds box;
  rtcGetSceneBounds(scene_->scene, &box);
  return {box.lower_x, box.lower_y, box.upper_x, box.upper_y};
}

std::optional<RayOracle::Hit> RayOracle::first_hit(const Vertex& origin, const Vertex& way,
                                                   double length) const {
  Collector first_only{{}, nullptr};
  init_ray_context(first_only.context);
  RTCRayHit ray{};
  ray.ray = {float(origin[0]),
             float(origin[1]),
             float(origin[2]),
             0,
             float(way[0]),
             float(way[1]),
             float(way[2]),
             0,
             float(length),
             ~0U,
             0,
             0};
  ray.hit.geomID = RTC_INVALID_GEOMETRY_ID;
  intersect(scene_->scene, first_only.context, ray);
  if (ray.hit.geomID == RTC_INVALID_GEOMETRY_ID) return std::nullopt;
  // Embree says which face is met, and its plane says where, in doubles.
  const Vertex* c = &scene_->corners[size_t{3} * ray.hit.primID];
  const auto minor = [&](int i, int j) {
    return (c[1][i] - c[0][i]) * (c[2][j] - c[0][j]) - (c[1][j] - c[0][j]) * (c[2][i] - c[0][i]);
  };
  const double size = std::hypot(minor(1, 2), minor(2, 0), minor(0, 1));
  const Vertex n{minor(1, 2) / size, minor(2, 0) / size, minor(0, 1) / size};
  const auto along_normal = [&](const Vertex& v) {
    return n[0] * v[0] + n[1] * v[1] + n[2] * v[2];
  };
  return Hit{(along_normal(c[0]) - along_normal(origin)) / along_normal(way), n};
}

std::optional<std::vector<double>> RayOracle::levels(Point p, double margin) const {
  const std::vector<RayCrossing> all = scene_->crossings(p), own = standing(all);
  if (std::ranges::any_of(all, &RayCrossing::steep)) return std::nullopt;
  constexpr int kDirections = 8;
  for (int k = 0; k < 2 * kDirections; ++k) {
    const double angle = (k + 0.3) * 2 * std::numbers::pi / kDirections;
    const double radius = k < kDirections ? margin : margin / 2;
    const Point step{radius * std::cos(angle), radius * std::sin(angle)};
    const std::vector<RayCrossing> near = standing(scene_->crossings({p.x + step.x, p.y + step.y}));
    if (near.size() != own.size()) return std::nullopt;
    for (size_t i = 0; i < own.size(); ++i) {
      // Across a crease the rise lies between what the two slopes give; across a step it does not.
      const double here = own[i].dzdx * step.x + own[i].dzdy * step.y;
      const double there = near[i].dzdx * step.x + near[i].dzdy * step.y;
      const double rise = near[i].z - own[i].z;
      if (rise < std::min(here, there) - 2e-3 || rise > std::max(here, there) + 2e-3)
        return std::nullopt;
    }
  }
  std::vector<double> heights(own.size());
  std::transform(own.begin(), own.end(), heights.begin(), [](const RayCrossing& c) { return c.z; });
  return heights;
}

}  // namespace underfoot::testing
