#include "format/summary.hpp"

#include <bit>
#include <cmath>
#include <optional>

#include "format/bytes.hpp"
#include "format/cut_summary.hpp"
#include "format/material.hpp"
#include "format/plane_fit.hpp"

namespace underfoot {

namespace {

constexpr double kDeckError = kSummaryDeckError / kHeightUnit;

struct UsedSheet {
  const Sheet* sheet;
  PostMask used;
};

/// The sheets that one record stands for.
using Sheets = std::span<const UsedSheet>;

/// The least-squares plane through the used posts within `reach` of a post, at that post.
std::optional<double> extrapolate(Sheets sheets, int i0, int j0, int reach) {
  PlaneFit fit;
  for (const auto& [sheet, used] : sheets) {
    for (int j = std::max(0, j0 - reach); j <= std::min(kPageCells, j0 + reach); ++j) {
      for (int i = std::max(0, i0 - reach); i <= std::min(kPageCells, i0 + reach); ++i) {
        if (used[Sheet::post_index(i, j)] != 0) fit.add(i - i0, j - j0, sheet->post(i, j));
      }
    }
  }
  const std::optional<FittedPlane> plane = fit.plane();
  return plane ? std::optional(plane->z) : std::nullopt;
}

std::vector<int32_t> fit_posts(Sheets sheets, int detail) {
  const int step = kPageCells >> detail;
  // A plain summary may be thinned at load, so its far posts matter too.
  const int furthest = detail == kPlainSummaryDetail ? kPageCells : step;
  std::vector<int32_t> posts;
  for (int j = 0; j <= kPageCells; j += step) {
    for (int i = 0; i <= kPageCells; i += step) {
      std::optional<double> z = extrapolate(sheets, i, j, 0);
      for (int reach = step; !z && reach <= furthest; reach *= 2) {
        z = extrapolate(sheets, i, j, reach);
      }
      const double limit = kMaxHeight / kHeightUnit;
      posts.push_back(static_cast<int32_t>(std::clamp(std::round(z.value_or(0)), -limit, limit)));
    }
  }
  return posts;
}

/// Both kinds of surface reproduce a bilinear function and are a weighted mean of their posts, so
/// the furthest post from a summary's square bounds the error everywhere in that square.
uint32_t error_bound(Sheets sheets, SurfaceKind surface, const std::vector<int32_t>& posts,
                     int detail, int thinning) {
  const int apron = apron_of(surface), side = (1 << detail) + 1, skip = 1 << thinning;
  const int step = (kPageCells >> detail) * skip;
  double worst = 0;
  int32_t lowest = INT32_MAX, highest = INT32_MIN;
  for (int b = 0; b + skip < side; b += skip) {
    for (int a = 0; a + skip < side; a += skip) {
      const int i0 = a * step / skip, j0 = b * step / skip;
      const double z00 = posts[b * side + a], z10 = posts[b * side + a + skip];
      const double z01 = posts[(b + skip) * side + a], z11 = posts[(b + skip) * side + a + skip];
      for (const auto& [sheet, used] : sheets) {
        // A square with no present cell is never queried, and its posts may be arbitrary.
        bool present = false;
        for (int cell = 0; cell < step * step && !present; ++cell) {
          present = sheet->has(i0 + cell % step, j0 + cell / step);
        }
        for (int j = -apron; present && j <= step + apron; ++j) {
          const double west = z00 + (z01 - z00) * j / step, east = z10 + (z11 - z10) * j / step;
          const double slope = (east - west) / step;
          for (int i = -apron; i <= step + apron; ++i) {
            const int post = Sheet::post_index(i0 + i, j0 + j);
            if (used[post] == 0) continue;
            const int32_t z = sheet->posts[post];
            worst = std::max(worst, std::abs(z - (west + slope * i)));
            lowest = std::min(lowest, z), highest = std::max(highest, z);
          }
        }
      }
    }
  }
  // Covers the rounding of the exact answer, which interpolates differences in floats.
  const double arithmetic = 2 + std::max(0.0, double{1} * highest - lowest) / (1 << 20);
  return static_cast<uint32_t>(std::min(worst + arithmetic, double{UINT32_MAX}));
}

uint16_t typical_cell(Sheets sheets) {
  CellTally tally;
  for (const UsedSheet& one : sheets) {
    const auto& cells = one.sheet->cells;
    for (size_t at = 0, end = 0; at < cells.size(); at = end) {
      while (end < cells.size() && cells[end] == cells[at]) ++end;
      if ((cells[at] & cell::kAbsent) == 0) tally.add(cells[at], end - at);
    }
  }
  return tally.typical();
}

void append_record(Sheets sheets, SurfaceKind surface, int detail, size_t masked_sheets,
                   std::vector<uint32_t>& words) {
  const std::vector<int32_t> posts = fit_posts(sheets, detail);
  const SummaryHead head{typical_cell(sheets), uint8_t(detail), uint8_t(masked_sheets)};
  words.push_back(std::bit_cast<uint32_t>(head));
  for (int thinning = 0; thinning < kSummaryHeadWords - 1; ++thinning) {
    words.push_back(error_bound(sheets, surface, posts, detail, thinning));
  }
  words.insert(words.end(), posts.begin(), posts.end());
  if (masked_sheets == 0) return;
  const size_t mask = words.size();
  words.resize(mask + kMaskWords);
  const auto& cells = sheets.front().sheet->cells;
  for (size_t at = 0; at < cells.size(); ++at) {
    if ((cells[at] & cell::kAbsent) == 0) words[mask + at / 32] |= 1U << at % 32;
  }
}

/// Whether a summary of this detail stays within `error` of the sheets.
bool holds(Sheets sheets, SurfaceKind surface, int detail, double error) {
  return error_bound(sheets, surface, fit_posts(sheets, detail), detail, 0) <= error;
}

/// A wheel cannot fall through the lowest surface, so that need only stay well clear of the next.
double tolerated_error(const Sheet& sheet, const std::vector<Sheet>& all) {
  double headroom = INFINITY;
  for (const Sheet& other : all) {
    for (int at = 0; &other != &sheet && at < kPageCells * kPageCells; ++at) {
      const int i = at % kPageCells, j = at / kPageCells;
      for (int corner = 0; corner < 4 && sheet.has(i, j) && other.has(i, j); ++corner) {
        const int post = Sheet::post_index(i + corner % 2, j + corner / 2);
        headroom = std::min(headroom, double{1} * other.posts[post] - sheet.posts[post]);
      }
    }
  }
  return std::max(kDeckError, headroom / 5);
}

bool lie_side_by_side(const std::vector<Sheet>& sheets) {
  for (size_t at = 0; at < sheets.front().cells.size(); ++at) {
    const auto present = [at](const Sheet& s) { return (s.cells[at] & cell::kAbsent) == 0; };
    if (std::count_if(sheets.begin(), sheets.end(), present) > 1) return false;
  }
  return true;
}

}  // namespace

void CellTally::add(uint16_t code, size_t count) {
  shared_ &= code;
  if ((code & cell::kOutside) != 0) return;
  const uint16_t material = code & cell::kMaterialMask;
  counts_[material] += count;
  if (std::pair(counts_[material], commonest_) > std::pair(counts_[commonest_], material)) {
    commonest_ = material;
  }
}

std::vector<uint32_t> summarise(const Page& page, SurfaceKind surface, double spacing) {
  if (!page.cuts.empty()) return summarise_cut_page(page, surface, spacing);
  std::vector<UsedSheet> sheets;
  sheets.reserve(page.sheets.size());
  for (const Sheet& sheet : page.sheets) sheets.push_back({&sheet, used_posts(sheet, surface)});

  std::vector<uint32_t> words;
  if (sheets.size() == 1 ||
      (lie_side_by_side(page.sheets) && holds(sheets, surface, kPlainSummaryDetail, kDeckError))) {
    append_record(sheets, surface, kPlainSummaryDetail, 0, words);
    return words;
  }
  for (const UsedSheet& sheet : sheets) {
    const double error = tolerated_error(*sheet.sheet, page.sheets);
    int detail = kPlainSummaryDetail;
    while (detail < kMaxSummaryDetail && !holds({&sheet, 1}, surface, detail, error)) ++detail;
    append_record({&sheet, 1}, surface, detail, sheets.size(), words);
  }
  return words;
}

SheetSummary take_sheet_summary(std::span<const uint32_t>& words) {
  require(!words.empty(), "it ends early");
  const auto head = std::bit_cast<SummaryHead>(words.front());
  const bool masked = head.masked_sheets != 0;
  require(head.masked_sheets <= kMaxSheets && head.detail >= kPlainSummaryDetail &&
              head.detail <= (masked ? kMaxSummaryDetail : kPlainSummaryDetail) &&
              (head.cell & (cell::kAbsent | cell::kCut)) == 0,
          "a summary's header is out of range");
  const size_t posts = summary_posts(head.detail), mask = masked ? kMaskWords : 0;
  require(words.size() >= kSummaryHeadWords + posts + mask, "it ends early");
  const SheetSummary summary{head, words.subspan(1, kSummaryHeadWords - 1),
                             words.subspan(kSummaryHeadWords, posts),
                             words.subspan(kSummaryHeadWords + posts, mask)};
  words = words.subspan(kSummaryHeadWords + posts + mask);
  return summary;
}

std::span<const uint32_t> take_page_summary(std::span<const uint32_t>& words, size_t materials) {
  if (!words.empty() && is_cut_summary(words.data())) return take_cut_summary(words, materials);
  const auto take_record = [&] {
    const SummaryHead head = take_sheet_summary(words).head;
    require((head.cell & cell::kMaterialMask) < materials,
            "it names a material that does not exist");
    return head.masked_sheets;
  };
  const std::span<const uint32_t> start = words;
  const int records = take_record();
  for (int record = 1; record < records; ++record) {
    require(take_record() == records, "the summaries of a page disagree on its sheets");
  }
  return start.first(start.size() - words.size());
}

}  // namespace underfoot
