// Chooses the database's CRS from that of the first survey, and checks one that the user chose.
#pragma once

#include "compiler/readers/source_kind.hpp"

namespace underfoot {

/// For the source `name`, whose `centre` and `width` are in its CRS, `own`. Throws Error.
Crs database_crs_for(const Crs& own, Point centre, double width, const std::string& name,
                     Reporter& reporter);

/// Warns if the layout's `crs` is far from true to scale in `box`, where the source `name` lies.
void warn_of_distortion(const std::string& name, const Box& box, const Opening& opening);

}  // namespace underfoot
