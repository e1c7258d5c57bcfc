// The unit of a VRT's heights, which gdalbuildvrt does not copy from the files that it joins.
#pragma once

#include <functional>
#include <string>

#include "compiler/readers/raster/raster_file.hpp"

namespace underfoot {

/// Metres in the unit that all of the VRT's files state, or 0 if none states one. `metres_in` gives
/// 0 for a spelling that is no length. Throws Error if a unit other than metres may or may not hold
/// for the whole VRT.
double unit_of_vrt(const RasterFile& vrt,
                   const std::function<double(const std::string&)>& metres_in);

}  // namespace underfoot
