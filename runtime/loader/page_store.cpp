#include "runtime/loader/page_store.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace underfoot {

namespace {

constexpr double kFirstPauseSeconds = 0.5;
constexpr double kLongestPauseSeconds = 30;
constexpr size_t kMostWarnings = 20;

}  // namespace

PageStore::PageStore(const TerrainView& view, PageProvider& provider, Warn warn,
                     std::function<void()> after_store)
    : header_(*view.header),
      provider_(provider),
      warn_(std::move(warn)),
      writer_(view.slots, std::move(after_store)) {
  report();
}

uint32_t PageStore::load(uint64_t key, double now, const std::function<uint32_t()>& choose_victim) {
  try {
    provider_.fill(PageKey::unpack(key), page_);
  } catch (const Error& error) {
    note_failure(key, now, error.what());
    return kNoSlot;
  }
  bad_.erase(key);
  while (writer_.free_slots() < slots_for(page_.sheets.size(), page_.cuts.bytes())) {
    const uint32_t victim = choose_victim();
    if (victim == kNoSlot) {
      report();
      return kNoSlot;
    }
    writer_.evict(victim);
    header_.loader.pages_evicted.add(1);
  }
  measure_tops(page_, header_.surface, header_.lattice, tops_);
  const uint32_t slot = writer_.publish(page_, tops_);
  header_.loader.pages_loaded.add(1);
  report();
  return slot;
}

bool PageStore::is_resting(uint64_t key, double now) const {
  const auto found = bad_.find(key);
  return found != bad_.end() && now < found->second.retry_time;
}

void PageStore::note_failure(uint64_t key, double now, const std::string& message) {
  Failure& failure = bad_[key];
  if (failure.pause == 0 && warn_ && ++warnings_ <= kMostWarnings) {
    warn_(message + ". Answers there are coarse" +
          (warnings_ == kMostWarnings ? ". Further bad pages are only counted" : ""));
  }
  failure.pause = std::clamp(2 * failure.pause, kFirstPauseSeconds, kLongestPauseSeconds);
  failure.retry_time = now + failure.pause;
  report();
}

void PageStore::report() const {
  header_.loader.slots_used.set(table().slots - writer_.free_slots());
  header_.loader.pages_resident.set(writer_.pages());
  header_.loader.pages_bad.set(bad_.size());
  // Clients read this line in their loops, so it is written only when it changes.
  const uint32_t all = writer_.pages() == header_.pages && header_.pages > 0 ? 1 : 0;
  if (header_.all_resident.get() != all) header_.all_resident.release(all);
}

}  // namespace underfoot
