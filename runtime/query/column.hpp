// The general path of a query: every surface at a point, whatever the state of its page.
#pragma once

#include <array>

#include "runtime/query/cursor.hpp"

namespace underfoot {

struct ColumnSurface {
  Height height;
  uint16_t cell;
  float error;  ///< In metres; 0 unless the column is coarse or inexact.
};

/// A float that is no smaller than a bound.
inline float rounded_up(double bound) noexcept {
  return static_cast<float>(bound * (1 + 0x1p-22));
}

struct Column {
  std::array<ColumnSurface, kMaxSheets> surfaces;  ///< Lowest first.
  uint32_t count = 0;
  uint32_t status = 0;  ///< UF_COARSE, UF_OUTSIDE and UF_INEXACT.
  float slope_scale = 0;
  Position position;  ///< Where it was read, which on the rim is just inside.

  /// Keeps the order. Of surfaces at one height, the later lies above.
  void insert(const ColumnSurface& surface) noexcept {
    uint32_t place = count++;
    for (; place > 0 && surfaces[place - 1].height.z > surface.height.z; --place) {
      surfaces[place] = surfaces[place - 1];
    }
    surfaces[place] = surface;
  }
};

/// Finds at least one surface. x and y are finite, in the database's coordinates. In blocking mode
/// this loads the page; otherwise a page that is missing, or changes meanwhile, gives its summary.
void read_column(Cursor& cursor, double x, double y, Column& out) noexcept;

/// Inserts at least one surface from the summaries, each with its error bound. The page at `p` must
/// be the cursor's current page, though it is not resident.
void read_coarse_column(const Cursor& cursor, Position p, Column& out) noexcept;

/// Makes the current page resident in blocking mode. False in other modes, and for a bad page.
bool load_on_demand(Cursor& cursor) noexcept;

}  // namespace underfoot
