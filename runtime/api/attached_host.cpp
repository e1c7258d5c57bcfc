#include "base/os/process.hpp"
#include "runtime/api/host.hpp"
#include "runtime/control/client.hpp"
#include "shm/attached_segments.hpp"

namespace underfoot {

namespace {

class AttachedHost final : public Host {
 public:
  AttachedHost(const char* name, const uf_options& options)
      : segments_(name), locked_(segments_.lock_memory(options.require_locked_memory != 0)) {}

  const TerrainView& view() const override { return segments_.view(); }
  std::span<CursorRecord> records() const override { return segments_.records(); }
  SoilView soil() const override { return segments_.soil(); }
  std::string subject() const override { return segments_.names().subject(); }
  int mode() const override { return UF_MODE_ATTACHED; }

  Ask asker() override {
    if (is_superseded()) {
      throw Error(Fault::loader_dead, subject() + "now serves another terrain; attach again");
    }
    if (!is_loader_alive()) {
      throw Error(Fault::loader_dead, subject() + "has gone; start `underfoot serve` again");
    }
    return server_asker(segments_.names().server, view().header->content_hash.data());
  }

  bool is_loader_alive() const override { return segments_.is_loader_alive(); }
  bool is_superseded() const override { return segments_.is_superseded(); }
  /// A fork does not inherit locks.
  bool is_memory_locked() const override { return locked_ && process_ == os::process_id(); }

  bool try_take(uint32_t record) override { return segments_.try_take(record); }
  void drop(uint32_t record) override { segments_.drop(record); }
  bool is_held(uint32_t record) const override { return segments_.is_held(record); }

 private:
  AttachedSegments segments_;
  bool locked_;
  int process_ = os::process_id();
};

}  // namespace

std::unique_ptr<Host> open_attached(const char* name, const uf_options& options) {
  return std::make_unique<AttachedHost>(name, options);
}

}  // namespace underfoot
