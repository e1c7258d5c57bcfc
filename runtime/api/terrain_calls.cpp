// The C API's calls on a terrain.

#include <cmath>
#include <string>

#include "base/os/process.hpp"
#include "runtime/api/boundary.hpp"
#include "runtime/api/handles.hpp"
#include "shm/mapping.hpp"

using namespace underfoot;

namespace {

using Opener = std::unique_ptr<Host> (*)(const char*, const uf_options&);

uf_result open_with(Opener opener, const char* call, const char* parameter, const char* what,
                    const uf_options* options, uf_terrain** out) {
  return guarded([&] {
    required(out, call, "out") = nullptr;
    required(what, call, parameter);
    const uf_options given =
        options != nullptr ? read_required(options, call, "options") : uf_options{};
    *out = new uf_terrain(opener(what, given));
  });
}

const Host& host_of(const uf_terrain* terrain, const char* call) {
  return *required(terrain, call, "terrain").host;
}

bool is_locked_by_loader(const Host& host) {
  if (host.mode() != UF_MODE_ATTACHED) return host.is_memory_locked();
  return host.is_loader_alive() && host.view().header->loader.memory_locked.get() != 0;
}

}  // namespace

uf_result uf_open(const char* path, const uf_options* options, uf_terrain** out) {
  return open_with(open_embedded, "uf_open", "path", path, options, out);
}

uf_result uf_attach(const char* name, const uf_options* options, uf_terrain** out) {
  return open_with(open_attached, "uf_attach", "name", name, options, out);
}

void uf_close(uf_terrain* terrain) {
  const os::Undisturbed undisturbed;
  delete terrain;
}

const char* uf_version(void) {
  return UNDERFOOT_VERSION;
}

uf_result uf_info_get(const uf_terrain* terrain, uf_info* out) {
  return guarded([&] {
    const Host& host = host_of(terrain, "uf_info_get");
    const TerrainView& view = host.view();
    const TerrainHeader& header = *view.header;
    const Box bounds = header.lattice.box(header.finest_level, header.extent);
    write_sized(
        uf_info{.struct_size = 0,
                .crs = view.text.data(),
                .content_hash = header.content_hash.data(),
                .origin = {header.frame_origin[0], header.frame_origin[1], header.frame_origin[2]},
                .bounds = {bounds.xmin, bounds.ymin, bounds.xmax, bounds.ymax},
                .z_min = header.lowest,
                .z_max = header.highest,
                .base_spacing = header.lattice.base_spacing,
                .finest_spacing = header.lattice.spacing(header.finest_level),
                .pages = header.pages,
                .posts = header.posts,
                .zones = static_cast<uint32_t>(view.zones.size()),
                .materials = static_cast<uint32_t>(view.materials.size()),
                .surface = static_cast<int>(header.surface),
                .mode = host.mode(),
                .endless = view.recipe.empty() ? 0 : 1,
                .tolerance = header.tolerance},
        out, "uf_info_get");
  });
}

uf_result uf_material_get(const uf_terrain* terrain, uint16_t id, uf_material* out) {
  return guarded_in_real_time([&] {
    const Host& host = host_of(terrain, "uf_material_get");
    const TerrainView& view = host.view();
    if (id >= view.materials.size() || view.text[view.materials[id].name] == '\0') {
      throw Error(host.subject() + "has no material " + std::to_string(id));
    }
    const MaterialRecord& m = view.materials[id];
    const SoilLayer layer = m.soil.deepest_rut() > 0 ? m.soil.layer : SoilLayer{0, 0, 0, 0};
    write_sized(uf_material{0, &view.text[m.name], m.friction, m.friction_wet, m.rolling_resistance,
                            m.vegetation, m.soil.n, m.soil.kc, m.soil.kphi, m.soil.cohesion,
                            m.soil.friction_angle, m.soil.shear_modulus, layer.stiffness,
                            layer.damping, layer.depth, layer.wet_strength},
                out, "uf_material_get");
  });
}

uf_result uf_material_find(const uf_terrain* terrain, const char* name, uint16_t* id) {
  return guarded([&] {
    const Host& host = host_of(terrain, "uf_material_find");
    const TerrainView& view = host.view();
    const std::string wanted = &required(name, "uf_material_find", "name");
    for (size_t known = 0; known < view.materials.size() && !wanted.empty(); ++known) {
      if (wanted == &view.text[view.materials[known].name]) {
        required(id, "uf_material_find", "id") = static_cast<uint16_t>(known);
        return;
      }
    }
    throw Error(host.subject() + "has no material \"" + wanted + "\"; `underfoot info` lists them");
  });
}

