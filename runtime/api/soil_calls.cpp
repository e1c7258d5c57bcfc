// The C API's calls for soft soil and its ruts.
#include "runtime/api/boundary.hpp"
#include "runtime/api/handles.hpp"
#include "runtime/control/rut_requests.hpp"
#include "runtime/soil/rut_geotiff.hpp"
#include "runtime/soil/soil_step.hpp"

using namespace underfoot;

namespace {

Host& host_with_soil(uf_terrain* terrain, const char* call) {
  Host& host = *required(terrain, call, "terrain").host;
  if (!host.soil().is_on()) {
    throw Error(
        host.subject() + "has no ruts, because soil is off; turn it on with " +
        (host.mode() == UF_MODE_ATTACHED ? "`serve --soil 64M`" : "uf_options.soil_memory"));
  }
  return host;
}

RutGround ground_of(const Host& host) {
  return {host.view().header->content_hash.data(), host.soil().plan.spacing};
}

}  // namespace

uint32_t uf_soil_step(uf_cursor* cursor, const uf_soil_wheel* wheel, double dt,
                      uf_soil_force* out) {
  const auto step = [dt](uf_cursor& own, const uf_soil_wheel& whole) {
    return step_in_soil(own, own.stepper, whole, dt);
  };
  return answer_sized(*cursor, wheel, out, step, "uf_soil_step");
}

uf_result uf_soil_info_get(const uf_terrain* terrain, uf_soil_info* out) {
  return guarded([&] {
    const Host& host = *required(terrain, "uf_soil_info_get", "terrain").host;
    const SoilView soil = host.soil();
    const SoilReport& report = host.view().header->soil;
    write_sized(uf_soil_info{.struct_size = 0,
                             .memory = soil.plan.bytes,
                             .spacing = soil.plan.spacing,
                             .tiles = soil.plan.slots,
                             .tiles_resident = report.resident.get(),
                             .tiles_stored = report.stored.get(),
                             .tiles_paged_out = report.paged_out.get(),
                             .tiles_paged_in = report.paged_in.get(),
                             .tiles_damaged = report.damaged.get(),
                             .steps_lost = count_lost_steps(soil)},
                out, "uf_soil_info_get");
  });
}

uf_result uf_ruts_save(uf_terrain* terrain, const char* path) {
  return guarded([&] {
    Host& host = host_with_soil(terrain, "uf_ruts_save");
    save_ruts(host.asker(), ground_of(host), &required(path, "uf_ruts_save", "path"));
  });
}

uf_result uf_ruts_load(uf_terrain* terrain, const char* path) {
  return guarded([&] {
    Host& host = host_with_soil(terrain, "uf_ruts_load");
    load_ruts(host.asker(), ground_of(host), &required(path, "uf_ruts_load", "path"));
  });
}

uf_result uf_ruts_reset(uf_terrain* terrain) {
  return guarded(
      [&] { host_with_soil(terrain, "uf_ruts_reset").asker()(RequestKind::reset_ruts, {}); });
}

uf_result uf_ruts_export(uf_terrain* terrain, const char* path, const double* bounds) {
  return guarded([&] {
    Host& host = host_with_soil(terrain, "uf_ruts_export");
    required(path, "uf_ruts_export", "path");
    std::optional<Box> box;
    if (bounds != nullptr) box = {bounds[0], bounds[1], bounds[2], bounds[3]};
    write_rut_geotiff(copy_ruts(host.asker(), ground_of(host)), host.soil().grid,
                      host.view().text.data(), box, path);
  });
}
