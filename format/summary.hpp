// Summaries: a few posts for each sheet with a true error bound, which answer for a page that is
// not resident.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "format/page.hpp"

namespace underfoot {

/// A sheet's summary is bilinear on 2^detail x 2^detail squares.
inline constexpr int kPlainSummaryDetail = 2;
inline constexpr int kMaxSummaryDetail = kPageShift;
inline constexpr int kMaskWords = kPageCells * kPageCells / 32;

/// A page's summary is one plain record of 32-bit words, or a masked record for each sheet:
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

/// Several sheets get masked records, as fine as it takes to keep a vehicle on its deck, unless
/// they only lie side by side with a low step between them.
std::vector<uint32_t> summarise(const Page& page, SurfaceKind surface);

/// Takes one record off the front of `words`. Throws Error if it is malformed.
SheetSummary take_sheet_summary(std::span<const uint32_t>& words);

/// Takes all the records of one page off the front of `words`, checks them, and returns them.
std::span<const uint32_t> take_page_summary(std::span<const uint32_t>& words);

}  // namespace underfoot