uf_result uf_health_get(const uf_terrain* terrain, uf_health* out) {
  return guarded([&] {
    const Host& host = host_of(terrain, "uf_health_get");
    const TerrainHeader& header = *host.view().header;
    const LoaderReport& loader = header.loader;
    uint32_t cursors = 0;
    for (uint32_t record = 0; record < header.plan.max_cursors; ++record) {
      cursors += host.is_held(record) ? 1 : 0;
    }
    const bool blocking = host.mode() == UF_MODE_BLOCKING;
    const uint64_t waiting = loader.pages_waiting.get();
    const auto since = [](double time) { return std::max(0.0, monotonic_seconds() - time); };
    write_sized(uf_health{.struct_size = 0,
                          .loader_alive = host.is_loader_alive() ? 1 : 0,
                          .content_changed = host.is_superseded() ? 1 : 0,
                          .memory_locked = host.is_memory_locked() ? 1 : 0,
                          .all_resident = header.all_resident.get() != 0 ? 1 : 0,
                          .loader_silence_s = blocking ? 0 : since(loader.heartbeat.get()),
                          .loader_lag_s = waiting == 0 ? 0 : since(loader.waiting_since.get()),
                          .memory = header.plan.terrain_bytes + header.plan.cursor_bytes,
                          .slots = header.plan.slots,
                          .slots_used = loader.slots_used.get(),
                          .pages_resident = loader.pages_resident.get(),
                          .pages_waiting = waiting,
                          .pages_loaded = loader.pages_loaded.get(),
                          .pages_evicted = loader.pages_evicted.get(),
                          .pages_late = loader.pages_late.get(),
                          .pages_bad = loader.pages_bad.get(),
                          .cursors = cursors,
                          .max_cursors = header.plan.max_cursors,
                          .loader_starts = blocking ? 1 : loader.starts.get(),
                          .loader_pid = blocking ? os::process_id() : loader.pid.get(),
                          .loader_memory_locked = is_locked_by_loader(host) ? 1 : 0},
                out, "uf_health_get");
  });
}

uf_result uf_resident_pages(const uf_terrain* terrain, uf_page* out, size_t capacity,
                            size_t* count) {
  return guarded([&] {
    const TerrainView& view = host_of(terrain, "uf_resident_pages").view();
    const Lattice& lattice = view.header->lattice;
    if (capacity > 0) required(out, "uf_resident_pages", "out");
    size_t& found = required(count, "uf_resident_pages", "count") = 0;
    for (const SlotHead& head : std::span(view.slots.heads, view.slots.slots)) {
      const uint64_t packed = head.key.get();
      if (packed == kNoKey || found++ >= capacity) continue;
      const PageKey key = PageKey::unpack(packed);
      const Box box = lattice.box(key.level, key.cells());
      out[found - 1] = {{box.xmin, box.ymin, box.xmax, box.ymax}, lattice.spacing(key.level)};
    }
  });
}

uint32_t uf_generation(const uf_terrain* terrain) {
  return OverlayStamp{terrain->host->view().header->overlay.acquire()}.generation();
}

uf_result uf_cursor_status_get(const uf_terrain* terrain, uint32_t index, uf_cursor_status* out) {
  return guarded([&] {
    const Host& host = host_of(terrain, "uf_cursor_status_get");
    if (index >= host.records().size()) {
      throw Error(host.subject() + "has no cursor " + std::to_string(index) + ", only " +
                  std::to_string(host.records().size()));
    }
    uf_cursor_status status{};
    if (host.is_held(index)) {
      const TerrainHeader& header = *host.view().header;
      const CursorRecord& record = host.records()[index];
      const CursorReport& report = host.view().reports[index];
      const Point at =
          PositionScale::of(header.lattice, header.finest_level).point(record.last_query());
      status = {.struct_size = 0,
                .in_use = 1,
                .pid = static_cast<int32_t>(record.pid.get()),
                .x = at.x,
                .y = at.y,
                .vx = report.vx.get(),
                .vy = report.vy.get(),
                .queries = record.queries.get(),
                .coarse = record.coarse.get(),
                .outside = record.outside.get(),
                .bad_input = record.bad_input.get(),
                .pages_wanted = report.pages_wanted.get()};
    }
    write_sized(status, out, "uf_cursor_status_get");
  });
}
