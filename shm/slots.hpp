// Slots, and the reader's half of their protocol. docs/internals/architecture.md gives the
// argument.
#pragma once

#include <cstdint>

#include "format/page.hpp"
#include "shm/height_pyramid.hpp"
#include "shm/shared_value.hpp"

namespace underfoot {

inline constexpr uint32_t kNoSlot = UINT32_MAX;
inline constexpr uint64_t kNoKey = 0;
/// A page's slot is named by one of this many table entries, from the one that its key hashes to.
inline constexpr int kMaxProbes = 16;

/// A slot holds one sheet, or a part of a page's cuts. A page is a chain of slots for its sheets
/// and another for its cuts. Only the first sheet's slot has a key, and its sequence guards them
/// all.
struct alignas(32) SlotHead {
  /// As `cell`: the sheet's cells differ, so read them from the sheet.
  static constexpr uint16_t kVaried = 0xFFFF;

  /// Odd while the slot changes. Never reset: at 10^6 pages a second it wraps in 290,000 years.
  Shared<uint64_t> sequence;
  Shared<uint64_t> key;
  Shared<uint32_t> next;    ///< The next slot of the chain.
  Shared<uint16_t> sheets;  ///< Of the page.
  uint16_t cell;            ///< Every cell of this sheet, which saves a query a cache line.
  Shared<uint32_t> cuts;    ///< The first slot of the page's cuts, or kNoSlot.
  Shared<uint32_t> slots;   ///< Of the page, in both chains.
};
static_assert(sizeof(SlotHead) == 32);

struct alignas(64) SlotSheet : Sheet {
  HeightPyramid pyramid;  ///< Of the whole page, in its first slot.
};

/// A page that was resident when its slot had this sequence.
struct FoundPage {
  uint32_t slot = kNoSlot;
  uint64_t sequence = 0;

  explicit operator bool() const { return slot != kNoSlot; }
};

struct SlotTable {
  Shared<uint32_t>* entries = nullptr;  ///< Hints only: the slot's own key decides.
  SlotHead* heads = nullptr;
  SlotSheet* sheets = nullptr;
  uint32_t slots = 0;
  uint32_t hash_shift = 0;  ///< 64 - log2 of the entries, of which kMaxProbes more follow.

  Shared<uint32_t>* first_probe(uint64_t key) const noexcept {
    const uint64_t mixed = key * 0x9E3779B97F4A7C15;
    return entries + ((mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93 >> hash_shift);
  }

  /// Wait-free. What is then read from the page counts only if is_unchanged() holds afterwards.
  FoundPage find(uint64_t key) const noexcept {
    const Shared<uint32_t>* probe = first_probe(key);
    for (int step = 0; step < kMaxProbes; ++step) {
      const uint32_t slot = probe[step].get();
      if (slot >= slots) continue;
      const uint64_t sequence = heads[slot].sequence.acquire();
      if (heads[slot].key.get() == key && sequence % 2 == 0) return {slot, sequence};
    }
    return {};
  }
};

/// Whether everything read from a page since it was found with this sequence is of that page.
inline bool is_unchanged(const SlotHead& head, uint64_t sequence) noexcept {
  // Pairs with the fence in SlotWriter::open: a read that saw a new value now sees a new sequence.
  std::atomic_thread_fence(std::memory_order_acquire);
  return head.sequence.get() == sequence;
}

}  // namespace underfoot
