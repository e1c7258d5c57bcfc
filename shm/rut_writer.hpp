// The writers' half of the soil protocol: a client that deepens a rut, and the pager that evicts
// a tile. docs/internals/architecture.md gives the argument, and tests/model/soil.pml checks it.
#pragma once

#include "shm/soil.hpp"

namespace underfoot {

/// Takes a free slot for a tile that find() has missed. Wait-free. Empty if every probe is taken.
/// A client must have the key pinned.
SoilView::Found claim_tile(const SoilView& soil, RutKey key) noexcept;

/// False if the node no longer holds what was `seen`.
inline bool replace_node(uint32_t& node, uint32_t seen, uint32_t word) noexcept {
  return __atomic_compare_exchange_n(&node, &seen, word, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

/// Makes a node at least this deep. Wait-free: it gives up, and returns false, only if other
/// writers change that very node between its read and its write 16 times in a row.
bool deepen_node(uint32_t& node, RutCode code, uint32_t depth) noexcept;

/// A client's hold on one tile, which the pager does not evict meanwhile. A cursor has one at a
/// time. If its process dies or stalls, that one tile stays resident and nothing else happens.
class PinnedTile {
 public:
  PinnedTile(const RutReader& ruts, RutKey key) noexcept;
  PinnedTile(const PinnedTile&) = delete;
  PinnedTile& operator=(const PinnedTile&) = delete;
  ~PinnedTile();

  RutCode code() const noexcept { return code_; }
  /// Null while the pool has no such tile.
  const uint32_t* nodes() const noexcept { return nodes_; }
  /// False if some of its ruts may be paged out.
  bool is_known() const noexcept { return is_known_; }
  /// Whether a depth could not be kept.
  bool has_lost() const noexcept { return has_lost_; }

  /// Deepens those of the four nodes from `first` whose bits are set in `which`. They were `seen`,
  /// and `words` are deeper. It takes a slot first if the tile has none.
  void deepen(uint32_t first, unsigned which, const uint32_t* seen,
              const uint32_t* words) noexcept {
    if (nodes_ == nullptr && (has_lost_ || !make())) return;
    has_written_ = true;
    uint32_t* nodes = nodes_ + first;
#pragma GCC unroll 4
    for (unsigned at = 0; at < 4; ++at) {
      if ((which >> at & 1) == 0 || replace_node(nodes[at], seen[at], words[at])) continue;
      if (!deepen_node(nodes[at], code_, code_.depth_of(words[at]))) has_lost_ = true;
    }
  }

 private:
  void look_up() noexcept;
  bool make() noexcept;
  void use(const SoilView::Found& found) noexcept;

  const RutReader& ruts_;
  RutKey key_;
  RutCode code_;
  RutSlot* slot_ = nullptr;
  uint32_t* nodes_ = nullptr;
  bool is_known_ = true, has_written_ = false, has_lost_ = false;
};

// ---- The pager's steps, in the order of an eviction. There is one pager at a time. ----

/// The probe by which a tile with this key is in this slot, or -1 if there is none.
int probe_of(const SoilView& soil, RutKey key, uint32_t slot) noexcept;

/// Marks a live tile as closing. False if a client has it pinned. After true, its nodes have every
/// depth that a client will write, unless one opens it again.
bool close_tile(const SoilView& soil, uint32_t slot, RutKey key) noexcept;
/// Takes a closed tile from the clients, once the file and the filter have it. False if a client
/// has opened it again.
bool retire_tile(const SoilView& soil, uint32_t slot, RutKey key) noexcept;
/// Clears and frees a slot whose tile is retired, or that holds garbage.
void wipe_slot(const SoilView& soil, uint32_t slot) noexcept;

}  // namespace underfoot
