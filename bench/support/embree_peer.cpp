#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

#include "bench/support/peers.hpp"

namespace underfoot::bench {

namespace {

using Vertex = std::array<float, 3>;
using Triangle = std::array<uint32_t, 3>;

template <class Item>
Item* new_buffer(RTCGeometry geometry, RTCBufferType type, RTCFormat format, size_t count) {
  return static_cast<Item*>(
      rtcSetNewGeometryBuffer(geometry, type, 0, format, sizeof(Item), count));
}

void add_posts(const HeightGrid& grid, RTCGeometry geometry) {
  auto* vertex =
      new_buffer<Vertex>(geometry, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, grid.heights.size());
  for (int j = 0; j < grid.side; ++j) {
    for (int i = 0; i < grid.side; ++i) *vertex++ = {float(i), float(j), grid.at(i, j)};
  }
}

}  // namespace

struct Embree::Scene {
  RTCDevice device = rtcNewDevice(nullptr);
  RTCScene scene = rtcNewScene(device);

  ~Scene() {
    rtcReleaseScene(scene);
    rtcReleaseDevice(device);
  }

  void commit(RTCGeometry geometry) const {
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
    rtcCommitScene(scene);
    if (rtcGetDeviceError(device) != RTC_ERROR_NONE) throw std::runtime_error("Embree failed");
  }
};

Embree::Embree(const testing::TestMesh& mesh) : scene_(std::make_unique<Scene>()) {
  // Corners are shared, so that Embree can pair the triangles.
  std::vector<Vertex> vertices;
  std::map<testing::Vertex, uint32_t> known;
  const auto corners = mesh.triangles();
  std::vector<Triangle> triangles(corners.size() / 3);
  for (size_t at = 0; at < corners.size(); ++at) {
    const auto [place, is_new] = known.emplace(corners[at], vertices.size());
    if (is_new)
      vertices.push_back({float(corners[at][0]), float(corners[at][1]), float(corners[at][2])});
    triangles[at / 3][at % 3] = place->second;
  }
  RTCGeometry geometry = rtcNewGeometry(scene_->device, RTC_GEOMETRY_TYPE_TRIANGLE);
  std::copy(
      vertices.begin(), vertices.end(),
      new_buffer<Vertex>(geometry, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, vertices.size()));
  std::copy(
      triangles.begin(), triangles.end(),
      new_buffer<Triangle>(geometry, RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, triangles.size()));
  scene_->commit(geometry);
}

Embree::Embree(const HeightGrid& grid, Kind kind) : scene_(std::make_unique<Scene>()) {
  const uint32_t side = grid.side;
  RTCGeometry geometry = rtcNewGeometry(
      scene_->device, kind == kGrid ? RTC_GEOMETRY_TYPE_GRID : RTC_GEOMETRY_TYPE_TRIANGLE);
  add_posts(grid, geometry);
  if (kind == kGrid) {
    *new_buffer<RTCGrid>(geometry, RTC_BUFFER_TYPE_GRID, RTC_FORMAT_GRID, 1) = {
        0, side, uint16_t(side), uint16_t(side)};
  } else {
    auto* triangle = new_buffer<Triangle>(geometry, RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3,
                                          size_t{2} * (side - 1) * (side - 1));
    for (uint32_t j = 0; j + 1 < side; ++j) {
      for (uint32_t corner = j * side; corner + 1 < (j + 1) * side; ++corner) {
        *triangle++ = {corner, corner + 1, corner + side};
        *triangle++ = {corner + side + 1, corner + side, corner + 1};
      }
    }
  }
  scene_->commit(geometry);
}

Embree::~Embree() = default;

RayHit Embree::cast(const Vertex& origin, const Vertex& direction, float length) const {
  RTCRayHit found;
  found.ray = {origin[0], origin[1], origin[2], 0, direction[0], direction[1], direction[2], 0,
               length,    ~0U,       0,         0};
  found.hit.geomID = RTC_INVALID_GEOMETRY_ID;
#if RTC_VERSION_MAJOR >= 4
  rtcIntersect1(scene_->scene, &found);
#else
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  rtcIntersect1(scene_->scene, &context, &found);
#endif
  if (found.hit.geomID == RTC_INVALID_GEOMETRY_ID) return {NAN, 0, 0, 1};
  const float x = found.hit.Ng_x, y = found.hit.Ng_y, z = found.hit.Ng_z;
  const float scale = std::copysign(1 / std::sqrt(x * x + y * y + z * z), z);
  return {found.ray.tfar, x * scale, y * scale, z * scale};
}

void Embree::query(double x, double y, double z_ref, Ground& out) const {
  const float top = static_cast<float>(z_ref) + kRayStart;
  const RayHit hit = cast({float(x), float(y), top}, {0, 0, -1}, kRayLength);
  out = {top - hit.distance, hit.nx, hit.ny, hit.nz};
}

}  // namespace underfoot::bench
