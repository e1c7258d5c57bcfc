#include "runtime/soil/rut_keeper.hpp"

#include <mutex>

#include "base/error.hpp"
#include "base/os/thread.hpp"
#include "shm/mapping.hpp"

namespace underfoot {

namespace {

constexpr double kBusyRoundSeconds = 0.004, kIdleRoundSeconds = 0.01, kFailedRoundSeconds = 0.1;
constexpr double kIdleAfterSeconds = 2, kWarningSeconds = 10;
/// How many slots are looked at in a second. That goes round a pool of 64M in 30 ms.
constexpr double kSlotsSwept = 5e5;
constexpr size_t kRutBatchBytes = 256 << 10;
/// No cursor loses this many steps, so a larger count is garbage.
constexpr uint64_t kMostLostSteps = uint64_t{1} << 40;

}  // namespace

uint64_t count_lost_steps(const SoilView& soil) {
  uint64_t steps = 0;
  for (const RutRecord& record : std::span(soil.records, soil.plan.records)) {
    const uint64_t lost = record.lost.get();
    if (lost < kMostLostSteps) steps += lost;
  }
  return steps;
}

RutKeeper::RutKeeper(const RutKeeperSetup& setup, RutStore& store)
    : setup_(setup),
      pool_(setup.soil, setup.view.header->soil, store,
            std::bind_front(&RutKeeper::warn_seldom, this)),
      pager_(pool_, setup.view, setup.records, setup.horizon) {
  store.log().for_each_tile([this](RutKey key) { pager_.bring_in_if_room(key); });
}

void RutKeeper::warn_seldom(const std::string& message) {
  const double now = monotonic_seconds();
  std::erase_if(warned_at_,
                [now](const auto& said) { return now > said.second + kWarningSeconds; });
  if (setup_.warn && warned_at_.try_emplace(message, now).second) setup_.warn(message);
}

void RutKeeper::watch_for_lost_steps() {
  for (RutRecord& record : std::span(setup_.soil.records, setup_.soil.plan.records)) {
    if (record.lost.get() >= kMostLostSteps) record.lost.set(0);
  }
  const uint64_t lost = count_lost_steps(setup_.soil);
  if (lost > std::exchange(steps_lost_, lost)) {
    warn_seldom("some steps have left no rut, because the pool was full; give --soil more memory");
  }
}

double RutKeeper::step() {
  const std::lock_guard lock(mutex_);
  const double now = monotonic_seconds();
  const uint32_t slots = setup_.soil.plan.slots, resident = pool_.resident();
  try {
    watch_for_lost_steps();
    const double due = (now - std::exchange(swept_at_, now)) * kSlotsSwept + 1;
    const uint32_t first = next_slot_, count = static_cast<uint32_t>(std::min<double>(due, slots));
    next_slot_ = (first + count) % slots;
    const auto sweep = [&](const auto& visit) {
      for (uint32_t at = first; at < first + count; ++at) visit(at < slots ? at : at - slots);
    };
    sweep([this](uint32_t slot) { pool_.notice(slot); });
    pager_.watch_cursors(now);
    const bool has_moved = pager_.follow_cursors(now);
    if (has_moved || pool_.resident() != resident) active_at_ = now;
    pool_.merge_twins();
    // Saving and tidying can wait while clients may run out of slots.
    if (pager_.make_room()) return 0;
    if (setup_.is_shared) {
      pool_.scrub(now);
      sweep([this, now](uint32_t slot) { pool_.save_when_due(slot, now); });
    }
    if (now >= next_compaction_) {
      // This stays if the attempt fails, as it does on a full disk.
      next_compaction_ = now + kWarningSeconds;
      if (pool_.store().compact_a_little()) active_at_ = now;
      next_compaction_ = 0;
    }
  } catch (const Error& error) {
    warn_seldom(error.what());
    return kFailedRoundSeconds;
  }
  return now - active_at_ < kIdleAfterSeconds ? kBusyRoundSeconds : kIdleRoundSeconds;
}

bool RutKeeper::bring_in(RutKey key) noexcept {
  const os::Undisturbed undisturbed;
  try {
    const std::lock_guard lock(mutex_);
    while (pool_.store().compact_a_little()) continue;
    pager_.watch_cursors(monotonic_seconds());
    return pager_.demand(key);
  } catch (const std::exception&) {
    return false;
  }
}

RutBatch RutKeeper::read_after(RutKey key) {
  if (key.bits == 0) save();
  const std::lock_guard lock(mutex_);
  const RutLog& log = pool_.store().log();
  RutBatch batch{key, {}};
  while (batch.records.size() < kRutBatchBytes) {
    const std::optional<RutKey> group = log.group_after(batch.next);
    batch.next = group.value_or(RutKey{});
    if (!group) break;
    for (const RutKey tile : log.tiles_of(*group)) {
      const std::vector<uint8_t> record = log.record_of(tile);
      batch.records.insert(batch.records.end(), record.begin(), record.end());
    }
  }
  return batch;
}

void RutKeeper::merge(std::span<const uint8_t> records) {
  while (!records.empty()) {
    const RutRecordView record = take_rut_record(records);
    const RutDepths depths = record.depths();
    const std::lock_guard lock(mutex_);
    pool_.merge(record.key, depths);
    pager_.bring_in_if_room(record.key);
  }
}

void RutKeeper::reset() {
  const std::lock_guard lock(mutex_);
  pool_.reset();
}

void RutKeeper::save() {
  const std::lock_guard lock(mutex_);
  pool_.save_all();
}

}  // namespace underfoot
