#include "compiler/geo/column_name.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/text/cells.hpp"
#include "base/text/strings.hpp"

namespace underfoot {

ColumnName column_name(std::string_view cell) {
  std::string name = lower_case(cell);
  for (const std::string_view sea_level : {"a.s.l.", " asl", " amsl", " msl"}) {
    if (const size_t at = name.find(sea_level); at != std::string::npos)
      name.erase(at, sea_level.size());
  }
  std::replace_if(
      name.begin(), name.end(),
      [](char c) { return std::string_view("#()[]_-./").find(c) != std::string_view::npos; }, ' ');
  std::vector<std::string> words;
  split_cells(name, ' ', words);
  ColumnName column;
  constexpr std::array kUnits{"m",  "metres", "meters", "ft",      "feet", "km", "cm",
                              "mm", "in",     "deg",    "degrees", "dd",   "°",  "rad"};
  if (words.size() > 1 && std::count(kUnits.begin(), kUnits.end(), words.back()) > 0) {
    column.unit = words.back();
    words.pop_back();
  }
  name.clear();
  for (const std::string& word : words) name += word;
  static const std::array<std::vector<std::string_view>, kNamedAxes> kNames{{
      {"x", "easting", "east", "pointx", "posx", "xpos", "xcoord"},
      {"y", "northing", "north", "pointy", "posy", "ypos", "ycoord"},
      {"zref", "z", "elevation", "height", "elev", "ele", "altitude", "alt", "pointz", "posz",
       "zpos", "zcoord"},
      {"longitude", "lon", "long", "lng", "gpslongitude", "gpslon"},
      {"latitude", "lat", "gpslatitude", "gpslat"},
  }};
  for (int axis = 0; axis < kNamedAxes; ++axis) {
    const auto found = std::find(kNames[axis].begin(), kNames[axis].end(), name);
    if (found == kNames[axis].end()) continue;
    column.axis = axis;
    column.rank = static_cast<int>(found - kNames[axis].begin());
  }
  return column;
}

}  // namespace underfoot
