// A terrain whose loader a test steps by hand, on a simulated clock.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/api/handles.hpp"
#include "runtime/control/requests.hpp"
#include "runtime/loader/loader.hpp"
#include "shm/terrain_image.hpp"

namespace underfoot::testing {

class SteppedTerrain {
 public:
  /// Each page takes `seconds_per_page` of simulated time to read.
  SteppedTerrain(const std::filesystem::path& path, uint64_t memory,
                 double horizon = kDefaultHorizon, double seconds_per_page = 2e-4) {
    auto host = std::make_unique<SteppedHost>(path, memory, horizon, seconds_per_page);
    host_ = host.get();
    terrain_ = std::make_unique<uf_terrain>(std::move(host));
  }

  uf_cursor* new_cursor() { return &terrain_->create_cursor(); }
  const TerrainView& view() const { return host_->view(); }
  uf_health health() const {
    uf_health health{};
    health.struct_size = sizeof health;
    uf_health_get(terrain_.get(), &health);
    return health;
  }

  /// Lets the loader work, and sleep as it would, for this much more simulated time.
  void run_loader(double seconds) {
    until_ += seconds;
    while (host_->now < until_) {
      const double sleep = host_->loader->step();
      host_->now += sleep + 1e-5;
    }
  }

 private:
  struct SteppedHost final : Host, PageProvider {
    SteppedHost(const std::filesystem::path& path, uint64_t memory, double horizon,
                double page_seconds)
        : database(path),
          file(provider_for(database)),
          plan(plan_segments(database, memory, 32)),
          terrain(Mapping::anonymous(plan.terrain_bytes, true)),
          cursors(Mapping::anonymous(plan.cursor_bytes, true)),
          image(write_terrain_image(database, plan, terrain.data())),
          held(plan.max_cursors),
          seconds_per_page(page_seconds) {
      loader.emplace(LoaderSetup{image,
                                 records(),
                                 [this](uint32_t r) { return is_held(r); },
                                 horizon,
                                 {},
                                 [this] { return now; }},
                     *this);
    }

    const TerrainView& view() const override { return image; }
    std::span<CursorRecord> records() const override {
      return {static_cast<CursorRecord*>(cursors.data()), plan.max_cursors};
    }
    SoilView soil() const override { return {}; }
    std::string subject() const override { return "stepped: "; }
    int mode() const override { return UF_MODE_REALTIME; }
    Ask asker() override { return {}; }
    bool is_loader_alive() const override { return true; }
    bool is_memory_locked() const override { return false; }
    bool try_take(uint32_t record) override { return held[record] = true; }
    void drop(uint32_t record) override { held[record] = false; }
    bool is_held(uint32_t record) const override { return held[record]; }

    uint32_t slots(PageKey key) const override { return file->slots(key); }
    void fill(PageKey key, Page& out) override {
      now += seconds_per_page;
      file->fill(key, out);
    }
    std::vector<PageKey> all_pages_within(size_t slots) const override {
      return file->all_pages_within(slots);
    }

    Database database;
    std::unique_ptr<PageProvider> file;
    SegmentPlan plan;
    Mapping terrain, cursors;
    TerrainView image;
    std::vector<bool> held;
    double seconds_per_page, now = 0;
    std::optional<Loader> loader;
  };

  SteppedHost* host_;
  std::unique_ptr<uf_terrain> terrain_;
  double until_ = 0;
};

}  // namespace underfoot::testing
