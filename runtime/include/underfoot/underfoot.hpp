// A thin, header-only C++17 wrapper over underfoot.h, which states each call's contract.
#pragma once

#include <limits>
#include <memory>
#include <stdexcept>
#include <string>

#include "underfoot/underfoot.h"

namespace uf {

/// As z_ref, asks for the top surface.
inline constexpr double kTop = std::numeric_limits<double>::infinity();

/// What every call throws where the C API returns an error.
class Error : public std::runtime_error {
 public:
  explicit Error(uf_result code) : std::runtime_error(uf_last_error()), code_(code) {}
  uf_result code() const noexcept { return code_; }

 private:
  uf_result code_;
};

/// A C API struct with its struct_size set and every other member 0.
template <class Struct>
Struct sized() noexcept {
  Struct value{};
  value.struct_size = sizeof(Struct);
  return value;
}

inline void check(uf_result result) {
  if (result != UF_OK) throw Error(result);
}

/// One vehicle's view of a terrain, which it keeps open. Used by one thread at a time.
class Cursor {
 public:
  uf_sample query(double x, double y, double z_ref = kTop) noexcept {
    uf_sample sample;
    uf_query(get(), x, y, z_ref, &sample);
    return sample;
  }
  uint32_t query_batch(size_t n, const double* x, const double* y, const double* z_ref,
                       const uf_samples& out) noexcept {
    return uf_query_batch(get(), n, x, y, z_ref, &out);
  }
  size_t query_all(double x, double y, uf_sample* out, size_t capacity) noexcept {
    return uf_query_all(get(), x, y, out, capacity);
  }
  uf_contact wheel_contact(const uf_wheel& wheel) noexcept {
    auto contact = sized<uf_contact>();
    uf_wheel_contact(get(), &wheel, &contact);
    return contact;
  }
  uf_ray_hit ray_cast(const uf_ray& ray) noexcept {
    auto hit = sized<uf_ray_hit>();
    uf_ray_cast(get(), &ray, &hit);
    return hit;
  }
  /// Sets the struct_size of each hit.
  uint32_t ray_cast_batch(size_t n, const uf_ray* rays, uf_ray_hit* out) noexcept {
    if (n > 0 && out != nullptr) out->struct_size = sizeof *out;
    return uf_ray_cast_batch(get(), n, rays, out);
  }
  uf_soil_force soil_step(const uf_soil_wheel& wheel, double dt) noexcept {
    auto force = sized<uf_soil_force>();
    uf_soil_step(get(), &wheel, dt, &force);
    return force;
  }

  void set_frame(double x, double y, double z, double yaw_rad) noexcept {
    uf_cursor_set_frame(get(), x, y, z, yaw_rad);
  }
  void set_allowance(double metres) noexcept { uf_cursor_set_allowance(get(), metres); }
  double allowance() const noexcept { return uf_cursor_allowance(get()); }
  void hint(double x, double y, double vx, double vy) noexcept {
    uf_cursor_hint(get(), x, y, vx, vy);
  }
  void prefetch(double x, double y, double radius) noexcept {
    uf_cursor_prefetch(get(), x, y, radius);
  }
  bool ready() noexcept { return uf_cursor_ready(get()) != 0; }
  void wait(double x, double y, double radius, double timeout_s) {
    check(uf_cursor_wait(get(), x, y, radius, timeout_s));
  }
  uf_counters counters() const {
    auto counters = sized<uf_counters>();
    check(uf_cursor_counters(get(), &counters));
    return counters;
  }

  uf_cursor* get() const noexcept { return cursor_.get(); }

 private:
  friend class Terrain;

  /// Holds the terrain, so that the cursor always goes first, on assignment too.
  struct Destroy {
    std::shared_ptr<uf_terrain> terrain;
    void operator()(uf_cursor* cursor) const noexcept { uf_cursor_destroy(cursor); }
  };

  Cursor(uf_cursor* cursor, const std::shared_ptr<uf_terrain>& terrain)
      : cursor_(cursor, Destroy{terrain}) {}

