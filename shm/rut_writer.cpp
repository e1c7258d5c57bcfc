#include "shm/rut_writer.hpp"

namespace underfoot {

namespace {

/// Opens a closing tile again. False if the pager has retired it first. Should the pager close it
/// once more, it will see this client's pin.
bool keep_open(RutSlot& slot, uint64_t state, RutKey key) noexcept {
  return (state & rut_state::kClosing) == 0 ||
         rut_state::holds(slot.state.fetch_and(~rut_state::kClosing), key);
}

}  // namespace

SoilView::Found claim_tile(const SoilView& soil, RutKey key) noexcept {
  const uint32_t home = soil.home_of(key);
  const uint64_t claimed = rut_state::kLive | key.bits;
  for (int probe = 0; probe < kRutProbes; ++probe) {
    const uint32_t slot = soil.slot_at(home, probe);
    uint64_t state = soil.slots[slot].state.load();
    if (state == rut_state::kFree &&
        soil.slots[slot].state.compare_exchange_strong(state, claimed)) {
      state = claimed;
    }
    // Another writer may have claimed it a moment ago, or have died before it could tell the home.
    if (!rut_state::holds(state, key) || !keep_open(soil.slots[slot], state, key)) continue;
    // The filter is read only now, because the tile may have been evicted just before the claim.
    if (!soil.may_be_paged_out(key)) state = soil.slots[slot].state |= rut_state::kWhole;
    soil.homes[home].probes.fetch_or(uint64_t{1} << probe);
    return {slot, state & ~rut_state::kClosing, 0};
  }
  return {};
}

bool deepen_node(uint32_t& node, RutCode code, uint32_t depth) noexcept {
  constexpr int kAttempts = 16;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const uint32_t seen = read_racing(&node);
    if (code.depth_of(seen) >= depth || replace_node(node, seen, code.word_of(depth))) return true;
  }
  return false;
}

PinnedTile::PinnedTile(const RutReader& ruts, RutKey key) noexcept
    : ruts_(ruts), key_(key), code_(key) {
  // This store and the load of the state are sequentially consistent, as are the pager's in
  // close_tile(). So the pager sees the pin, or this client sees the tile closing.
  ruts.record->pinned.store(key.bits);
  look_up();
  if (!is_known_ && ruts.demand != nullptr && ruts.demand->bring_in(key)) look_up();
  if (!is_known_) ruts.record->missed.set(key.bits);
}

PinnedTile::~PinnedTile() {
  if (has_written_) slot_->changes.fetch_add(1, std::memory_order_release);
  ruts_.record->pinned.store(0, std::memory_order_release);
}

void PinnedTile::look_up() noexcept {
  use(ruts_.soil.find(key_));
  if (nodes_ == nullptr) is_known_ = !ruts_.soil.may_be_paged_out(key_);
}

bool PinnedTile::make() noexcept {
  if (ruts_.demand == nullptr) {
    use(claim_tile(ruts_.soil, key_));
  } else if (ruts_.demand->bring_in(key_)) {
    look_up();
  }
  has_lost_ = nodes_ == nullptr;
  return !has_lost_;
}

void PinnedTile::use(const SoilView::Found& found) noexcept {
  if (!found || !keep_open(ruts_.soil.slots[found.slot], found.state, key_)) return;
  slot_ = &ruts_.soil.slots[found.slot];
  nodes_ = ruts_.soil.tiles[found.slot].nodes.data();
  is_known_ = found.is_whole();
}

int probe_of(const SoilView& soil, RutKey key, uint32_t slot) noexcept {
  const uint32_t home = soil.home_of(key);
  for (int probe = 0; probe < kRutProbes; ++probe) {
    if (soil.slot_at(home, probe) == slot) return probe;
  }
  return -1;
}

bool close_tile(const SoilView& soil, uint32_t slot, RutKey key) noexcept {
  soil.slots[slot].state.fetch_or(rut_state::kClosing);
  return std::none_of(soil.records, soil.records + soil.plan.records,
                      [key](const RutRecord& record) { return record.pinned.load() == key.bits; });
}

bool retire_tile(const SoilView& soil, uint32_t slot, RutKey key) noexcept {
  uint64_t state = soil.slots[slot].state.load();
  return (state & rut_state::kClosing) != 0 &&
         soil.slots[slot].state.compare_exchange_strong(state, rut_state::kWiping | key.bits);
}

void wipe_slot(const SoilView& soil, uint32_t slot) noexcept {
  static constexpr RutTile kFlat{};
  RutSlot& head = soil.slots[slot];
  const RutKey key{head.state.load() & RutKey::kMask};
  head.state.store(rut_state::kWiping | key.bits);
  // Two probes of one home may lead to the same slot.
  const uint32_t home = soil.home_of(key);
  for (uint64_t probes = soil.homes[home].probes.load(); probes != 0; probes &= probes - 1) {
    const int probe = std::countr_zero(probes);
    if (soil.slot_at(home, probe) == slot) soil.homes[home].probes &= ~(uint64_t{1} << probe);
  }
  head.wipes.release(head.wipes.get() + 1);
  std::atomic_thread_fence(std::memory_order_release);
  copy_racing(soil.tiles[slot].nodes.data(), kFlat.nodes.data(), kRutTileNodes);
  head.changes.store(0);
  head.saved.set(0);
  head.state.store(rut_state::kFree);
}

}  // namespace underfoot
