// How a page's cut cells lie in slots, and how a query reads them there.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <optional>

#include "format/cuts.hpp"
#include "shm/slots.hpp"

namespace underfoot {

/// The cuts are one run of bytes: a CutDirectory, and then the arrays of Cuts. Each slot holds the
/// next kCutSlotStride of them, and repeats the start of the following slot, so that no record is
/// divided.
inline constexpr uint32_t kCutSlotOverlap = 32;
inline constexpr uint32_t kCutSlotStride = sizeof(SlotSheet) - kCutSlotOverlap;
inline constexpr uint32_t kMaxCutSlots = 256;

struct CutDirectory {
  std::array<uint32_t, Cuts::kArrays> starts;  ///< Of each array, in bytes.
  std::array<uint32_t, kMaxCutSlots> slots;
  CellTops tops;
};

/// For cuts of so many Cuts::bytes().
constexpr uint32_t cut_slots_for(size_t bytes) {
  return bytes == 0 ? 0 : (sizeof(CutDirectory) + bytes + kCutSlotStride - 1) / kCutSlotStride;
}
static_assert(cut_slots_for(kMaxCutBytes) <= kMaxCutSlots);
static_assert(sizeof(CutDirectory) + kCellsPerPage * sizeof(uint16_t) <= kCutSlotStride);

/// Wait-free, and safe whatever the slots hold. What it reads counts only if the page's first slot
/// is unchanged afterwards.
class ResidentCuts {
 public:
  /// `page` was found with this `sequence`.
  ResidentCuts(const SlotTable& table, const SlotHead& page, uint64_t sequence) noexcept
      : slots_(table.sheets),
        page_(page),
        sequence_(sequence),
        last_slot_(table.slots - 1),
        first_slot_(page.cuts.get()) {}

  /// The calls below need this to be true.
  bool exist() const noexcept { return first_slot_ <= last_slot_; }

  /// As Cuts::cell_numbers.
  uint32_t cell_number(uint32_t cell) const noexcept {
    return read_racing(reinterpret_cast<const uint16_t*>(&directory() + 1) + cell);
  }

  const CellTops& tops() const noexcept { return directory().tops; }

  CutCell cell(uint32_t number) const noexcept { return checked(read<CutCell, 1>(number - 1)); }
  CutNode node(CutLink link) const noexcept { return read<CutNode, 2>(link); }
  CutLine line(uint32_t index) const noexcept { return checked(read<CutLine, 3>(index)); }
  CutSurface surface(uint32_t index) const noexcept { return checked(read<CutSurface, 4>(index)); }
  CutPlane plane(uint32_t index) const noexcept { return checked(read<CutPlane, 5>(index)); }
  CutFace listed_face(uint32_t index) const noexcept {
    return read<CutFace, 7>(read<uint32_t, 6>(index));
  }
  /// False if the page has changed, and then nothing may be computed with the corners.
  bool read_corners(const CutFace& face, Vec3& a, Vec3& b, Vec3& c) const noexcept {
    a = read<Vec3, 8>(face.vertices[0]);
    b = read<Vec3, 8>(face.vertices[1]);
    c = read<Vec3, 8>(face.vertices[2]);
    return is_unchanged(page_, sequence_);
  }

 private:
  const CutDirectory& directory() const noexcept {
    return *reinterpret_cast<const CutDirectory*>(slots_ + first_slot_);
  }

  /// kArray is the array's place in Cuts.
  template <class Record, size_t kArray>
  Record read(uint32_t index) const noexcept {
    static_assert(sizeof(Record) <= kCutSlotOverlap);
    const uint32_t byte =
        (read_racing(&directory().starts[kArray]) + index * uint32_t{sizeof(Record)}) & ~3U;
    const uint32_t slot = read_racing(&directory().slots[byte / kCutSlotStride % kMaxCutSlots]);
    const auto* words = reinterpret_cast<const uint32_t*>(slots_ + std::min(slot, last_slot_));
    std::array<uint32_t, sizeof(Record) / 4> copy;
    copy_racing(copy.data(), words + byte % kCutSlotStride / 4, copy.size());
    return std::bit_cast<Record>(copy);
  }

  /// Zeros, if the page has changed. Another page's bytes could be NaNs or huge numbers, and
  /// computing with those would raise a floating-point exception in the caller's program.
  template <class Record>
  Record checked(const Record& record) const noexcept {
    if (is_unchanged(page_, sequence_)) [[likely]]
      return record;
    return {};
  }

  const SlotSheet* slots_;
  const SlotHead& page_;
  uint64_t sequence_;
  uint32_t last_slot_, first_slot_;
};

}  // namespace underfoot
