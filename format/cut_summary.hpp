// The summary of a page that has cut cells: a quadtree, whose squares each have a few planes with
// true error bounds. docs/internals/format.md gives the words.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "format/page.hpp"

namespace underfoot {

/// One layer of a square. Heights are in kHeightUnit.
struct SummaryPlane {
  /// In `cell`: some of the square lacks this layer.
  static constexpr uint32_t kPartial = cell::kCut;

  int32_t z;               ///< At the square's middle.
  int32_t rise_x, rise_y;  ///< From one side of it to the other.
  uint32_t error;
  uint32_t cell;
};

inline constexpr uint32_t kSummaryPlaneWords = sizeof(SummaryPlane) / sizeof(uint32_t);

/// A word of the quadtree. It leads to a square's planes, or if there are none, to the words of its
/// four quarters: south-west, south-east, north-west and north-east.
struct SummaryLink {
  uint32_t word;

  static SummaryLink to(size_t offset, size_t planes) {
    return {static_cast<uint32_t>(planes << 24 | offset)};
  }
  uint32_t planes() const { return word >> 24; }
  uint32_t offset() const { return word & 0xFFFFFF; }  ///< From the summary's first word.
};

/// A summary of this kind begins with a mark that no SummaryHead is, its length, and its root.
inline constexpr uint32_t kCutSummaryMark = UINT32_MAX, kCutSummaryRoot = 2;

inline bool is_cut_summary(const uint32_t* summary) {
  return summary[0] == kCutSummaryMark;
}

/// The planes of the square that holds a cell, lowest first.
struct SummarySquare {
  const uint32_t* words;
  uint32_t planes;
  int shift;  ///< The square is 2^shift cells wide.

  /// `summary` has been checked.
  static SummarySquare at(const uint32_t* summary, uint32_t i, uint32_t j) {
    SummaryLink link{summary[kCutSummaryRoot]};
    int shift = kPageShift;
    while (link.planes() == 0 && shift-- > 0) {
      link = {summary[link.offset() + 2 * (j >> shift & 1) + (i >> shift & 1)]};
    }
    return {summary + link.offset(), link.planes(), shift};
  }

  SummaryPlane operator[](size_t plane) const {
    const uint32_t* own = words + plane * kSummaryPlaneWords;
    return {std::bit_cast<int32_t>(own[0]), std::bit_cast<int32_t>(own[1]),
            std::bit_cast<int32_t>(own[2]), own[3], own[4]};
  }
};

/// Squares are as small as it takes to keep a vehicle on its deck, within a number that grows with
/// the page's layers. `spacing` is the page's.
std::vector<uint32_t> summarise_cut_page(const Page& page, SurfaceKind surface, double spacing);

/// Takes such a summary off the front of `words`, and returns it. Throws Error if it is malformed,
/// or names a material that is not below `materials`.
std::span<const uint32_t> take_cut_summary(std::span<const uint32_t>& words, size_t materials);

}  // namespace underfoot
