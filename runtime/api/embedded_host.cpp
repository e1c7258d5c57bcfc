#include <atomic>
#include <optional>
#include <vector>

#include "base/error.hpp"
#include "base/os/process.hpp"
#include "runtime/api/embedded_events.hpp"
#include "runtime/api/host.hpp"
#include "runtime/control/rut_requests.hpp"
#include "runtime/loader/demand_loader.hpp"
#include "runtime/loader/loader.hpp"
#include "runtime/loader/loader_thread.hpp"
#include "shm/soil_segment.hpp"
#include "shm/terrain_image.hpp"

namespace underfoot {

namespace {

/// The segments are private memory with the layout that a server gives them.
class EmbeddedHost final : public Host {
 public:
  EmbeddedHost(const char* path, const uf_options& options)
      : database_(path), provider_(provider_for(database_)), mode_(options.mode) {
    SegmentPlan plan =
        plan_segments(database_, options.memory != 0 ? options.memory : kDefaultMemory,
                      options.max_cursors != 0 ? options.max_cursors : kDefaultMaxCursors);
    plan.soil = plan_soil(options.soil_memory, options.soil_spacing, plan.max_cursors);
    const bool real_time = mode_ == UF_MODE_REALTIME;
    terrain_ = Mapping::anonymous(plan.terrain_bytes, real_time);
    cursors_ = Mapping::anonymous(plan.cursor_bytes, real_time);
    if (plan.soil.bytes != 0) soil_ = Mapping::anonymous(plan.soil.bytes, real_time);
    const bool must_lock = options.require_locked_memory != 0;
    locked_ = (real_time || must_lock) && lock_segments({cursors_, terrain_, soil_}, must_lock);
    view_ = write_terrain_image(database_, plan, terrain_.data());
    held_ = std::vector<std::atomic<bool>>(plan.max_cursors);
    const double horizon = options.horizon_s != 0 ? options.horizon_s : kDefaultHorizon;
    if (plan.soil.bytes != 0) {
      rut_store_.emplace(RutGround{database_.content_hash(), plan.soil.spacing});
      rut_keeper_.emplace(RutKeeperSetup{view_, soil(), records(), real_time ? horizon : 0},
                          *rut_store_);
    }
    if (real_time) {
      start_loader(options, horizon);
    } else {
      demand_.emplace(view_, *provider_);
    }
  }

  ~EmbeddedHost() override {
    if (!thread_ || process_ == os::process_id()) return;
    // The fork may have caught the loader's thread between two stores, so its heap is not sound.
    [[maybe_unused]] const Loader* abandoned_loader = loader_.release();
    [[maybe_unused]] const PageProvider* abandoned_provider = provider_.release();
  }

  const TerrainView& view() const override { return view_; }
  std::span<CursorRecord> records() const override {
    return {static_cast<CursorRecord*>(cursors_.data()), held_.size()};
  }
  SoilView soil() const override { return view_.soil_in(soil_.data()); }
  std::string subject() const override { return database_.path().string() + ": "; }
  int mode() const override { return mode_; }
  DemandLoader* demand_loader() override { return demand_ ? &*demand_ : nullptr; }
  RutDemand* rut_demand() override { return demand_ && rut_keeper_ ? &*rut_keeper_ : nullptr; }

  Ask asker() override {
    return [this](RequestKind kind, const Bytes& question) {
      return is_about_ruts(kind) && rut_keeper_ ? answer_about_ruts(*rut_keeper_, kind, question)
                                                : events_.answer(kind, question);
    };
  }
  EmbeddedEvents* embedded_events() override { return &events_; }

  bool is_loader_alive() const override { return !thread_ || thread_->is_running(); }
  bool is_memory_locked() const override { return locked_ && process_ == os::process_id(); }

  bool try_take(uint32_t record) override { return !held_[record].exchange(true); }
  void drop(uint32_t record) override { held_[record] = false; }
  bool is_held(uint32_t record) const override { return held_[record]; }

 private:
  void start_loader(const uf_options& options, double horizon) {
    check_horizon(horizon);
    loader_ = std::make_unique<Loader>(
        LoaderSetup{view_, records(), [this](uint32_t r) { return held_[r].load(); }, horizon},
        *provider_);
    loader_->preload();
    const Scheduling scheduling{options.loader_priority,
                                options.loader_cpus != nullptr ? options.loader_cpus : ""};
    thread_.emplace([this] { return loader_->step(); }, "uf-loader", scheduling);
    if (rut_keeper_) {
      rut_thread_.emplace([this] { return rut_keeper_->step(); }, "uf-ruts", scheduling);
    }
  }

  Database database_;
  std::unique_ptr<PageProvider> provider_;
  int mode_;
  int process_ = os::process_id();
  Mapping terrain_, cursors_, soil_;
  bool locked_ = false;
  TerrainView view_;
  EmbeddedEvents events_{database_, view_};
  std::vector<std::atomic<bool>> held_;
  std::optional<DemandLoader> demand_;
  std::unique_ptr<Loader> loader_;
  std::optional<RutStore> rut_store_;
  std::optional<RutKeeper> rut_keeper_;
  std::optional<LoaderThread> thread_, rut_thread_;
};

}  // namespace

std::unique_ptr<Host> open_embedded(const char* path, const uf_options& options) {
  if (options.mode != UF_MODE_BLOCKING && options.mode != UF_MODE_REALTIME) {
    throw Error("uf_open: mode " + std::to_string(options.mode) +
                " is not one of its own; use UF_MODE_BLOCKING or UF_MODE_REALTIME");
  }
  return std::make_unique<EmbeddedHost>(path, options);
}

}  // namespace underfoot
