#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "compiler/geo/grid.hpp"
#include "compiler/verify/in_order.hpp"
#include "compiler/verify/pieces.hpp"
#include "compiler/verify/structure.hpp"
#include "format/cut_summary.hpp"
#include "format/pieces.hpp"
#include "format/spline.hpp"
#include "format/summary.hpp"

namespace underfoot {
namespace {

/// A height of a sheet, at a place in cells of its page.
struct Height {
  double x, y, z;
  int i, j;  ///< Its cell.
};

/// A bilinear surface is furthest from another at a corner. A smooth one is tried in the middle
/// too.
template <class Visit>
void visit_heights(const Sheet& sheet, SurfaceKind surface, Visit&& visit) {
  const std::array<std::array<double, 4>, 3> weights{spline_weights(0), spline_weights(0.5),
                                                     spline_weights(1)};
  for (int j = 0; j < kPageCells; ++j) {
    for (int i = 0; i < kPageCells; ++i) {
      if (!sheet.has(i, j)) continue;
      const auto at = [&](int half_x, int half_y) {
        double z = sheet.post(i + half_x / 2, j + half_y / 2);
        if (surface == SurfaceKind::smooth) {
          z = 0;
          for (int k = 0; k < 16; ++k) {
            z += weights[half_x][k % 4] * weights[half_y][k / 4] *
                 sheet.post(i - 1 + k % 4, j - 1 + k / 4);
          }
        }
        visit(Height{i + half_x / 2.0, j + half_y / 2.0, z, i, j});
      };
      // Corners that are shared with the cell to the east or north are checked with that cell.
      const bool east = i + 1 < kPageCells && sheet.has(i + 1, j);
      const bool north = j + 1 < kPageCells && sheet.has(i, j + 1);
      at(0, 0);
      if (!east) at(2, 0);
      if (!north) at(0, 2);
      if (!east && !north) at(2, 2);
      if (surface == SurfaceKind::smooth) at(1, 1);
    }
  }
}

double summary_height(const SheetSummary& summary, int thinning, const Height& at) {
  const int side = (1 << summary.head.detail) + 1, skip = 1 << thinning;
  const int shift = kPageShift - summary.head.detail + thinning;
  const int a = at.i >> shift, b = at.j >> shift;
  const double scale = 1.0 / (1 << shift), u = at.x * scale - a, v = at.y * scale - b;
  const auto post = [&](int da, int db) {
    return static_cast<double>(
        static_cast<int32_t>(summary.posts[((b + db) * side + a + da) * skip]));
  };
  return (post(0, 0) * (1 - u) + post(1, 0) * u) * (1 - v) +
         (post(0, 1) * (1 - u) + post(1, 1) * u) * v;
}

/// Empty if the record is true to the sheet.
std::string fault_of(const SheetSummary& summary, const Sheet& sheet, SurfaceKind surface) {
  for (size_t k = 0; k < sheet.cells.size() && !summary.mask.empty(); ++k) {
    if (((summary.mask[k / 32] >> k % 32 & 1) != 0) != ((sheet.cells[k] & cell::kAbsent) == 0)) {
      return "its mask is not that of the sheet";
    }
  }
  std::array<double, kSummaryHeadWords - 1> worst{};
  visit_heights(sheet, surface, [&](const Height& at) {
    for (int thinning = 0; thinning < kSummaryHeadWords - 1; ++thinning) {
      const double off = std::abs(at.z - summary_height(summary, thinning, at));
      worst[thinning] = std::max(worst[thinning], off);
    }
  });
  for (size_t thinning = 0; thinning < worst.size(); ++thinning) {
    if (worst[thinning] <= summary.errors[thinning]) continue;
    return fmt::format("it is off by {:.4f} m and claims at most {:.4f} m",
                       worst[thinning] * kHeightUnit, summary.errors[thinning] * kHeightUnit);
  }
  return "";
}

/// Whether some plane of the summary has a height within its error.
bool has_plane_for(const uint32_t* summary, const Height& at) {
  const SummarySquare square = SummarySquare::at(summary, at.i, at.j);
  const auto across = [&](double place, int cell) {
    return std::ldexp(place - (cell >> square.shift << square.shift), -square.shift) - 0.5;
  };
  for (uint32_t k = 0; k < square.planes; ++k) {
    const SummaryPlane plane = square[k];
    if (std::abs(plane.z + plane.rise_x * across(at.x, at.i) + plane.rise_y * across(at.y, at.j) -
                 at.z) <= plane.error)
      return true;
  }
  return false;
}

/// Empty if a page's quadtree of planes is true to it.
std::string fault_of_planes(const uint32_t* summary, const Page& page, SurfaceKind surface) {
  std::string fault;
  const auto check = [&](const Height& at) {
    if (!has_plane_for(summary, at))
      fault = fmt::format("it has nothing near the height of {:.4f} m in cell ({}, {})",
                          at.z * kHeightUnit, at.i, at.j);
  };
  for (const Sheet& sheet : page.sheets) {
    visit_heights(sheet, surface, [&](const Height& at) {
      if (page.cut_cell(at.i, at.j) == nullptr) check(at);
    });
  }
  for_each_in(CellRect{0, 0, kPageCells, kPageCells}, [&](int i, int j) {
    const CutCell* cut = page.cut_cell(i, j);
    if (cut == nullptr) return;
    for_each_piece(
        page.cuts, cut->root, outline_of(box_of_cell(i, j)),
        [&](const Outline& piece, std::span<const CutSurface> column) {
          for (const CutSurface& own : column) {
            for (const Point p : piece)
              check({p.x, p.y, height_of(page, surface, own, i, j, p) / kHeightUnit, i, j});
          }
        });
  });
  return fault;
}

void check_summary(const Page& page, std::span<const uint32_t> records, SurfaceKind surface,
                   Check& check) {
  ++check.examined;
  if (is_cut_summary(records.data()) || !page.cuts.empty()) {
    const std::string fault = is_cut_summary(records.data())
                                  ? fault_of_planes(records.data(), page, surface)
                                  : "it ignores the cut cells";
    if (!fault.empty()) check.fail(fmt::format("the summary of {}: {}", describe(page.key), fault));
    return;
  }
  SheetSummary summary = take_sheet_summary(records);
  const size_t masked = summary.head.masked_sheets;
  std::string fault = masked == 0 || masked == page.sheets.size() ? "" : "it has other sheets";
  for (size_t s = 0; s < page.sheets.size() && fault.empty(); ++s) {
    if (s > 0 && masked > 0) summary = take_sheet_summary(records);
    fault = fault_of(summary, page.sheets[s], surface);
  }
  if (!fault.empty()) check.fail(fmt::format("the summary of {}: {}", describe(page.key), fault));
}

void check_coverage(const TerrainDescription& terrain, const Page& page, const Piece& piece,
                    Check& check) {
  ++check.examined;
  const CellRect cells = piece.cells(terrain), whole = page.key.cells();
  for (int32_t j = cells.y0; j < cells.y1; ++j) {
    for (int32_t i = cells.x0; i < cells.x1; ++i) {
      int present = 0;
      bool outside = false;
      for (const Sheet& sheet : page.sheets) {
        const uint16_t bits = sheet.cell(i - whole.x0, j - whole.y0);
        present += (bits & cell::kAbsent) == 0 ? 1 : 0;
        outside |= (bits & (cell::kAbsent | cell::kOutside)) == cell::kOutside;
      }
      if (page.cut_cell(i - whole.x0, j - whole.y0) != nullptr || present == 1 ||
          (present > 1 && !outside))
        continue;
      const Point at = terrain.lattice.post(page.key.level, i + 0.5, j + 0.5);
      return check.fail(fmt::format("zone {}: the cell at ({:.3f}, {:.3f}) {}", piece.zone, at.x,
                                    at.y,
                                    outside ? "is both terrain and outside" : "is in no sheet"));
    }
  }
}

}  // namespace

PageChecks check_pages(const Database& database, Reporter& reporter) {
  const TerrainDescription& terrain = database.terrain();
  PageChecks all;
  if (terrain.endless()) return all;
  const std::vector<Piece> pieces = pieces_of(terrain);
  std::vector<std::span<const uint32_t>> summaries;
  for (auto rest = database.summaries(); summaries.size() < database.pages().size();) {
    summaries.push_back(take_page_summary(rest));
  }

  const auto check_page = [&](size_t k) {
    PageChecks found;
    const PageEntry& entry = database.pages()[k];
    Page page;
    found.checksums.examined = 1;
    try {
      database.read_page(entry, page);
    } catch (const Error& error) {
      found.checksums.fail(error.what());
      return found;
    }
    auto piece = std::partition_point(pieces.begin(), pieces.end(), [&](const Piece& p) {
      return p.square.packed() < entry.key;
    });
    for (; piece != pieces.end() && piece->square == page.key; ++piece) {
      check_coverage(terrain, page, *piece, found.coverage);
    }
    if (found.coverage.examined == 0) found.coverage.fail(describe(page.key) + " is in no zone");
    check_summary(page, summaries[k], terrain.surface, found.summaries);
    return found;
  };
  merge_in_order(summaries.size(), reporter, "checking pages", check_page,
                 [&](const PageChecks& one) {
                   all.checksums.merge(one.checksums);
                   all.coverage.merge(one.coverage);
                   all.summaries.merge(one.summaries);
                 });
  return all;
}

}  // namespace underfoot
