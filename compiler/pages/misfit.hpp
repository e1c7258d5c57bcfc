// Measures how far a page is from its source.
#pragma once

#include "compiler/pages/cell_cutter.hpp"
#include "compiler/pages/sheets.hpp"

namespace underfoot {

/// The largest of some errors, in metres, and where it is.
struct WorstError {
  double error = 0;
  Point at;

  void merge(const WorstError& other) {
    if (other.error > error) *this = other;
  }
};

struct Misfit {
  WorstError resampling;  ///< Between a field and its sheet.
  WorstError inexact;     ///< The bound of the cells in which a limit was reached.
  double inexact_area = 0;
  double coarse_cover_area = 0;  ///< Of the cells that could not hold every pixel of land cover.
  Point first_coarse_cover{};

  void add_coarse_cover(double area, Point at) {
    if (coarse_cover_area == 0) first_coarse_cover = at;
    coarse_cover_area += area;
  }

  void merge(const Misfit& other) {
    resampling.merge(other.resampling);
    inexact.merge(other.inexact);
    inexact_area += other.inexact_area;
    add_coarse_cover(other.coarse_cover_area, other.first_coarse_cover);
  }
};

/// Samples the fields at the source's landmarks, along their creases, in each cell and beside each
/// break line, and then searches around the worst places. A field that the posts hold exactly is
/// passed over.
WorstError measure_resampling(BuildInput input, PageKey key, const Surroundings& around,
                              std::span<const ZonePart> parts, const Draft& draft,
                              const FieldSheets& sheets);

/// Adds the cells of a page that are not exact to `misfit`.
void add_inexact_cells(const Page& page, const PageFrame& frame, Misfit& misfit);

}  // namespace underfoot
