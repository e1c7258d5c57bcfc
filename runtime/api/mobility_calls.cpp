// The C API's calls for vehicles and their mobility maps.
#include <cstring>
#include <memory>

#include "base/os/background.hpp"
#include "base/os/process.hpp"
#include "runtime/api/boundary.hpp"
#include "runtime/api/handles.hpp"
#include "runtime/control/requests.hpp"
#include "runtime/mobility/vehicle.hpp"

using namespace underfoot;

namespace {

/// What a caller's uf_mobility really is.
struct OwnedMobility : uf_mobility {
  explicit OwnedMobility(const MobilityAnswer& map)
      : uf_mobility{},
        speeds(std::make_unique_for_overwrite<float[]>(map.pixels())),
        limits(std::make_unique_for_overwrite<uint8_t[]>(map.pixels())) {
    const MobilityGrid& grid = map.grid;
    struct_size = sizeof(uf_mobility);
    columns = grid.columns, rows = grid.rows, spacing = grid.spacing;
    bounds[0] = grid.bounds.xmin, bounds[1] = grid.bounds.ymin;
    bounds[2] = grid.bounds.xmax, bounds[3] = grid.bounds.ymax;
    generation = grid.generation;
    os::prefer_huge_pages(speeds.get(), map.pixels() * sizeof(float));
    const auto unpack = [&](size_t first, size_t count) {
      const uint8_t* ratings = map.ratings() + first * sizeof(Rating);
      float* own_speeds = speeds.get() + first;
      uint8_t* own_limits = limits.get() + first;
      for (size_t at = 0; at < count; ++at) {
        Rating rating = 0;
        std::memcpy(&rating, ratings + at * sizeof rating, sizeof rating);
        own_speeds[at] = speed_of(rating), own_limits[at] = limit_of(rating);
      }
    };
    // Most of this time goes to the system's clearing of new memory, which two threads halve.
    const size_t half = map.pixels() / 2;
    std::future<void> other = os::in_background([&] { unpack(0, half); });
    unpack(half, map.pixels() - half);
    other.get();
    speed = speeds.get(), limit = limits.get();
  }

  std::unique_ptr<float[]> speeds;
  std::unique_ptr<uint8_t[]> limits;
};

}  // namespace

uf_result uf_vehicle_load(const char* path, uf_vehicle* out) {
  return guarded([&] {
    constexpr const char* kCall = "uf_vehicle_load";
    write_sized(read_vehicle(&required(path, kCall, "path")), out, kCall);
  });
}

uf_result uf_mobility_map(uf_terrain* terrain, const uf_mobility_request* request,
                          uf_mobility** out) {
  return guarded([&] {
    constexpr const char* kCall = "uf_mobility_map";
    required(out, kCall, "out") = nullptr;
    const uf_mobility_request given = read_required(request, kCall, "request");
    const MobilityRequest question{
        read_required(given.vehicle, kCall, "vehicle"),
        {given.bounds[0], given.bounds[1], given.bounds[2], given.bounds[3]},
        given.spacing};
    const Ask ask = required(terrain, kCall, "terrain").host->asker();
    *out = std::make_unique<OwnedMobility>(ask_for_mobility(ask, question)).release();
  });
}

void uf_mobility_free(uf_mobility* map) {
  delete static_cast<OwnedMobility*>(map);
}
