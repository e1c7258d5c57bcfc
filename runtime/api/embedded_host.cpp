#include <atomic>
#include <optional>
#include <vector>

#include "base/error.hpp"
#include "base/os/process.hpp"
#include "runtime/api/embedded_events.hpp"
#include "runtime/api/host.hpp"
#include "runtime/loader/demand_loader.hpp"
#include "runtime/loader/loader_thread.hpp"
#include "shm/terrain_image.hpp"

namespace underfoot {

namespace {

/// The segments are private memory with the layout that a server gives them.
class EmbeddedHost final : public Host {
 public:
  EmbeddedHost(const char* path, const uf_options& options)
      : database_(path), provider_(provider_for(database_)), mode_(options.mode) {
    const SegmentPlan plan =
        plan_segments(database_, options.memory != 0 ? options.memory : kDefaultMemory,
                      options.max_cursors != 0 ? options.max_cursors : kDefaultMaxCursors);
    const bool real_time = mode_ == UF_MODE_REALTIME;
    terrain_ = Mapping::anonymous(plan.terrain_bytes, real_time);
    cursors_ = Mapping::anonymous(plan.cursor_bytes, real_time);
    const bool must_lock = options.require_locked_memory != 0;
    locked_ = (real_time || must_lock) && lock_segments(terrain_, cursors_, must_lock);
    view_ = write_terrain_image(database_, plan, terrain_.data());
    held_ = std::vector<std::atomic<bool>>(plan.max_cursors);
    if (real_time) {
      start_loader(options);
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
  std::string subject() const override { return database_.path().string() + ": "; }
  int mode() const override { return mode_; }
  DemandLoader* demand_loader() override { return demand_ ? &*demand_ : nullptr; }

  Ask asker() override { return std::bind_front(&EmbeddedEvents::answer, &events_); }
  EmbeddedEvents* embedded_events() override { return &events_; }

  bool is_loader_alive() const override { return !thread_ || thread_->is_running(); }
  bool is_memory_locked() const override { return locked_ && process_ == os::process_id(); }

  bool try_take(uint32_t record) override { return !held_[record].exchange(true); }
  void drop(uint32_t record) override { held_[record] = false; }
  bool is_held(uint32_t record) const override { return held_[record]; }

 private:
  void start_loader(const uf_options& options) {
    const double horizon = options.horizon_s != 0 ? options.horizon_s : kDefaultHorizon;
    check_horizon(horizon);
    loader_ = std::make_unique<Loader>(
        LoaderSetup{view_, records(), [this](uint32_t r) { return held_[r].load(); }, horizon},
        *provider_);
    loader_->preload();
    thread_.emplace(*loader_,
                    Scheduling{options.loader_priority,
                               options.loader_cpus != nullptr ? options.loader_cpus : ""});
  }

  Database database_;
  std::unique_ptr<PageProvider> provider_;
  int mode_;
  int process_ = os::process_id();
  Mapping terrain_, cursors_;
  bool locked_ = false;
  TerrainView view_;
  EmbeddedEvents events_{database_, view_};
  std::vector<std::atomic<bool>> held_;
  std::optional<DemandLoader> demand_;
  std::unique_ptr<Loader> loader_;
  std::optional<LoaderThread> thread_;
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
