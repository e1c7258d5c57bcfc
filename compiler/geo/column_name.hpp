// What a cell in the header of a point file names.
#pragma once

#include <string>
#include <string_view>

namespace underfoot {

/// What a header can name: x, y, z, and then these.
inline constexpr int kLongitude = 3, kLatitude = 4, kNamedAxes = 5;

struct ColumnName {
  int axis = -1;     ///< -1 if the column is none of those.
  int rank = 0;      ///< Of two columns for one axis, the lower rank is used.
  std::string unit;  ///< Empty if it names none.

  bool has_usable_unit() const {
    return unit.empty() ||
           (axis < kLongitude ? unit == "m" || unit.starts_with("met")
                              : unit.starts_with("deg") || unit == "°" || unit == "dd");
  }
};

/// Understands names such as "X", "Easting (m)" and "z_ref".
ColumnName column_name(std::string_view cell);

}  // namespace underfoot
