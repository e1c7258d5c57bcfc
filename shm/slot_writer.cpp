#include "shm/slot_writer.hpp"

#include <algorithm>
#include <utility>

namespace underfoot {

SlotWriter::SlotWriter(const SlotTable& table, std::function<void()> after_store)
    : table_(table), after_store_(std::move(after_store)) {
  std::vector<bool> used(table_.slots);
  for (uint32_t slot = 0; slot < table_.slots; ++slot) {
    SlotHead& head = table_.heads[slot];
    if (head.sequence.get() % 2 != 0) {
      // The key goes first: with an even sequence it would vouch for a half-written page.
      head.key.set(kNoKey);
      stored();
      close(head);
    }
    if (head.key.get() == kNoKey) continue;
    ++pages_;
    for (const uint32_t link : slots_of(slot)) used.at(link) = true;
  }

  // An entry outlives its page if the writer died in between, and would block its place for ever.
  const size_t entries = (size_t{1} << (64 - table_.hash_shift)) + kMaxProbes;
  for (Shared<uint32_t>* entry = table_.entries; entry != table_.entries + entries; ++entry) {
    const uint32_t slot = entry->get();
    if (slot >= table_.slots || table_.heads[slot].key.get() == kNoKey) entry->set(kNoSlot);
  }
  for (uint32_t slot = table_.slots; slot-- > 0;) {
    if (!used[slot]) free_.push_back(slot);
  }
}

uint32_t SlotWriter::publish(const Page& page, const PageTops& tops) {
  const size_t sheets = page.sheets.size(), slots = slots_for(sheets, page.cuts.bytes());
  const std::vector<uint32_t> chain(free_.rbegin(), free_.rbegin() + static_cast<ptrdiff_t>(slots));
  free_.resize(free_.size() - slots);

  SlotHead& head = table_.heads[chain.front()];
  open(head);
  for (size_t s = 0; s < sheets; ++s) {
    fill(chain[s], page.sheets[s], s + 1 < sheets ? chain[s + 1] : kNoSlot, sheets);
  }
  const auto pyramid = std::bit_cast<std::array<int32_t, sizeof(HeightPyramid) / 4>>(tops.pyramid);
  copy_racing(reinterpret_cast<int32_t*>(&table_.sheets[chain.front()].pyramid), pyramid.data(),
              pyramid.size());
  fill_cuts(std::span(chain).subspan(sheets), page.cuts, tops.cells);
  head.cuts.set(slots > sheets ? chain[sheets] : kNoSlot);
  head.slots.set(static_cast<uint32_t>(slots));
  head.key.set(page.key.packed());
  stored();
  // The entry comes before the closing store, so that no whole page is ever left without one.
  enter_in_table(page.key.packed(), chain.front());
  close(head);
  ++pages_;
  return chain.front();
}

void SlotWriter::evict(uint32_t slot) {
  SlotHead& head = table_.heads[slot];
  Shared<uint32_t>* probe = table_.first_probe(head.key.get());
  open(head);
  head.key.set(kNoKey);
  stored();
  close(head);
  for (int step = 0; step < kMaxProbes; ++step) {
    if (probe[step].get() == slot) probe[step].set(kNoSlot);
  }
  stored();
  for (const uint32_t link : slots_of(slot)) free_.push_back(link);
  --pages_;
}

void SlotWriter::open(SlotHead& head) {
  head.sequence.add(1);
  // Pairs with the fence in is_unchanged(): no later store, to any slot, is seen before this one.
  std::atomic_thread_fence(std::memory_order_release);
  stored();
}

void SlotWriter::close(SlotHead& head) {
  // Pairs with the acquire in SlotTable::find().
  head.sequence.release(head.sequence.get() + 1);
  stored();
}

void SlotWriter::fill(uint32_t slot, const Sheet& sheet, uint32_t next, size_t sheets) {
  SlotHead& head = table_.heads[slot];
  copy_racing(table_.sheets[slot].posts.data(), sheet.posts.data(), sheet.posts.size());
  stored();
  const bool uniform = std::equal(sheet.cells.begin() + 1, sheet.cells.end(), sheet.cells.begin());
  if (!uniform)
    copy_racing(table_.sheets[slot].cells.data(), sheet.cells.data(), sheet.cells.size());
  stored();
  const uint16_t cell = uniform ? sheet.cells.front() : SlotHead::kVaried;
  copy_racing(&head.cell, &cell, 1);
  head.next.set(next);
  head.sheets.set(static_cast<uint16_t>(sheets));
  stored();
}

void SlotWriter::fill_cuts(std::span<const uint32_t> chain, const Cuts& cuts,
                           const CellTops& tops) {
  if (chain.empty()) return;
  std::vector<uint32_t> words((chain.size() * kCutSlotStride + kCutSlotOverlap) / 4);
  auto* bytes = reinterpret_cast<std::byte*>(words.data());
  CutDirectory directory{{}, {}, tops};
  std::ranges::copy(chain, directory.slots.begin());
  uint32_t end = sizeof directory, *start = directory.starts.data();
  Cuts::for_each_array(cuts, [&](const auto& array) {
    const std::span<const std::byte> own = std::as_bytes(std::span(array));
    std::ranges::copy(own, bytes + end);
    *start++ = std::exchange(end, end + own.size());
  });
  std::memcpy(bytes, &directory, sizeof directory);
  for (size_t k = 0; k < chain.size(); ++k) {
    copy_racing(reinterpret_cast<uint32_t*>(table_.sheets + chain[k]),
                &words[k * kCutSlotStride / 4], sizeof(SlotSheet) / 4);
    table_.heads[chain[k]].next.set(k + 1 < chain.size() ? chain[k + 1] : kNoSlot);
    stored();
  }
}

std::vector<uint32_t> SlotWriter::slots_of(uint32_t first) const {
  const SlotHead& head = table_.heads[first];
  std::vector<uint32_t> slots{first};
  while (slots.size() < head.slots.get()) {
    slots.push_back(slots.size() == head.sheets.get() ? head.cuts.get()
                                                      : table_.heads[slots.back()].next.get());
  }
  return slots;
}

void SlotWriter::enter_in_table(uint64_t key, uint32_t slot) {
  Shared<uint32_t>* probe = table_.first_probe(key);
  Shared<uint32_t>* vacant =
      std::find_if(probe, probe + kMaxProbes,
                   [](const Shared<uint32_t>& entry) { return entry.get() == kNoSlot; });
  // The table is at most an eighth full, so this happens to about one page in 10^9.
  if (vacant == probe + kMaxProbes) evict((--vacant)->get());
  vacant->set(slot);
  stored();
}

void SlotWriter::stored() const {
  if (after_store_) after_store_();
}

}  // namespace underfoot