  std::unique_ptr<uf_cursor, Destroy> cursor_;
};

using Route = std::unique_ptr<uf_route, void (*)(uf_route*)>;
using Mobility = std::unique_ptr<uf_mobility, void (*)(uf_mobility*)>;

inline uf_vehicle load_vehicle(const std::string& path) {
  auto vehicle = sized<uf_vehicle>();
  check(uf_vehicle_load(path.c_str(), &vehicle));
  return vehicle;
}

/// Copies share one terrain, which closes with its last copy or cursor. Shared by threads.
class Terrain {
 public:
  static Terrain open(const std::string& path, const uf_options& options = sized<uf_options>()) {
    uf_terrain* terrain = nullptr;
    check(uf_open(path.c_str(), &options, &terrain));
    return Terrain(terrain);
  }
  static Terrain attach(const std::string& name, const uf_options& options = sized<uf_options>()) {
    uf_terrain* terrain = nullptr;
    check(uf_attach(name.c_str(), &options, &terrain));
    return Terrain(terrain);
  }

  Cursor cursor() const {
    uf_cursor* cursor = nullptr;
    check(uf_cursor_create(get(), &cursor));
    return {cursor, terrain_};
  }
  uf_info info() const {
    auto info = sized<uf_info>();
    check(uf_info_get(get(), &info));
    return info;
  }
  uf_health health() const {
    auto health = sized<uf_health>();
    check(uf_health_get(get(), &health));
    return health;
  }
  uf_material material(uint16_t id) const {
    auto material = sized<uf_material>();
    check(uf_material_get(get(), id, &material));
    return material;
  }
  uint16_t find_material(const std::string& name) const {
    uint16_t id = 0;
    check(uf_material_find(get(), name.c_str(), &id));
    return id;
  }
  uf_cursor_status cursor_status(uint32_t index) const {
    auto status = sized<uf_cursor_status>();
    check(uf_cursor_status_get(get(), index, &status));
    return status;
  }

  uf_hazards apply(const uf_event& event) const {
    auto after = sized<uf_hazards>();
    check(uf_event_apply(get(), &event, &after));
    return after;
  }
  uf_hazards hazards() const {
    auto hazards = sized<uf_hazards>();
    check(uf_hazards_get(get(), &hazards));
    return hazards;
  }
  uint32_t generation() const noexcept { return uf_generation(get()); }
  void load_events(const std::string& path) const { check(uf_events_load(get(), path.c_str())); }
  void advance(double time_s) const { check(uf_events_advance(get(), time_s)); }
  void advance_to_generation(uint32_t generation) const {
    check(uf_events_advance_to_generation(get(), generation));
  }
  Route route(const uf_route_request& request) const {
    uf_route* route = nullptr;
    check(uf_route_find(get(), &request, &route));
    return {route, uf_route_free};
  }
  Mobility mobility(const uf_mobility_request& request) const {
    uf_mobility* map = nullptr;
    check(uf_mobility_map(get(), &request, &map));
    return {map, uf_mobility_free};
  }
  /// Of the whole terrain, at the default spacing.
  Mobility mobility(const uf_vehicle& vehicle) const {
    auto request = sized<uf_mobility_request>();
    request.vehicle = &vehicle;
    return mobility(request);
  }

  uf_soil_info soil_info() const {
    auto info = sized<uf_soil_info>();
    check(uf_soil_info_get(get(), &info));
    return info;
  }
  void save_ruts(const std::string& path) const { check(uf_ruts_save(get(), path.c_str())); }
  void load_ruts(const std::string& path) const { check(uf_ruts_load(get(), path.c_str())); }
  void reset_ruts() const { check(uf_ruts_reset(get())); }
  void export_ruts(const std::string& path, const double* bounds = nullptr) const {
    check(uf_ruts_export(get(), path.c_str(), bounds));
  }

  uf_terrain* get() const noexcept { return terrain_.get(); }

 private:
  explicit Terrain(uf_terrain* terrain) : terrain_(terrain, uf_close) {}

  std::shared_ptr<uf_terrain> terrain_;
};

}  // namespace uf
