#include "runtime/loader/demand_loader.hpp"

#include "base/os/thread.hpp"
#include "shm/mapping.hpp"

namespace underfoot {

DemandLoader::DemandLoader(const TerrainView& view, PageProvider& provider)
    : store_(view, provider, {}) {}

bool DemandLoader::load(uint64_t key) noexcept {
  const os::Undisturbed undisturbed;
  try {
    const std::lock_guard lock(mutex_);
    const SlotTable& table = store_.table();
    if (table.find(key)) return true;
    const double now = monotonic_seconds();
    if (store_.provider().slots(PageKey::unpack(key)) == 0 || store_.is_resting(key, now)) {
      return false;
    }
    // Slots fill in order, so going round them evicts the oldest page first.
    const auto oldest = [&] {
      for (uint32_t tried = 0; tried < table.slots; ++tried) {
        const uint32_t slot = std::exchange(next_victim_, (next_victim_ + 1) % table.slots);
        if (table.heads[slot].key.get() != kNoKey) return slot;
      }
      return kNoSlot;
    };
    return store_.load(key, now, oldest) != kNoSlot;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace underfoot
