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

RayHit hit_of(unsigned geometry, float distance, float x, float y, float z) {
  if (geometry == RTC_INVALID_GEOMETRY_ID) return {NAN, 0, 0, 1};
  const float scale = std::copysign(1 / std::sqrt(x * x + y * y + z * z), z);
  return {distance, x * scale, y * scale, z * scale};
}

/// Calls intersect(valid, packets) for kPackets packets at a time.
template <class Packet, size_t kPackets>
void sweep_in(const Vertex& origin, std::span<const Vertex> directions, float length, RayHit* out,
              auto intersect) {
  constexpr size_t kWidth = sizeof(Packet::ray.tfar) / sizeof(float);
  alignas(64) std::array<int, kWidth> valid;
  valid.fill(-1);
  std::array<Packet, kPackets> packets{};
  for (Packet& packet : packets) {
    std::ranges::fill(packet.ray.org_x, origin[0]);
    std::ranges::fill(packet.ray.org_y, origin[1]);
    std::ranges::fill(packet.ray.org_z, origin[2]);
    std::ranges::fill(packet.ray.mask, ~0U);
  }
  for (const Vertex* way = directions.data(); way != directions.data() + directions.size();) {
    for (auto& [ray, hit] : packets) {
      for (size_t k = 0; k < kWidth; ++k, ++way) {
        ray.dir_x[k] = (*way)[0], ray.dir_y[k] = (*way)[1], ray.dir_z[k] = (*way)[2];
        ray.tfar[k] = length, hit.geomID[k] = RTC_INVALID_GEOMETRY_ID;
      }
    }
    intersect(valid.data(), packets.data());
    for (const auto& [ray, hit] : packets) {
      for (size_t k = 0; k < kWidth; ++k)
        *out++ = hit_of(hit.geomID[k], ray.tfar[k], hit.Ng_x[k], hit.Ng_y[k], hit.Ng_z[k]);
    }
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
  return hit_of(found.hit.geomID, found.ray.tfar, found.hit.Ng_x, found.hit.Ng_y, found.hit.Ng_z);
}

void Embree::sweep(Packets packets, const Vertex& origin, std::span<const Vertex> directions,
                   float length, RayHit* out) const {
  RTCScene scene = scene_->scene;
#if RTC_VERSION_MAJOR >= 4
  RTCIntersectArguments coherent;
  rtcInitIntersectArguments(&coherent);
  coherent.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  const auto by_8 = [&](int* valid, RTCRayHit8* rays) {
    rtcIntersect8(valid, scene, rays, &coherent);
  };
  const auto by_16 = [&](int* valid, RTCRayHit16* rays) {
    rtcIntersect16(valid, scene, rays, &coherent);
  };
  // This version has no streams.
  const auto by_stream = [&](int* valid, RTCRayHit8* rays) {
    for (int k = 0; k < 8; ++k) by_8(valid, rays + k);
  };
#else
  RTCIntersectContext coherent;
  rtcInitIntersectContext(&coherent);
  coherent.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
  const auto by_8 = [&](int* valid, RTCRayHit8* rays) {
    rtcIntersect8(valid, scene, &coherent, rays);
  };
  const auto by_16 = [&](int* valid, RTCRayHit16* rays) {
    rtcIntersect16(valid, scene, &coherent, rays);
  };
  const auto by_stream = [&](int* /*valid*/, RTCRayHit8* rays) {
    rtcIntersectNM(scene, &coherent, reinterpret_cast<RTCRayHitN*>(rays), 8, 8, sizeof *rays);
  };
#endif
  if (packets == kOf8) sweep_in<RTCRayHit8, 1>(origin, directions, length, out, by_8);
  if (packets == kOf16) sweep_in<RTCRayHit16, 1>(origin, directions, length, out, by_16);
  if (packets == kStream) sweep_in<RTCRayHit8, 8>(origin, directions, length, out, by_stream);
}

void Embree::query(double x, double y, double z_ref, Ground& out) const {
  const float top = static_cast<float>(z_ref) + kRayStart;
  const RayHit hit = cast({float(x), float(y), top}, {0, 0, -1}, kRayLength);
  out = {top - hit.distance, hit.nx, hit.ny, hit.nz};
}

}  // namespace underfoot::bench
