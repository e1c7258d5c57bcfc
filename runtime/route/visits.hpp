// The places that a search has reached. It reaches few of the leaves, so they are found by hash.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/route/leaf_rows.hpp"

namespace underfoot {

struct Visit {
  static constexpr uint32_t kNoParent = UINT32_MAX;

  int64_t cost = INT64_MAX;
  uint32_t key = 0, parent = kNoParent;
  Heading heading;  ///< By which it was reached.
  bool is_open = false;
};

class Visits {
 public:
  /// Good until the next one is added.
  Visit& operator[](uint32_t index) { return visits_[index]; }

  /// The index of the visit with this key. Indices count from 0, and never change.
  uint32_t find_or_add(uint32_t key) {
    if (2 * visits_.size() >= slots_.size()) grow();
    Slot& slot = slot_for(key);
    if (slot.index == kEmpty) {
      slot = {key, static_cast<uint32_t>(visits_.size())};
      visits_.emplace_back().key = key;
    }
    return slot.index;
  }

 private:
  static constexpr uint32_t kEmpty = UINT32_MAX;
  struct Slot {
    uint32_t key = 0, index = kEmpty;
  };

  Slot& slot_for(uint32_t key) {
    size_t at = key * 0x9E3779B97F4A7C15 >> (64 - bits_);
    while (slots_[at].index != kEmpty && slots_[at].key != key) at = (at + 1) & (slots_.size() - 1);
    return slots_[at];
  }

  void grow() {
    slots_.assign(size_t{1} << ++bits_, {});
    for (uint32_t index = 0; index < visits_.size(); ++index) {
      slot_for(visits_[index].key) = {visits_[index].key, index};
    }
  }

  std::vector<Visit> visits_;
  std::vector<Slot> slots_;
  int bits_ = 10;
};

}  // namespace underfoot
