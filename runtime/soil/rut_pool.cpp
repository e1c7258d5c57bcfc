#include "runtime/soil/rut_pool.hpp"

#include <numeric>

#include "base/error.hpp"
#include "shm/rut_writer.hpp"

namespace underfoot {

namespace {

/// A tile is saved this long after its last change, or after its first that is not saved.
constexpr double kQuietSeconds = 0.1, kUnsavedSeconds = 2;
constexpr uint32_t kSlotsInScrub = 8;
/// How many homes are checked in a second.
constexpr double kHomesScrubbed = 5e5;

uint32_t sum_of(const RutDepths& depths) {
  return std::accumulate(depths.begin(), depths.end(), 0U);
}

RutDepths deeper_of(RutDepths a, const RutDepths& b) {
  for (uint32_t node = 0; node < kRutTileNodes; ++node) a[node] = std::max(a[node], b[node]);
  return a;
}

}  // namespace

RutPool::RutPool(const SoilView& soil, SoilReport& report, RutStore& store, Warn warn)
    : soil_(soil), report_(report), store_(store), warn_(std::move(warn)), seen_(soil.plan.slots) {
  for (uint32_t slot = 0; slot < soil_.plan.slots; ++slot) notice(slot);
  rebuild_homes();
  report_.resident.set(resident_);
  report_.stored.set(store_.log().tiles());
}

void RutPool::remember(uint32_t slot, RutKey key) {
  resident_ += (key.bits != 0 ? 1 : 0) - (seen_[slot].key.bits != 0 ? 1 : 0);
  seen_[slot] = {.key = key};
  report_.resident.set(resident_);
}

void RutPool::notice(uint32_t slot) {
  const uint64_t state = soil_.slots[slot].state.load();
  const RutKey key{state & RutKey::kMask}, known = seen_[slot].key;
  if (known.bits == 0 ? state == rut_state::kFree : rut_state::holds(state, known)) return;

  const int probe = key.bits != 0 && rut_state::holds(state, key) ? probe_of(soil_, key, slot) : -1;
  if (known.bits != 0) note_garbage();
  if (probe < 0) {
    // A tile that a dead pager had retired is in the store. Anything else is garbage.
    if (known.bits == 0 && state != (rut_state::kWiping | key.bits)) has_garbage_ = true;
    remember(slot, {});
    return wipe_slot(soil_, slot);
  }
  remember(slot, key);
  std::atomic<uint64_t>& probes = soil_.homes[soil_.home_of(key)].probes;
  const uint64_t others = probes.fetch_or(uint64_t{1} << probe) & ~(uint64_t{1} << probe);
  if (others != 0) twinned_.push_back(key);
  complete(slot);
}

/// Clients use the first slot that has a key, so the others' ruts have to go there.
void RutPool::evict_twins(RutKey key) {
  const SoilView::Found first = soil_.find(key);
  const uint32_t home = soil_.home_of(key);
  for (uint64_t probes = soil_.homes[home].probes.load(); probes != 0; probes &= probes - 1) {
    const uint32_t slot = soil_.slot_at(home, std::countr_zero(probes));
    if (!first || slot == first.slot || seen_[slot].key != key) continue;
    if (!evict(slot)) twinned_.push_back(key);
    if (seen_[first.slot].key == key) complete(first.slot);
  }
}

/// Clears any garbage in the tile. One word of garbage in 4096 passes for a depth, so a word next
/// to garbage is not trusted either.
RutDepths RutPool::read(uint32_t slot) {
  std::array<uint32_t, kRutTileNodes>& nodes = soil_.tiles[slot].nodes;
  const RutCode code(seen_[slot].key);
  RutDepths words, depths;
  copy_racing(words.data(), nodes.data(), words.size());
  const auto is_garbage = [&](uint32_t node) { return depths[node] == 0 && words[node] != 0; };
  uint32_t garbage = 0;
  for (uint32_t node = 0; node < kRutTileNodes; ++node) {
    depths[node] = code.depth_of(words[node]);
    garbage += is_garbage(node) ? 1 : 0;
  }
  if (garbage == 0) return depths;

  note_garbage();
  RutDepths trusted = depths;
  for (uint32_t node = 0; node < kRutTileNodes; ++node) {
    if (is_garbage(node) || is_garbage((node + 1) % kRutTileNodes) ||
        is_garbage((node - 1) % kRutTileNodes)) {
      trusted[node] = 0;
      replace_node(nodes[node], words[node], 0);
    }
  }
  return trusted;
}

RutDepths RutPool::stored(RutKey key) {
  try {
    return store_.depths_of(key);
  } catch (const Error& error) {
    if (error.fault() != Fault::format) throw;
    const Point corner =
        soil_.grid.metres(key.column() * double{kRutTileCells}, key.row() * double{kRutTileCells});
    report_.damaged.add(1);
    warn_(store_.path().string() + ": the ruts near " + std::to_string(std::lround(corner.x)) +
          "," + std::to_string(std::lround(corner.y)) + " are lost, because " + error.what() +
          "; check the disk, and let nothing else write the file");
    put(key, {});
    return {};
  }
}

void RutPool::put(RutKey key, const RutDepths& depths) {
  store_.put(key, depths);
  report_.stored.set(store_.log().tiles());
}

void RutPool::deepen(uint32_t slot, const RutDepths& depths) {
  const RutCode code(seen_[slot].key);
  for (uint32_t node = 0; node < kRutTileNodes; ++node) {
    while (depths[node] != 0 && !deepen_node(soil_.tiles[slot].nodes[node], code, depths[node])) {
    }
  }
}

void RutPool::complete(uint32_t slot) {
  const RutDepths depths = stored(seen_[slot].key);
  deepen(slot, depths);
  seen_[slot].sum = sum_of(depths);
  soil_.slots[slot].state.fetch_or(rut_state::kWhole);
}

/// Gives both the slot and the store the deeper of their depths. Returns whether there are any.
bool RutPool::reconcile(uint32_t slot) {
  Seen& seen = seen_[slot];
  const uint32_t changes = soil_.slots[slot].changes.load(std::memory_order_acquire);
  const RutDepths in_pool = read(slot), in_store = stored(seen.key);
  const RutDepths both = deeper_of(in_pool, in_store);
  if (both != in_store) put(seen.key, both);
  if (both != in_pool) deepen(slot, both);
  soil_.slots[slot].saved.set(changes);
  seen.sum = sum_of(both), seen.unsaved_since = 0;
  return seen.sum != 0;
}

void RutPool::save_when_due(uint32_t slot, double now) {
  Seen& seen = seen_[slot];
  const uint32_t changes = soil_.slots[slot].changes.load(std::memory_order_relaxed);
  if (seen.key.bits == 0 || changes == soil_.slots[slot].saved.get()) return;
  if (std::exchange(seen.changes, changes) != changes) seen.changed_at = now;
  if (seen.unsaved_since == 0) seen.unsaved_since = now;
  if (now - seen.changed_at >= kQuietSeconds || now - seen.unsaved_since >= kUnsavedSeconds) {
    reconcile(slot);
  }
}

/// The sum shows the work of a client that died before it could count its change.
bool RutPool::is_unsaved(uint32_t slot) {
  return soil_.slots[slot].changes.load() != soil_.slots[slot].saved.get() ||
         sum_of(read(slot)) != seen_[slot].sum;
}

void RutPool::save_all() {
  for (uint32_t slot = 0; slot < soil_.plan.slots; ++slot) {
    notice(slot);
    if (seen_[slot].key.bits != 0 && is_unsaved(slot)) reconcile(slot);
  }
}

void RutPool::scrub_slot(uint32_t slot) {
  notice(slot);
  const RutKey key = seen_[slot].key;
  if (key.bits == 0) return;
  if (!soil_.find(key)) has_garbage_ = true;
  if (sum_of(read(slot)) != seen_[slot].sum) reconcile(slot);
}

void RutPool::scrub(double now) {
  for (uint32_t count = 0; count < kSlotsInScrub; ++count) {
    scrub_slot(std::exchange(next_scrubbed_, (next_scrubbed_ + 1) % soil_.plan.slots));
  }
  if (now >= next_filter_check_) {
    next_filter_check_ = now + soil_.plan.homes / kHomesScrubbed;
    uint64_t sum = 0;
    for (const RutHome& home : std::span(soil_.homes, soil_.plan.homes))
      sum += home.paged_out.get();
    has_garbage_ = has_garbage_ || sum != filter_sum_;
  }
  if (!has_garbage_) return;
  for (uint32_t slot = 0; slot < soil_.plan.slots; ++slot) scrub_slot(slot);
  rebuild_homes();
  has_garbage_ = false;
  warn_(
      "a client has written garbage over the soil segment; the ruts are restored as they were "
      "last saved, at most 2 s ago");
}

void RutPool::merge_twins() {
  for (const RutKey key : std::exchange(twinned_, {})) evict_twins(key);
}

void RutPool::note_garbage() {
  report_.damaged.add(1);
  has_garbage_ = true;
}

void RutPool::mark_paged_out(RutKey key) {
  Shared<uint64_t>& filter = soil_.homes[soil_.home_of(key)].paged_out;
  const uint64_t before = filter.get(), after = before | RutHome::filter_bits(key.hash());
  filter.release(after);
  filter_sum_ += after - before;
}

void RutPool::rebuild_homes() {
  std::vector<uint64_t> filters(soil_.plan.homes);
  store_.log().for_each_tile(
      [&](RutKey key) { filters[soil_.home_of(key)] |= RutHome::filter_bits(key.hash()); });
  filter_sum_ = std::accumulate(filters.begin(), filters.end(), uint64_t{0});
  for (uint32_t home = 0; home < soil_.plan.homes; ++home) {
    // Looking first leaves memory alone that blocking mode has never touched.
    RutHome& mended = soil_.homes[home];
    if (mended.paged_out.get() != filters[home]) mended.paged_out.release(filters[home]);
    for (uint64_t probes = mended.probes.load(); probes != 0; probes &= probes - 1) {
      // If a client claims that slot just now, notice() sets the bit again.
      const uint64_t state =
          soil_.slots[soil_.slot_at(home, std::countr_zero(probes))].state.load();
      if (state == rut_state::kFree || soil_.home_of({state & RutKey::kMask}) != home) {
        mended.probes &= ~(probes & (0 - probes));
      }
    }
  }
  for (uint32_t slot = 0; slot < soil_.plan.slots; ++slot) {
    const RutKey key = seen_[slot].key;
    if (key.bits == 0) continue;
    soil_.homes[soil_.home_of(key)].probes |= uint64_t{1} << probe_of(soil_, key, slot);
  }
}

bool RutPool::bring_in(RutKey key) {
  SoilView::Found found = soil_.find(key);
  const bool is_new = !found;
  if (is_new && !(found = claim_tile(soil_, key))) return false;
  // This completes a new tile. One that is still not whole met a file that could not be read.
  notice(found.slot);
  if (seen_[found.slot].key != key) return false;
  if ((soil_.slots[found.slot].state.load() & rut_state::kWhole) == 0) complete(found.slot);
  if (is_new && seen_[found.slot].sum != 0) report_.paged_in.add(1);
  return true;
}

bool RutPool::evict(uint32_t slot) {
  notice(slot);
  const RutKey key = seen_[slot].key;
  if (key.bits == 0 || !close_tile(soil_, slot, key)) return false;
  const bool has_ruts = is_unsaved(slot) ? reconcile(slot) : seen_[slot].sum != 0;
  if (has_ruts) mark_paged_out(key);
  if (!retire_tile(soil_, slot, key)) return false;
  wipe_slot(soil_, slot);
  remember(slot, {});
  if (has_ruts) report_.paged_out.add(1);
  return true;
}

void RutPool::merge(RutKey key, const RutDepths& depths) {
  const RutDepths before = stored(key), after = deeper_of(before, depths);
  if (after == before) return;
  put(key, after);
  mark_paged_out(key);
  const SoilView::Found found = soil_.find(key);
  if (found && seen_[found.slot].key == key) complete(found.slot);
}

void RutPool::reset() {
  store_.clear();
  report_.stored.set(0);
  for (uint32_t slot = 0; slot < soil_.plan.slots; ++slot) {
    notice(slot);
    if (seen_[slot].key.bits == 0) continue;
    // A tile that a wheel is on cannot be evicted, so each is first cleared where it is.
    for (uint32_t& node : soil_.tiles[slot].nodes) __atomic_store_n(&node, 0, __ATOMIC_RELAXED);
    seen_[slot].sum = 0;
    evict(slot);
  }
  rebuild_homes();
}

}  // namespace underfoot
