// The loader's half of the slot protocol. docs/internals/architecture.md gives the argument.
#pragma once

#include <functional>
#include <vector>

#include "shm/cut_slots.hpp"
#include "shm/slots.hpp"

namespace underfoot {

inline uint32_t slots_for(size_t sheets, size_t cut_bytes) {
  return sheets + cut_slots_for(cut_bytes);
}

/// The only writer of a slot table. It may die between any two stores: readers stay right, and the
/// next writer's constructor repairs what it left.
class SlotWriter {
 public:
  /// Takes over the table, new or abandoned, and keeps its whole pages. `after_store` runs after
  /// each store of the protocol, so that a test can stop the writer there.
  explicit SlotWriter(const SlotTable& table, std::function<void()> after_store = {});

  const SlotTable& table() const { return table_; }
  size_t free_slots() const { return free_.size(); }
  size_t pages() const { return pages_; }

  /// Makes a page that is not resident visible. Needs slots_for() free slots. Returns its first
  /// slot.
  uint32_t publish(const Page& page, const PageTops& tops);
  /// Withdraws the page whose first slot this is, and frees its slots.
  void evict(uint32_t slot);

 private:
  void open(SlotHead& head);
  void close(SlotHead& head);
  void fill(uint32_t slot, const Sheet& sheet, uint32_t next, size_t sheets);
  void fill_cuts(std::span<const uint32_t> chain, const Cuts& cuts, const CellTops& tops);
  /// Of the page whose first slot this is.
  std::vector<uint32_t> slots_of(uint32_t first) const;
  void enter_in_table(uint64_t key, uint32_t slot);
  void stored() const;

  SlotTable table_;
  std::function<void()> after_store_;
  std::vector<uint32_t> free_;
  size_t pages_ = 0;
};

}  // namespace underfoot
