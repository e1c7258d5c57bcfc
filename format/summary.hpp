// Summaries: a few posts for each sheet with a true error bound, which answer for a page that is
// not resident.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "format/material.hpp"
#include "format/page.hpp"

namespace underfoot {

/// A sheet's summary is bilinear on 2^detail x 2^detail squares.
inline constexpr int kPlainSummaryDetail = 2;
inline constexpr int kMaxSummaryDetail = kPageShift;
inline constexpr int kMaskWords = kPageCells * kPageCells / 32;

/// In metres. This is well inside the default allowance, so that a wheel's own deck is never out of
/// its reach.
inline constexpr double kSummaryDeckError = 0.2;

/// A page with cut cells has the summary of cut_summary.hpp. Any other has one plain record of
/// 32-bit words, or a masked record for each sheet:
///   word 0     SummaryHead
///   words 1-3  the error bound in kHeightUnit, using every post, every 2nd, and every 4th
///   then       (2^detail + 1)^2 posts, south to north
///   then       if masked, kMaskWords words: a bit for each present cell
struct SummaryHead {
  uint16_t cell;  ///< The commonest material; kOutside or kFilled if every cell has the flag.
  uint8_t detail;
  uint8_t masked_sheets;  ///< How many records the page has if they are masked, else 0.
};
inline constexpr int kSummaryHeadWords = 4;

constexpr int summary_posts(int detail) {
  return ((1 << detail) + 1) * ((1 << detail) + 1);
}

/// A view of one sheet's record.
struct SheetSummary {
  SummaryHead head;
  std::span<const uint32_t> errors, posts, mask;
};

/// Finds the cell that stands for many: their commonest material, with the flags that all have.
class CellTally {
 public:
  void add(uint16_t code, size_t count);
  uint16_t typical() const { return shared_ | commonest_; }

 private:
  std::array<uint32_t, kMaxMaterials> counts_{};
  uint16_t commonest_ = 0;
  uint16_t shared_ = cell::kOutside | cell::kFilled | cell::kDeck | cell::kUnderground;
};

/// Several sheets get masked records, as fine as it takes to keep a vehicle on its deck, unless
/// they only lie side by side with a low step between them. `spacing` is the page's.
std::vector<uint32_t> summarise(const Page& page, SurfaceKind surface, double spacing);

/// Takes one record off the front of `words`. Throws Error if it is malformed.
SheetSummary take_sheet_summary(std::span<const uint32_t>& words);

/// Takes all the records of one page off the front of `words`, checks them, and returns them.
std::span<const uint32_t> take_page_summary(std::span<const uint32_t>& words,
                                            size_t materials = kMaxMaterials);

}  // namespace underfoot
